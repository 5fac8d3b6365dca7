"""The gold of a worked solution."""

import re

from mathglot.checker.find.boxes import boxes
from mathglot.checker.limits import Refusal

_ONLY_BOXES = re.compile(r"[\s$]*\\boxed\{[^$\n]{1,80}?\}[\s$]*(?:,|and|or)[\s$]*\\boxed")


def marked_gold(solution: str) -> str:
    """The 42 of a solution in GSM8K's style, whose last line is `#### 42`. Else all of it."""
    _, marker, line = solution.strip().rpartition("####")
    return line.strip() if marker and "\n" not in line else solution.strip()


def gold_of(solution: str) -> str:
    """A worked solution's last box or `####` line. Any other gold is returned as it is."""
    solution = marked_gold(solution)
    try:
        found = boxes(solution)
        last, previous = next(found, None), next(found, None)
    except Refusal:
        return solution
    # Boxes with no working between or before them are the items of one gold.
    listed = previous and _ONLY_BOXES.match(solution) and solution.rstrip("$. ").endswith("}")
    return solution if listed or not last else last.content
