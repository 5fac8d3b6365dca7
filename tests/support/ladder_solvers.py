"""Each of ladder's wordings, solved from what its text shows: by brute force, or by SymPy."""

import math
import re
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations, count, product

import mpmath
import sympy
from latex2sympy2_extended import latex2sympy
from latex2sympy2_extended.latex2sympy2 import ConversionConfig
from sympy import Point, Rational, Symbol, Triangle

x, y, k = sympy.symbols("x y k")


def parsed(latex):
    """A fraction is a quotient, and side by side means times."""
    latex = re.sub(r"([\d}])(\\left\(|\()", r"\1 \\cdot \2", latex.strip("$"))
    tree = latex2sympy(
        latex, conversion_config=ConversionConfig(interpret_as_mixed_fractions=False)
    )
    return tree.subs({s: Symbol(s.name) for s in tree.atoms(Symbol)})


def each_of(listed):
    return re.findall(r"\$([^$]+)\$", listed)


def zero(equation):
    left, right = equation.strip("$").split("=")
    return (parsed(left) - parsed(right)).doit()


def integers(text):
    return [int(number) for number in re.findall(r"-?\d+", text)]


def pairs(text):
    return list(zip(integers(text)[::2], integers(text)[1::2], strict=True))


def value(formula):
    tree = parsed(formula)
    if not isinstance(tree, sympy.Sum):
        return tree.doit()
    term, (index, first, last) = tree.args
    if term.has(sympy.floor):
        return sum(
            map(
                math.floor,
                map(
                    sympy.lambdify(index, term.args[0], "mpmath"),
                    map(mpmath.mpf, range(first, last + 1)),
                ),
            )
        )
    term = sympy.lambdify(index, term, "mpmath")
    return mpmath.fsum(term(mpmath.mpf(n)) for n in range(first, min(last, 5000) + 1))


def system(unknowns, equations, target):
    (solution,) = sympy.solve(list(map(zero, each_of(equations))), dict=True)
    assert sorted(map(str, solution)) == each_of(unknowns)
    return math.prod(solution[Symbol(name)] for name in target.strip("$"))


def solutions(equation):
    real = Symbol("x", real=True)
    return set(sympy.solve(zero(equation).subs(x, real), real))


def of_roots(polynomial, target):
    roots = sympy.Poly(parsed(polynomial).doit(), x).nroots(n=30, maxsteps=200)
    values = dict(zip(sympy.symbols("a b c"), roots, strict=False))
    return sympy.re(parsed(target).subs(values).doit().expand())


def interpolated(degree, given, target, monic=False):
    unknowns = sympy.symbols(f"c0:{degree + 1}")

    def at(n):
        return sum(c * n**power for power, c in enumerate(unknowns))

    facts = [at(integers(f)[0]) - parsed(f.split("=")[1]).doit() for f in each_of(given)]
    solution = sympy.solve(facts + [unknowns[-1] - 1] * monic, unknowns)
    assert solution[unknowns[-1]] != 0
    return sum(map(at, integers(target))).subs(solution).expand()


def least(function):
    """Of a convex function, by ternary search."""
    low, high = -100.0, 100.0
    for _ in range(90):
        left, right = low + (high - low) / 3, high - (high - low) / 3
        low, high = (low, right) if function(left) < function(right) else (left, high)
    return function(low)


def minimum(formula):
    function = sympy.lambdify([x, y], parsed(formula).doit(), "math")
    if "y" not in formula:
        return least(lambda a: function(a, 0))
    return least(lambda b: least(lambda a: function(a, b)))


def progression(first, second, n):
    """Its first n terms, from two (place, term) pairs."""
    step = Fraction(second[1] - first[1], second[0] - first[0])
    return [first[1] + (place - first[0]) * step for place in range(1, n + 1)]


def terms_of(terms, n):
    shown = integers(terms)
    assert progression((1, shown[0]), (2, shown[1]), 4) == shown
    return progression((1, shown[0]), (2, shown[1]), n)


def recurrence(start, rule, target):
    terms = [None, *(Fraction(term) for _, term in pairs(start))]
    order = len(terms) - 1
    right = rule.strip("$").split("=")[1].replace("a_{n+1}", "v").replace("a_n", "u")
    step = sympy.lambdify(sympy.symbols("n u v"), parsed(right).doit(), [])
    for n in range(1, max(integers(target)) + 1):
        terms.append(step(n, terms[-order], terms[-1]))
    if "sum" in target:
        return sum(terms[1 : integers(target)[-1] + 1])
    asked = [terms[n] for n in integers(target)]
    return asked[0] if len(asked) == 1 else (asked[0] + asked[1]) / asked[2]


def remainder(formula, m):
    numbers = integers(formula)
    if formula.count("^") < 2:
        return parsed(formula).doit() % m
    period = sympy.totient(m)  # Euler's theorem, which holds for any base past the first periods.
    return numbers[0] ** (pow(numbers[1], numbers[2], int(period)) + 10 * period) % m


def least_solution(conditions):
    tests = [
        (sympy.lambdify(x, parsed(left)), *integers(right))
        for left, right in (each.split(r"\equiv") for each in each_of(conditions))
    ]
    return next(n for n in count(1) if all(f(n) % m == rest for f, rest, m in tests))


def unit_fractions(equation):
    n = integers(equation)[-1]
    return 2 * sum(n * a % (a - n) == 0 for a in range(n + 1, 2 * n)) + 1


def divided_by(low, high, factors):
    return [sum(n % f == 0 for f in integers(str(factors))) for n in range(low, high + 1)]


def drawn(first, second, size):
    """For each count of the first kind, the ways to draw `size`, as a polynomial's coefficients."""
    ways = sympy.Poly((1 + x * y) ** first * (1 + y) ** second, x, y).as_dict()
    return [ways.get((j, size), 0) for j in range(size + 1)]


def chance(red, blue, k, j):
    return Rational(drawn(red, blue, k)[j], sum(drawn(red, blue, k)))


def paths(end, allowed):
    @cache
    def to(a, b):
        if min(a, b) < 0 or not allowed(a, b):
            return 0
        return 1 if a == b == 0 else to(a - 1, b) + to(a, b - 1)

    return to(*integers(end))


def mean(k, faces, join, score):
    results = Counter(range(1, faces + 1))
    for _ in range(k - 1):
        before, results = results, Counter()
        for (result, ways), face in product(before.items(), range(1, faces + 1)):
            results[join(result, face)] += ways
    return Fraction(sum(score(result) * ways for result, ways in results.items()), faces**k)


def triangle(sides):
    """As three complex numbers, with its incentre."""
    c, a, b = integers(sides)
    across = (b * b + c * c - a * a) / (2 * c)
    corners = 0j, complex(c), complex(across, math.sqrt(b * b - across**2))
    return *corners, (a * corners[0] + b * corners[1] + c * corners[2]) / (a + b + c)


def area(a, b, c):
    return abs(((b - a).conjugate() * (c - a)).imag) / 2


def circumcentre(sides):
    _, b, c, _ = triangle(sides)
    return complex(b.real / 2, (abs(c) ** 2 - b.real * c.real) / (2 * c.imag))


def bisector(sides):
    _, b, c, centre = triangle(sides)
    return abs(centre) * (b.conjugate() * (c - b)).imag / (centre.conjugate() * (c - b)).imag


def touching(sides):
    *corners, centre = triangle(sides)
    return area(*(p + (q - p) * ((centre - p) / (q - p)).real for p, q in combinations(corners, 2)))


def inside(vertices):
    a, b, c = (complex(*pair) for pair in pairs(vertices))

    def holds(p):
        parts = area(p, a, b), area(p, b, c), area(p, c, a)
        return min(parts) > 0 and sum(parts) == area(a, b, c)

    return sum(holds(complex(*p)) for p in product(range(-40, 41), repeat=2))


def rectangle(perimeter, diagonal):
    a = sympy.solve(x**2 + (Rational(perimeter, 2) - x) ** 2 - parsed(diagonal).doit() ** 2)[0]
    return a * (Rational(perimeter, 2) - a)


SOLVERS = {
    **dict.fromkeys(("calculate", "fraction", "simplify", "exact_value"), value),
    **dict.fromkeys(("plus", "marbles"), lambda a, b: len("|" * a + "|" * b)),
    **dict.fromkeys(("times", "rectangle_area"), lambda a, b: sum([a] * b)),
    **dict.fromkeys(("two_roots", "three_roots"), of_roots),
    **dict.fromkeys(("minimum", "minimum_of_two"), minimum),
    "minus": lambda a, b: len(range(b, a)),
    "marble_bags": lambda a, bags, each, lost: sum([a, *[each] * bags, -lost]),
    "solve": lambda equation: sympy.solve(zero(equation))[0],
    "system": system,
    "solutions": solutions,
    "monic": lambda **shown: interpolated(**shown, monic=True),
    "polynomial": interpolated,
    "next_term": lambda terms: terms_of(terms, 5)[-1],
    "later_term": lambda terms, n: terms_of(terms, n)[-1],
    "progression_sum": lambda given, n: sum(progression(*pairs(given), n)),
    "recurrence": recurrence,
    "gcd": lambda a, b: max(d for d in range(1, a + 1) if a % d == b % d == 0),
    "divisor_sum": lambda n: sum(d for d in range(1, n + 1) if n % d == 0),
    "coprime": lambda n: sum(math.gcd(d, n) == 1 for d in range(1, n)),
    "pairs": unit_fractions,
    "remainder": remainder,
    "least_solution": least_solution,
    "multiples": lambda low, high, m: sum(divided_by(low, high, m)),
    "at_least_one": lambda **shown: sum(map(bool, divided_by(**shown))),
    "exactly_one": lambda **shown: divided_by(**shown).count(1),
    "committee": lambda n, k: sum(1 for _ in combinations(range(n), k)),
    "committee_exactly": lambda women, men, k, j: drawn(women, men, k)[j],
    "committee_at_least": lambda women, men, k, j: sum(drawn(women, men, k)[j:]),
    "paths_avoiding": lambda end, blocked: paths(end, lambda *p: p not in pairs(blocked)),
    "paths_below": lambda end, line: paths(end, lambda a, b: b <= a + integers(line)[0]),
    "subsets": lambda set, k, m: sum(
        sum(chosen) % m == 0 for chosen in combinations(range(1, integers(set)[-1] + 1), k)
    ),
    "one_ball": lambda red, blue: chance(red, blue, 1, 1),
    "two_balls": lambda red, blue: chance(red, blue, 2, 2),
    "some_balls": chance,
    "dice_sum": lambda k, faces, target: mean(k, faces, int.__add__, target.__eq__),
    "dice_largest": lambda k, faces: mean(k, faces, max, int),
    "dice_product": lambda k, faces, m: mean(k, faces, int.__mul__, lambda n: n % m == 0),
    "rectangle_perimeter": lambda a, b: sum([a, b, a, b]),
    "rectangle_diagonal": lambda a, b: math.hypot(a, b),
    "rectangle_from_diagonal": rectangle,
    "triangle_area": lambda sides: area(*triangle(sides)[:3]),
    "triangle_circumradius": lambda sides: abs(circumcentre(sides)),
    "triangle_bisector": bisector,
    "triangle_centres": lambda sides: abs(circumcentre(sides) - triangle(sides)[3]),
    "triangle_touching": touching,
    "distance": lambda a, b: math.dist(integers(a), integers(b)),
    "vertices_area": lambda vertices: abs(Triangle(*pairs(vertices)).area),
    "distance_to_line": lambda a, b, c: sympy.Line(*pairs(a + b)).distance(Point(integers(c))),
    "lattice_points": inside,
}
