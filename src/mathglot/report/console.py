"""Tables and progress in the terminal."""

import shutil
import sys
import textwrap
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from mathglot.files.text import printable
from mathglot.records.attempt import Attempt
from mathglot.records.record import Record
from mathglot.report.run_tables import BOLD_MEANS, Table

_QUIET_SECONDS = 10


def as_text(tables: Iterable[Table], warnings: Sequence[str], last: Iterable[Table] = ()) -> str:
    """Plain columns, which a narrow terminal never shortens and which paste anywhere."""
    blocks = [_table(table) for table in tables]
    blocks += [_wrapped(f"Warning: {warning}" for warning in warnings)] if warnings else []
    return printable("\n\n".join([*blocks, *map(_table, last)])) + "\n"


def _table(table: Table) -> str:
    from rich.cells import cell_len

    rows = [[printable(" ".join(c.split())) for c in row] for row in (table.header, *table.rows)]
    marked = {column for _, column in table.bold}
    for place, row in enumerate(rows, -1):
        for column in marked:
            row[column] += "*" if (place, column) in table.bold else " "
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])

    def padded(place: int, cell: str) -> str:
        space = " " * (widths[place] - cell_len(cell))
        return cell + space if place < table.text_columns else space + cell

    lines = ["  ".join(padded(*cell) for cell in enumerate(row)).rstrip() for row in rows]
    legend = [f"* is {BOLD_MEANS}."] if table.bold else []
    return "\n".join(filter(None, [table.title, *lines, _wrapped([*table.notes, *legend])]))


def _wrapped(paragraphs: Iterable[str]) -> str:
    width = min(shutil.get_terminal_size((100, 0)).columns, 100) if sys.stdout.isatty() else 10**6
    return "\n".join(
        textwrap.fill(text, width, subsequent_indent="  ", break_on_hyphens=False)
        for text in paragraphs
    )


def show(text: str) -> None:
    """Print even where the terminal's encoding lacks some of the characters."""
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), end="", flush=True)


class _Count:
    def __init__(self, earlier: Iterable[Attempt]) -> None:
        graded = [attempt.correct for attempt in earlier if attempt.graded]
        self.graded, self.correct, self.failed = len(graded), sum(graded), 0

    def add(self, record: Record) -> None:
        failed = record.completion.ending == "broken"
        self.failed += failed
        self.graded += not failed
        self.correct += bool(record.verdict)

    @property
    def done(self) -> int:
        return self.graded + self.failed

    def __str__(self) -> str:
        accuracy = f"accuracy {self.correct / self.graded:.1%}" if self.graded else ""
        return accuracy + (f", {self.failed} failed" if self.failed else "")


@contextmanager
def progress(
    total: int | None, earlier: Iterable[Attempt] = ()
) -> Iterator[Callable[[Record], None]]:
    """A bar with the running accuracy or, where standard error is a log, a line now and then."""
    count = _Count(earlier)
    if not sys.stderr.isatty() and "ipykernel" not in sys.modules:
        last = time.monotonic()

        def log(record: Record) -> None:
            nonlocal last
            count.add(record)
            if time.monotonic() - last > _QUIET_SECONDS:
                last = time.monotonic()
                done = f"{count.done:,} of {total:,}" if total else f"{count.done:,}"
                print(f"{done} done, {count}", file=sys.stderr, flush=True)

        yield log
        return

    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(), "{task.description}"
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(str(count), total=total, completed=count.done)

        def advance(record: Record) -> None:
            count.add(record)
            bar.update(task, advance=1, description=str(count))

        yield advance
