"""Notations that abbreviate a formula, written out: 1 + 2 + … + n, C_9^3, and determinants."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise

from mathglot.checker.limits import unreadable
from mathglot.checker.read.tokens import Token
from mathglot.checker.tree import (
    UNREAD,
    Apply,
    Group,
    Node,
    Number,
    Symbol,
    difference,
    negative,
)

COUNTING = {"C": "binom", "P": "perm", "A": "perm"}
_COUNTING_SHAPES = ("C_n^n", "C^n_n", "nCn", "_nC_n", "^nC_n", "nC_n")
_INDEX = Symbol("#")
_MAX_ORDER = 4


def progression(op: str, terms: Sequence[Node]) -> Node:
    """A sum or product with dots in it, if the terms before them plainly go up in equal steps."""
    *shown, dots, last = terms if len(terms) > 3 else (UNREAD, UNREAD)
    values = [term.value for term in shown if isinstance(term, Number)]
    steps = {b - a for a, b in pairwise(values)}
    if dots != UNREAD or len(values) < len(shown) or len(steps) != 1 or 0 in steps:
        raise unreadable("the dots in it follow no pattern that is read")
    if len(values) == 2 and not isinstance(last, Number | Symbol):  # 1 + 2 + … + 2^n
        raise unreadable("the dots in it could follow more than one pattern")
    first, step = Number(values[0]), steps.pop()
    count = Apply("*", (difference(last, first), Number(1 / Fraction(step))))
    term = Apply("+", (first, Apply("*", (Number(step), _INDEX))))
    return Apply(op, (_INDEX, Number(0), count, term))


def counting(tokens: Sequence[Token]) -> tuple[Node | None, int]:
    """A school notation such as C_9^3, 9C3 or {}_9C_3, if the tokens start with one; its length."""
    shape, used, depth = "", 0, 0
    parts: list[Token] = []
    for token in tokens:
        if not depth and (len(parts) == 3 or token.text == "}"):
            break
        used += 1
        depth += (token.text == "{") - (token.text == "}")
        if token.kind in ("number", "letter"):
            parts.append(token)
            shape += "C" if token.text in COUNTING else "n"
        else:
            shape += token.text.strip("{}")
    if depth or shape not in _COUNTING_SHAPES or len(parts) != 3:
        return None, 0
    name = next((token.text for token in parts if token.text in COUNTING), "")
    n, k, *_ = (token.number or Symbol(token.text) for token in parts if token.text != name)
    if isinstance(n, Number) and isinstance(k, Number):
        if shape == "C^n_n" and n.value < k.value:  # schools differ on which number goes on top
            n, k = k, n
        plausible = n.value >= k.value
    else:  # A_n^2 is likelier a square
        n, k = (k, n) if shape == "C^n_n" else (n, k)
        plausible = shape[0] != "n" and (shape[0] != "C" or name == "C")
    return (Apply(COUNTING[name], (n, k)), used) if plausible else (None, 0)


def determinant(matrix: Node) -> Node:
    rows = matrix.args if isinstance(matrix, Group) and matrix.kind == "matrix" else ()
    cells = [row.args for row in rows if isinstance(row, Group)]
    if not 0 < len(cells) <= _MAX_ORDER or any(len(row) != len(cells) for row in cells):
        raise unreadable("the determinant is not of a small square matrix")
    return _expanded(cells)


def _expanded(rows: Sequence[tuple[Node, ...]]) -> Node:
    if len(rows) == 1:
        return rows[0][0]
    terms = []
    for column, cell in enumerate(rows[0]):
        minor = _expanded([row[:column] + row[column + 1 :] for row in rows[1:]])
        terms.append(Apply("*", (negative(cell) if column % 2 else cell, minor)))
    return Apply("+", tuple(terms))
