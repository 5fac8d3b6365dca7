"""Writing a run folder, so that a crash at any moment loses no reply."""

import itertools
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from datetime import datetime
from io import FileIO
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from mathglot.errors import InputError
from mathglot.files.writing import naming, write_json, write_whole
from mathglot.records.folder import MANIFEST, PENDING, RECORDS, Run, read_attempts
from mathglot.records.manifest import Manifest
from mathglot.records.record import Record, decode, encode

_LOCK = ".lock"


def new_folder(work_dir: Path, *, timestamp: bool) -> Path:
    work_dir = work_dir.expanduser()
    try:
        work_dir.mkdir(parents=True, exist_ok=True)
        if not timestamp:
            return work_dir
        name = datetime.now().strftime("%Y%m%d_%H%M%S")
        for count in itertools.count(1):
            folder = work_dir / (name if count == 1 else f"{name}_{count}")
            with suppress(FileExistsError):
                folder.mkdir()
                break
    except OSError as error:
        raise InputError(
            f"Cannot make a run folder in {work_dir}: {error.strerror}. Choose another --work-dir."
        ) from None
    return folder


class RunWriter:
    """The only writer of one folder, for as long as it is open."""

    def __init__(self, folder: Path, *, new: bool) -> None:
        self.folder = folder
        self._lock = FileLock(folder / _LOCK, thread_local=False)
        try:
            with naming(folder / _LOCK), suppress(Timeout):
                self._lock.acquire(blocking=False)
            if not self._lock.is_locked:
                raise InputError(f"Another process is writing to {folder}. Wait, or stop it.")
            if new and any((folder / name).exists() for name in (MANIFEST, RECORDS)):
                raise InputError(
                    f"{folder} already holds a run, which is never overwritten. Choose another "
                    f"--work-dir, or resume an evaluation with --use-cache {folder}."
                )
            self.attempts = read_attempts(folder)
        except BaseException:
            self._lock.release()
            raise
        self._paths = {name: folder / name for name in (RECORDS, PENDING)}
        self._files: dict[str, FileIO] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._close_files()
        self._lock.release()

    def run(self, manifest: Manifest) -> Run:
        return Run(self.folder, manifest, list(self.attempts.by_key.values()))

    def write_manifest(self, manifest: Manifest) -> None:
        write_json(self.folder / MANIFEST, asdict(manifest))

    def append(self, record: Record) -> None:
        self.attempts.add(record, self._write(RECORDS, encode(record)))

    def hold(self, record: Record) -> None:
        """Keep a reply that waits for its verdict, so that it need not be paid for twice."""
        self._write(PENDING, encode(record))

    def holds_a_reply(self) -> bool:
        held = (self.folder / PENDING).exists()
        return held or any(a.graded for a in self.attempts.by_key.values())

    def drop_held(self) -> None:
        self._close_files()
        (self.folder / PENDING).unlink(missing_ok=True)

    def replace_records(self, records: Iterable[Record]) -> None:
        self._close_files()
        write_whole(self.folder / RECORDS, map(encode, records))
        self.attempts = read_attempts(self.folder)

    def discard(self) -> None:
        """Remove a new run that came to nothing, so that its command can be run again."""
        self._close_files()
        self._lock.release()
        for name in (MANIFEST, RECORDS, PENDING, _LOCK):
            (self.folder / name).unlink(missing_ok=True)
        with suppress(OSError):
            self.folder.rmdir()

    def _write(self, name: str, line: bytes) -> int:
        with naming(self._paths[name]):
            if name not in self._files:
                self._files[name] = _open_for_appending(self._paths[name])
            file = self._files[name]
            offset, rest = file.tell(), memoryview(line)
            try:
                while rest:
                    rest = rest[file.write(rest) :]
            except OSError:
                # Half a line would spoil the next one, if room comes free before the run stops.
                file.truncate(file.seek(offset))
                raise
        return offset

    def _close_files(self) -> None:
        while self._files:
            with suppress(OSError), self._files.popitem()[1] as file:
                os.fsync(file.fileno())


def _open_for_appending(path: Path) -> FileIO:
    """Unbuffered, and with a torn last line removed."""
    file = FileIO(path, "a+")
    start = file.seek(0, os.SEEK_END)
    tail = b""
    while start and b"\n" not in tail:
        step = min(start, 2**20)
        start = file.seek(start - step)
        tail = file.read(step) + tail
    if torn := tail.rpartition(b"\n")[2]:
        try:
            decode(torn)
            file.write(b"\n")
        except ValueError:
            file.truncate(start + len(tail) - len(torn))
    file.seek(0, os.SEEK_END)
    return file
