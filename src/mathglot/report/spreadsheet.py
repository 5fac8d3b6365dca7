"""Results as CSV, in which no text can turn into a formula."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence

from mathglot.analysis.estimates import Estimate
from mathglot.analysis.summarise import REASONS
from mathglot.analysis.summary import Breakdown, RunSummary, Score
from mathglot.records.attempt import Attempt
from mathglot.report.tables import OVERALL
from mathglot.report.terminal import printable

Cell = str | int | float | None

_BOUNDS = ("", "_low", "_high")


def scores(runs: Mapping[str, RunSummary]) -> str:
    """One row for each run, benchmark, language and level."""
    header = ["model", "benchmark", "language", "level", "complete", "n"]
    header += [name + bound for name in ("accuracy", "dw_acc") for bound in _BOUNDS]
    return _csv(
        [*header, *REASONS, "protocol", "data", "warnings"],
        (row for each in runs.items() for row in _rows(*each)),
    )


def changes(pairs: Iterable[tuple[Attempt, Attempt]]) -> str:
    return _csv(
        ["benchmark", "problem", "repeat", "before", "after", "answer_before", "answer_after"],
        ([*old.key, old.reason, new.reason, old.answer, new.answer] for old, new in pairs),
    )


def _rows(model: str, run: RunSummary) -> Iterator[list[Cell]]:
    for name, summary in run.benchmarks.items():
        rows: dict[str, Breakdown] = {**summary.languages, OVERALL: summary}
        for code, row in rows.items():
            cells: dict[str, Score] = {**row.levels, OVERALL: row}
            for level, cell in cells.items():
                yield [
                    *(model, name, code, level, str(summary.complete).lower(), cell.n),
                    *_bounds(cell.accuracy),
                    *_bounds(row.dw_acc if cell is row else None),
                    *cell.outcomes.values(),
                    *(summary.prompt, summary.data),
                    " ".join(run.warnings) if cell is summary else None,
                ]


def _bounds(estimate: Estimate | None) -> list[Cell]:
    if estimate is None:
        return [None] * 3
    return [round(value, 6) for value in (estimate.value, estimate.low, estimate.high)]


def _csv(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> str:
    def inert(cell: Cell) -> Cell:
        if not isinstance(cell, str):
            return cell
        text = printable(cell)
        return "'" + text if text.lstrip().startswith(tuple("=+-@＝＋－＠")) else text

    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([header, *(map(inert, row) for row in rows)])
    return text.getvalue()
