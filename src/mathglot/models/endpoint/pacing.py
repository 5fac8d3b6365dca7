"""Slowing down under rate limits, and keeping to a set rate."""

import asyncio
import time
from collections import deque


class Pacer:
    """A window of requests in flight that halves on a 429 and grows back by one a round."""

    def __init__(self, concurrency: int, rate: float | None) -> None:
        self._most = concurrency
        self._window = float(concurrency)
        self._in_flight = 0
        self._last_cut = 0.0
        self._waiting: deque[asyncio.Event] = deque()
        self._gap = 1 / rate if rate else 0.0
        self._next_turn = 0.0

    async def __aenter__(self) -> None:
        """A place is held through a request's retries, so that none pile on while it backs off."""
        while self._in_flight >= int(self._window):
            self._waiting.append(place := asyncio.Event())
            await place.wait()
        self._in_flight += 1

    async def __aexit__(self, *_: object) -> None:
        self._in_flight -= 1
        for _turn in range(min(len(self._waiting), int(self._window) - self._in_flight)):
            self._waiting.popleft().set()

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
