"""What mathglot knows about each language. Adding a language is adding one TOML file here."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import MappingProxyType


@dataclass(frozen=True, slots=True, kw_only=True)
class Language:
    """One language's file."""

    code: str
    name: str
    native_name: str
    aliases: tuple[str, ...]
    detected_as: tuple[str, ...]
    rtl: bool = False
    instruction: str
    tool_instruction: str
    decimal_mark: str


@cache
def languages() -> Mapping[str, Language]:
    """Every language by its ISO 639-1 code, English first."""
    paths = sorted(Path(__file__).parent.glob("*.toml"), key=lambda p: (p.stem != "en", p.stem))
    found = {}
    for path in paths:
        row = tomllib.loads(path.read_text(encoding="utf-8"))
        row = {key: tuple(v) if isinstance(v, list) else v for key, v in row.items()}
        found[path.stem] = Language(code=path.stem, **row)
    return MappingProxyType(found)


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
