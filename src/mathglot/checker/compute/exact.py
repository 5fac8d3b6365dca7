"""Arithmetic on fractions that works out a result's size before it computes the result."""

import math
from collections.abc import Sequence
from fractions import Fraction

from mathglot.checker.limits import MAX_BITS, Budget, Refusal
from mathglot.checker.tree import Rational


class Undefined(Exception):
    """There is no such value: a division by zero, or the factorial of -1."""


class Overflow(Refusal):
    """A value is too large. At one sample point of many, that point is skipped."""

    def __init__(self) -> None:
        super().__init__("too_costly", "a value in it is too large to compute")


def bits(value: Rational) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def apply(op: str, args: Sequence[Rational], budget: Budget) -> Rational | None:
    """The exact result; None if it is irrational, or `op` is not an exact operation."""
    match op, args:
        case "+" | "*", _:
            return _fold(op, args, budget)
        case "-", [x]:
            return -x
        case "/" | ":", [x, y]:
            if not y:
                raise Undefined
            _afford(bits(x) + bits(y), budget)
            return Fraction(x, y)
        case "%", [x]:
            return Fraction(x, 100)
        case "^", [x, y]:
            return _power(x, y, budget)
        case "root", [x, n] if n:
            return _power(x, 1 / Fraction(n), budget)
        case "abs", [x]:
            return x if x >= 0 else -x
        case "floor" | "ceil", [x]:
            return math.floor(x) if op == "floor" else math.ceil(x)
        case "max" | "min", [_, _, *_]:
            return max(args) if op == "max" else min(args)
        case "mod", [x, y] if y:
            _afford(bits(x) + bits(y), budget)
            return x % y
        case "!" | "factorial" | "!!" | "binom" | "perm" | "gcd" | "lcm", _:
            if any(arg.denominator != 1 for arg in args):
                raise Undefined
            return _count(op, [arg.numerator for arg in args], budget)
    return None


def _afford(size: int, budget: Budget, *, reduces: bool = True) -> None:
    if size > MAX_BITS:
        raise Overflow
    # Reducing a fraction takes quadratic time; multiplying integers is several times cheaper.
    budget.spend(4 + size * size // 500_000 if reduces else 1 + size * size // 3_000_000)


def _fold(op: str, args: Sequence[Rational], budget: Budget) -> Rational:
    if set(map(type, args)) == {int}:
        size = sum(map(int.bit_length, args))  # type: ignore[arg-type]
        if op == "+":
            budget.spend(len(args) // 4 + size // 5_000)
            return sum(args)
        _afford(size, budget, reduces=False)
        return math.prod(args)
    total = args[0]
    for arg in args[1:]:
        ours, theirs = bits(total), bits(arg)
        if ours + theirs > MAX_BITS:
            raise Overflow
        budget.spend(6 + (ours + theirs) // 500 + ours * theirs // 60_000)
        total = total + arg if op == "+" else total * arg
    return total


def _power(base: Rational, exponent: Rational, budget: Budget) -> Rational | None:
    if base == 0:
        if exponent < 0:
            raise Undefined
        return int(exponent == 0)
    if exponent.denominator != 1:
        if base < 0 and exponent.denominator % 2 == 0:
            return None
        top = _root(abs(base.numerator), exponent.denominator, budget)
        bottom = _root(base.denominator, exponent.denominator, budget)
        if top is None or bottom is None:
            return None
        base = Fraction(top if base > 0 else -top, bottom)
    times = exponent.numerator
    if abs(base) == 1:
        return base if times % 2 else 1
    if abs(times) > MAX_BITS:
        raise Overflow
    size = abs(times) * math.log2(max(abs(base.numerator), base.denominator))
    _afford(int(size), budget, reduces=False)
    power: Rational = (base if times >= 0 else Fraction(base)) ** times
    return power


def _root(value: int, degree: int, budget: Budget) -> int | None:
    """The integer whose power is `value`, if there is one and it is cheap to find."""
    if value == 1:
        return 1
    if degree == 2:
        _afford(value.bit_length(), budget)
        root = math.isqrt(value)
    elif degree < value.bit_length() < 1000:
        root = round(value ** (1 / degree))
    else:
        return None
    return root if root**degree == value else None


def _count(op: str, args: Sequence[int], budget: Budget) -> int:
    match op, args:
        case "gcd" | "lcm", _:
            _afford(sum(map(bits, args)), budget)
            return math.gcd(*args) if op == "gcd" else math.lcm(*args)
        case "!" | "factorial", [n] if n >= 0:
            _afford(n * n.bit_length(), budget, reduces=False)
            return math.factorial(n)
        case "!!", [n] if n >= -1:
            _afford(n * n.bit_length() // 2, budget)
            return math.prod(range(n, 0, -2))
        case "binom" | "perm", [n, k] if n >= 0:
            if not 0 <= k <= n:
                return 0
            factors = min(k, n - k) if op == "binom" else k
            _afford(factors * n.bit_length(), budget)
            return math.comb(n, k) if op == "binom" else math.perm(n, k)
    raise Undefined
