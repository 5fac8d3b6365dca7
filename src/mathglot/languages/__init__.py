"""What mathglot knows about each language. Adding a language is adding one TOML file here."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from types import MappingProxyType
from typing import Any

Spellings = Mapping[str, tuple[str, ...]]
"""A meaning, and the ways a language writes it. Case does not matter."""


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Language:
    """One language's file."""

    code: str
    """ISO 639-1, and the file's name."""
    name: str
    native_name: str
    aliases: tuple[str, ...]
    """Further names and codes that `language_code` accepts."""
    detected_as: tuple[str, ...]
    """The codes by which pycld2 reports text in this language."""
    rtl: bool = False
    instruction: str
    """Asks for the final answer in a box. Literal text, not a format string."""
    tool_instruction: str
    """Asks for the final answer through the tool named by `{tool}`."""

    decimal_mark: str
    """A point or a comma. The other one groups thousands."""
    numbers: Spellings
    """Number words that add up, by value: "twenty", "three"."""
    magnitudes: Spellings
    """Number words that multiply, by value: "hundred", "lakh", "万"."""
    parts: Spellings
    """Words for fractions, by denominator: "half", "thirds"."""
    offsets: Spellings = field(default_factory=dict)
    """Words that add a fraction to the number after them, by value: "সাড়ে তিন" is 3½."""
    joiners: tuple[str, ...] = ()
    """What may stand inside a number: the "and" of "a hundred and five"."""
    points: tuple[str, ...] = ()
    """The decimal mark, spoken."""
    magnitude_first: bool = False
    """The magnitude precedes its count: "milioni 8"."""
    short_last_place: bool = False
    """The last magnitude may go unsaid: "两千五" is 2500."""

    answer_comes_last: bool = False
    """A clause gives its circumstances first: "in 2 days 18 eggs", not "18 eggs in 2 days"."""
    cues: Spellings
    """Words that give a reply its structure. docs/checker.md lists the roles."""
    symbols: Spellings
    """Operators written as words, by symbol."""
    units: Spellings
    """Units by their English symbol or name. `count` holds those that are never compared."""
    answers: Spellings
    """Whole answers in words: yes, no, even, odd, empty, reals, infinity."""


@cache
def languages() -> Mapping[str, Language]:
    """Every language by its code, English first."""
    import tomllib
    from pathlib import Path

    paths = sorted(Path(__file__).parent.glob("*.toml"), key=lambda p: (p.stem != "en", p.stem))
    rows = {path.stem: _frozen(tomllib.loads(path.read_text(encoding="utf-8"))) for path in paths}
    return MappingProxyType({code: Language(code=code, **row) for code, row in rows.items()})


def language_code(text: str) -> str | None:
    """The code for `de`, `DE`, `de-DE`, `de_DE`, `deu`, `German` or `Deutsch`; None if unknown."""
    name = text.strip().casefold()
    codes = _codes_by_name()
    return codes.get(name) or codes.get(name.replace("_", "-").partition("-")[0])


@cache
def _codes_by_name() -> Mapping[str, str]:
    return {
        name.casefold(): language.code
        for language in languages().values()
        for name in (language.code, language.name, language.native_name, *language.aliases)
    }


def _frozen(value: Any) -> Any:
    if isinstance(value, dict):
        return MappingProxyType({key: _frozen(item) for key, item in value.items()})
    return tuple(value) if isinstance(value, list) else value
