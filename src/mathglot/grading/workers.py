"""A pool of math-verify processes, which start on demand and are replaced when they die."""

import json
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from mathglot.errors import RunStoppedError

T = TypeVar("T")

_TRIES = 3
_STUCK_SECONDS = 120


class GraderError(RunStoppedError):
    """No verdict could be reached, through no fault of the answer. Try again."""


@dataclass(frozen=True)
class Opinion:
    correct: bool
    parsed: bool
    """Both sides were read as mathematics."""
    answer: str | None


class Workers:
    def __init__(self, size: int, *, seconds: float, niceness: int = 0) -> None:
        self._seconds, self._niceness = seconds, niceness
        self._threads = ThreadPoolExecutor(size, thread_name_prefix="math-verify")
        self._lock = threading.Lock()
        self._idle: list[subprocess.Popen[bytes]] = []
        self._all: set[subprocess.Popen[bytes]] = set()
        self._closed = False

    def submit(self, job: Callable[[], T]) -> Future[T]:
        """Run `job`, which may call `compare`, in one of the pool's threads."""
        return self._threads.submit(job)

    def compare(self, gold: str, reply: str, *, latex_only: bool) -> Opinion | None:
        """math-verify's view, or None if the time or memory limit was hit."""
        job = json.dumps({"gold": gold, "reply": reply, "latex_only": latex_only})
        for _ in range(_TRIES):
            with suppress(OSError):
                return self._ask(job.encode() + b"\n")
        raise GraderError(
            f"A math-verify worker died {_TRIES} times on one answer. Check the machine's memory "
            "and that `import math_verify` works, or use --grader exact."
        )

    def close(self) -> None:
        with self._lock:
            self._closed = True
            processes = list(self._all)
        for process in processes:
            process.kill()
        self._threads.shutdown(cancel_futures=True)
        for process in processes:
            self._discard(process)

    def _ask(self, job: bytes) -> Opinion | None:
        process = self._take()
        assert process.stdin and process.stdout
        # Windows has no CPU timer, so there the clock is the limit. Elsewhere it is a backstop.
        on_windows = sys.platform == "win32"
        watchdog = threading.Timer(self._seconds if on_windows else _STUCK_SECONDS, process.kill)
        watchdog.start()
        line = b""
        with suppress(OSError):
            process.stdin.write(job)
            process.stdin.flush()
            line = process.stdout.readline()
        timed_out = watchdog.finished.is_set()
        watchdog.cancel()
        if line.endswith(b"\n"):
            with self._lock:
                self._idle.append(process)
            result = json.loads(line)
            return Opinion(**result) if result else None
        self._discard(process)
        if timed_out if on_windows else process.returncode == -signal.SIGPROF:
            return None
        raise ChildProcessError(process.returncode)

    def _take(self) -> subprocess.Popen[bytes]:
        while True:
            with self._lock:
                if self._closed:
                    raise GraderError("The grader is shutting down.")
                if not self._idle:
                    process = self._spawn()
                    break
                process = self._idle.pop()
            if process.poll() is None:
                return process
            self._discard(process)
        assert process.stdout
        if not process.stdout.readline():
            self._discard(process)
            raise ChildProcessError(process.returncode)
        return process

    def _spawn(self) -> subprocess.Popen[bytes]:
        script = Path(__file__).with_name("worker.py")
        process = subprocess.Popen(
            [sys.executable, "-P", script, str(self._seconds), str(self._niceness)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # Ctrl-C is for the parent, which then ends its workers.
        )
        self._all.add(process)
        return process

    def _discard(self, process: subprocess.Popen[bytes]) -> None:
        with suppress(OSError), process:
            process.kill()
        process.wait()
        with self._lock:
            self._all.discard(process)
