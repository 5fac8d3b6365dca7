"""The gap between GSM8K, which models may have seen, and GSM1K (arXiv:2405.00332)."""

import math
from dataclasses import dataclass

from mathglot.analysis.estimates import Estimate, combined
from mathglot.analysis.student import NORMAL


@dataclass(frozen=True, slots=True)
class Contamination:
    gsm8k: Estimate
    gsm1k: Estimate
    gap: Estimate
    z: float | None
    p: float | None
    """The upper tail, as the paper prints it."""
    sentence: str


def overfit_z(first: float, n_first: int, second: float, n_second: int) -> float | None:
    """The paper's pooled two-proportion test. Undefined if all or no answers are right."""
    pooled = (first * n_first + second * n_second) / (n_first + n_second)
    error = math.sqrt(pooled * (1 - pooled) * (1 / n_first + 1 / n_second))
    return (first - second) / error if error else None


def contamination(gsm8k: Estimate, n_gsm8k: int, gsm1k: Estimate, n_gsm1k: int) -> Contamination:
    """The sizes count problems, not attempts: repeats add no evidence about other problems."""
    gap = combined([(1, gsm8k), (-1, gsm1k)])
    z = overfit_z(gsm8k.value, n_gsm8k, gsm1k.value, n_gsm1k)
    points = f"{abs(gap.value) * 100:.1f} points"
    if gap.low > 0:
        sentence = (
            f"The model scores {points} higher on GSM8K than on GSM1K, more than chance explains, "
            "which suggests but does not prove that it is overfitted to GSM8K."
        )
    elif gap.high < 0:
        sentence = (
            f"The model scores {points} lower on GSM8K than on GSM1K, "
            "so there is no sign that it is overfitted to GSM8K."
        )
    else:
        sentence = (
            f"The 95% interval of the gap includes zero, so this run shows no overfitting to "
            f"GSM8K, though it cannot rule out a gap of up to {gap.high * 100:.1f} points."
        )
    return Contamination(gsm8k, gsm1k, gap, z, None if z is None else NORMAL.cdf(-z), sentence)
