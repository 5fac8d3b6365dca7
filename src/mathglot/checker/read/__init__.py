"""From a span of text to the trees of the values that it offers.

`notation` flattens the text, and `scanner` cuts it into `tokens` (with `numerals`, `spelled` and
`latin`). `sentence` and `choose` set the words aside, and `parser` does the rest.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from mathglot.checker.compute import units
from mathglot.checker.limits import Budget, Refusal
from mathglot.checker.read.choose import Choice, choose
from mathglot.checker.read.notation import Plain, flatten
from mathglot.checker.read.parser import parse
from mathglot.checker.read.scanner import tokenize
from mathglot.checker.read.sentence import Stretch, roles, split
from mathglot.checker.read.tokens import CLOSING, OPENING, RELATIONS, Token
from mathglot.checker.spans import DIGIT, PART, Mode, Span
from mathglot.checker.style import Style
from mathglot.checker.tree import (
    INFINITY,
    UNREAD,
    Apply,
    Group,
    Measure,
    Node,
    Number,
    Relation,
    Symbol,
    Words,
)
from mathglot.checker.vocabulary import LETTER, fold

_NAMED: dict[str, Node] = {"empty": Group("{}", ()), "reals": Symbol("ℝ"), "infinity": INFINITY}
_WORD = re.compile(rf"(?:{LETTER}|\d)+(?:'{LETTER}+)?")
_CLAUSE_END = re.compile(r"[,;:!(\n。।]|\.(?!\w)")
_OPTION = re.compile(r"\s*(?:\(([A-Ja-e])\)|([A-Ja-e](?=\))|[A-J])[).:])\s+(?=[^-+*/=^\s])")
_ANOTHER_OPTION = re.compile(r"(?<![^\s(])[A-J](?![^\s).:,])")
_CLOCK = re.compile(r"\s*(\d\d?):(\d\d)\s*([ap])\.?m\.?\s*")


class Reading(NamedTuple):
    offers: tuple[Node, ...]
    """One for each box or announcement. Values that are offered inside one make a list."""
    written: str
    """The part of the reply that was read."""


def read_offers(
    spans: Sequence[Span], style: Style, budget: Budget, gold: Node | None
) -> Reading | None:
    """None if the last span, which is the one that counts most, says nothing."""
    last = read(spans[-1], style, budget, gold)
    if len(spans) == 1 or not last:
        return last
    readings = [*(read(span, style, budget, gold) for span in spans[:-1]), last]
    offers = tuple(offer for reading in readings if reading for offer in reading.offers)
    if style.strict and not all(readings):  # "It cannot be determined" is an answer too.
        offers += (UNREAD,)
    return Reading(offers, ", ".join(reading.written for reading in readings if reading))


def read(span: Span, style: Style, budget: Budget, gold: Node | None = None) -> Reading | None:
    """What a span says; None if it says nothing. Only the shape of `gold` is looked at."""
    try:
        return _read(span, style, budget, gold)
    except Refusal as refusal:
        whole = span.text.strip() if span.pick == "whole" else None
        refusal.written = refusal.written or whole or ", ".join(part.text for part in span.parts)
        raise


def _read(span: Span, style: Style, budget: Budget, gold: Node | None) -> Reading | None:
    style = style.for_reading(span.text)
    plain = flatten(span.text if span.parts else span.text.replace(PART, ""), span.mode, budget)
    if not span.parts and (reading := _named_answer(plain, span, style, gold)):
        return reading
    if not span.parts and isinstance(gold, Words):
        return _words(plain, span, style)
    tokens = tokenize(plain, style, budget)
    if option := _OPTION.match(plain.text):  # "(C) 12" answers with a letter and with a value
        letter = Symbol((option[1] or option[2]).upper())
        if other := _ANOTHER_OPTION.search(plain.text, option.end()):
            return Reading((letter, Symbol(other[0]), UNREAD), span.text.strip())
        if isinstance(gold, Symbol) and not style.strict:
            return Reading((letter,), option[0].strip())
        tokens = [token for token in tokens if token.start >= option.end()]
    choice = choose(split(tokens, plain), plain, span, style)
    if span.parts:
        return read_offers(_chosen_parts(span, choice, plain), style, budget, gold)
    if choice is None:
        return _words(plain, span, style) if gold is None else None
    written = span.text.strip() if span.pick == "whole" else _as_written(choice, plain)
    try:
        # What is only approximated or denied leaves open another value, which it does not state.
        return Reading((_tree(choice), *[UNREAD] * choice.vague), written)
    except Refusal as refusal:
        refusal.written = written
        raise


def _chosen_parts(span: Span, choice: Choice | None, plain: Plain) -> list[Span]:
    """The marked answers that a passage offers, after any unmarked rivals."""
    rivals, parts = [], []
    for run in choice.values if choice else ():
        # Of `\\boxed{3 × 4} = \\boxed{12}`, the last side counts.
        sides = max([i for i, token in enumerate(run.tokens) if token.text in RELATIONS], default=0)
        marks = [token for token in run.tokens[sides:] if token.text == PART]
        marks = marks or [token for token in run.tokens if token.text == PART]
        parts += [span.parts[plain.text.count(PART, 0, mark.start)] for mark in marks]
        if not marks:
            rivals.append(Span(_as_written(Choice([run], []), plain), "p", "first"))
    return [*rivals, *(parts or span.parts[-1:])]


def formulas(text: str, mode: Mode, style: Style, budget: Budget) -> Iterator[Node]:
    """Each stretch of mathematics in a text that parses."""
    with suppress(Refusal):
        plain = flatten(text, mode, budget)
        for run in split(tokenize(plain, style, budget), plain):
            yield _parse_or_unread(run.tokens)


def numbers_in(text: str, lang: str) -> list[Fraction]:
    """Every quantity that a text states, in digits or in words, in order and without signs."""
    style, numbers = Style(lang, reply=text), []
    for line in text.splitlines():
        budget = Budget(200 * len(line) + 1_000)
        try:
            tokens = tokenize(flatten(line, "p", budget), style, budget)
        except Refusal:
            numbers += [Fraction(int(digits)) for digits in re.findall(r"\d{1,100}", line)]
        else:
            numbers += [Fraction(token.number.value) for token in tokens if token.number]
    return numbers


def _named_answer(plain: Plain, span: Span, style: Style, gold: Node | None) -> Reading | None:
    """An answer that is one known phrase: "no solution", "4:30 pm"."""
    clause = _first_clause(plain, span)
    if len(clause) > 80:
        return None
    if clock := _CLOCK.fullmatch(fold(clause)):
        hour = int(clock[1]) % 12 + 12 * (clock[3] == "p")
        return Reading((Words(f"{hour}:{clock[2]}"),), clause.strip())
    meaning = not DIGIT.search(clause) and style.vocabulary.answers.get(_bare_words(clause))
    if meaning and (meaning in _NAMED or gold is None):
        return Reading((_NAMED.get(meaning, Words(meaning)),), clause.strip())
    return None


def _first_clause(plain: Plain, span: Span) -> str:
    """The span; of a sentence, the part that can be the answer, as in "Yes, because..."."""
    text = plain.text.lstrip()
    if span.pick == "whole" or _CLOCK.fullmatch(fold(text[:20])):
        return text
    clause, *rest = _CLAUSE_END.split(text, maxsplit=1)
    return text if rest and len(_WORD.findall(rest[0][:40])) in (1, 2) else clause


def _words(plain: Plain, span: Span, style: Style) -> Reading | None:
    clause = _first_clause(plain, span)
    text, vocabulary = _bare_words(clause), style.vocabulary
    if text not in vocabulary.answers:
        opening, *rest = _CLAUSE_END.split(plain.text.lstrip(), maxsplit=1)
        explained = not style.strict and bool(rest) and len(_WORD.findall(rest[0][:200])) > 2
        if explained and vocabulary.answers.get(_bare_words(opening)) in ("yes", "no"):
            clause, text = opening, _bare_words(opening)
        elif not text.isascii():  # はいです
            copulas = (word for word in style.languages[0].cues.get("copula", ()))
            text = min((text.removesuffix(word).strip() for word in copulas), key=len, default=text)
    goes_on = vocabulary.roles_in(plain.text.lstrip()[len(clause) :][:12]) & {"or", "doubt"}
    offers: tuple[Node, ...] = (
        Words(vocabulary.answers.get(text, text)),
        *[UNREAD] * bool(goes_on),
    )
    return Reading(offers, clause.strip()) if text else None


def _bare_words(text: str) -> str:
    return " ".join(_WORD.findall(fold(text)))


def _as_written(choice: Choice, plain: Plain) -> str:
    runs = sorted([*choice.values, *choice.conditions], key=lambda run: run.tokens[0].start)
    unit = [word for word in runs[-1].after[:1] if word.role == "unit" and word.text != "$"]
    start, end = runs[0].tokens[0].start, (unit or runs[-1].tokens)[-1].end
    written = plain.source[plain.origins[start] : plain.origins[end]].strip()
    written = re.sub(r"(?:\*\*|\$|\\[)\]]|\s)+$", "", written[:2000])
    # A cut through \text{...} or \left(...\right) would not read back.
    whole = written.count("{") == written.count("}") and "\\begin" not in written
    return written.replace("\\left", "").replace("\\right", "") if whole else plain.text[start:end]


def _tree(choice: Choice) -> Node:
    items: list[Node] = []
    for run in choice.values:
        item = (_parse_or_unread if len(choice.values) > 1 else _parse_run)(run.tokens)
        if items and (total := _compound(items[-1], item, run)):
            items[-1] = total
        else:
            items.append(Measure(run.unit, (item,)) if run.unit and item is not UNREAD else item)
    links = set().union(*(roles(run.before) for run in choice.values[1:]))
    kind = "or" if links & {"or", "doubt", "range"} else "and" if "and" in links else ","
    node = items[0] if len(items) == 1 else Group(kind, tuple(items))
    conditions = [_parse_or_unread(run.tokens) for run in choice.conditions]
    return Apply("where", (node, *conditions)) if conditions else node


def _parse_or_unread(tokens: Sequence[Token]) -> Node:
    try:
        return _parse_run(tokens)
    except Refusal as refusal:
        if refusal.reason != "unreadable":
            raise
        return UNREAD


def _compound(first: Node, second: Node, run: Stretch) -> Node | None:
    """One measure in two parts: 3 hours 20 minutes, or 2 hours and a half."""
    if not (isinstance(first, Measure) and isinstance(second, Number)):
        return None
    amount = first.args[0]
    if not isinstance(amount, Number) or roles(run.before) - {"unit", "and", "comma"}:
        return None
    if second.value == Fraction(1, 2) and not run.tokens[0].text[0].isdecimal():
        return Measure(first.unit, (Number(amount.value + second.value),))
    size = units.ratio(run.unit, first.unit) if run.unit else None
    if size is None or size * second.value >= 1 or size >= 1:
        return None
    return Measure(first.unit, (Number(amount.value + size * second.value),))


def _parse_run(tokens: Sequence[Token]) -> Node:
    try:
        return parse(tokens)
    except Refusal as refusal:
        if refusal.reason != "unreadable":
            raise
        # Whatever `\max_k |a_k|` or `1 + 2 + … + 9` is, the value after it can still be read.
        if (equals := _last_equals(tokens)) is not None:
            return Relation(("=",), (UNREAD, parse(tokens[equals + 1 :])))
        numbers = dict.fromkeys(token.number for token in tokens if token.number)
        named = any(t.kind in ("letter", "function") or t.text[0] == "\\" for t in tokens)
        if named or len(numbers) < 2:
            raise
        # Numbers that form no expression are each on offer: another grader might pick any of them.
        return Group("or", (*numbers, UNREAD))


def _last_equals(tokens: Sequence[Token]) -> int | None:
    found, depth = None, 0
    for index, token in enumerate(tokens):
        depth += (token.text in OPENING) - (token.text in CLOSING)
        if not depth and token.text in ("<", ">", "≤", "≥", "≠"):
            return None
        if not depth and token.text == "=":
            found = index
    return found
