"""Which of a table's columns plays which role."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from mathglot.errors import InputError, unknown

# For each role, groups of names in falling order of preference, compared without case or
# punctuation. Two columns from one group leave the choice to the user.
_NAMES = {
    "question": ("question problem", "questiontext problemtext query task", "prompt input"),
    "answer": (
        "answernumber",
        "answer gold target groundtruth goldanswer correctanswer expectedanswer referenceanswer",
        "gt gts expected reference finalanswer label",
    ),
    "solution": ("solution",),
    "response": (
        "response completion modeloutput reply modelresponse",
        "responses completions output generation modelanswer",
        "prediction",
    ),
    "reasoning": ("reasoningcontent thinking", "reasoning"),
    "finish_reason": ("finishreason stopreason",),
    "language": (
        "language lang languagecode",
        "locale",
        # Overlooked, this column would change verdicts without a word.
        "sprache langue idioma lingua bahasa lugha язык اللغة 语言 言語 언어",
    ),
    "level": ("level", "difficulty"),
    "item": ("item",),
    "id": ("id", "problemid questionid uid"),
    "integer": ("integer",),
}
ROLES = tuple(_NAMES)
_ROLE_OF = {name: role for role, groups in _NAMES.items() for name in " ".join(groups).split()}


def _plain(name: Any) -> str:
    return re.sub(r"[\W_]+", "", str(name)[:200]).casefold()


def mapping_from(pairs: Sequence[str]) -> dict[str, str]:
    """Roles and column names from arguments such as `answer=Lösung`."""
    mapping = {}
    for pair in (part for text in pairs for part in re.split(r",(?=\w+=)", text)):
        role, _, column = pair.partition("=")
        if not column:
            raise InputError(f"Write --columns as ROLE=NAME, such as answer=gold, not {pair!r}.")
        mapping[role.strip().lower()] = column
    return mapping


def count_known(cells: Sequence[Any], mapping: Mapping[str, str]) -> int:
    names = _ROLE_OF.keys() | {_plain(column) for column in mapping.values()}
    return len(names & {_plain(cell) for cell in cells})


def assign_roles(
    where: str, header: Collection[str], needed: Sequence[str], mapping: Mapping[str, str]
) -> dict[str, str]:
    """The column for each role that the table fills."""
    listing = ", ".join(repr(name[:40]) for name in header if name)
    roles = {}
    for name, wanted in mapping.items():
        role = _ROLE_OF.get(_plain(name))
        if role is None:
            raise unknown("column role", name, ROLES)
        found = [wanted] if wanted in header else [c for c in header if _plain(c) == _plain(wanted)]
        if not found:
            raise InputError(f"{where} has no column {wanted!r}. Its columns are {listing}.")
        roles[role] = found[0]
    free = [column for column in header if column not in roles.values()]
    for role in [role for role in ROLES if role not in roles]:
        groups = ([c for c in free if _plain(c) in group.split()] for group in _NAMES[role])
        found = next(filter(None, groups), [])
        if len(found) > 1:
            raise InputError(
                f"{where}: both {found[0]!r} and {found[1]!r} could be the {role}. "
                f"Choose with --columns {role}={found[0]}."
            )
        if found:
            roles[role] = found[0]
    if missing := [role for role in needed if role not in roles]:
        example = " ".join(f"{role}=NAME" for role in missing)
        raise InputError(
            f"{where} has no column for the {' or the '.join(missing)}. Its columns are {listing}. "
            f"Say which with --columns {example}."
        )
    return roles
