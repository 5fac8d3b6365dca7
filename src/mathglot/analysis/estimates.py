"""Shares with 95% intervals."""

import math
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass

from mathglot.analysis.student import Z95, critical

Cluster = Sequence[float]
"""The sum of a cluster's values, and their number."""


@dataclass(frozen=True, slots=True)
class Estimate:
    """A value with its 95% interval."""

    value: float
    low: float
    high: float


def clustered(observations: Iterable[tuple[Hashable, float]]) -> list[Cluster]:
    clusters: dict[Hashable, list[float]] = {}
    for name, value in observations:
        cluster = clusters.setdefault(name, [0.0, 0])
        cluster[0] += value
        cluster[1] += 1
    return list(clusters.values())


def wilson(share: float, n: float, z: float = Z95) -> Estimate:
    """Wilson (1927)."""
    pull = z * z / n
    centre = (share + pull / 2) / (1 + pull)
    half = z * math.sqrt(share * (1 - share) / n + pull / (4 * n)) / (1 + pull)
    return Estimate(
        share, 0.0 if share <= 0 else centre - half, 1.0 if share >= 1 else centre + half
    )


def mean(clusters: Collection[Cluster]) -> float:
    return math.fsum(total for total, _ in clusters) / sum(size for _, size in clusters)


def variance(clusters: Collection[Cluster]) -> float:
    """Of the mean, clustered as in Miller (arXiv:2411.00640), times C / (C - 1)."""
    count, centre = len(clusters), mean(clusters)
    spread = math.fsum((total - centre * size) ** 2 for total, size in clusters)
    return spread / sum(size for _, size in clusters) ** 2 * count / max(count - 1, 1)


def share(clusters: Collection[Cluster]) -> Estimate | None:
    """Wilson's interval, at the effective sample size where observations share clusters."""
    if not clusters:
        return None
    value, n, count = mean(clusters), sum(size for _, size in clusters), len(clusters)
    if n == count or count == 1:
        return wilson(value, count)
    spread = variance(clusters)
    if value in (0, 1):
        # Nothing shows how alike a cluster's members are, so each cluster counts once.
        return wilson(value, count)
    effective = min(n, value * (1 - value) / spread) if spread > 1e-18 else n
    return wilson(value, max(effective, count - 1), critical(count - 1))


def combined(terms: Iterable[tuple[float, Estimate]], value: float | None = None) -> Estimate:
    """A weighted sum of independent estimates, with margins added in quadrature.

    This is MOVER (Zou and Donner, 2008). With weights 1 and -1 it is Newcombe's interval.
    """
    terms = list(terms)
    if value is None:
        value = math.fsum(weight * each.value for weight, each in terms)
    margins = [
        sorted((weight * (each.low - each.value), weight * (each.high - each.value)))
        for weight, each in terms
    ]
    below, above = (math.hypot(*side) for side in zip(*margins, strict=True))
    return Estimate(value, value - below, value + above)
