"""Answers that are announced: by `####`, by `<answer>`, or by "the answer is" in any language."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import groupby, islice

from mathglot.checker.limits import MAX_ANSWER_CHARS
from mathglot.checker.spans import (
    ALPHANUMERIC,
    DIGIT,
    LONE_LETTER,
    MAX_SENTENCE,
    SENTENCE_END,
    Span,
)
from mathglot.checker.vocabulary import (
    LETTER,
    UNSPACED,
    ends_word,
    every_spelling,
    fold,
    vocabulary_for,
)
from mathglot.languages import languages

_MAX_PHRASES = 8
_MAX_APART = 100
_START, _END = 100, 2_000
"""How many characters at a reply's start and end are searched for an answer phrase."""
_HEADING = re.compile(r"[\s*]*(?:\d+[.)]\s+\S|[^\s\d$\\(\[{€£¥₹+−-])")
_WORKING = re.compile(r"[\s*$]*(?:[^\W\d_]{2,} |[^=\n]{0,60}\d ?[-+*/x×] ?\$?\d[^=\n]{0,60}=)")
_BEFORE_NUMBER = re.compile(r" ?(?=[*$]*-?\d)")
_AFTER_NUMBER = "0123456789.,/- \n*$。"
_NUMBER_ALONE = re.compile(r"[\s*$]{0,9}-?\d[\d,.]{0,20}\**(?:\. | *\n)(?=[\s*-]*[^\W\d]{2})")
_NUMBERS = re.compile(r"(-?\d+(?:[.,/]\d+)*)")


def after_marker(text: str) -> str | None:
    """What follows `####` or stands in `<answer>`."""
    start = text.rfind("<answer>") if "<" in text else -1
    if start >= 0:
        return text[start + len("<answer>") :].partition("</answer>")[0]
    start = text.rfind("####") if "#" in text else -1
    if start < 0:
        return None
    rest = text[start + 4 :].strip()
    line, _, further = rest.partition("\n")
    is_heading = _HEADING.match(line) and (further or ":" in line or len(line) > 40)
    return None if is_heading or not rest else line if DIGIT.search(line) else rest


def after_phrases(text: str) -> Iterator[str]:
    """What follows each "the answer is", from the last one back."""
    patterns = _patterns()
    if len(text) > _START + _END:  # a phrase in the middle of a reply is not final
        backwards = f"{text[: -_END - 1 : -1]}\n{text[_START - 1 :: -1]}"
    else:
        backwards = text[::-1]
    for noun in islice(patterns.answer_backwards.finditer(backwards), _MAX_PHRASES):
        first, last = noun.span()
        length = len(text) if first < _END else len(backwards)
        start, end = length - last, length - first
        lead = text[max(start - 24, 0) : start].rpartition("\n")[2].rpartition(". ")[2]
        following = fold(text[end : end + 100])
        link = patterns.link.match(following)
        if not link and len(lead.split()) < 2 - text[start:end].isascii():  # "Jawabannya 36 buah"
            link = _BEFORE_NUMBER.match(following)
        if not link or (lead and not ends_word(text, start)):
            continue
        if end - start == 1 and link.end() > 3:  # 答 and 답 are parts of many words
            continue
        if lead and (speaks_of_checking(fold(lead)) or _is_second_offer(text, start, end, lead)):
            continue
        if not patterns.denial.search(link[0]):  # "no es 40" is read from the "no"
            end += link.end()
        rest = text[end : end + MAX_ANSWER_CHARS + 1]
        if ALPHANUMERIC.search(rest) and not _opens_working(rest):
            yield rest


def _is_second_offer(text: str, start: int, end: int, lead: str) -> bool:
    """Whether this is "or the answer is", which is read with the phrase just before it."""
    if text[start:end].lower() not in text[max(start - _MAX_APART, 0) : start].lower():
        return False
    words = LONE_LETTER.sub("", lead)
    return not vocabulary_for("en").roles_in(words).isdisjoint({"or", "doubt"})


def opening_span(rest: str) -> Span:
    """As much of what follows an answer phrase as can bear on the answer."""
    if len(rest) > 30 and (number := _NUMBER_ALONE.match(rest)):
        # Pleasantries often follow, and are costly to read. They matter only if they revise it.
        following = fold(rest[number.end() : MAX_SENTENCE]).lstrip()
        if not _patterns().revision.search(following):
            return Span(number[0], "p", "first")
    if len(rest) <= MAX_SENTENCE:
        return Span(rest, "p", "first")
    # Cutting inside a number or a formula would change its value.
    ends = [end.end() for end in SENTENCE_END.finditer(rest, 0, MAX_SENTENCE)]
    return Span(rest[: ends[-1]] if ends else rest, "p", "first")


def repeated_offer(text: str) -> list[Span]:
    """The 24 of "Answer: 24 Answer: 25", where the same words offer one number after another."""
    tail = text[-80:]
    last_words = tail.rstrip(_AFTER_NUMBER)[-3:]
    if tail.count(last_words) < 2:  # a cheap test that most replies fail
        return []
    if tail.count("####") < 2 and len(_patterns().answer_backwards.findall(tail[::-1])) < 2:
        return []
    *_, before, earlier, between, _, after = ["", "", "", "", *_NUMBERS.split(tail)]
    lead = between.strip().removeprefix(after.strip()).strip()
    repeats = len(lead) > 1 and before.rstrip().endswith(lead)
    return [Span(earlier, "p", "first")] if repeats else []


def before_run_on(text: str) -> str:
    """Without the "Question: ..." that a base model invents after it has answered."""
    # With one kind of colon the pattern starts on a literal, which is several times quicker.
    head = text.replace("：", ":")
    head = head[: head.rfind(":") + 1]
    if not head:
        return text
    found = _patterns().question_backwards.finditer(head[::-1])
    starts = [len(head) - match.end() for match in found]
    for start in starts[: -_MAX_PHRASES - 1 : -1]:
        head = text[max(start - MAX_SENTENCE, 0) : start]
        begins_sentence = head.rstrip(" *#")[-1:] in "\n.。।" or head.rstrip()[-1:].isdecimal()
        if begins_sentence and DIGIT.search(after_marker(head) or next(after_phrases(head), "")):
            return text[:start]
    return text


def speaks_of_checking(folded: str) -> bool:
    return _patterns().checking.search(folded) is not None


def _opens_working(rest: str) -> bool:
    """Whether "Answer:" is followed by a whole solution, whose result comes at its end."""
    if "=" not in rest:
        return False
    rest = rest.lstrip()
    stop = SENTENCE_END.search(rest, 0, MAX_SENTENCE)
    return bool(stop and _WORKING.match(rest, 0, stop.start()) and "=" in rest[stop.end() :])


@dataclass(frozen=True, slots=True)
class _Patterns:
    """The phrases of all languages. Those searched for from a text's end are spelled backwards."""

    answer_backwards: re.Pattern[str]
    question_backwards: re.Pattern[str]
    checking: re.Pattern[str]
    denial: re.Pattern[str]
    revision: re.Pattern[str]
    link: re.Pattern[str]


@cache
def _patterns() -> _Patterns:
    copulas = every_spelling("copula")
    glued = _any_of(word for word in copulas if UNSPACED.match(word))
    spaced = _any_of(word for word in copulas if not UNSPACED.match(word))
    filler = r"[^\s\d.,;:!?。，：$\\=]"
    link = (
        # "the answer to this task is:", "答案是", "**Answer** (in euros):"
        rf"(?:(?:{filler}{{0,8}}(?: +{filler}{{1,20}}){{0,4}}?) +\**{spaced}(?!{LETTER})"
        rf"| ?{filler}{{0,4}}?{glued})[ *]*[:：]?"
        rf"|{filler}{{0,4}}(?: +{filler}{{1,20}}){{0,3}} ?[:：=]|[ *]+[-–—] "
        # A heading, or a language that needs no verb: "উত্তর 6।"
        r"|[ *]*\n|(?<=ঃ)|(?= ?\**\$?-?\d[\d.,]*\**(?:[.।৷。]|\s*$))"
    )
    return _Patterns(
        re.compile(_backwards("answer")),
        re.compile(rf":[ *]{{0,3}}{_backwards('question')}"),
        re.compile(_any_of(every_spelling("checking"))),
        re.compile(_any_of(w for w in every_spelling("denial") if " " in w or not w.isascii())),
        re.compile(
            rf"^{_any_of(every_spelling('or'))}\b|"
            + _any_of(every_spelling("correction") | every_spelling("doubt"))
        ),
        re.compile(link),
    )


def _backwards(role: str) -> str:
    """In each case that is likely, since a pattern that ignores case scans several times slower."""
    cases = (str, str.lower, str.capitalize, str.title, str.upper)
    words = (word for language in languages().values() for word in language.cues[role])
    return _any_of({case(word)[::-1] for word in words for case in cases})


def _any_of(words: Iterable[str]) -> str:
    """An alternation, longest first, that tries each first letter once."""
    ordered = sorted(words, key=lambda word: (word[0], -len(word)))
    branches = (
        f"{re.escape(first)}(?:{'|'.join(re.escape(word[1:]) for word in group)})"
        for first, group in groupby(ordered, key=lambda word: word[0])
    )
    return f"(?:{'|'.join(branches)})"
