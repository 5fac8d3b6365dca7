"""Reading a chat completion off the wire, plain or streamed."""

import json
import time
from collections.abc import AsyncIterator
from typing import Any

from aiohttp import ClientError, ClientResponse

from mathglot.files.unicode import well_formed
from mathglot.models.completion import Completion
from mathglot.models.endpoint.failures import Kind, RequestError, from_response

MAX_REPLY_BYTES = 16 * 2**20
_DECODER = json.JSONDecoder(strict=False)
_BROKEN_OFF = ("abort", "insufficient_system_resource", "error")


async def read_completion(response: ClientResponse, started: float, tools: bool) -> Completion:
    if response.status != 200:
        text = (await _body(response))[:100_000].decode(errors="replace")
        raise from_response(response.status, response.headers, text or response.reason or "")
    reply = _Reply()
    if response.content_type == "text/event-stream":
        try:
            async for data in _events(response):
                reply.add(data, "delta")
        except (ClientError, OSError):
            if reply.finish_reason is None:  # After that, only the usage is lost.
                raise
        if reply.finish_reason is None:
            raise RequestError(Kind.PASSING, "The stream ended without a finish reason.")
    elif response.content_type == "text/html":
        raise RequestError(Kind.UNREACHABLE, "The answer is a web page, not a completion.")
    else:
        reply.add(await _body(response), "message")
        if not reply.has_choice:
            raise RequestError(Kind.PASSING, "The response holds no choices.")
    if reply.finish_reason in _BROKEN_OFF:
        raise RequestError(Kind.PASSING, f"Generation broke off: {reply.finish_reason}.")
    return Completion(
        reply=well_formed("".join(reply.content)),
        reasoning=well_formed("".join(reply.reasoning)) or None,
        tool_calls=list(reply.calls.values()) if tools else None,
        finish_reason=reply.finish_reason,
        input_tokens=_count(reply.usage.get("prompt_tokens")),
        output_tokens=_count(reply.usage.get("completion_tokens")),
        latency=round(time.monotonic() - started, 4),
        model=reply.model,
    )


class _Reply:
    """The parts of one reply. A plain response is read as a stream of one event."""

    def __init__(self) -> None:
        self.content: list[str] = []
        self.reasoning: list[str] = []
        self.calls: dict[int, dict[str, str]] = {}
        self.usage: dict[str, Any] = {}
        self.finish_reason: str | None = None
        self.model: str | None = None
        self.has_choice = False
        self._size = 0

    def add(self, data: bytes, part: str) -> None:
        text = data.decode(errors="replace").removeprefix("\ufeff")
        try:
            event = _DECODER.decode(text)
            if isinstance(event, list) or event.get("error") or event.get("object") == "error":
                raise from_response(200, {}, text)
            self.usage = dict(event.get("usage") or self.usage)
            self.model = str(event["model"]) if event.get("model") else self.model
            for choice in (event.get("choices") or [])[:1]:
                if choice.get("error"):
                    raise from_response(200, {}, json.dumps(choice))
                self._add_message(choice[part] if part == "message" else choice.get(part) or {})
                self.has_choice = True
                if choice.get("finish_reason"):
                    self.finish_reason = str(choice["finish_reason"])
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
            raise RequestError(Kind.PASSING, f"Not a chat completion: {text[:300]!r}") from None

    def _add_message(self, message: dict[str, Any]) -> None:
        content = message.get("content") or message.get("refusal") or ""
        if isinstance(content, list):
            content = "".join(part["text"] for part in content if part.get("type") == "text")
        self.content.append(self._counted(content))
        thought = message.get("reasoning_content") or message.get("reasoning") or ""
        self.reasoning.append(self._counted(thought))
        for place, call in enumerate(message.get("tool_calls") or []):
            parts = self.calls.setdefault(call.get("index") or place, {"name": "", "arguments": ""})
            function = call.get("function") or {}
            arguments = function.get("arguments") or ""
            parts["name"] = self._counted(function.get("name") or "") or parts["name"]
            parts["arguments"] += self._counted(
                arguments if isinstance(arguments, str) else json.dumps(arguments)
            )

    def _counted(self, text: Any) -> str:
        if not isinstance(text, str):
            raise TypeError
        self._size += len(text) + 1
        _refuse_past_limit(self._size)
        return text


async def _body(response: ClientResponse) -> bytes:
    _refuse_past_limit(response.content_length or 0)
    body = bytearray()
    async for chunk in response.content.iter_any():
        body += chunk
        _refuse_past_limit(len(body))
    return bytes(body)


async def _events(response: ClientResponse) -> AsyncIterator[bytes]:
    # aiohttp's own line reader refuses lines as long as a whole reply in one event.
    rest = bytearray()
    async for chunk in response.content.iter_any():
        rest += chunk
        _refuse_past_limit(len(rest))
        if b"\n" in chunk:
            *lines, rest = rest.split(b"\n")
            for line in lines:
                data = line[5:].strip() if line.startswith(b"data:") else b""
                if data == b"[DONE]":
                    return
                if data:
                    yield bytes(data)


def _refuse_past_limit(size: int) -> None:
    if size > MAX_REPLY_BYTES:
        limit = MAX_REPLY_BYTES >> 20
        raise RequestError(Kind.PASSING, f"The reply is over the limit of {limit} MiB.")


def _count(value: Any) -> int | None:
    return value if type(value) is int and value >= 0 else None
