"""Whether two expressions are equal: as values, or as functions at fixed sample points."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import islice

from mathglot.checker.compute.calculator import Calculator, Point, Value, arbitrary
from mathglot.checker.compute.exact import Overflow, Undefined
from mathglot.checker.limits import Budget, too_costly, unreadable
from mathglot.checker.tree import (
    INFINITY,
    Apply,
    Node,
    Number,
    Rational,
    Symbol,
    difference,
    substitute,
    variables,
    walk,
)

_COUNTERS = frozenset("nmkljpqdNMK")
_COUNTING = frozenset({"!", "!!", "factorial", "binom", "perm", "gcd", "lcm", "mod"})
# Every residue up to 12, and both sides of a power of two and of a square.
_INTEGERS = (5, 8, 3, 12, 7, 2, 10, 9, 4, 11, 6, 1, 13, 16, 17, 15, 31, 36)
_REALS = tuple(Fraction(n, 64) for n in (23, 87, -41, 173, 11, -149, 53, 331, -19, -411, 117, 739))
_SMALL = tuple(Fraction(1, n) for n in (128, -256, 512, -1024))
_MAX_VARIABLES = 30
_ENOUGH_POINTS = 3


class Expressions:
    """Comparisons that share one budget."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.calculator = Calculator(budget)

    def equal(self, a: Node, b: Node) -> bool:
        if a == b:
            return True
        if _is_noisy(a) or _is_noisy(b):
            return self._within_noise(a, b)
        try:
            return all(self.calculator.equal(x, y) for x, y in self.samples([a, b]))
        except Undefined:
            return False
        except Overflow:
            if self._equal_in_parts(a, b):
                return True
            raise

    def _equal_in_parts(self, a: Node, b: Node) -> bool:
        """For values too large to compute: 4^500000 is 2^1000000, as their logarithms show."""
        match a, b:
            case Apply("^", (Number(x), m)), Apply("^", (Number(y), n)) if x != y and min(x, y) > 0:
                ours, theirs = (Apply("ln", (Number(base),)) for base in (x, y))
                return self.equal(Apply("*", (m, ours)), Apply("*", (n, theirs)))
            case Apply(op, left), Apply(other, right) if op == other and len(left) == len(right):
                if op in ("+", "*") and Counter(left) == Counter(right):
                    return True
                return all(map(self.equal, left, right))
        return False

    def proportional(self, a: Node, b: Node, *, positive: bool = False) -> bool:
        """Whether a is b times a constant other than zero."""
        if not variables(a) or variables(a) != variables(b):
            return False
        zero, product = Number(0), Apply("*", (a, b))
        return (
            self.equal(Apply("*", (a, _elsewhere(b))), Apply("*", (_elsewhere(a), b)))
            and not self.equal(product, zero)
            and not (positive and not self.equal(Apply("abs", (product,)), product))
        )

    def differ_by_constant(self, a: Node, b: Node) -> bool:
        return self.equal(difference(a, _elsewhere(a)), difference(b, _elsewhere(b)))

    def signature(self, node: Node) -> Hashable:
        """Its values at a few points, which equal expressions share and others hardly ever do."""
        names, found = sorted(variables(node)), []
        whole = _whole_variables(walk(node)) | {name for name in names if name[0] in _COUNTERS}
        for step, sign in enumerate((1, -1, 1, 1) if names else (1,)):
            values = {name: arbitrary(f"{name}{step}") for name in names}
            point = {n: int(4 * x) + 2 if n in whole else sign * x for n, x in values.items()}
            with suppress(Undefined):
                found.append(self.calculator.key(*self.calculator.values([node], point)))
        return tuple(found) or node

    def samples(self, nodes: Sequence[Node]) -> Iterator[list[Value]]:
        """The nodes' values at each point where all are defined. Raises if there are too few."""
        parts = [part for node in nodes for part in walk(node)]
        self.budget.spend(20 + 5 * len(parts))
        has_symbols = any(type(part) is Symbol for part in parts)
        names = sorted(frozenset[str]().union(*map(variables, nodes))) if has_symbols else []
        endless = any(_is_endless(part) for part in parts) if has_symbols else False
        if len(names) > _MAX_VARIABLES:
            raise too_costly(f"it has more than {_MAX_VARIABLES} variables")
        real = bool(names) and Symbol("i") not in parts
        used, overflow = 0, None
        smooth = all(map(_is_smooth, parts)) if names else True
        for points in _plans(names, parts, endless):
            for point in points:
                self.budget.spend(10 + 6 * len(names))
                try:
                    values = self.calculator.values(nodes, point, real=real)
                except Undefined:
                    continue
                except Overflow as error:
                    overflow = error
                    continue
                used += 1
                yield values
                if smooth and used > _ENOUGH_POINTS:
                    return
            if used >= (_ENOUGH_POINTS if names else 1):
                return
        if overflow:
            raise overflow
        if endless:
            raise unreadable("an infinite sum in it converges too slowly to compute")
        raise Undefined

    def _within_noise(self, a: Node, b: Node) -> bool:
        if variables(a) or variables(b):
            return False
        error = Apply("abs", (difference(a, b),))
        bound = Apply(
            "min", (Apply("/", (Apply("abs", (a,)), Number(10**12))), Number(Fraction(1, 10**6)))
        )
        try:
            return not any(
                self.calculator.less(most, got) for got, most in self.samples([error, bound])
            )
        except Undefined:
            return False


def _is_noisy(node: Node) -> bool:
    return isinstance(node, Number) and node.noisy


def _is_smooth(node: Node) -> bool:
    """Whether it has no corner, branch or period in whole numbers. Two such formulas that agree at
    a few arbitrary points agree everywhere."""
    match node:
        case Apply("+" | "*" | "-" | "/" | "exp" | "°") | Apply("^", (_, Number(int()))):
            return True
        case Apply("^", (Number(base), _)):
            return base > 0
        case Apply("^", (Symbol("e"), _)) | Apply("sin" | "cos" | "tan" | "cot" | "sec" | "csc"):
            return not any(name[0] in _COUNTERS for name in variables(node))
    return isinstance(node, Number | Symbol) or not variables(node)


def _is_endless(node: Node) -> bool:
    return isinstance(node, Apply) and node.op == "sum" and node.args[2] == INFINITY


def _elsewhere(node: Node) -> Node:
    """The same function of other variables, so that one sample holds two points."""
    names = [name for name in variables(node) if not name.endswith("()")]
    return substitute(node, {name: Symbol(name + "″") for name in names})


def _plans(names: Sequence[str], parts: Sequence[Node], endless: bool) -> Iterator[Iterable[Point]]:
    """Sets of points, each for when those before it mostly miss the expressions' domain."""
    if not names:
        yield [{}]
        return
    whole = _whole_variables(parts)
    counters = whole | {name for name in names if name[0] in _COUNTERS}
    # Points on either side of each constant tell max(n, 100) from 100.
    constants = {abs(int(part.value)) for part in parts if isinstance(part, Number)}
    passing = sorted(constant for constant in constants if 12 < constant < 10**9)[-3:]
    integers = [*_INTEGERS, *(c + step for c in passing for step in (-1, 0, 1, c + 3))]
    reals = [*_REALS, *(Fraction(sign * (8 * c + 3), 8) for c in passing for sign in (1, -1))]
    if endless:
        yield islice(_points(names, counters, integers, _SMALL), len(_SMALL))
        return
    yield _points(names, counters, integers, reals)
    yield _points(names, whole, integers, [x for x in reals if 0 < x < 1])
    yield _points(
        names, whole, integers, [abs(x) + c for x in _REALS[:4] for c in (1, 12, *passing)]
    )


def _whole_variables(parts: Iterable[Node]) -> set[str]:
    """Variables that can only be integers, whatever their names."""
    found: set[str] = set()
    for part in parts:
        match part:
            case Apply(op) if op in _COUNTING:
                found |= variables(part)
            case Apply("sum" | "prod", (_, first, last, _)):
                found |= variables(first) | variables(last)
            case Apply("^", (Number(base), exponent)) if base < 0:
                found |= variables(exponent)
    return found


def _points(
    names: Sequence[str], whole: set[str], integers: Sequence[int], reals: Sequence[Fraction]
) -> Iterator[Point]:
    """Each variable goes through its table at a pace of its own, so no two move together."""
    count = len(integers) if whole.intersection(names) else len(reals)
    for step in range(count if len(names) == 1 else max(count, 14)):
        point: dict[str, Rational] = {}
        for place, name in enumerate(names):
            at = step + place * (step * step // 2 + step // 3 + 1) + place * place // 3
            if name in whole:
                point[name] = integers[at % len(integers)] + place // 6
            else:
                real = reals[at % len(reals)]
                point[name] = real * Fraction(32 + place, 32) if place else real
        yield point
