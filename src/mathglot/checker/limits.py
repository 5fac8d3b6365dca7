"""The bounds on one check's work, and the ways a check can end before its comparison.

Work is counted, never timed, so a verdict is the same on an idle machine and a busy one.
"""

from mathglot.checker.verdict import Reason

MAX_ANSWER_CHARS = 4_000
MAX_SUM_CHARS = 40_000
"""A sum of whole numbers is cheap to add up, and may be this long."""
MAX_DIGITS = 1_000
"""In one numeral."""
MAX_DEPTH = 50
MAX_ITEMS = 200
"""In one list, set or matrix."""
MAX_BITS = 100_000
"""In an exact value: 2016! has 19,000."""
MAX_STEPS = 26_000
"""For a whole check. A step is about half a microsecond of CPU."""


class Refusal(Exception):
    """The check ends here, for `reason`. The message says why, to a person."""

    def __init__(self, reason: Reason, why: str) -> None:
        super().__init__(why)
        self.reason = reason
        self.written: str | None = None
        """The answer that was being read, once that is known."""


def unreadable(why: str) -> Refusal:
    return Refusal("unreadable", why)


def too_costly(why: str) -> Refusal:
    return Refusal("too_costly", why)


class Budget:
    """The steps that one check has left."""

    __slots__ = ("left",)

    def __init__(self, steps: int = MAX_STEPS) -> None:
        self.left = steps

    def spend(self, steps: int) -> None:
        self.left -= steps
        if self.left < 0:
            raise too_costly("it takes more steps than a check may spend")
