"""The strict rules for a right value's form: worked out, and not copied from the question."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache

from mathglot.checker.limits import Budget, Refusal
from mathglot.checker.match import matches
from mathglot.checker.match.labels import conflict
from mathglot.checker.read import formulas
from mathglot.checker.read.forms import Statement, as_written, labelled, statement
from mathglot.checker.spans import SENTENCE_END, Mode
from mathglot.checker.style import Style
from mathglot.checker.tree import (
    INFINITY,
    Apply,
    Group,
    Measure,
    Node,
    Number,
    Relation,
    Symbol,
    show,
    variables,
    walk,
    with_args,
)

UNWORKED = re.compile(r"\\(?:i+nt|oint|lim|sum|prod|[lc]?dots)(?![a-zA-Z])|[∫∑∏…]|\.\.\.")
"""For an answer that could not be parsed."""
_FORMULA = re.compile(r"\$\$?([^$]{1,400})\$\$?|\\[(\[](.{1,400}?)\\[)\]]", re.DOTALL)
_OPERATOR = re.compile(r"[-+*/^\\(√²!]")
_MAX_QUESTION = 4_000


def why_unfinished(
    gold: Node, answer: Node, question: str | None, lang: str, budget: Budget
) -> str | None:
    """For an answer that equals the gold."""
    if not _is_solved(gold, answer):
        return "it is not solved for its variable"
    ours, theirs = list(_values(gold)), list(_values(answer))
    if set(theirs) <= set(ours):
        return None
    if all(map(_is_number, ours)) and not all(v in ours or _is_finished(v) for v in theirs):
        return "the gold is a plain number, and it is not"
    if _has_series(answer) and not _has_series(gold):
        return "it is a sum or a product that is not worked out"
    if max(map(_size, theirs), default=0) > 2 * max(map(_size, ours), default=0) + 5:
        return "it is much longer than the gold"
    given = _given(question[:_MAX_QUESTION], lang) if question else {}
    for value in (value for value in theirs if value not in ours and type(value) is not Number):
        if value in given or (given and _is_disguised_copy(value, ours, given, budget)):
            return "it is copied from the question"
    return None


def _is_disguised_copy(
    value: Node, golds: list[Node], given: Mapping[Node, Node], budget: Budget
) -> bool:
    """A given formula that is reordered, or padded without changing its value, as by + 1 - 1."""
    finished = set(map(_canonical, golds))
    if _canonical(value) in finished:
        return False
    parts = walk(_folded(value))
    return any(
        any(_holds(part, core) for part in parts)
        and _canonical(formula) not in finished
        and matches(Statement(formula), Statement(value), budget, strict=True)
        for formula, core in given.items()
    )


def _holds(whole: Node, part: Node) -> bool:
    if isinstance(whole, Apply) and isinstance(part, Apply) and whole.op == part.op in ("+", "*"):
        return Counter(part.args) <= Counter(whole.args)
    return whole == part


def _values(node: Node) -> Iterator[Node]:
    """The formulas that an answer is made of, without labels, units and brackets."""
    node = labelled(node)[1]
    match node:
        case Relation(ops, sides) if "=" not in ops:
            yield from (value for s in sides if type(s) is not Symbol for value in _values(s))
        case Group() | Measure() | Apply("∪" | "∩" | "∖" | "such"):
            yield from (value for part in node.args for value in _values(part))
        case Symbol("ℝ" | "∞") | Apply("-", (Symbol("∞"),)):
            yield INFINITY
        case _:
            yield node


def _is_number(node: Node) -> bool:
    match node:
        case Apply("-", (inner,)):
            return _is_number(inner)
        case Apply("/", (Number(int()), Number(int()))):
            return True
        case Apply("*", (Number(mantissa), Apply("^", (Number(10), Number(int()))))):
            return 1 <= mantissa < 10 or -10 < mantissa <= -1
    return isinstance(node, Number) or node == INFINITY


def _is_finished(node: Node) -> bool:
    parts = (part.args for part in walk(node) if isinstance(part, Apply) and part.op == "/")
    terms = ([int(n.value) for n in pair if isinstance(n, Number)] for pair in parts)
    return _is_number(node) and all(math.gcd(*pair) == 1 for pair in terms)


def _is_solved(gold: Node, answer: Node) -> bool:
    """Whether, like the gold, it has the variable alone on one side: y = 2x, and not y/2 = x."""

    def unsolved(part: Node) -> bool:
        if not isinstance(part, Relation) or not variables(part):
            return False
        alone = (side for side in part.args if isinstance(side, Symbol))
        others = [variables(side) for side in part.args]
        if subject and variables(subject) <= variables(part):
            alone = (side for side in alone if not conflict(subject, side))
        elif labelled(part)[0]:
            return False
        return not any(sum(side.name in names for names in others) <= 1 for side in alone)

    label = labelled(gold)[0]
    subject = label if isinstance(label, Symbol) else None
    return any(map(unsolved, walk(gold))) or not any(map(unsolved, walk(answer)))


def _has_series(node: Node) -> bool:
    values = (part for value in _values(node) for part in walk(value))
    return any(isinstance(part, Apply) and part.op in ("sum", "prod") for part in values)


def _size(node: Node) -> int:
    return len(walk(node))


def _canonical(node: Node) -> Node:
    """The same for a formula whose terms are reordered, or padded with + 0 or × 1."""
    node = with_args(node, _canonical)
    if not (isinstance(node, Apply) and node.op in ("+", "*")):
        return node
    args = [arg for arg in node.args if arg != Number(int(node.op == "*"))]
    args = [
        a for arg in args for a in (arg.args if type(arg) is Apply and arg.op == node.op else [arg])
    ]
    return args[0] if len(args) == 1 else Apply(node.op, tuple(sorted(args, key=hash)))


def _folded(node: Node) -> Node:
    """Canonical, with the plain numbers of each sum added up and roots written as powers."""

    def fold(part: Node) -> Node:
        match part := with_args(part, fold):
            case Apply("root", (base, index)):
                return Apply("^", (base, Apply("/", (Number(1), index))))
            case Apply("+", terms):
                total = sum(term.value for term in terms if isinstance(term, Number))
                return Apply("+", (*(t for t in terms if type(t) is not Number), Number(total)))
        return part

    return _canonical(fold(_canonical(node)))


@lru_cache(maxsize=1024)
def _given(question: str, lang: str) -> Mapping[Node, Node]:
    """The question's formulas and their sides, each with its folded form."""
    found: set[Node] = set()
    budget, style = Budget(6_000), Style(lang)
    delimited = [a or b for a, b in _FORMULA.findall(question)]
    # The left side counts alone too, since "(x+1)^2 = ___" does not parse.
    texts: list[tuple[str, Mode]] = [(t, "m") for f in delimited for t in (f, f.partition("=")[0])]
    texts += [(line, "p") for line in SENTENCE_END.split(_FORMULA.sub("\n", question))]
    with suppress(Refusal):
        for text, mode in dict.fromkeys(pair for pair in texts if _OPERATOR.search(pair[0])):
            for node in map(as_written, formulas(text, mode, style, budget)):
                sides = node.args if isinstance(node, Relation) else ()
                found.update(_values(statement(node).value))
                # The 1/2 of "x = 1/2" may well be the answer, in another spelling than the gold's.
                found.update(side for side in sides if not _is_number(side))
                found.difference_update(side for side in sides if _is_number(side))
    return {formula: _folded(formula) for formula in sorted(found, key=show)}
