"""A span of text to a tree: the stages from flattening to parsing, in order."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from mathglot.checker import units
from mathglot.checker.choose import Choice, choose
from mathglot.checker.limits import Budget, Refusal, unreadable
from mathglot.checker.notation import Plain, flatten
from mathglot.checker.numerals import Style, read_digits
from mathglot.checker.parser import parse
from mathglot.checker.scanner import tokenize
from mathglot.checker.sentence import Run, roles, split
from mathglot.checker.spans import Span
from mathglot.checker.spelled import read_spelled
from mathglot.checker.tokens import CLOSING, OPENING, Token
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
from mathglot.checker.vocabulary import LETTER, fold, number_words
from mathglot.languages import languages

_NAMED: dict[str, Node] = {"empty": Group("{}", ()), "reals": Symbol("ℝ"), "infinity": INFINITY}
_WORD = re.compile(rf"(?:{LETTER}|\d)+(?:'{LETTER}+)?")
_CLAUSE_END = re.compile(r"[,;:!(\n。।]|\.(?!\w)")
_OPTION = re.compile(r"\s*(?:\(([A-J])\)|([A-J])[).:])\s+(?=[^-+*/=^\s])")
_ANOTHER_OPTION = re.compile(r"(?<![^\s(])[A-J](?![^\s).:,])")
_LONE_NUMERAL = re.compile(
    r"\s{0,9}(?P<dollar>\$)?(?P<digits>[0-9][0-9.,]{0,30}(?<=[0-9]))\.?\s{0,9}"
)
_EQUATED = re.compile(r"(?:^|=) {0,3}([1-9][0-9]{0,17}) {0,3}= {0,3}([1-9][0-9]{0,17}) {0,3}$")
_CLOCK = re.compile(r"\s*(\d\d?)(?::(\d\d))?\s*([ap])\.?m\.?\s*")


@dataclass(frozen=True, slots=True)
class Reading:
    node: Node
    written: str
    """The part of the span that was read."""


def read(span: Span, style: Style, budget: Budget, gold: Node | None = None) -> Reading | None:
    """What a span says; None if it says nothing. Only the shape of `gold` is looked at."""
    if not isinstance(gold, Words) and (reading := _lone_numeral(span, style)):
        return reading
    plain = flatten(span.text, span.mode, budget)
    if reading := _named_answer(plain, span, style, budget, gold):
        return reading
    if isinstance(gold, Words):
        return _words(plain, span, style)
    if span.pick == "whole" and (pair := _EQUATED.search(plain.text[-50:])) and pair[1] != pair[2]:
        raise Refusal("hedged", "it sets different numbers equal")
    tokens = tokenize(plain, style, budget)
    if option := _OPTION.match(plain.text):  # "(C) 12" answers with a letter and with a value
        if _ANOTHER_OPTION.search(plain.text, option.end()):
            raise Refusal("hedged", "it names several options")
        if isinstance(gold, Symbol):
            return Reading(Symbol(option[1] or option[2]), option[0].strip())
        tokens = [token for token in tokens if token.start >= option.end()]
    choice = choose(split(tokens, plain), plain, span.pick, style)
    if choice is None:
        return _words(plain, span, style) if gold is None else None
    written = span.text.strip() if span.pick == "whole" else _as_written(choice, plain)
    try:
        return Reading(_tree(choice, several=style.several or gold is None), written)
    except Refusal as refusal:
        refusal.written = written
        raise


def _lone_numeral(span: Span, style: Style) -> Reading | None:
    """A shortcut past the other stages, for the commonest answer that is no plain integer."""
    lone = None if style.several else _LONE_NUMERAL.fullmatch(span.text)
    if not lone or (lone["dollar"] and span.mode == "m"):  # there, $ opens a formula
        return None
    number, end = read_digits(span.text, lone.start("digits"), style, in_list=False)
    if end != lone.end("digits"):
        return None
    written = span.text.strip() if span.pick == "whole" else lone["digits"]
    return Reading(Measure("dollar", (number,)) if lone["dollar"] else number, written)


def _named_answer(
    plain: Plain, span: Span, style: Style, budget: Budget, gold: Node | None
) -> Reading | None:
    """An answer that is one known phrase: "no solution", "4:30 pm", a foreign number word."""
    clause = _first_clause(plain, span)
    if len(clause) > 80:
        return None
    if (clock := _CLOCK.fullmatch(fold(clause))) and clock[2]:
        hour = int(clock[1]) % 12 + 12 * (clock[3] == "p")
        return Reading(Words(f"{hour}:{clock[2]}"), clause.strip())
    text = _bare_words(clause)
    if any(map(str.isdecimal, text)) or len(text) < 2:
        return None
    if (meaning := style.vocabulary.answers.get(text)) in _NAMED:
        return Reading(_NAMED[meaning], clause.strip())
    if meaning and gold is None:
        return Reading(Words(meaning), clause.strip())
    if (
        isinstance(gold, Number)
        and len(text) > 3
        and text.count(" ") < (8 if span.pick == "whole" else 3)
        and text == fold(clause).strip(" .").replace("-", " ")
    ):
        for code in dict.fromkeys([style.vocabulary.language.code, *languages()]):
            spelled = read_spelled(text, 0, style, budget, lexicon=number_words(code))
            if spelled and spelled[1] == len(text):
                return Reading(Number(spelled[0]), clause.strip())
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
        explained = bool(rest) and len(_WORD.findall(rest[0][:200])) > 2
        if explained and vocabulary.answers.get(_bare_words(opening)) in ("yes", "no"):
            clause, text = opening, _bare_words(opening)
        elif (end := vocabulary.ending(text, "copula")) and not text.isascii():
            text = text[:end].strip()  # はいです
    if vocabulary.roles_in(plain.text.lstrip()[len(clause) :][:12]) & {"or", "doubt"}:
        raise Refusal("hedged", "it offers an alternative")
    return Reading(Words(vocabulary.answers.get(text, text)), clause.strip()) if text else None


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


def _tree(choice: Choice, *, several: bool) -> Node:
    items: list[Node] = []
    previous = None
    for run in choice.values:
        try:
            item = _parse_run(run.tokens)
        except Refusal as refusal:
            if refusal.reason == "unreadable" and len(choice.values) > 1 and not several:
                raise Refusal(
                    "hedged", "it offers several answers where one is asked for"
                ) from None
            raise
        if previous and (total := _compound(items[-1], item, run)):
            items[-1] = total
        else:
            items.append(Measure(run.unit, (item,)) if run.unit else item)
        previous = run
    links = set().union(*(roles(run.before) for run in choice.values[1:]))
    kind = "or" if links & {"or", "doubt", "range"} else "and" if "and" in links else ","
    node = items[0] if len(items) == 1 else Group(kind, tuple(items))
    if not choice.conditions:
        return node
    return Apply("where", (node, *(_condition(run) for run in choice.conditions)))


def _condition(run: Run) -> Node:
    try:
        return _parse_run(run.tokens)
    except Refusal:
        return UNREAD


def _compound(first: Node, second: Node, run: Run) -> Node | None:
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
        if any(token.kind in ("letter", "function") or token.text[0] == "\\" for token in tokens):
            raise
        if len({token.number for token in tokens if token.number}) > 1:
            # Another grader might pick one of them, so this must not be passed on as unreadable.
            raise Refusal("hedged", "it holds several numbers that form no expression") from None
        raise unreadable(str(refusal)) from None


def _last_equals(tokens: Sequence[Token]) -> int | None:
    found, depth = None, 0
    for index, token in enumerate(tokens):
        depth += (token.text in OPENING) - (token.text in CLOSING)
        if not depth and token.text in ("<", ">", "≤", "≥", "≠"):
            return None
        if not depth and token.text == "=":
            found = index
    return found
