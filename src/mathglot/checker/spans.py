"""A stretch of a reply that holds an answer, and the patterns by which stretches are cut."""

import re
from typing import Literal, NamedTuple

Mode = Literal["m", "p", "t"]
r"""Mathematics, prose, or `\text{}` inside mathematics."""
Pick = Literal["first", "last", "whole"]
"""Where the value is expected: after an answer phrase, at a reply's end, or all through a box."""

PART = "\x01"
MAX_SENTENCE = 500
SENTENCE_END = re.compile(r"[.!?](?=\s)|[\n。।৷۔።]")
DIGIT = re.compile(r"\d")


class Span(NamedTuple):
    text: str
    mode: Mode = "m"
    pick: Pick = "whole"
    parts: tuple["Span", ...] = ()
    """Answers that the reply has marked as such, as by a box. The text is then the prose round
    them, with a `PART` for each."""
