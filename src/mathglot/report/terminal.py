"""Keeping users' and models' text from driving the terminal."""

import re

# Control characters but for tab and newline, direction overrides, and lone surrogates.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """`text` with each character that a terminal would act on spelt as an escape."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)
