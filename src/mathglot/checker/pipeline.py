"""One check, from stage to stage."""

from contextlib import suppress
from dataclasses import dataclass

from mathglot.checker.commit import commit
from mathglot.checker.find import all_boxes, ends_on_answer, find
from mathglot.checker.find.boxes import last_box
from mathglot.checker.gold import Gold, read_gold
from mathglot.checker.limits import Budget, Refusal
from mathglot.checker.match import matches
from mathglot.checker.match.finished import UNWORKED, why_unfinished
from mathglot.checker.read import Reading, read_offers
from mathglot.checker.read.forms import Statement, as_written
from mathglot.checker.reply import split
from mathglot.checker.spans import Span
from mathglot.checker.style import Style
from mathglot.checker.text import same_text
from mathglot.checker.tree import Number, Words, show
from mathglot.checker.verdict import Explanation, Reason, Verdict

_MAX_SHOWN = 1_000
_MAX_PLACES = 3


def check(
    gold: str | int,
    response: str,
    *,
    lang: str = "en",
    integer: bool = False,
    strict: bool = False,
    question: str | None = None,
) -> Verdict:
    r"""Grades a reply. Pure, bounded, and safe in any thread.

    >>> check("3750", r"Insgesamt \boxed{3.750} Euro.", lang="de")
    Verdict(correct=True, reason='correct', answer='3.750', decided_by='exact')

    Args:
        gold: The right answer: bare, in `$...$`, boxed, or a worked solution. Its decimal mark is
            the point, never the comma.
        response: A whole reply, or a bare answer.
        lang: The question's language, which settles `1.250`. An unknown one reads like English.
        integer: The task's answers are whole numbers, so `1,250` is 1250 in every language.
        strict: Use the rules for training, which pay only for a finished answer in a box.
        question: Under the strict rules, a formula copied from it is no finished answer.
    """
    return trace(gold, response, lang, integer, strict, question).verdict()


@dataclass(slots=True)
class Trace:
    """How far a check got."""

    reason: Reason = "no_answer"
    why: str = "the reply states no answer"
    rule: str | None = None
    written: str | None = None
    gold: Statement | None = None
    answer: Statement | None = None

    def verdict(self) -> Verdict:
        return Verdict(self.reason == "correct", self.reason, _clipped(self.written))

    def explanation(self) -> Explanation:
        gold, answer = (_clipped(s and show(s.whole())) for s in (self.gold, self.answer))
        return Explanation(self.verdict(), self.rule, gold, answer, self.why)


def trace(
    gold: str | int,
    response: str,
    lang: str = "en",
    integer: bool = False,
    strict: bool = False,
    question: str | None = None,
    *,
    submitted: bool = False,
) -> Trace:
    """`check`, with its steps. Under the strict rules, what is `submitted` is its own box."""
    if type(gold) is int:
        gold = str(gold)
    if not (isinstance(gold, str) and isinstance(response, str) and isinstance(lang, str)):
        kinds = ", ".join(type(value).__name__ for value in (gold, response, lang))
        raise TypeError(f"gold (or an int), response and lang must be a str each, not {kinds}")
    steps = Trace()
    try:
        expected = read_gold(gold)
        steps.gold = expected.statement
        several = expected.shape != "value"
        style = Style(lang, "", integer, strict, False, several, expected.euler, expected.letters)
        budget = Budget()
        try:
            if expected.fault and expected.fault[0] == "bad_gold":
                raise Refusal(*expected.fault)
            if reading := _offered(steps, response, expected, style, budget, submitted):
                _grade(steps, reading, expected, style, budget, question)
        except Refusal as refusal:
            steps.reason, steps.why = refusal.reason, str(refusal)
            steps.written = refusal.written or steps.written
        if steps.reason not in ("correct", "bad_gold"):
            _compare_texts(steps, expected, style)
    except RecursionError:  # The caller's stack was already deep.
        steps.reason, steps.why = "too_costly", "the call stack is too deep"
    return steps


def said(response: str, lang: str) -> str:
    """The text that the default rules read. Unclosed reasoning counts if it ends on an answer."""
    reply = split(response)
    counts = reply.unclosed and ends_on_answer(reply.unclosed, Style(lang, reply.unclosed))
    return f"{reply.said}{reply.unclosed}" if counts else reply.said


def is_complete(response: str, lang: str, has_reasoned: bool = False) -> bool:
    """Whether a reply that was cut off had given its answer by then.

    `has_reasoned` says that its reasoning came apart from it, and so was closed before it began.
    """
    reply = split(response)
    if reply.run_on and reply.unclosed is None:
        return True
    if (has_reasoned or reply.reasoning is not None) and reply.unclosed is None:
        with suppress(Refusal):
            if last_box(reply.said):
                return True
    # Without a closing tag it may still be thinking, since a chat template can open the thought.
    last = reply.said if reply.unclosed is None else reply.unclosed
    return ends_on_answer(last, Style(lang, last))


def _offered(
    steps: Trace, response: str, gold: Gold, style: Style, budget: Budget, submitted: bool
) -> Reading | None:
    expected = gold.statement and gold.statement.value
    if not style.strict:
        style.reply = said(response, style.lang)
        numeric = not (expected is None or gold.letters or isinstance(expected, Words))
        for skip in range(_MAX_PLACES):
            if not (found := find(style.reply, style, numeric, skip)):
                break
            steps.rule = found.rule
            if reading := read_offers(found.spans, style, budget, expected):
                return reading
        return None
    if not submitted and (reply := split(response)).unclosed is not None:
        raise Refusal("no_answer", "its reasoning is never closed")
    spans = [Span(response)] if submitted else all_boxes(reply.said)
    if not spans:
        raise Refusal("no_answer", "it has no box outside its reasoning")
    steps.rule, style.reply = "its boxes", ", ".join(span.text for span in spans)
    return read_offers(spans, style, budget, expected)


def _grade(
    steps: Trace, reading: Reading, gold: Gold, style: Style, budget: Budget, question: str | None
) -> None:
    strict = style.strict
    steps.written = reading.written
    steps.answer = answer = commit(reading.offers, gold.shape, budget, strict=strict)
    if gold.statement is None:
        raise Refusal(*(gold.fault or ("bad_gold", "")))
    expected = gold.statement._replace(value=as_written(gold.statement.value)) if strict else None
    if not matches(expected or gold.statement, answer, budget, strict=strict):
        steps.reason, steps.why = "wrong", "the two readings differ"
    elif expected and (why := why_unfinished(expected.value, answer.value, question, style.lang)):
        steps.reason, steps.why = "unfinished", why
    else:
        steps.reason, steps.why = "correct", "the two readings are equal"


def _compare_texts(steps: Trace, gold: Gold, style: Style) -> None:
    """The gold's own text is right, even where it cannot be read."""
    if gold.statement and isinstance(gold.statement.value, Number) and steps.answer:
        return  # A German 1.250 has been read as 1250, and does not match 1.250 as well.
    committed = steps.reason not in ("hedged", "no_answer")
    for written in (steps.written if committed else None, style.reply.strip()):
        if written and same_text(gold.text, written):
            steps.reason, steps.why = "correct", "the answer is the gold's own text"
            steps.written = written
            return
    unread = style.strict and steps.reason in ("unreadable", "too_costly")
    if unread and UNWORKED.search(style.reply[:_MAX_SHOWN]) and not UNWORKED.search(gold.text):
        steps.reason, steps.why = "unfinished", "it is a sum, a limit or an integral"


def _clipped(text: str | None) -> str | None:
    return text[:_MAX_SHOWN] + "…" if text and len(text) > _MAX_SHOWN else text or None
