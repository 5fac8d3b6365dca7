"""From a reply to a verdict, with no I/O. docs/checker.md gives the rules.

The stages, in the order that `pipeline` runs them:

1. `reply` drops reasoning and run-ons, and sees through markup.
2. `find` picks the spans that are offered as answers.
3. `read` makes each a tree.
4. `commit` picks one answer among them, or finds that the reply hedges.
5. `match` compares that answer with the `gold`, on values from `compute`.
"""

from mathglot.checker.fingerprint import fingerprint
from mathglot.checker.gold import gold_of, marked_gold, read_gold
from mathglot.checker.pipeline import check, is_complete, said, trace
from mathglot.checker.read import numbers_in
from mathglot.checker.text import same_text
from mathglot.checker.verdict import Reason, Verdict

__all__ = [
    "Reason",
    "Verdict",
    "check",
    "fingerprint",
    "gold_of",
    "is_complete",
    "marked_gold",
    "numbers_in",
    "read_gold",
    "said",
    "same_text",
    "trace",
]
