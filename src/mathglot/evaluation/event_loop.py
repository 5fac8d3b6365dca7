"""Running a coroutine from plain code, even under a notebook's running loop."""

import asyncio
import sys
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

if sys.platform == "win32":
    from asyncio import new_event_loop
else:
    from uvloop import new_event_loop


def run_to_end(work: Coroutine[Any, Any, None]) -> None:
    if not _loop_is_running():
        with asyncio.Runner(loop_factory=new_event_loop) as runner:
            runner.run(work)
        return
    loop = new_event_loop()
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
