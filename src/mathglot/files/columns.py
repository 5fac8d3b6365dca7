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
    "response": (
        "response completion modeloutput reply modelresponse",
        "responses completions output generation modelanswer",
        "prediction",
    ),
    "reasoning": ("reasoningcontent thinking",),
    "finish_reason": ("finishreason stopreason",),
    "language": ("language lang languagecode", "locale"),
    "level": ("level", "difficulty"),
    "item": ("item",),
    "id": ("id", "problemid questionid uid"),
    "integer": ("integer",),
}
ROLES = tuple(_NAMES)
_KNOWN = frozenset(name for groups in _NAMES.values() for group in groups for name in group.split())


def _plain(name: Any) -> str:
    return re.sub(r"[\W_]+", "", str(name)[:200]).casefold()


def count_known(cells: Sequence[Any], mapping: Mapping[str, str]) -> int:
    names = _KNOWN | {_plain(column) for column in mapping.values()}
    return len(names & {_plain(cell) for cell in cells})


def assign_roles(
    where: str, header: Collection[str], needed: Sequence[str], mapping: Mapping[str, str]
) -> dict[str, str]:
    """The column for each role that the table fills."""
    listing = ", ".join(repr(name[:40]) for name in header if name)
    roles = {}
    for role, wanted in mapping.items():
        if role not in ROLES:
            raise unknown("column role", role, ROLES)
        found = [wanted] if wanted in header else [c for c in header if _plain(c) == _plain(wanted)]
        if not found:
            raise InputError(f"{where} has no column {wanted!r}. Its columns are {listing}.")
        roles[role] = found[0]
    free = [column for column in header if column not in roles.values()]
    for role in (role for role in ROLES if role not in mapping):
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
