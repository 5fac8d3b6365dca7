"""A check in full: read the gold, find and read the answer, compare the two."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction

from mathglot.checker.compare import is_single, matches
from mathglot.checker.find import Found, find
from mathglot.checker.forms import is_list
from mathglot.checker.limits import Budget, Refusal
from mathglot.checker.notation import flatten
from mathglot.checker.numerals import Style
from mathglot.checker.read import Reading, read
from mathglot.checker.scanner import tokenize
from mathglot.checker.spans import Span
from mathglot.checker.text import same_text
from mathglot.checker.tree import Group, Node, Number, Symbol, Words, show, variables, walk
from mathglot.checker.verdict import Explanation, Reason, Verdict
from mathglot.checker.vocabulary import vocabulary_for

_MAX_SHOWN = 1_000
_LATEX = re.compile(r"[$\\]")


@dataclass(slots=True)
class Trace:
    """How far a check got."""

    reason: Reason = "no_answer"
    why: str = "the reply states no answer"
    rule: str | None = None
    written: str | None = None
    gold: Node | None = None
    answer: Node | None = None

    def end(self, reason: Reason, why: str) -> "Trace":
        self.reason, self.why = reason, why
        return self

    def verdict(self) -> Verdict:
        written = _clipped(self.written) if self.written else None
        return Verdict(self.reason == "correct", self.reason, written)

    def explanation(self) -> Explanation:
        gold, answer = (_clipped(show(node)) if node else None for node in (self.gold, self.answer))
        return Explanation(self.verdict(), self.rule, gold, answer, self.why)


def run(
    gold: str, text: str, lang: str, integer: bool, found: Iterable[Found] | None = None
) -> Trace:
    """Grades `text`, a reply without its reasoning. `found` saves a search that is already made."""
    trace, budget, unread = Trace(), Budget(), None
    try:
        trace.gold = _read_gold(gold, budget)
    except Refusal as refusal:
        if refusal.reason == "bad_gold":
            return trace.end("bad_gold", str(refusal))
        reason: Reason = "too_costly" if refusal.reason == "too_costly" else "unreadable"
        unread, budget = Refusal(reason, f"the gold could not be read: {refusal}"), Budget()
    try:
        _read_reply(trace, Style(vocabulary_for(lang), integer=integer, reply=text), budget, found)
        if trace.answer and unread:
            raise unread
        if trace.gold and trace.answer:
            if matches(trace.gold, trace.answer, budget):
                return trace.end("correct", "the two readings are equal")
            trace.end("wrong", "the two readings differ")
    except Refusal as refusal:
        trace.written = refusal.written or trace.written
        trace.end(refusal.reason, str(refusal))
    for written in (trace.written, text.strip()):
        if written and same_text(gold, written):
            trace.written = written
            return trace.end("correct", "the answer is the gold's own text")
    return trace


def agree(a: str, b: str, lang: str, integer: bool) -> bool:
    style, budget = Style(vocabulary_for(lang), integer=integer), Budget()
    try:
        first, second = (read(Span(text), style, budget) for text in (a, b))
        if first is None or second is None:
            return False
        return matches(first.node, second.node, budget) and matches(second.node, first.node, budget)
    except Refusal:
        return False


def parses(gold: str) -> bool:
    try:
        _read_gold(gold, Budget())
    except Refusal:
        return False
    return True


def quantities(text: str, lang: str) -> list[Fraction]:
    style = Style(vocabulary_for(lang), reply=text)
    numbers = []
    for line in text.splitlines():
        budget = Budget(200 * len(line) + 1_000)
        try:
            tokens = tokenize(flatten(line, "p", budget), style, budget)
        except Refusal:
            numbers += [Fraction(int(digits)) for digits in re.findall(r"\d{1,100}", line)]
        else:
            numbers += [Fraction(token.number.value) for token in tokens if token.number]
    return numbers


def _read_gold(gold: str, budget: Budget) -> Node:
    if (bare := gold.strip("$")).isdecimal() and len(bare) < 19:
        return Number(int(bare))
    style = Style(vocabulary_for("en"), is_gold=True, euler=bool(_LATEX.search(gold)))
    reading = read(Span(gold), style, budget)
    if reading is None:
        raise Refusal("bad_gold", "the gold is empty")
    node = reading.node
    if isinstance(node, Group):  # `1,2,300` is read again now that it is known to be a list
        reading = read(Span(gold), replace(style, several=True), budget)
    return reading.node if reading else node


def _read_reply(trace: Trace, style: Style, budget: Budget, found: Iterable[Found] | None) -> None:
    gold = trace.gold
    if gold is None:
        style = replace(style, several=True)
    elif not isinstance(gold, Number):
        euler = Symbol("e") in walk(gold)
        style = replace(style, several=not is_single(gold), letters=variables(gold), euler=euler)
    numeric = gold is not None and not isinstance(gold, Words) and not style.letters
    for place in found or find(
        style.reply, style.vocabulary, several=style.several, numeric=numeric
    ):
        trace.rule = place.rule
        if place.spans[0].pick == "whole" or gold is None:
            trace.written = ", ".join(span.text.strip() for span in place.spans)
        readings = [read(span, style, budget, gold) for span in place.spans]
        if any(readings):
            reading = _together([reading for reading in readings if reading])
            trace.answer, trace.written = reading.node, reading.written
            return
        trace.written = None


def _together(readings: list[Reading]) -> Reading:
    if len(readings) == 1:
        return readings[0]
    items: list[Node] = []
    for node in (reading.node for reading in readings):
        items += node.args if is_list(node) else [node]
    distinct = tuple(dict.fromkeys(items))
    written = ", ".join(reading.written for reading in readings)
    return Reading(Group(",", distinct) if len(distinct) > 1 else distinct[0], written)


def _clipped(text: str) -> str:
    return text if len(text) <= _MAX_SHOWN else text[:_MAX_SHOWN] + "…"
