"""Running a program and measuring it. Linux only."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
MATHGLOT = Path(sys.executable).with_name("mathglot")

os.environ.update(
    HF_HUB_DISABLE_TELEMETRY="1", OPENREWARD_DISABLE_UPDATE_CHECK="1", DO_NOT_TRACK="1"
)


@dataclass(frozen=True, order=True)
class Cost:
    cpu: float
    wall: float
    megabytes: float
    """The peak resident memory of its largest process."""


def measure(*command, **options):
    started = time.monotonic()
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=output, **options)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
        if status:
            output.seek(0)
            sys.exit(f"{command[0]} failed:\n{output.read()[-3000:].decode(errors='replace')}")
    return Cost(usage.ru_utime + usage.ru_stime, time.monotonic() - started, usage.ru_maxrss / 1024)


def cpu_so_far(pid):
    """Seconds that a process and its children have used."""
    fields = Path(f"/proc/{pid}/stat").read_text(encoding="ascii").rpartition(")")[2].split()
    listings = Path(f"/proc/{pid}/task").glob("*/children")
    children = [child for path in listings for child in path.read_text(encoding="ascii").split()]
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK") + sum(map(cpu_so_far, children))


@contextmanager
def server(*command):
    """Runs `command` with a free port as its last argument. Gives its URL and process id."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*map(str, command), str(port)], **quiet) as process:
        try:
            for _ in range(600):
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}", process.pid
        finally:
            process.terminate()


def instant_endpoint(reply_bytes):
    return server(sys.executable, HERE / "instant_endpoint.py", reply_bytes)


def print_table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)
