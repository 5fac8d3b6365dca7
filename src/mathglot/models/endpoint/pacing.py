"""Slowing down under rate limits, and keeping to a set rate."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class Pacer:
    """A window of requests in flight that halves on a 429 and grows back by one a round."""

    def __init__(self, concurrency: int, rate: float | None) -> None:
        self._most = concurrency
        self._window = float(concurrency)
        self._in_flight = 0
        self._last_cut = 0.0
        self._room = asyncio.Condition()
        self._gap = 1 / rate if rate else 0.0
        self._next_turn = 0.0

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        """Held through a request's retries, so that no new ones pile on while it backs off."""
        async with self._room:
            await self._room.wait_for(lambda: self._in_flight < int(self._window))
            self._in_flight += 1
        try:
            yield
        finally:
            self._in_flight -= 1
            async with self._room:
                self._room.notify(max(0, int(self._window) - self._in_flight))

    async def turn(self) -> None:
        if self._gap:
            now = time.monotonic()
            start = max(now, self._next_turn)
            self._next_turn = start + self._gap
            await asyncio.sleep(start - now)

    def succeeded(self) -> None:
        self._window = min(self._most, self._window + 1 / self._window)

    def limited(self, sent_at: float) -> None:
        # The requests of one burst are refused together, and that is one signal.
        if sent_at >= self._last_cut:
            self._window = max(1.0, self._window / 2)
            self._last_cut = time.monotonic()
