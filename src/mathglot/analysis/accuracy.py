"""Accuracy and PolyMath's difficulty-weighted accuracy."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from statistics import fmean
from typing import TypeVar

from mathglot.analysis.estimates import Estimate, clustered, combined, share
from mathglot.records.attempt import Attempt

K = TypeVar("K")

WEIGHTS = {"low": 1 / 15, "medium": 2 / 15, "high": 4 / 15, "top": 8 / 15}


def grouped(attempts: Iterable[Attempt], key: Callable[[Attempt], K]) -> dict[K, list[Attempt]]:
    groups: dict[K, list[Attempt]] = defaultdict(list)
    for attempt in attempts:
        groups[key(attempt)].append(attempt)
    return dict(groups)


def accuracy(attempts: Iterable[Attempt]) -> Estimate | None:
    return share(clustered((a.subject.cluster, a.correct) for a in attempts if a.graded))


def solved(attempts: Iterable[Attempt]) -> float:
    return fmean(attempt.correct for attempt in attempts if attempt.graded)


def weighted(levels: Mapping[str, float]) -> float:
    return sum(weight * levels[level] for level, weight in WEIGHTS.items())


def dw_acc(attempts: Sequence[Attempt]) -> Estimate | None:
    """The mean of the languages' DW-ACC. None if any of them lacks a level."""
    languages = {attempt.subject.language for attempt in attempts}
    graded = [attempt for attempt in attempts if attempt.graded]
    cells = grouped(graded, lambda a: (a.subject.language, a.subject.level))
    if not cells or any((code, level) not in cells for code in languages for level in WEIGHTS):
        return None
    value = fmean(
        weighted({level: solved(cells[code, level]) for level in WEIGHTS}) for code in languages
    )
    # No item is in two levels, so the levels are independent.
    levels = grouped(graded, lambda attempt: attempt.subject.level)
    terms = [(WEIGHTS[level], each) for level in WEIGHTS if (each := accuracy(levels[level]))]
    total = combined(terms, value)
    return Estimate(min(value, 1.0), max(total.low, 0.0), min(total.high, 1.0))
