"""Paired differences between two languages or two runs."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

from mathglot.analysis.estimates import Cluster, mean, variance
from mathglot.analysis.student import NORMAL, Z95, critical, two_sided_p

K = TypeVar("K")


@dataclass(frozen=True, slots=True)
class Difference:
    value: float
    low: float
    high: float
    p: float
    """Two-sided."""
    detectable: float
    """The smallest true difference that this comparison would find 80% of the time."""
    n: int
    """Pairs."""
    p_adjusted: float | None = None
    """After Holm's correction, where this is one of a family of comparisons."""


def detectable(standard_error: float) -> float:
    return (Z95 + NORMAL.inv_cdf(0.8)) * standard_error


def paired(clusters: Collection[Cluster]) -> Difference | None:
    """From clusters of per-problem differences, each between -1 and 1."""
    if not clusters:
        return None
    difference = paired_strata([(1.0, clusters)])
    if all(size == 1 and total in (-1, 0, 1) for total, size in clusters):
        gained, lost = (sum(total == sign for total, _ in clusters) for sign in (1, -1))
        return replace(difference, p=mcnemar(gained, lost))
    return difference


def paired_strata(strata: Iterable[tuple[float, Collection[Cluster]]]) -> Difference:
    """A weighted sum of the differences in independent strata."""
    value = centre = spread = 0.0
    df = n = 0
    for weight, clusters in strata:
        # One pair more in each direction (Bonett and Price, 2012) keeps the interval honest
        # when few pairs differ, where it would otherwise shrink to nothing.
        padded = [*clusters, (1, 1), (-1, 1)]
        value += weight * mean(clusters)
        centre += weight * mean(padded)
        spread += weight**2 * variance(padded)
        df += len(clusters) - 1
        n += int(sum(size for _, size in clusters))
    error, df = math.sqrt(spread), max(df, 1)
    margin = critical(df) * error
    return Difference(
        value=value,
        low=max(-1.0, min(value, centre - margin)),
        high=min(1.0, max(value, centre + margin)),
        p=two_sided_p(centre / error, df),
        detectable=min(1.0, detectable(error)),
        n=n,
    )


def mcnemar(gained: int, lost: int) -> float:
    """The exact test: are the pairs that differ split as by a fair coin?"""
    n = gained + lost

    def chance(k: int) -> float:
        ways = math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)
        return math.exp(ways - n * math.log(2))

    return min(1.0, 2 * math.fsum(map(chance, range(min(gained, lost) + 1))))


def holm(family: Mapping[K, Difference]) -> dict[K, Difference]:
    """Holm (1979): the chance of any false finding in the family stays under 5%."""
    adjusted, floor = {}, 0.0
    for rank, key in enumerate(sorted(family, key=lambda key: family[key].p)):
        floor = max(floor, min(1.0, (len(family) - rank) * family[key].p))
        adjusted[key] = replace(family[key], p_adjusted=floor)
    return {key: adjusted[key] for key in family}
