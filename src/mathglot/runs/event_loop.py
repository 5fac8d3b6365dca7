"""Running a coroutine from plain code, even under a notebook's running loop."""

import asyncio
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any


def run_to_end(work: Coroutine[Any, Any, None]) -> None:
    if not _loop_is_running():
        asyncio.run(work)
        return
    loop = asyncio.new_event_loop()
    task = loop.create_task(work)
    try:
        with ThreadPoolExecutor(1) as thread:
            outcome = thread.submit(loop.run_until_complete, task)
            try:
                outcome.result()
            except KeyboardInterrupt:
                loop.call_soon_threadsafe(task.cancel)
                raise
    finally:
        loop.close()


def _loop_is_running() -> bool:
    with suppress(RuntimeError):
        return asyncio.get_running_loop() is not None
    return False
