"""The parser's place in the tokens, and the steps that build no tree."""

from collections.abc import Sequence

from mathglot.checker.limits import MAX_DEPTH, Refusal, too_costly, unreadable
from mathglot.checker.read.tokens import Token

END = Token("word", "the end", 0, 0, role="stop")


class Cursor:
    def __init__(self, tokens: Sequence[Token]) -> None:
        self.pending = [END, END, *reversed(tokens)]
        """What follows `token`, the nearest last. It never runs out, so a look ahead is safe."""
        self.token = self.pending.pop()
        self.depth = 0

    def take(self) -> Token:
        token = self.token
        self.token = self.pending.pop() if len(self.pending) > 1 else END
        return token

    def accept(self, text: str) -> bool:
        if self.token.text != text:
            return False
        self.take()
        return True

    def expect(self, text: str) -> None:
        if not self.accept(text):
            raise self.unexpected()

    def ahead(self, count: int) -> list[Token]:
        return [self.token, *self.pending[:-count:-1]]

    def unexpected(self) -> Refusal:
        return unreadable(f"the parser did not expect {self.token.text[:20]}")

    def deeper(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise too_costly(f"it nests more than {MAX_DEPTH} levels deep")

    def name(self) -> str:
        """The text of a subscript or of what is under an accent."""
        if not self.accept("{"):
            text = self.take().text
            while len(text) < 3 and text.isupper() and self.token.text.isupper():
                text += self.take().text
            return text
        texts: list[str] = []
        depth = 1
        while self.token is not END:
            text = self.take().text
            depth += (text == "{") - (text == "}")
            if not depth:
                return "".join(texts)
            texts.append(text.strip("{}"))
        raise self.unexpected()

    def subscript(self) -> str:
        return "_" + self.name() if self.accept("_") else ""
