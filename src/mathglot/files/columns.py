"""Which of a table's columns plays which role."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from mathglot.errors import InputError, unknown
from mathglot.files.chats import is_chat
from mathglot.files.remarks import remark

# For each role, groups of names in falling order of preference, compared without case or
# punctuation. Two columns from one group leave the choice to the user, unless they are alike.
_NAMES = {
    "question": (
        "mquery",  # MSVAMP's translation, beside the English `query`.
        "question problem",
        "questiontext problemtext query task",
        "prompt input",
        *("originprompt", "responsescreateparamsinput", "instruction", "inputs", "prompts"),
    ),
    "instruction": ("instruction",),  # Alpaca's question, beside an `input` that may be empty.
    "story": ("body", "story"),
    "unseen": ("options", "choices", "passage", "context"),
    "answer": (
        "answernumber",
        "answer gold target groundtruth goldanswer correctanswer expectedanswer referenceanswer",
        "gt gts expected reference finalanswer label",
        *("rewardmodelgroundtruth", "gtanswer", "trueanswer", "answers", "golden", "ans"),
    ),
    "solution": ("solution",),
    "response": (
        "response completion modeloutput reply modelresponse",
        "responses completions output generation modelanswer",
        "prediction",
        "rawoutput rawresponse rawgeneration generatedtext modelgeneration",
        "generations outputs modeloutputs generatedresponses predictions",
    ),
    "reasoning": ("reasoningcontent thinking", "reasoning"),
    "finish_reason": ("finishreason stopreason", "finishreasons stopreasons"),
    "model": ("model", "modelname", "modelid"),
    "language": (
        "language lang languagecode",
        "locale",
        # Overlooked, this column would change verdicts without a word.
        "sprache langue idioma lingua bahasa lugha язык اللغة 语言 言語 언어",
        *("extrainfolanguage", "metadatalanguage"),
    ),
    "level": ("level", "difficulty"),
    "item": ("item",),
    "id": ("id", "problemid questionid uid"),
    "request": ("customid",),
    "integer": ("integer",),
}
ROLES = tuple(_NAMES)
_CONVERSATIONS = ("messages", "conversations", "conversation", "message")
_PREDICTIONS = ("pred", "predict", "prediction")
_DEEPEST = 3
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


class Roles(NamedTuple):
    columns: dict[str, str]
    twins: list[tuple[str, str]]
    """A role and a second column that could play it. Each row must have the same in both."""

    def cells(self, where: str, row: Mapping[str, Any]) -> dict[str, Any]:
        cells = {role: field(row, column) for role, column in self.columns.items()}
        for role, twin in self.twins:
            if str(cells[role]).split() != str(field(row, twin)).split():
                raise InputError(
                    f"{where}: both {self.columns[role]!r} and {twin!r} could be the {role}. "
                    f"Choose with --columns {role}={self.columns[role]}."
                )
        if not cells.get("language", True) and "." in self.columns["language"]:
            del cells["language"]  # Metadata is often given for some rows only.
        return cells


def field(row: Mapping[str, Any], name: str) -> Any:
    """A column, or a nested field such as `reward_model.ground_truth` or `choices.0.text`."""
    if name in row:
        return row[name]
    value: Any = row
    for step in name.split("."):
        if isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        else:
            value = value.get(step) if isinstance(value, dict) else None
    return value


def assign_roles(
    where: str, row: Mapping[str, Any], needed: Sequence[str], mapping: Mapping[str, str]
) -> Roles:
    """The column for each role that a table with this row fills."""
    header = list(_names(row))
    listing = ", ".join(repr(name[:40]) for name in header[:60] if name)
    roles = Roles({}, [])
    for name, wanted in mapping.items():
        role = _plain(name) if _plain(name) in ROLES else _ROLE_OF.get(_plain(name))
        if role is None:
            raise unknown("column role", name, ROLES)
        is_there = wanted in header or field(row, wanted) is not None
        found = [wanted] if is_there else [c for c in header if _plain(c) == _plain(wanted)]
        if not found:
            raise InputError(f"{where} has no column {wanted!r}. Its columns are {listing}.")
        roles.columns[role] = found[0]
    free = [column for column in header if column not in roles.columns.values()]
    for role in [role for role in ROLES if role not in roles.columns]:
        found = _named(role, free) or _standing_in(role, row, free, needed)
        if found:
            roles.columns[role] = found[0]
            if role != "response" or role in needed:
                roles.twins.extend((role, twin) for twin in found[1:])
    if missing := [role for role in needed if role not in roles.columns]:
        example = " ".join(f"{role}=NAME" for role in missing)
        golds = " Or name the problems with --problems." * (
            "response" in needed and "answer" in missing
        )
        raise InputError(
            f"{where} has no column for the {' or the '.join(missing)}. Its columns are {listing}. "
            f"Say which with --columns {example}.{golds}"
        )
    # `output` is the reply in some files, and in instruction data the reference.
    rival = next((column for column in free if _plain(column) in _PREDICTIONS), None)
    if (
        rival
        and "response" in needed
        and "output" in free
        and roles.columns["response"] == "output"
    ):
        remark(
            f"The column 'output' was graded as the reply. If the model wrote {rival!r}, "
            f"give --columns response={rival}."
        )
    return roles


def _names(row: Mapping[str, Any], depth: int = 1) -> Iterator[str]:
    yield from row
    for name, value in row.items():
        if isinstance(value, dict) and depth < _DEEPEST:
            yield from (f"{name}.{inner}" for inner in _names(value, depth + 1))


def _named(role: str, columns: Sequence[str], *, by_last_part: bool = False) -> list[str]:
    plain = {c: _plain(c.rpartition(".")[2] if by_last_part else c) for c in columns}
    groups = ([c for c in columns if plain[c] in group.split()] for group in _NAMES[role])
    return next(filter(None, groups), [])


def _standing_in(
    role: str, row: Mapping[str, Any], free: Sequence[str], needed: Sequence[str]
) -> list[str]:
    """Where no column has one of the role's names."""
    if role != "question" and role not in needed:
        return []
    chats = [c for c in free if _plain(c) in _CONVERSATIONS and is_chat(field(row, c))]
    nested = _named(role, free, by_last_part=True)
    if role != "answer":
        return chats[:1] or (nested if role in needed else nested[:1])
    # MSVAMP calls its gold the response.
    is_msvamp = "m_query" in row and "response" in free and "response" not in needed
    return nested or _named("solution", free) or ["response"] * is_msvamp
