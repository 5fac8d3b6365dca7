"""What the name in a table's language cell means."""

import logging
import unicodedata
from pathlib import Path

from mathglot import languages

log = logging.getLogger(__name__)


def standard_language(path: Path, name: str) -> str:
    if code := _code(name):
        return code
    log.warning(
        "%s: the language %r is unknown, so its numbers are read as in English. "
        "Write its code, such as 'fr'.",
        path,
        name,
    )
    return name.casefold()


def _code(name: str) -> str | None:
    """Also for names as typed or picked from a list: `ｄｅ`, `de.`, `German (Austria)`."""
    return languages.language_code(
        unicodedata.normalize("NFKC", name).partition("(")[0].strip(" .")
    )


def has_decimal_comma(language: str) -> bool:
    found = languages.language(_code(language) or "")
    return found is not None and found.decimal_mark == ","
