"""The strict rules for a right value's form: worked out, and not copied from the question."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from mathglot.checker.limits import Budget, Refusal
from mathglot.checker.match.labels import conflict
from mathglot.checker.read import formulas
from mathglot.checker.read.forms import as_written, labelled, statement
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
    variables,
    walk,
    with_args,
)

UNWORKED = re.compile(r"\\(?:i+nt|oint|lim|sum|prod|[lc]?dots)(?![a-zA-Z])|[∫∑∏…]|\.\.\.")
"""For an answer that could not be parsed."""
_FORMULA = re.compile(r"\$\$?([^$]{1,400})\$\$?|\\[(\[](.{1,400}?)\\[)\]]", re.DOTALL)
_OPERATOR = re.compile(r"[-+*/^\\(√²!]")
_MAX_QUESTION = 4_000


def why_unfinished(gold: Node, answer: Node, question: str | None, lang: str) -> str | None:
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
    given = _given(question[:_MAX_QUESTION], lang) if question else frozenset()
    for value in (value for value in theirs if value not in ours and type(value) is not Number):
        # Shuffling a formula's terms is copying too, unless that gives the gold.
        shuffled = _canonical(value) in given and _canonical(value) not in map(_canonical, ours)
        if value in given or shuffled:
            return "it is copied from the question"
    return None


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


@lru_cache(maxsize=1024)
def _given(question: str, lang: str) -> frozenset[Node]:
    """The question's formulas and their sides, each as written and in its canonical form."""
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
    return frozenset({*found, *map(_canonical, found)})
