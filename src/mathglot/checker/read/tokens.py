"""The smallest pieces of an answer: numbers, variables, symbols and words."""

from dataclasses import dataclass
from typing import Literal

from mathglot.checker.tree import Number

Kind = Literal["number", "letter", "function", "symbol", "word"]

OPENING = frozenset("([{⦃⟦⌊⌈⟨")
CLOSING = frozenset(")]}⦄⟧⌋⌉⟩")
RELATIONS = frozenset("=≈≡<>≤≥≠∈∉")
POSTFIX = frozenset("!%‰°²³")
INFIX = RELATIONS | frozenset("+-*/^_±∓∪∩∖") | {"under"}


@dataclass(slots=True)
class Token:
    kind: Kind
    text: str
    start: int
    end: int
    spaced: bool = False
    """A space precedes it."""
    number: Number | None = None
    role: str = ""
    """For a word or a punctuation mark: a cue's role, `unit`, `comma`, `stop`, or nothing."""
    meaning: str = ""
    """The unit, or the symbol, that a word stands for."""

    @property
    def ends_operand(self) -> bool:
        if self.kind == "symbol":
            return self.text in CLOSING or self.text in POSTFIX or self.text in "|∅'"
        return self.kind in ("number", "letter")

    @property
    def starts_operand(self) -> bool:
        if self.kind == "symbol":
            return self.text in OPENING or self.text in "√∛∑∏∅∠△…" or self.text[0] == "\\"
        return self.kind != "word"
