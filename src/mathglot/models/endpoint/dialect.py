"""The request body, adapted to what an endpoint turns out to accept."""

import logging
import re
from collections.abc import Mapping
from typing import Any

from mathglot.errors import InputError
from mathglot.models.completion import Request
from mathglot.models.endpoint.failures import RequestError, Trouble
from mathglot.models.generation import TRANSPORT, GenerationConfig

log = logging.getLogger(__name__)

_UNSUPPORTED = re.compile(
    r"unsupported|not support|deprecated|max_completion_tokens", re.IGNORECASE
)
_OUT_OF_RANGE = re.compile(
    r"range|too (large|high|big)|less than|greater than|at most|exceed|[<>]", re.IGNORECASE
)


class Dialect:
    def __init__(self, model: str, generation: GenerationConfig) -> None:
        self._model = model
        chosen = generation.model_dump(exclude=set(TRANSPORT), exclude_none=True)
        chosen |= chosen.pop("extra_body", {})
        if "stop_seqs" in chosen:
            chosen["stop"] = chosen.pop("stop_seqs")
        self._chosen = chosen
        self._defaults: dict[str, Any] = {"temperature": 0}
        if generation.stream:
            self._defaults |= {"stream": True, "stream_options": {"include_usage": True}}
        self._dropped: set[str] = set()
        self._accepted: set[str] = set()
        self._renames_limit = False

    def settings(self, defaults: Mapping[str, Any] = {}) -> dict[str, Any]:
        kept = {k: v for k, v in {**self._defaults, **defaults}.items() if k not in self._dropped}
        if "max_completion_tokens" in self._chosen:
            kept.pop("max_tokens", None)
        settings = kept | self._chosen
        if self._renames_limit and "max_tokens" in settings:
            settings["max_completion_tokens"] = settings.pop("max_tokens")
        return settings

    def body(self, request: Request) -> dict[str, Any]:
        messages = request.messages
        asked = {"prompt": messages[0]["content"]} if request.is_raw else {"messages": messages}
        body = {"model": self._model, **asked, **self.settings(request.defaults)}
        if isinstance(body.get("seed"), int):
            body["seed"] += request.repeat
        if request.stop and "stop" not in self._dropped:
            body.setdefault("stop", request.stop)
        if request.tools:
            body["tools"] = request.tools
        return body

    def accepted(self, body: dict[str, Any]) -> None:
        self._accepted.update(body)

    def adapt(self, body: dict[str, Any], error: RequestError) -> bool:
        """Learn from the refusal of `body`, and say whether the next one will differ.

        Many requests in flight meet the same refusal, so each is judged by what it sent.
        """
        if error.kind is not Trouble.REFUSED:
            return False
        message = str(error)
        # A refusal may quote the prompt, and word problems speak of temperatures and stops.
        quoted = "" if _UNSUPPORTED.search(message) else str(body.get("messages") or body["prompt"])
        named = [f for f in body.keys() - self._accepted if f in message and f not in quoted]
        # A server that objects to the number might ignore the other name, and so set no limit.
        if "max_tokens" in named and not _OUT_OF_RANGE.search(message):
            if not self._renames_limit:
                log.warning("The endpoint refuses max_tokens, so max_completion_tokens is sent.")
                self._renames_limit = True
            return True
        for field in ("temperature", "stream_options", "stop"):
            if field in named and field not in self._chosen:
                if field not in self._dropped:
                    log.warning(
                        "The endpoint refuses %s=%r, so it is left out.", field, body[field]
                    )
                    self._dropped.add(field)
                return True
        if "temperature" in named:
            raise InputError(
                f"The endpoint refuses the temperature that you set ({error}). "
                "Remove it from the generation config."
            )
        return False
