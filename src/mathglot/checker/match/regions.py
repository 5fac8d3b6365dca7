"""Sets of real numbers, however written: intervals, inequalities, unions, set-builders.

Two regions are equal if they agree on every end point of either, and between every two of them.
That needs no interval algebra, and works for ends that are formulas.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cmp_to_key
from itertools import pairwise

from mathglot.checker.compute.calculator import Calculator, Value
from mathglot.checker.compute.exact import Undefined
from mathglot.checker.compute.expressions import Expressions
from mathglot.checker.tree import (
    INFINITY,
    LISTS,
    Apply,
    Group,
    Node,
    Number,
    Relation,
    Symbol,
    difference,
    negative,
    variables,
)

_INTERVALS = frozenset({"()", "[]", "(]", "[)"})
_BELOW = negative(INFINITY)
_LINE = Group("()", (_BELOW, INFINITY))
_NAMED = {"ℝ": _LINE, "ℝ+": Group("()", (Number(0), INFINITY))}
MIRRORED = {"<": ">", ">": "<", "≤": "≥", "≥": "≤", "=": "=", "≠": "≠"}


@dataclass(frozen=True, slots=True)
class Region:
    subject: Node | None
    """What is said to lie in it: the x of x > 2."""
    shape: Node
    """Intervals and finite sets, joined by ∪, ∩ and ∖. A `,` is ∩, or ∪ if that is empty."""


def as_region(node: Node) -> Region | None:
    match node:
        case Symbol(name) if name in _NAMED:
            return Region(None, _NAMED[name])
        case Group(kind, (_, _) as ends) if kind in _INTERVALS:
            return (
                None
                if any(isinstance(end, Group | Relation) for end in ends)
                else Region(None, node)
            )
        case Group("{}", members):
            return (
                None
                if any(isinstance(m, Group | Relation) for m in members)
                else Region(None, node)
            )
        case Group(kind, items) if kind in LISTS:
            return _joined("∪" if kind == "or" else ",", items)
        case Apply("∪" | "∩" | "∖" as op, parts):
            return _joined(op, parts)
        case Apply("+", (whole, Apply("-", (Group("{}") as removed,)))):
            return _joined("∖", (whole, removed))
        case Apply("such", (Symbol() | Relation(("∈",), (_, Symbol("ℝ"))), condition)):
            inner = as_region(condition)
            return inner and Region(None, inner.shape)
        case Relation():
            return _from_relation(node)
    return None


def is_continuous(node: Node) -> bool:
    """Whether it can only be a region, and not a pair or a list of values."""
    match node:
        case Group(kind, items) if kind in LISTS:
            return any(map(is_continuous, items))
        case Group(kind, ends) if kind in _INTERVALS:
            return kind != "()" or INFINITY in ends or _BELOW in ends
        case Relation(ops):
            return "=" not in ops
    return isinstance(node, Apply | Symbol)


def _joined(op: str, parts: Sequence[Node]) -> Region | None:
    regions = [region for region in map(as_region, parts) if region]
    subjects = {region.subject for region in regions} - {None}
    if len(regions) < len(parts) or len(subjects) > 1:
        return None
    return Region(next(iter(subjects), None), Apply(op, tuple(r.shape for r in regions)))


def _from_relation(node: Relation) -> Region | None:
    ops, sides = node.ops, node.args
    if ops in (("∈",), ("∉",)):
        inner = as_region(sides[1])
        if inner is None or isinstance(sides[0], Group):
            return None
        return Region(sides[0], inner.shape if ops == ("∈",) else Apply("∖", (_LINE, inner.shape)))
    if not all(op in MIRRORED for op in ops) or any(isinstance(side, Group) for side in sides):
        return None
    if len(ops) == 2 and "=" not in ops and _names(sides[1]):
        rays = (_ray(MIRRORED[ops[0]], sides[0]), _ray(ops[1], sides[2]))
        return Region(sides[1], Apply("∩", rays))
    match node:
        case Relation(("<" | "≤" | ">" | "≥",), (Apply("abs", (offset,)), radius)):
            return _around(offset, ops[0], radius)
    if len(ops) == 1:
        for subject, op, bound in (
            (sides[0], ops[0], sides[1]),
            (sides[1], MIRRORED[ops[0]], sides[0]),
        ):
            if isinstance(subject, Symbol) and _names(subject) - variables(bound):
                return Region(subject, _ray(op, bound))
    return None


def _around(offset: Node, op: str, radius: Node) -> Region | None:
    """|x - 3| < 4"""
    match offset:
        case Symbol() as x:
            centre: Node = Number(0)
        case Apply("+", (Symbol() as x, shift)) if not variables(shift):
            centre = negative(shift)
        case _:
            return None
    rays = (_ray(op, Apply("+", (centre, radius))), _ray(MIRRORED[op], difference(centre, radius)))
    return Region(x, Apply("∩" if op in "<≤" else "∪", rays))


def _names(subject: Node) -> frozenset[str]:
    """The e of `0 < e < 1` is an eccentricity."""
    return frozenset("e") if subject == Symbol("e") else variables(subject)


def _ray(op: str, bound: Node) -> Node:
    if op in "<≤":
        return Group("()" if op == "<" else "(]", (_BELOW, bound))
    if op in ">≥":
        return Group("()" if op == ">" else "[)", (bound, INFINITY))
    point = Group("{}", (bound,))
    return point if op == "=" else Apply("∖", (_LINE, point))


def same_region(a: Region, b: Region, expressions: Expressions) -> bool:
    if a.subject and b.subject and not expressions.equal(a.subject, b.subject):
        return False
    ends = list(dict.fromkeys([_BELOW, INFINITY, *_ends(a.shape), *_ends(b.shape)]))
    occupied = False
    try:
        for values in expressions.samples(ends):
            expressions.budget.spend(4 * len(ends) ** 2)
            places = dict(zip(ends, _places(values, expressions.calculator), strict=True))
            inside = range(1, places[INFINITY])
            first, second = (_covered(r.shape, places).intersection(inside) for r in (a, b))
            if first != second:
                return False
            occupied = occupied or bool(first)
    except Undefined:
        return False
    # (5, 3) and (7, 2) are both empty as intervals, but nobody meant them as intervals.
    return occupied


def _ends(shape: Node) -> list[Node]:
    assert isinstance(shape, Apply | Group)
    if isinstance(shape, Group):
        return list(shape.args)
    return [end for part in shape.args for end in _ends(part)]


def _places(values: Sequence[Value], calculator: Calculator) -> list[int]:
    """Even numbers in the values' order, which leaves the odd ones for what lies between."""

    def compare(i: int, j: int) -> int:
        return calculator.less(values[j], values[i]) - calculator.less(values[i], values[j])

    order = sorted(range(len(values)), key=cmp_to_key(compare))
    places = [0] * len(values)
    for lower, higher in pairwise(order):
        places[higher] = places[lower] + 2 * compare(higher, lower)
    return places


def _covered(shape: Node, places: Mapping[Node, int]) -> set[int]:
    assert isinstance(shape, Apply | Group)
    if isinstance(shape, Group):
        if shape.kind == "{}":
            return {places[member] for member in shape.args}
        low, high = (places[end] for end in shape.args)
        return set(range(low + (shape.kind[0] == "("), high + (shape.kind[1] == "]")))
    first, *rest = (_covered(part, places) for part in shape.args)
    if shape.op == "∖":
        return first.difference(*rest)
    common = first.intersection(*rest)
    return common if shape.op == "∩" or (shape.op == "," and common) else first.union(*rest)
