"""From a reply to a verdict, with no I/O. docs/checker.md gives the rules.

The stages, in the order that `pipeline` runs them:

1. `find` picks the span of the reply that holds the answer, from `boxes` or `phrases`.
2. `read` makes it a `tree`: `notation` flattens it, `scanner` cuts it into `tokens` (with
   `numerals`, `spelled` and `latin`), `sentence` and `choose` set the words aside, and `parser`
   (with `cursor` and `shorthand`) does the rest.
3. `compare` matches the trees: `forms` and `labels` for their shape, `regions` for intervals,
   `expressions` for values, which `evaluate` and `exact` compute within `limits`.
"""

from mathglot.checker.find import has_final_box, without_reasoning
from mathglot.checker.grade import check, explain, is_readable, numbers_in, same_answer
from mathglot.checker.text import same_text
from mathglot.checker.verdict import Explanation, Reason, Verdict

__all__ = [
    "Explanation",
    "Reason",
    "Verdict",
    "check",
    "explain",
    "has_final_box",
    "is_readable",
    "numbers_in",
    "same_answer",
    "same_text",
    "without_reasoning",
]
