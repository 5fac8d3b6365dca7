"""Where the marks of the pages' charts go, and in which colours."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from mathglot.analysis.differences import Difference
from mathglot.analysis.study import Board

_PALEST, _DEEPEST = (238, 244, 252), (13, 63, 128)


@dataclass(frozen=True)
class Axis:
    low: float
    high: float

    def place(self, value: float) -> float:
        """In percent of its length."""
        return round((value - self.low) / (self.high - self.low) * 100, 2)


def gap_axis(gaps: Mapping[str, Difference]) -> Axis:
    """It ends on multiples of five points, and always has room on both sides of zero."""
    low = math.floor(min(-0.01, *(gap.low for gap in gaps.values())) * 20) / 20
    return Axis(low, math.ceil(max(0.01, *(gap.high for gap in gaps.values())) * 20) / 20)


def curve_axes(board: Board) -> tuple[Axis, Axis]:
    """For the steps and for the scores."""
    points = [point for line in board.curves.values() for point in line]
    scores = [score for point in points if (score := board.score(point.run))]
    low, high = min(s.low for s in scores), max(s.high for s in scores)
    steps = Axis(min(points).step, max(points).step)
    return steps, Axis(math.floor(low * 10) / 10, math.ceil(high * 10) / 10)


def heat(share: float) -> str:
    """A cell's style. Of black and white, the better one always has a contrast above 4.5."""
    colour = [round(a + (b - a) * share) for a, b in zip(_PALEST, _DEEPEST, strict=True)]
    red, green, blue = (((part / 255 + 0.055) / 1.055) ** 2.4 for part in colour)
    is_light = 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.179
    return f"background: #{bytes(colour).hex()}; color: {'#000' if is_light else '#fff'}"
