"""The language files, merged into the tables that a reply is read with.

Models often answer in another language than the question's, so every table holds all languages.
Where they clash, the question's language wins, then English.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, lru_cache
from typing import Generic, Literal, NamedTuple, TypeVar

from mathglot.checker.tree import Rational
from mathglot.languages import Language, language_code, languages

T = TypeVar("T")

# Thai, kana and Han are written without spaces, and Korean glues its particles on.
# They are named by what they are not, because a class of 30,000 characters is slow to compile.
UNSPACED = re.compile(r"(?:[^\W\d\x00-\u0dff\u1e00-\u2fff]|[\u0e31-\u0e4e])")
# `\w` lacks the vowel signs of Bengali, Telugu and Thai.
LETTER = r"(?:[^\W\d_]|[\u0300-\u036f\u0981-\u09e3\u0c00-\u0c63\u0e31-\u0e4e])"
_TWO_SPACED_LETTERS = re.compile(rf"(?:(?!{UNSPACED.pattern}){LETTER}){{2}}")
_WORD_START = re.compile(rf"{UNSPACED.pattern}|(?<!{LETTER}){LETTER}")
_CUES_FOR_FINDING = ("answer", "question", "checking", "telltale")
_CUES_FOR_ENDINGS = frozenset({"or", "denial", "copula", "so"})


class Word(NamedTuple):
    role: str
    """A role from a language's `cues`, or `unit`, or `symbol`."""
    meaning: str = ""
    """Which unit or symbol."""


class NumberWord(NamedTuple):
    kind: Literal["digits", "number", "magnitude", "part", "offset", "joiner", "point"]
    value: Rational = 0
    language: Language | None = None


def fold(text: str) -> str:
    """Lower case of the same length, so that positions carry over."""
    return text.replace("İ", "i").lower()


def ends_word(text: str, end: int) -> bool:
    """Whether a word can stop just before `end`."""
    return not _TWO_SPACED_LETTERS.match(text, end - 1)


def within_korean_word(text: str, at: int) -> bool:
    return "가" <= text[at : at + 1] <= "힣" and "가" <= text[at - 1 : at] <= "힣"


class Lexicon(Generic[T]):
    """Finds the longest of many spellings at a position, with no pattern to compile."""

    def __init__(self, entries: Mapping[str, T]) -> None:
        by_start: dict[str, list[str]] = {}
        for spelling in sorted(entries, key=len, reverse=True):
            by_start.setdefault(spelling[:2], []).append(spelling)
        for key, candidates in by_start.items():
            if len(key) == 2 and key[0] in entries:
                candidates.append(key[0])
        self._entries = entries
        self._by_start = {key: tuple(candidates) for key, candidates in by_start.items()}

    def match(self, text: str, start: int, *, whole: bool = True) -> tuple[T, int] | None:
        """What is spelled at `start` of the folded `text`, and where it ends."""
        index = self._by_start
        candidates = index.get(text[start : start + 2]) or index.get(text[start : start + 1])
        if candidates and text.startswith(candidates, start):
            for spelling in candidates:
                if text.startswith(spelling, start):
                    end = start + len(spelling)
                    if not whole or ends_word(text, end):
                        return self._entries[spelling], end
        return None


@dataclass(frozen=True, slots=True)
class Vocabulary:
    """All languages, as seen from one."""

    language: Language
    words: Lexicon[Word]
    numbers: Lexicon[NumberWord]
    answers: Mapping[str, str]
    by_last_letter: Mapping[tuple[str, str], list[str]]
    """Spellings by their role and their last letter."""

    def roles_in(self, text: str) -> set[str]:
        text, match = fold(text), self.words.match
        starts = _WORD_START.finditer(text)
        return {found[0].role for start in starts if (found := match(text, start.start()))}

    def ending(self, text: str, role: str) -> int | None:
        """Where the folded text's last word starts, if it has this role."""
        for spelling in self.by_last_letter.get((role, text[-1:]), ()):
            if text.endswith(spelling):
                start = len(text) - len(spelling)
                if start == 0 or ends_word(text, start):
                    return start
        return None


@lru_cache(maxsize=128)
def vocabulary_for(lang: str) -> Vocabulary:
    """For a language's code or name. An unknown language reads like English."""
    return _vocabulary(language_code(lang) or "en")


@cache
def _vocabulary(code: str) -> Vocabulary:
    own, english = languages()[code], languages()["en"]
    words: dict[str, Word] = {}
    numbers: dict[str, NumberWord] = {}
    answers: dict[str, str] = {}
    for language in dict.fromkeys([own, english, *languages().values()]):
        trusted = language in (own, english)
        # Short Latin words mean too many things: "car" is French for because, "due" Italian for 2.
        its_words, its_numbers = _spellings(language)
        for spelling, word in its_words:
            if trusted or not spelling.isascii() or len(spelling) > 4 or word.role in ("or", "and"):
                words.setdefault(spelling, word)
        for spelling, number in its_numbers:
            large = number.kind == "magnitude" and number.value >= 1000
            if trusted or not spelling.isascii() or (large and spelling not in words):
                numbers.setdefault(spelling, number)
        for meaning, spelling in _pairs(language.answers):
            answers.setdefault(spelling, meaning)
    by_last_letter: dict[tuple[str, str], list[str]] = {}
    for spelling, word in words.items():
        if word.role in _CUES_FOR_ENDINGS:
            by_last_letter.setdefault((word.role, spelling[-1]), []).append(spelling)
    return Vocabulary(own, Lexicon(words), Lexicon(numbers), answers, by_last_letter)


@cache
def number_words(code: str) -> Lexicon[NumberWord]:
    """One language's number words alone."""
    return Lexicon(dict(_number_words(languages()[code])))


def every_spelling(role: str) -> set[str]:
    return {_key(word) for language in languages().values() for word in language.cues.get(role, ())}


@cache
def _spellings(language: Language) -> tuple[list[tuple[str, Word]], list[tuple[str, NumberWord]]]:
    """Kept, since every language's vocabulary goes through those of all the others."""
    return list(_words(language)), list(_number_words(language))


def _words(language: Language) -> Iterator[tuple[str, Word]]:
    for role, spelling in _pairs(language.cues):
        if role not in _CUES_FOR_FINDING:
            yield spelling, Word(role)
    for symbol, spelling in _pairs(language.symbols):
        yield spelling, Word("symbol", symbol)
    for unit, spelling in _pairs(language.units):
        yield spelling, Word("unit", unit)


def _number_words(language: Language) -> Iterator[tuple[str, NumberWord]]:
    for value, spelling in _pairs(language.numbers):
        number = NumberWord("number", Fraction(value) if "/" in value else int(value), language)
        yield spelling, number
        yield spelling.replace(" ", "-"), number
    for value, spelling in _pairs(language.magnitudes):
        yield spelling, NumberWord("magnitude", int(value), language)
    for value, spelling in _pairs(language.parts):
        yield spelling, NumberWord("part", Fraction(1, int(value)), language)
    for value, spelling in _pairs(language.offsets):
        yield spelling, NumberWord("offset", Fraction(value), language)
    yield from ((_key(word), NumberWord("joiner")) for word in language.joiners)
    yield from ((_key(word), NumberWord("point")) for word in language.points)


def _pairs(table: Mapping[str, Iterable[str]]) -> Iterator[tuple[str, str]]:
    return ((meaning, _key(word)) for meaning, words in table.items() for word in words)


def _key(spelling: str) -> str:
    return fold(unicodedata.normalize("NFC", spelling))
