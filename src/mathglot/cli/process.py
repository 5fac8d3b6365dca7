"""Settings for a process that is ours alone: how it takes signals and closed pipes."""

import errno
import io
import signal
import sys
from types import FrameType
from typing import Any, TextIO


def outlive_readers() -> None:
    """Output that nobody reads any more, as under `| head`, is dropped and stops nothing."""
    sys.stdout, sys.stderr = _forgiving(sys.stdout), _forgiving(sys.stderr)


def stop_as_on_ctrl_c() -> None:
    """Schedulers send SIGTERM and closed terminals SIGHUP. Both then save what there is."""
    for name in ("SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) is signal.SIG_DFL:  # nohup keeps its meaning.
            signal.signal(number, _interrupt)


def _interrupt(_: int, frame: FrameType | None) -> None:
    # While asyncio runs, its own handler cancels the work in order.
    handler = signal.getsignal(signal.SIGINT)
    (handler if callable(handler) else signal.default_int_handler)(signal.SIGINT, frame)


class _Forgiving(io.FileIO):
    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno not in (errno.EPIPE, errno.EIO):  # The second: the terminal has gone.
                raise
            return len(data)


def _forgiving(stream: TextIO | None) -> TextIO:
    if stream is None:  # Started with it closed.
        return io.StringIO()
    if sys.platform == "win32" and stream.isatty():  # Its console is no ordinary file.
        return stream
    raw = _Forgiving(stream.fileno(), "w", closefd=False)
    return io.TextIOWrapper(io.BufferedWriter(raw), stream.encoding, line_buffering=True)
