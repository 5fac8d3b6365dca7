"""Where the marks of the page's charts go, in percent of their width."""

import math
from dataclasses import dataclass

from mathglot.analysis.differences import Difference
from mathglot.analysis.summary import Summary


@dataclass(frozen=True)
class GapChart:
    low: float
    high: float
    gaps: dict[str, Difference]

    def place(self, value: float) -> float:
        return round((value - self.low) / (self.high - self.low) * 100, 2)


def gap_chart(summary: Summary) -> GapChart | None:
    gaps = {code: gap for code, row in summary.languages.items() if (gap := row.gap_to_english)}
    if not gaps:
        return None
    # The axis ends on multiples of five points, and always has room on both sides of zero.
    low = math.floor(min(-0.01, *(gap.low for gap in gaps.values())) * 20) / 20
    high = math.ceil(max(0.01, *(gap.high for gap in gaps.values())) * 20) / 20
    return GapChart(low, high, dict(sorted(gaps.items(), key=lambda entry: -entry[1].value)))
