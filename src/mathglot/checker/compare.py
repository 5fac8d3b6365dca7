"""Whether an answer's tree says the same as the gold's."""

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import islice, permutations

from mathglot.checker import units
from mathglot.checker.exact import Undefined
from mathglot.checker.expressions import Expressions
from mathglot.checker.forms import (
    Statement,
    is_declaration,
    is_list,
    is_unordered,
    items_of,
    statement,
    unpacked,
    without_degrees,
)
from mathglot.checker.labels import (
    arbitrary_constants,
    argument_renaming,
    assignments_as_tuples,
    conflict,
    label_names,
    labelled,
)
from mathglot.checker.limits import Budget, Refusal, unreadable
from mathglot.checker.regions import MIRRORED, as_region, is_continuous, same_region
from mathglot.checker.tree import (
    UNREAD,
    Apply,
    Group,
    Measure,
    Node,
    Number,
    Relation,
    Symbol,
    Words,
    difference,
    substitute,
    variables,
    walk,
)

_MAX_RENAMINGS = 6
_MAX_PERIOD = 5_000


def is_single(gold: Node) -> bool:
    """Whether a gold is one value, so that two values in a reply are a hedge."""
    if isinstance(gold, Number):
        return True
    value = labelled(statement(gold).value)[1]
    if isinstance(value, Relation):
        return value.ops == ("=",)
    return not isinstance(value, Group) and as_region(value) is None


def matches(gold: Node, answer: Node, budget: Budget) -> bool:
    amount = answer.args[0] if isinstance(answer, Measure) else answer
    if _are_plain_numbers(gold, amount):
        return gold == amount
    comparison = _Comparison(budget)
    expected, given = statement(gold), statement(answer)
    if is_list(given.value) and is_single(gold):
        spellings = comparison.one_answer(given.value)
        return any(
            comparison.statements(expected, Statement(s, given.conditions)) for s in spellings
        )
    return comparison.statements(expected, given)


class _Comparison:
    """In every method, the gold comes first."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.expressions = Expressions(budget)

    def one_answer(self, offered: Node) -> Sequence[Node]:
        """The items, provided that they spell one answer: 3/4, or 0.75, or 75%."""
        first, *others = items_of(offered)
        for other in others:
            a, b = labelled(first)[1], labelled(other)[1]
            rounded = self.rounds_to(a, b, whole=False) or self.rounds_to(b, a, whole=False)
            if not (rounded or self.same(a, b)):
                raise Refusal("hedged", "it offers different answers where one is asked for")
        return items_of(offered)

    def statements(self, gold: Statement, answer: Statement) -> bool:
        if self.conditioned(gold, answer):
            return True
        if not variables(gold.value):
            return False
        ours, theirs = arbitrary_constants(gold), arbitrary_constants(answer)
        unshared = variables(gold.value) - variables(answer.value)
        # One side's declaring its constant arbitrary speaks for the other side's too.
        theirs |= variables(answer.value) - variables(gold.value) if ours else frozenset()
        ours |= unshared - label_names(gold.value) if theirs else frozenset()
        theirs -= label_names(answer.value) | label_names(gold.value)
        if not ours or len(ours) != len(theirs):
            return False
        for names in islice(permutations(sorted(ours)), _MAX_RENAMINGS):
            renaming = {old: Symbol(new) for old, new in zip(sorted(theirs), names, strict=True)}
            conditions = tuple(substitute(c, renaming) for c in answer.conditions)
            if self.conditioned(gold, Statement(substitute(answer.value, renaming), conditions)):
                return True
        return False

    def conditioned(self, gold: Statement, answer: Statement) -> bool:
        """A restriction in the gold must be in the answer. One in the answer alone is a remark."""
        if not self.same(gold.value, answer.value):
            return False
        is_region = is_continuous(gold.value) and as_region(gold.value)
        if is_region and _domains(gold) != _domains(answer):
            return False
        required, stated = _restrictions(gold), _restrictions(answer)
        if UNREAD in required:
            raise unreadable("a condition in the gold could not be parsed")
        return not required or self.unordered(required, stated, repeats=False)

    def same(self, gold: Node, answer: Node) -> bool:
        self.budget.spend(10)
        if gold == answer:
            return True
        if isinstance(gold, Words) or isinstance(answer, Words):
            return False
        if _are_plain_numbers(gold, answer):
            return False
        for method in (self.congruences, self.regions, self.collections, self.equations):
            if (result := method(gold, answer)) is not None:
                return result
        return self.values(gold, answer)

    def congruences(self, gold: Node, answer: Node) -> bool | None:
        ours, theirs = _residues(gold), _residues(answer)
        if ours is None or theirs is None:
            return None
        period = math.lcm(*(modulus for _, modulus in ours + theirs))
        if period > _MAX_PERIOD * min(modulus for _, modulus in ours + theirs):
            return False
        self.budget.spend(sum(period // modulus for _, modulus in ours + theirs) // 8)
        first, second = (
            {n for r, m in side for n in range(r % m, period, m)} for side in (ours, theirs)
        )
        return first == second

    def regions(self, gold: Node, answer: Node) -> bool | None:
        if not (is_continuous(gold) or is_continuous(answer)):
            return None
        ours, theirs = (as_region(_without_set_name(side)) for side in (gold, answer))
        if ours is None or theirs is None:
            return None
        # a < b and b > a have different subjects, and may still be one inequality.
        return same_region(ours, theirs, self.expressions) or None

    def collections(self, gold: Node, answer: Node) -> bool | None:
        if not (isinstance(gold, Group) or isinstance(answer, Group)):
            return None
        for label, _ in (labelled(gold), labelled(answer)):
            if label is not None and not (is_list(gold) or is_list(answer)):
                return None
        if (pair := assignments_as_tuples(gold, answer)) is not None:
            return self.ordered(*pair)
        gold, answer = _without_set_name(gold), _as_point(_without_set_name(answer))
        if is_unordered(gold) or (is_unordered(answer) and not _is_ordered(gold)):
            is_set = any(isinstance(side, Group) and side.kind == "{}" for side in (gold, answer))
            return self.unordered(items_of(gold), items_of(answer), repeats=not is_set)
        if not (isinstance(gold, Group) and isinstance(answer, Group)):
            return False
        if answer.kind == "{}" and len(answer.args) == 1:
            return self.same(gold, answer.args[0])
        if gold.kind == answer.kind:
            return self.ordered(gold.args, answer.args)
        ours, theirs = _vector(gold), _vector(answer)
        both_pairs = len(gold.kind) == len(answer.kind) == len(gold.args) == 2
        return bool(ours and theirs) and not both_pairs and self.ordered(ours, theirs)

    def ordered(self, gold: Sequence[Node], answer: Sequence[Node]) -> bool:
        return len(gold) == len(answer) and all(map(self.same, gold, answer))

    def unordered(self, gold: Sequence[Node], answer: Sequence[Node], *, repeats: bool) -> bool:
        """With `repeats`, an item must occur as often on both sides."""
        if not repeats:
            return all(any(self.same(g, a) for a in answer) for g in gold) and all(
                any(self.same(g, a) for g in gold) for a in answer
            )
        unused = list(answer)
        for item in gold if len(gold) == len(answer) else ():
            partner = (
                item if item in unused else next((a for a in unused if self.same(item, a)), None)
            )
            if partner is None:
                return False
            unused.remove(partner)
        return len(gold) == len(answer)

    def equations(self, gold: Node, answer: Node) -> bool | None:
        if not (isinstance(gold, Relation) or isinstance(answer, Relation)):
            return None
        (our_label, ours), (their_label, theirs) = labelled(gold), labelled(answer)
        if our_label and their_label:
            renaming = argument_renaming(our_label, their_label)
            if not conflict(our_label, their_label):
                return self.same(ours, substitute(theirs, renaming))
        if isinstance(gold, Relation) and isinstance(answer, Relation):
            return self.relations(gold, answer)
        if our_label or their_label:
            return self.same(ours, theirs)
        match answer:
            case Relation(("=",), (left, right)) if self.expressions.equal(left, right):
                return self.same(gold, right)  # an identity, such as (x+1)² = x² + 2x + 1
            case Relation(("≡",), (Symbol(), Apply("modulo") as residue)):
                return self.same(gold, residue)
        if isinstance(gold, Relation) and variables(gold) - variables(answer) == {"y"}:
            # A curve that was asked for as a function: y + 1 = x² is answered by x² - 1.
            return bool(variables(answer)) and self.relations(
                gold, Relation(("=",), (Symbol("y"), answer))
            )
        return False

    def relations(self, gold: Relation, answer: Relation) -> bool:
        if not all(op in MIRRORED for op in gold.ops + answer.ops):
            return gold.ops == answer.ops and self.ordered(gold.args, answer.args)
        mirrored = Relation(tuple(MIRRORED[op] for op in answer.ops[::-1]), answer.args[::-1])
        for other in (answer, mirrored):
            if gold.ops != other.ops:
                continue
            if self.ordered(gold.args, other.args):
                return True
            if len(gold.ops) == 1 and self.expressions.proportional(
                difference(*gold.args), difference(*other.args), positive=gold.ops[0] not in "=≠"
            ):
                return True
        return False

    def values(self, gold: Node, answer: Node) -> bool:
        match gold, answer:
            case Apply("≈", (value, rounded)), _:
                return self.same(value, answer) or self.same(rounded, answer)
            case _, Apply("≈", (value, rounded)):
                if self.same(gold, value):
                    return True
                return self.same(gold, rounded) and self.rounds_to(value, rounded, whole=True)
            case Measure(ours, (a,)), Measure(theirs, (b,)):
                size = units.ratio(theirs, ours)
                return size is not None and self.same(a, b if size == 1 else _times(b, size))
            case (Measure(_, (a,)), b) | (a, Measure(_, (b,))):
                return self.same(a, b)
            case Apply("%", (a,)), Apply("%", (b,)):
                return self.same(a, b)
            case (Apply("%", (a,)), b) | (a, Apply("%", (b,))) if self.same(a, b):
                return True
            case Apply("modulo", ours), Apply("modulo", theirs):
                return self.ordered(ours, theirs)
            case a, Apply("modulo", (b, _)):
                return self.same(a, b)
            case Apply(":", (a, *ours)), Apply(":", (b, *theirs)) if len(ours) > 1:
                return self.ordered(
                    [Apply("/", (x, a)) for x in ours], [Apply("/", (x, b)) for x in theirs]
                )
            case Apply("such", (a, ours)), Apply("such", (b, theirs)):
                return self.set_builders(a, ours, b, theirs)
            case Apply("∪" | "∩" as op, ours), Apply(other, theirs) if op == other:
                return self.unordered(ours, theirs, repeats=False)
        return self.expressions.equal(gold, answer) or self.loosely(gold, answer)

    def loosely(self, gold: Node, answer: Node) -> bool:
        """30° against 30, and antiderivatives whose constants absorb a difference."""
        ours, theirs = _has_degrees(gold), _has_degrees(answer)
        if ours != theirs:
            return self.expressions.equal(without_degrees(gold), without_degrees(answer))
        constant = _added_constant(gold)
        if constant is None or constant != _added_constant(answer):
            return False
        zero = {constant: Number(0)}
        return self.expressions.differ_by_constant(substitute(gold, zero), substitute(answer, zero))

    def set_builders(self, gold: Node, ours: Node, answer: Node, theirs: Node) -> bool:
        old, new = variables(answer) - variables(gold), variables(gold) - variables(answer)
        renaming = {a: Symbol(b) for a, b in zip(sorted(old), sorted(new), strict=False)}
        conditions = unpacked(items_of(substitute(theirs, renaming)))
        return self.same(gold, substitute(answer, renaming)) and self.unordered(
            unpacked(items_of(ours)), conditions, repeats=False
        )

    def rounds_to(self, value: Node, rounded: Node, *, whole: bool) -> bool:
        """Whether `rounded` is a decimal within one last place of `value`."""
        if isinstance(rounded, Measure):
            rounded = rounded.args[0]
        if not isinstance(rounded, Number) or variables(value):
            return False
        places = next((n for n in range(12) if (rounded.value * 10**n).denominator == 1), None)
        if places is None or (not whole and (not places or isinstance(value, Number))):
            return False
        error = Apply("abs", (difference(value, rounded),))
        try:
            samples = self.expressions.samples([error, Number(Fraction(1, 10**places))])
            return all(self.expressions.calculator.less(*pair) for pair in samples)
        except Undefined:
            return False


def _as_point(node: Node) -> Node:
    """Beside a tuple, P(1, 2) is a point with a name."""
    match node:
        case Apply("perm" | "binom", (*coordinates,)) | Apply("call", (_, *coordinates)):
            return Group("()", tuple(coordinates))
    return node


def _are_plain_numbers(a: Node, b: Node) -> bool:
    return isinstance(a, Number) and isinstance(b, Number) and not (a.noisy or b.noisy)


def _is_ordered(node: Node) -> bool:
    return isinstance(node, Group) and not is_unordered(node)


def _vector(node: Group) -> Sequence[Node]:
    """The entries of a tuple, a row or a column; none for anything else."""
    if node.kind != "matrix":
        stated = any(isinstance(entry, Relation) for entry in node.args)
        return node.args if node.kind in ("()", "[]", ",") and not stated else ()
    rows = [row.args for row in node.args if isinstance(row, Group)]
    flat = len(rows) == 1 or all(len(row) == 1 for row in rows)
    return [cell for row in rows for cell in row] if flat else ()


def _without_set_name(node: Node) -> Node:
    label, value = labelled(node)
    is_set = isinstance(value, Group) and value.kind == "{}"
    return value if isinstance(label, Symbol) and (is_set or as_region(value)) else node


def _residues(node: Node) -> list[tuple[int, int]] | None:
    found = []
    for item in items_of(node):
        match item:
            case Relation(
                ("≡",), (Symbol(), Apply("modulo", (Number(int(r)), Number(int(m)))))
            ) if m > 0:
                found.append((r, m))
            case _:
                return None
    return found or None


def _restrictions(answer: Statement) -> list[Node]:
    return [
        condition
        for condition in answer.conditions
        if condition == UNREAD or not (is_declaration(condition) or isinstance(condition, Symbol))
    ]


def _domains(answer: Statement) -> set[Node]:
    declared = {
        c.args[1] for c in answer.conditions if isinstance(c, Relation) and is_declaration(c)
    }
    return declared - {Symbol("ℝ")}


def _times(node: Node, factor: Fraction) -> Node:
    return Apply("*", (node, Number(factor)))


def _has_degrees(node: Node) -> bool:
    return any(type(part) is Apply and part.op == "°" for part in walk(node))


def _added_constant(node: Node) -> str | None:
    """The C of an antiderivative."""
    match node:
        case Apply("+", (*terms, Symbol("C" | "c" | "K" as name))):
            others = frozenset[str]().union(*map(variables, terms))
            return name if len(others) == 1 and others <= set("xtuθ") else None
    return None
