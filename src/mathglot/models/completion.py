"""What goes to a model, and what comes back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from mathglot.checker.reply import split
from mathglot.models.endings import Ending, ending_of


@dataclass(frozen=True, slots=True)
class Request:
    messages: Sequence[Mapping[str, str]]
    repeat: int = 0
    stop: tuple[str, ...] = ()
    """The protocol's stop sequences. The user's own replace them."""
    tools: Sequence[Mapping[str, Any]] = ()
    defaults: Mapping[str, Any] = field(default_factory=dict)
    """The protocol's generation settings. The user's own override them."""
    is_raw: bool = False
    """Its one message is text to go on with, and takes no chat template."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Completion:
    reply: str = ""
    reasoning: str | None = None
    """Thinking that the endpoint sent apart from the reply."""
    tool_calls: Sequence[Mapping[str, str]] | None = None
    """Each with `name` and `arguments`. None if no tool was offered."""
    finish_reason: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    """Reasoning included."""
    reasoning_tokens: int | None = None
    cached_tokens: int | None = None
    """Of the input."""
    latency: float | None = None
    """Seconds, of the last try."""
    model: str | None = None
    """As the endpoint named it."""
    error: str | None = None
    """Why no whole reply came. A fragment that did is kept, and never graded."""

    @property
    def ending(self) -> Ending:
        return "broken" if self.error is not None else ending_of(self.finish_reason)

    @property
    def is_silent(self) -> bool:
        """Whether it has nothing for the user, whatever the model may have thought."""
        return not (self.tool_calls or (self.reply and not self.reply.isspace()))

    def thinking_and_answer(self) -> tuple[str, str]:
        """The two apart, whether the thinking came in a field of its own or in the reply."""
        parts = split(self.reply)
        thinking = self.reasoning or (parts.reasoning or "") + (parts.unclosed or "")
        return thinking, parts.said + parts.run_on


class Model(Protocol):
    async def complete(self, request: Request) -> Completion:
        """A reply, or a completion with an `error`. Raises only when the whole run must stop."""

    def sent(self) -> dict[str, Any]:
        """The generation settings as they really apply."""

    async def close(self) -> None: ...
