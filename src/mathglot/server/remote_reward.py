"""POST /grade: rewards against the caller's own golds. It knows nothing of the environments."""

import asyncio
import unicodedata
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import asdict
from itertools import islice
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from mathglot.checker import Verdict
from mathglot.errors import InputError
from mathglot.grading.grader import Grader, Ruling
from mathglot.grading.rollouts import Rollout, rollout
from mathglot.grading.workers import GraderError
from mathglot.server.metrics import Metrics
from mathglot.server.referee import MAX_WAITING, PATIENCE_SECONDS
from mathglot.server.store import UnavailableError
from mathglot.server.wire import as_json, checked, json_of

MAX_BATCH = 1024
_OPTIONAL: dict[str, type] = {
    **dict.fromkeys(("question", "language", "lang", "erratum"), str),
    **dict.fromkeys(("integer", "reasoning_open"), bool),
    "prompt": object,
}


class RemoteReward:
    def __init__(self, grader: Grader, metrics: Metrics) -> None:
        self._grader, self._metrics = grader, metrics
        self._waiting = 0

    async def grade(self, request: Request) -> Response:
        body = await json_of(request)
        if isinstance(body, dict) and "query" in body:
            rewards = [float(each.correct) for each in await self._verdicts(_from_openrlhf(body))]
            return as_json({"rewards": rewards, "scores": rewards, "extra_logs": {}})
        if isinstance(body, dict) and "label" in body:  # slime takes the whole body as the reward.
            sample = checked(body, {"label": object, "response": str}, _OPTIONAL)
            (verdict,) = await self._verdicts([sample | {"gold": sample["label"]}])
            return as_json(float(verdict.correct))
        batch = body if isinstance(body, list) else [body]
        items = [checked(item, {"gold": object, "response": str}, _OPTIONAL) for item in batch]
        results = [{"reward": float(v.correct), **asdict(v)} for v in await self._verdicts(items)]
        return as_json(results if batch is body else results[0])

    async def _verdicts(self, items: Sequence[dict[str, Any]]) -> list[Verdict]:
        if len(items) > MAX_BATCH:
            raise HTTPException(413, f"The batch is over the limit of {MAX_BATCH} replies.")
        rulings: list[Ruling] = []
        later: list[Future[Verdict]] = []
        try:
            for item in items:
                rulings.append(ruling := self._grader.grade(*_rollout(item)))
                if isinstance(ruling, Future):
                    later.append(ruling)
                    self._waiting += 1
                    if self._waiting > MAX_WAITING:
                        raise UnavailableError("The grader is overloaded.")
                await asyncio.sleep(0)  # A batch must not hold up episodes.
            async with asyncio.timeout(PATIENCE_SECONDS):
                verdicts = [
                    await asyncio.wrap_future(each) if isinstance(each, Future) else each
                    for each in rulings
                ]
        except (GraderError, TimeoutError) as error:
            raise UnavailableError(str(error) or "Grading took too long.") from None
        finally:
            self._waiting -= len(later)
            for future in later:
                future.cancel()
        for verdict in verdicts:
            self._metrics.submissions.labels("/grade", verdict.reason).inc()
        return verdicts


def _rollout(item: dict[str, Any]) -> Rollout:
    try:
        return rollout(item["gold"], item["response"], item.get("prompt"), item)
    except InputError as error:
        raise HTTPException(422, str(error)) from None
    except (AttributeError, TypeError, LookupError):
        raise HTTPException(422, "The prompt must be a text or a list of messages.") from None


def _from_openrlhf(body: dict[str, Any]) -> list[dict[str, Any]]:
    checked(body, {"query": list, "prompts": list, "labels": list}, {})
    queries, prompts, labels = body["query"], body["prompts"], body["labels"]
    if not len(queries) == len(prompts) == len(labels) or {*map(type, queries + prompts)} - {str}:
        raise HTTPException(422, "Send a text in query and in prompts for each of the labels.")
    return [
        {"gold": label, "prompt": prompt, "response": _after(prompt, query)}
        for query, prompt, label in zip(queries, prompts, labels, strict=True)
    ]


def _after(prompt: str, query: str) -> str:
    """A query starts with its prompt, whose boxes and examples must earn nothing."""
    if query.startswith(prompt):
        return query[len(prompt) :]
    # It has been through a tokenizer, which may add a start token, join accents and move spaces.
    prompt, query = (unicodedata.normalize("NFC", text) for text in (prompt, query))
    ours, theirs = "".join(prompt.split()), "".join(query.split())
    if (start := theirs.find(ours)) >= 0:
        visible = (place for place, letter in enumerate(query) if not letter.isspace())
        return query[next(islice(visible, start + len(ours), None), len(query)) :]
    raise HTTPException(422, "A query does not hold its prompt, so its reply cannot be told apart.")
