"""The checker's entry points: find the answer, read both sides, compare."""

import re
from dataclasses import dataclass, replace
from fractions import Fraction

from mathglot.checker.compare import is_single, matches
from mathglot.checker.find import Found, find, without_reasoning
from mathglot.checker.forms import is_list
from mathglot.checker.limits import MAX_ANSWER_CHARS, Budget, Refusal
from mathglot.checker.notation import flatten
from mathglot.checker.numerals import Style
from mathglot.checker.read import Reading, Span, read
from mathglot.checker.tokens import tokenize
from mathglot.checker.tree import Group, Node, Number, Symbol, Words, show, variables, walk
from mathglot.checker.verdict import Explanation, Reason, Verdict
from mathglot.checker.vocabulary import fold, vocabulary_for

_MAX_SHOWN = 1_000
# Most golds and most answers are small integers, which need neither a tokenizer nor a parser.
_PLAIN_GOLD = re.compile(r"\$?(-?[0-9]{1,18})\$?")
_PLAIN_ANSWER = re.compile(r"[\s*$]*(-?[0-9]{1,18})[ *$]*(?:です)?[.。।]?\s*")
_WRAPPER = re.compile(r"\\boxed\{(.*)\}", re.DOTALL)
_LAYOUT = re.compile(r"\\(?:left|right|displaystyle|q?quad)(?![a-zA-Z])|\\[,;:! ()\[\]]|\$")
_TEXT = re.compile(r"\\(?:text(?:bf|rm)?|mathrm|mathbf)\s*\{([^{}]*)\}|([\^_])\{(\w)\}")
_SPACE = re.compile(r"(?<=\d)(\s)\s*(?=\d)|\s+")
_LATEX = re.compile(r"[$\\]")


def check(gold: str | int, response: str, *, lang: str = "en", integer: bool = False) -> Verdict:
    r"""Grades a reply. Pure, bounded, and safe in any thread.

    >>> check("3750", r"Insgesamt \boxed{3.750} Euro.", lang="de")
    Verdict(correct=True, reason='correct', answer='3.750', decided_by='exact')

    Args:
        gold: The right answer: bare, in `$...$` or boxed, with a decimal point.
        response: A whole reply, or a bare answer.
        lang: The question's language, which settles `1.250`. An unknown one reads like English.
        integer: The task's answers are whole numbers, so `1,250` is 1250 in every language.
    """
    return _grade(gold, response, lang, integer).verdict()


def explain(
    gold: str | int, response: str, *, lang: str = "en", integer: bool = False
) -> Explanation:
    """`check`, with what was found, how both sides were read, and why they match or not."""
    trace = _grade(gold, response, lang, integer)
    gold_as, answer_as = (node and _clipped(show(node)) for node in (trace.gold, trace.answer))
    return Explanation(trace.verdict(), trace.rule, gold_as, answer_as, trace.why)


def same_answer(a: str, b: str, *, lang: str = "en", integer: bool = False) -> bool:
    """Whether two values of `Verdict.answer` agree, as a majority vote needs to know."""
    if same_text(a, b):
        return True
    style, budget = Style(vocabulary_for(lang), integer=integer), Budget()
    try:
        first, second = (read(Span(text), style, budget) for text in (a, b))
        if first is None or second is None:
            return False
        return matches(first.node, second.node, budget) and matches(second.node, first.node, budget)
    except Refusal:
        return False


def same_text(gold: str, answer: str) -> bool:
    """Whether two texts are the same but for delimiters, spacing and layout."""
    if gold == answer:
        return bool(gold.strip())
    if max(len(gold), len(answer)) > min(4 * min(len(gold), len(answer)) + 80, MAX_ANSWER_CHARS):
        return False
    return _normalised(gold) == _normalised(answer) != ""


def is_readable(gold: str) -> bool:
    """Whether a gold parses. One that does not is matched by its own text alone."""
    try:
        _read_gold(gold, Budget())
    except Refusal:
        return False
    return True


def numbers_in(text: str, lang: str) -> list[Fraction]:
    """Every quantity that a text states, in digits or in words, in order and without signs."""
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


@dataclass(slots=True)
class _Trace:
    """How far a check got."""

    reason: Reason = "no_answer"
    why: str = "the reply states no answer"
    rule: str | None = None
    written: str | None = None
    gold: Node | None = None
    answer: Node | None = None

    def verdict(self) -> Verdict:
        return Verdict(
            self.reason == "correct", self.reason, self.written and _clipped(self.written)
        )

    def end(self, reason: Reason, why: str) -> None:
        self.reason, self.why = reason, why


def _grade(gold: str | int, response: str, lang: str, integer: bool) -> _Trace:
    if isinstance(gold, int) and not isinstance(gold, bool):
        gold = _digits(gold)
    for name, value in (("gold", gold), ("response", response), ("lang", lang)):
        if not isinstance(value, str):
            raise TypeError(f"{name} must be a str, not {type(value).__name__}")
    assert isinstance(gold, str)
    trace, budget = _Trace(), Budget()
    unread = None
    try:
        trace.gold = _read_gold(gold, budget)
    except Refusal as refusal:
        unread = refusal
    if unread and unread.reason == "bad_gold":
        trace.end("bad_gold", str(unread))
        return trace
    text = without_reasoning(response)
    try:
        _read_reply(trace, text, Style(vocabulary_for(lang), integer=integer, reply=text), budget)
        if trace.answer and unread:
            reason: Reason = "too_costly" if unread.reason == "too_costly" else "unreadable"
            trace.end(reason, f"the gold could not be read: {unread}")
        elif trace.gold and trace.answer:
            if _matches(trace.gold, trace.answer, budget):
                trace.end("correct", "the two readings are equal")
            else:
                trace.end("wrong", "the two readings differ")
    except Refusal as refusal:
        trace.written = refusal.written or trace.written
        trace.end(refusal.reason, str(refusal))
    if trace.reason != "correct":
        for written in (trace.written, text.strip()):
            if written and same_text(gold, written):
                trace.written = written
                trace.end("correct", "the answer is the gold's own text")
                break
    return trace


def _matches(gold: Node, answer: Node, budget: Budget) -> bool:
    if type(gold) is Number and type(answer) is Number and not (gold.noisy or answer.noisy):
        return gold.value == answer.value
    return matches(gold, answer, budget)


def _read_gold(gold: str, budget: Budget) -> Node:
    if plain := _PLAIN_GOLD.fullmatch(gold):
        return Number(int(plain[1]))
    style = Style(vocabulary_for("en"), is_gold=True, euler=bool(_LATEX.search(gold)))
    reading = read(Span(gold), style, budget)
    if reading is None:
        raise Refusal("bad_gold", "the gold is empty")
    node = reading.node
    if isinstance(node, Group):  # `1,2,300` is read again now that it is known to be a list
        reading = read(Span(gold), replace(style, several=True), budget)
    return reading.node if reading else node


def _read_reply(trace: _Trace, text: str, style: Style, budget: Budget) -> None:
    gold = trace.gold
    numeric = True
    if type(gold) is not Number:
        several = gold is None or not is_single(gold)
        letters = variables(gold) if gold else frozenset()
        style = replace(
            style,
            several=several,
            letters=letters,
            euler=gold is not None and Symbol("e") in walk(gold),
        )
        numeric = gold is not None and not isinstance(gold, Words) and not letters
    for found in find(text, style.vocabulary, several=style.several, numeric=numeric):
        trace.rule = found.rule
        if found.spans[0].pick == "whole" or gold is None:
            trace.written = ", ".join(span.text.strip() for span in found.spans)
        if reading := _read_found(found, style, budget, gold):
            trace.answer, trace.written = reading.node, reading.written
            return
        trace.written = None


def _read_found(found: Found, style: Style, budget: Budget, gold: Node | None) -> Reading | None:
    readings = []
    for span in found.spans:
        if plain := _PLAIN_ANSWER.fullmatch(span.text[:100]) if len(span.text) <= 100 else None:
            readings.append(Reading(Number(int(plain[1])), plain[1]))
        elif reading := read(span, style, budget, gold):
            readings.append(reading)
    if len(readings) <= 1:
        return readings[0] if readings else None
    nodes = [reading.node for reading in readings]
    items = [i for n in nodes for i in (n.args if isinstance(n, Group) and is_list(n) else [n])]
    together = Group(",", tuple(dict.fromkeys(items)))
    node = together if len(together.args) > 1 else together.args[0]
    return Reading(node, ", ".join(reading.written for reading in readings))


def _normalised(text: str) -> str:
    text = _LAYOUT.sub("", text).strip().removesuffix(".")
    if boxed := _WRAPPER.fullmatch(text):
        text = boxed[1]
    text = _TEXT.sub(lambda match: "".join(match.groups("")), text)
    text = text.replace("\\dfrac", "\\frac").replace("\\tfrac", "\\frac")
    # The space of "6 1/2" matters, and so does the case of a variable.
    is_words = len(text) > 2 and text.replace(" ", "").isalpha() and not text.isupper()
    return _SPACE.sub(lambda match: " " if match[1] else "", fold(text) if is_words else text)


def _digits(number: int) -> str:
    if number.bit_length() > 13_000:
        raise ValueError("an int gold must have fewer than 3,900 digits; pass a formula instead")
    return str(number)


def _clipped(text: str) -> str:
    return text if len(text) <= _MAX_SHOWN else text[:_MAX_SHOWN] + "…"
