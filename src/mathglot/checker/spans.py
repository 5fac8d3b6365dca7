"""A stretch of a reply that holds an answer, and the patterns by which stretches are cut."""

import re
from typing import Literal, NamedTuple

Mode = Literal["m", "p", "t"]
r"""Mathematics, prose, or `\text{}` inside mathematics."""
Pick = Literal["first", "last", "whole"]
"""Where the value is expected: after an answer phrase, at a reply's end, or all through a box."""

MAX_SENTENCE = 500
MARKUP = " \t\r\n$*\\()[]{}"
LAYOUT = re.compile(r"\\[a-zA-Z]+|\\.|[$*{}]")
SENTENCE_END = re.compile(r"[.!?](?=\s)|[\n。।৷]")
LONE_LETTER = re.compile(r"\b[a-zA-Z]\b")
"""Too short to trust as a cue: "o" is "or" in Spanish, and "the" in Portuguese."""
DIGIT = re.compile(r"\d")
ALPHANUMERIC = re.compile(r"[^\W_]|[∞∅]")


class Span(NamedTuple):
    text: str
    mode: Mode = "m"
    pick: Pick = "whole"
