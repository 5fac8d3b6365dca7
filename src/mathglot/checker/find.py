"""Where a reply states its answer.

Every search runs from the reply's end, and looks at a bounded stretch round what it finds, so the
time taken is linear in the reply's length. Nothing here sees the gold's value.
"""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from mathglot.checker.boxes import boxed, boxes
from mathglot.checker.limits import Refusal, too_costly
from mathglot.checker.phrases import (
    after_marker,
    after_phrases,
    before_run_on,
    opening_span,
    repeated_offer,
    speaks_of_checking,
)
from mathglot.checker.spans import DIGIT, LAYOUT, MARKUP, MAX_SENTENCE, SENTENCE_END, Span
from mathglot.checker.vocabulary import LETTER, UNSPACED, Vocabulary, fold, vocabulary_for

_MAX_CLAUSE = 100
"""Of a longer concluding sentence, the earlier clauses are not read."""
_CLAUSE_START = re.compile(r"[^\W\d]{2}, (?=[^\W\d]{3})|，(?=[^\W\d])")
_NEW_SENTENCE = re.compile(r"[.!?。।]\s*\w")
_BOLD_NUMBER = re.compile(r"\*\*[^*\d]{0,80}\d[^*]{0,80}\*\*")
_FORMULA_END = re.compile(r"[\d$]|[)\]]\\")  # searched for in reversed text
_WORD = re.compile(rf"(?<![\\\w])[^\W\d_]{{3}}|{UNSPACED.pattern}")
_PROSE = re.compile(
    rf"(?<![\\\w{{])[^\W\d_]{{2,}}+,? [^\W\d_]{{2}}|(?<![\\\w{{])[^\W\d_]{{4,}}+[ :]"
    rf"|(?![α-ω])(?![\x00-\x7f]){LETTER}{{2}}"
)


class Found(NamedTuple):
    rule: str
    spans: tuple[Span, ...]
    """More than one if answers stand side by side."""


def find(text: str, vocabulary: Vocabulary, *, several: bool, numeric: bool) -> Iterator[Found]:
    """Places to read, best first. A later one is for when those before it state nothing."""
    if spans := boxed(text, vocabulary, several):
        yield Found("the last box" if len(spans) == 1 else "boxes side by side", spans)
        return
    text = before_run_on(text)
    if (marked := after_marker(text)) is not None:
        yield Found("an answer marker", (*repeated_offer(text), opening_span(marked)))
        return
    phrased = False
    for rest in islice(after_phrases(text), 3):
        phrased = True
        yield Found("an answer phrase", (*repeated_offer(text), opening_span(rest)))
    if phrased:
        return
    if _breaks_off(text, vocabulary):
        raise Refusal("no_answer", "it breaks off in the middle of a sentence")
    if not _PROSE.search(text, 0, 2000):
        yield Found("the whole reply", (Span(text),))
    else:
        yield Found(
            "the concluding value", (Span(_conclusion(text, vocabulary, numeric), "p", "last"),)
        )


def without_reasoning(response: str) -> str:
    """What follows the last `</think>`. An unclosed `<think>` must end on an answer."""
    if "<" not in response or "think>" not in response:  # one character is far quicker to find
        return response
    text = response.rpartition("</think>")[2]
    before, opened, thought = text.partition("<think>")
    if not opened:
        return text
    return before + thought if _ends_on_answer(thought) else before


def has_final_box(response: str) -> bool:
    """Whether the last box outside the reasoning is complete."""
    text = response.rpartition("</think>")[2].partition("<think>")[0]
    try:
        return next(boxes(text), None) is not None
    except Refusal:
        return False


def _ends_on_answer(thought: str) -> bool:
    """Whether an answer is stated near the end, with no more thinking after it."""
    tail = thought[-MAX_SENTENCE:].rstrip()
    try:
        box = next(boxes(tail), None)
    except Refusal:
        return False
    if box:
        answer, after = box[2], tail[box[1] :]
    elif rest := after_marker(tail) or next(after_phrases(tail), None):
        answer, after = [*SENTENCE_END.split(rest.strip(), maxsplit=1), ""][:2]
    else:
        return _BOLD_NUMBER.search(tail.rpartition("\n")[2]) is not None
    after = LAYOUT.sub("", after).strip()
    if len(after) < 30 and not _NEW_SENTENCE.search(after) and "," not in after:  # a unit
        return True
    after, english = fold(after), vocabulary_for("en")
    openings = "\n".join(sentence.strip()[:12] for sentence in SENTENCE_END.split(after))
    if speaks_of_checking(after) or english.roles_in(openings) & {"correction", "doubt"}:
        return False
    digits = set(re.findall(r"\d+", answer.replace(",", "")))
    restates = not digits.isdisjoint(re.findall(r"\d+", after.replace(",", "")))
    return restates or "---" in after or bool(_BOLD_NUMBER.search(tail[-len(after) - 8 :]))


def _breaks_off(text: str, vocabulary: Vocabulary) -> bool:
    tail = fold(text[-MAX_SENTENCE:].rstrip())
    in_formula = tail.rfind("\\(") > tail.rfind("\\)") or tail.rfind("\\[") > tail.rfind("\\]")
    dangling = tail.endswith(("=", "+", "，")) or vocabulary.ending(tail, "so")
    return in_formula or bool(dangling)


def _conclusion(text: str, vocabulary: Vocabulary, numeric: bool) -> str:
    """The last sentence that holds a number, or for other golds a formula."""
    last = (DIGIT if numeric else _FORMULA_END).search(text[::-1])
    at = len(text) - 1 - last.start() if last else len(text.rstrip(MARKUP + ".。।")) - 1
    floor = max(at - MAX_SENTENCE, 0)
    starts = [end.end() for end in SENTENCE_END.finditer(text, floor, at)]
    if not starts and floor:
        word = _WORD.search(text, floor, at)
        if word is None:
            raise too_costly("it ends in a calculation that is too long")
        starts = [word.start()]
    start = starts[-1] if starts else 0
    if (
        numeric
        and at - start > _MAX_CLAUSE
        and (clause := _CLAUSE_START.search(text, at - _MAX_CLAUSE, at - 30))
    ):
        start = clause.end()
    if len(starts) > 1 and not _WORD.search(text, start, at) and at - starts[-2] < 40:
        start = starts[-2]  # a bare value on its own line may be one of a list
    previous = starts[-2] if len(starts) > 1 else floor
    if start > previous and at - previous < _MAX_CLAUSE:
        sentences = (text[start:at], text[previous:start])
        if all("doubt" in vocabulary.roles_in(sentence) for sentence in sentences):
            start = previous  # "It could be 11. It could also be 12."
    end = SENTENCE_END.search(text, at, at + 80)
    return text[start : end.start() if end else at + 80].lstrip().removeprefix("- ")
