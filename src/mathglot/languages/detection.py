"""Which language a text's prose is in, by CLD2."""

import re
from functools import cache
from typing import NamedTuple

from mathglot.languages import Language, language_code

_FORMULA = re.compile(
    r"\$\$.{0,1000}?\$\$|\\\[.{0,1000}?\\\]|\\\(.{0,500}?\\\)|\$[^$\n]{0,200}\$"
    r"|\\begin\{.{0,1000}?\\end\{[a-z*]+\}|\\(?:boxed|text)\b|\\[a-zA-Z]+(?:\{[^{}]{0,80}\})?|</?[a-z]+>",
    re.DOTALL,
)
# CLD2 raises on control characters, surrogates and non-characters.
_REFUSED = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef\ufffe-\U0010ffff]")


class Detection(NamedTuple):
    code: str
    size: int
    """How many bytes of prose it rests on."""


@cache
def is_detected(language: Language) -> bool:
    import pycld2

    codes = {code for name, code in pycld2.LANGUAGES if name in pycld2.DETECTED_LANGUAGES}
    # It has old codes for a few, such as iw for Hebrew.
    return bool(codes & {*language.detected_as}) or language.code in map(language_code, codes)


def without_formulas(text: str) -> str:
    return _FORMULA.sub(" ", text)


def detect(prose: str, expected: Language | None, *, guess: bool = False) -> Detection | None:
    """None if there is too little to tell, unless a `guess` will do.

    Languages that cannot be told apart, such as Malay and Indonesian, count as `expected`.
    """
    import pycld2

    names = expected.detected_as if expected else ()
    prose, options = _REFUSED.sub(" ", prose), {"isPlainText": True, "bestEffort": guess}
    try:
        # Without the hint, short Spanish, French and Portuguese texts often pass for English.
        result = pycld2.detect(prose, **options, **({"hintLanguage": names[0]} if names else {}))
    except pycld2.error:  # It refuses a hint for a language that it does not know.
        result = pycld2.detect(prose, **options)
    reliable, size, ((_, found, _, _), *_) = result
    if found == "un" or not (reliable or guess):
        return None
    code = expected.code if expected and found in names else language_code(found)
    return Detection(code or found, size)
