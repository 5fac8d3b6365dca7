"""The language that a reply's prose is written in."""

import re
from functools import cache

from mathglot.languages import languages

_FORMULA = re.compile(
    r"\$\$.{0,1000}?\$\$|\\\[.{0,1000}?\\\]|\\\(.{0,500}?\\\)|\$[^$\n]{0,200}\$"
    r"|\\begin\{.{0,1000}?\\end\{[a-z*]+\}|\\[a-zA-Z]+(?:\{[^{}]{0,80}\})?|</?[a-z]+>",
    re.DOTALL,
)
# CLD2 raises on control characters, surrogates and non-characters.
_REFUSED = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef\ufffe-\U0010ffff]")
_SAMPLE = 1500
_FEWEST_BYTES = 20


def written_in(text: str | None, expected: str) -> str | None:
    """A language code, or None for text that is empty, only formulas, or too short to tell.

    Languages that cannot be told apart, such as Malay and Indonesian, count as `expected`.
    """
    import pycld2

    if not text:
        return None
    if len(text) > 3 * _SAMPLE:  # Its start, middle and end, so that the cost is bounded.
        middle = (len(text) - _SAMPLE) // 2
        text = "\n".join((text[:_SAMPLE], text[middle : middle + _SAMPLE], text[-_SAMPLE:]))
    prose = _REFUSED.sub(" ", _FORMULA.sub(" ", text))
    language = languages().get(expected)
    # Without the hint, short Spanish, French and Portuguese texts often pass for English.
    hint = {"hintLanguage": language.detected_as[0]} if language else {}
    reliable, size, ((_, found, _, _), *_) = pycld2.detect(prose, isPlainText=True, **hint)
    if not reliable or found == "un" or size < _FEWEST_BYTES:
        return None
    return expected if language and found in language.detected_as else _codes().get(found, found)


@cache
def _codes() -> dict[str, str]:
    named = {name: code for code, each in languages().items() for name in each.detected_as}
    return named | {code: code for code in languages()}
