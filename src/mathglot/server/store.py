"""Where live episodes are kept."""

import time
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Protocol

Slot = Literal["problem", "answer", "result"]


@dataclass(slots=True)
class Episode:
    """Each field is JSON, so that any store can hold it, and is written once, in this order."""

    task: str
    """A `Task`, or a `Place` if the client has not yet named the environment."""
    problem: str | None = None
    """The `Task` that such a place turned out to be."""
    answer: str | None = None
    """The `Submission`."""
    result: str | None = None


class UnavailableError(Exception):
    """Nothing is wrong with the request. The client should send it again."""


class Store(Protocol):
    async def create(self, session: str, task: str) -> str | None:
        """The session's task, which is `task` unless it had one. None if the store is full."""

    async def get(self, session: str) -> Episode | None:
        """Also restarts the episode's idle time."""

    async def set_once(self, session: str, field: Slot, value: str) -> tuple[str | None, bool]:
        """The field's value, or None if the episode is gone, and whether this call set it."""

    async def delete(self, session: str) -> None: ...

    async def count(self) -> int: ...

    async def close(self) -> None: ...


class MemoryStore:
    """No method awaits anything, so each is atomic on the event loop."""

    def __init__(
        self, capacity: int, idle_seconds: float, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._capacity, self._idle_seconds, self._clock = capacity, idle_seconds, clock
        self._live: OrderedDict[str, tuple[float, Episode]] = OrderedDict()

    async def create(self, session: str, task: str) -> str | None:
        if episode := await self.get(session):
            return episode.task
        if len(self._live) >= self._capacity:
            return None
        self._live[session] = self._clock(), Episode(task)
        return task

    async def get(self, session: str) -> Episode | None:
        self._expire()
        if session not in self._live:
            return None
        _, episode = self._live.pop(session)
        self._live[session] = self._clock(), episode
        return episode

    async def set_once(self, session: str, field: Slot, value: str) -> tuple[str | None, bool]:
        episode = await self.get(session)
        if episode is None:
            return None, False
        if (stored := getattr(episode, field)) is not None:
            return stored, False
        setattr(episode, field, value)
        return value, True

    async def delete(self, session: str) -> None:
        self._live.pop(session, None)

    async def count(self) -> int:
        self._expire()
        return len(self._live)

    async def close(self) -> None:
        self._live.clear()

    def _expire(self) -> None:
        cutoff = self._clock() - self._idle_seconds
        while self._live and next(iter(self._live.values()))[0] < cutoff:
            self._live.popitem(last=False)
