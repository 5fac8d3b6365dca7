"""Which language a table's rows are in: by what it says, or else by their text."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from mathglot import languages
from mathglot.files.remarks import AboutLanguage, remark
from mathglot.languages.detection import detect, without_formulas

T = TypeVar("T")

_CLEARLY = 0.9
_FEWEST_BYTES = 20
_AMPLE_LETTERS = 100
_A_LETTER_OR_TWO = 5
_SAMPLE = 1000


def standard_language(path: Path, name: str) -> str:
    if code := _code(name):
        return code
    remark(
        f"{path.name}: the language {name!r} is unknown, so its numbers are read as in English. "
        "Write its code, such as 'fr'."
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


def thinned(rows: Iterable[T]) -> Iterator[T]:
    """Some hundreds of rows from all over a file, in which one language may follow another."""
    return (row for place, row in enumerate(rows) if place % (1 + place // 200) == 0)


def language_of(path: Path, texts: Sequence[str], what: str) -> str:
    """For a table that names none. Anything short of plain English earns a remark."""
    counts, told = _counted(texts, None)
    leader = _leader(counts)
    if leader == "en":
        return leader
    if leader and told:
        _say(
            f"{path.name} has no language column, and was read as {_name(leader)}, like its "
            f"{what}. If that is wrong, give --lang."
        )
        return leader
    found = ", ".join(_name(code) for code, _ in counts.most_common(3))
    why = f"its {what} are in several languages ({found})" if told else "its language is unclear"
    _say(
        f"{path.name} has no language column, and {why}. It counts as English, where a reply's "
        "1.250 is 1.25. Add the column, or give --lang."
    )
    return "en"


def doubt_language(path: Path, questions: Sequence[str], stated: str) -> None:
    """English under another name is what a translated file's wrong column looks like."""
    expected = languages.language(_code(stated) or "")
    counts, told = _counted(questions, expected)
    if expected and told and _leader(counts) == "en" != expected.code:
        _say(
            f"The questions of {path.name} read as English, not {expected.name}. If another column "
            "holds the translations, name it with --columns question=NAME."
        )


def _counted(
    texts: Sequence[str], expected: languages.Language | None
) -> tuple[Counter[str], bool]:
    """How many texts are in each language, and whether that is more than a guess."""
    prose = [without_formulas(text[:_SAMPLE]) for text in texts]
    found = (detect(each, expected) for each in prose)
    counts = Counter(each.code for each in found if each and each.size >= _FEWEST_BYTES)
    if counts.total() * 2 >= len(texts) and counts:
        return counts, True
    if sum(sum(map(str.isalpha, each)) for each in prose) > _AMPLE_LETTERS * len(prose):
        return Counter(), False  # A language that the detector does not know, such as Ewe.
    # Short texts may still be clear when they are read together.
    together = "\n".join(dict.fromkeys(prose))
    sure = detect(together, expected)
    guess = sure or detect(together, expected or languages.language("en"), guess=True)
    return Counter([guess.code] if guess and guess.size > _A_LETTER_OR_TWO else []), bool(
        sure and sure.size >= 2 * _FEWEST_BYTES
    )


def _leader(counts: Counter[str]) -> str | None:
    """The detector's slips scatter over languages, while a real second language recurs."""
    if not counts:
        return None
    (first, most), *others = counts.most_common()
    alike = languages.language(first)
    rivals = [n for code, n in others if not alike or code not in alike.detected_as]
    return (
        first
        if most >= _CLEARLY * (most + sum(rivals)) and max(rivals, default=0) <= 0.05 * most
        else None
    )


def _name(code: str) -> str:
    found = languages.language(code)
    return found.name if found else code


def _say(text: str) -> None:
    remark(AboutLanguage(text))
