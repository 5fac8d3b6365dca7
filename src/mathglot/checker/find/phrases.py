"""Answers that are announced: by a field, by `####`, or by "the answer is".

Phrases are looked for in every language that has a file, since a phrase is itself the best sign of
the language that the reply is in.
"""

import re
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from mathglot.checker.reply.markup import FIELD
from mathglot.checker.spans import DIGIT
from mathglot.checker.vocabulary import (
    LETTER,
    UNSPACED,
    any_of,
    backwards,
    ends_word,
    every_spelling,
    fold,
)

_MAX_PHRASES = 8
_START, _END = 100, 2_000
"""A phrase in the middle of a long reply is not final: only so much at each end is searched."""
_HEADING = re.compile(r"[\s*]*(?:\d+[.)]\s+\S|[^\s\d$\\(\[{€£¥₹+−-])")
_BEFORE_NUMBER = re.compile(r" ?(?=[*$]*-?\d)")
_ALPHANUMERIC = re.compile(r"[^\W_]|[∞∅]")


class Announcement(NamedTuple):
    noun: str
    start: int
    end: int
    """Where the announced text begins."""


def last_marker(text: str) -> Announcement | None:
    """An answer field, or else a `####` that is no Markdown heading."""
    if (start := text.rfind(FIELD)) >= 0:
        return Announcement(FIELD, start, start + 1)
    if "#" not in text or (start := text.rfind("####")) < 0:
        return None
    line, _, further = text[start + 4 :].strip().partition("\n")
    is_heading = _HEADING.match(line) and (further or ":" in line or len(line) > 40)
    return Announcement("####", start, start + 4) if line and not is_heading else None


def last_phrase(text: str, before: int | None = None) -> Announcement | None:
    """The last "the answer is" that has something after it."""
    patterns, reversed_text, at = _patterns(), text[:before][::-1], 0
    size = len(reversed_text)
    for _ in range(_MAX_PHRASES):
        noun = patterns.answer_backwards.search(reversed_text, at, _END)
        noun = noun or patterns.answer_backwards.search(reversed_text, max(size - _START, at, _END))
        if not noun:
            return None
        first, at = noun.span()
        start, end = size - at, size - first
        lead, following = lead_of(text, start), text[end : end + 100].lower()
        link = patterns.link.match(following)
        if not link and len(lead.split()) < 2 - text[start:end].isascii():  # "Jawabannya 36 buah"
            link = _BEFORE_NUMBER.match(following)
        if not link or (end - start == 1 and link.end() > 3):  # 答 and 답 are parts of many words
            continue
        if lead and ((lead[-1] != " " and not ends_word(text, start)) or speaks_of_checking(lead)):
            continue
        # "La respuesta no es 40" is read from the "no".
        rest = end if patterns.denial.search(link[0]) else end + link.end()
        if _ALPHANUMERIC.search(text, rest):
            return Announcement(text[start:end], start, rest)
    return None


def lead_of(text: str, start: int) -> str:
    """The last words before `start` in its sentence."""
    return text[max(start - 24, 0) : start].rpartition("\n")[2].rpartition(". ")[2]


def speaks_of_checking(text: str) -> bool:
    return _patterns().checking.search(text.lower()) is not None


def may_qualify(text: str) -> bool:
    """Whether prose beside an answer could deny it, correct it or offer another.

    Reading prose is slow and seldom changes anything, so this decides whether it is read at all.
    """
    patterns = _patterns()
    spaced, glued = patterns.qualifier if DIGIT.search(text) else patterns.withdrawal
    text = " " + fold(text).replace("(", " ").replace("\n", " ")
    return bool(spaced.search(text) or (not text.isascii() and glued.search(text)))


@dataclass(frozen=True, slots=True)
class _Patterns:
    answer_backwards: re.Pattern[str]
    checking: re.Pattern[str]
    denial: re.Pattern[str]
    withdrawal: tuple[re.Pattern[str], re.Pattern[str]]
    qualifier: tuple[re.Pattern[str], re.Pattern[str]]
    link: re.Pattern[str]


@cache
def _patterns() -> _Patterns:
    copulas = every_spelling("copula")
    glued = any_of(word for word in copulas if UNSPACED.match(word))
    spaced = any_of(word for word in copulas if not UNSPACED.match(word))
    filler = r"[^\s\d.,;:!?。，：$\\=]"
    link = (
        # "the answer to this task is:", "答案是", "**Answer** (in euros):"
        rf"(?:(?:{filler}{{0,8}}(?: +{filler}{{1,20}}){{0,4}}?) +\**{spaced}(?!{LETTER})"
        rf"| ?{filler}{{0,4}}?{glued})[ *]*[:：]?"
        rf"|{filler}{{0,4}}(?: +{filler}{{1,20}}){{0,3}} ?[:：=]|[ *]+[-–—] "
        # A heading, or a language that needs no verb: "উত্তর 6।"
        r"|[ *]*\n|(?<=ঃ)|(?= ?\**\$?-?\d[\d.,]*\**(?:[.।৷。]|\s*$))"
    )
    withdrawals = ("denial", "denial_after", "correction")
    return _Patterns(
        re.compile(backwards("answer")),
        re.compile(any_of(every_spelling("checking"))),
        re.compile(any_of(w for w in every_spelling("denial") if " " in w or not w.isascii())),
        _whole_words(every_spelling(*withdrawals)),
        _whole_words(every_spelling(*withdrawals, "or", "doubt")),
        re.compile(link),
    )


def _whole_words(words: frozenset[str]) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """For scripts with spaces, and for those without."""
    glued = {word for word in words if UNSPACED.match(word)}
    return re.compile(rf" {any_of(words - glued)}(?!\w)"), re.compile(any_of(glued))
