"""Student's t distribution, which the standard library lacks and SciPy charges 100 MB for."""

import math
from functools import cache
from statistics import NormalDist

NORMAL = NormalDist()
Z95 = NORMAL.inv_cdf(0.975)
_AS_NORMAL = 5000


def two_sided_p(t: float, df: int) -> float:
    """The finite series for whole degrees of freedom (Abramowitz and Stegun, 26.7.3-4)."""
    if df > _AS_NORMAL:
        return 2 * NORMAL.cdf(-abs(t))
    angle = math.atan(abs(t) / math.sqrt(df))
    odd = df % 2
    term, total = math.cos(angle) if odd else 1.0, 0.0
    shrink = math.cos(angle) ** 2
    for k in range(odd, df - 1, 2):
        total += term
        term *= shrink * (k + 1) / (k + 2)
    inside = math.sin(angle) * total
    return max(0.0, 1 - (2 / math.pi * (angle + inside) if odd else inside))


@cache
def critical(df: int) -> float:
    """The t beyond which, on both sides together, lie 5%."""
    low, high = 1.9, 13.0
    for _ in range(32):
        middle = (low + high) / 2
        low, high = (middle, high) if two_sided_p(middle, df) > 0.05 else (low, middle)
    return high
