"""Tables that set runs against each other."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from mathglot.analysis.compare import Comparison, Contrast
from mathglot.analysis.estimates import Estimate
from mathglot.analysis.summary import Breakdown, RunSummary, Summary
from mathglot.records.attempt import Attempt
from mathglot.records.folder import Run
from mathglot.report.tables import (
    OVERALL,
    UNDEFINED,
    Table,
    hundredths,
    listed,
    marked,
    p_value,
    percent,
    points,
    rows_of,
)

_MOST_CHANGES = 24


def overview(runs: Mapping[str, RunSummary]) -> Table:
    """A row for each run, and a column for each headline figure that any of them has."""
    figures = {name: _headlines(run) for name, run in runs.items()}
    columns = list(dict.fromkeys(column for row in figures.values() for column in row))
    return Table(
        "Scores, %",
        ["model", *columns],
        [
            [marked(name, runs[name]), *(percent(row.get(column)) for column in columns)]
            for name, row in figures.items()
        ],
    )


def _headlines(run: RunSummary) -> dict[str, Estimate]:
    figures = {}
    for summary in run.benchmarks.values():
        figures[f"{summary.title} accuracy"] = summary.accuracy
        figures[f"{summary.title} DW-ACC"] = summary.dw_acc
        if k := max(summary.pass_at_k, key=int, default=None):
            figures[f"{summary.title} pass@{k}"] = summary.pass_at_k[k]
        figures[f"{summary.title} majority"] = summary.majority_vote
    if run.contamination:
        figures["GSM8K minus GSM1K"] = run.contamination.gap
    return {label: estimate for label, estimate in figures.items() if estimate}


def side_by_side(parts: Mapping[str, Summary]) -> Table:
    """Each run's own score in each language of one benchmark."""
    rows = [rows_of(summary) for summary in parts.values()]
    weighted = all(summary.dw_acc for summary in parts.values())
    codes = dict.fromkeys(code for each in rows for code in each)

    def cell(row: Breakdown | None) -> str:
        return percent(row.dw_acc if weighted else row.accuracy) if row else UNDEFINED

    return Table(
        f"{next(iter(parts.values())).title}: {'DW-ACC' if weighted else 'accuracy'} %",
        ["language", *(marked(name, summary) for name, summary in parts.items())],
        [
            [code, *(cell(each.get(code)) for each in rows)]
            for code in sorted(codes, key=lambda code: code == OVERALL)
        ],
    )


def comparison(found: Comparison, title: str, first: str, second: str) -> Table:
    def row(name: str, contrast: Contrast) -> list[str]:
        gap = contrast.difference
        return [
            *(name, str(gap.n)),
            *(f"{hundredths(share):.1f}" for share in (contrast.before, contrast.after)),
            *(points(gap), p_value(gap.p_adjusted or gap.p), f"{hundredths(gap.detectable):.1f}"),
        ]

    several = len(found.languages) > 1
    contrasts = {**(found.languages if several else {}), OVERALL: found.accuracy}
    contrasts |= {"DW-ACC": found.dw_acc} if found.dw_acc else {}
    shares, notes = [f"{first} %", f"{second} %"], []
    for name, gained in ((second, True), (first, False)):
        if flips := [f.problem for f in found.flipped if (f.after > f.before) == gained]:
            notes.append(f"Solved only by {name} ({len(flips):,}): {listed(flips)}.")
    return Table(
        f"{title}: {second} minus {first}, on shared problems"
        + "; each language's p is Holm-corrected" * several,
        ["language", "problems", *shares, "difference", "p", "smallest detectable"],
        [row(name, contrast) for name, contrast in contrasts.items()],
        notes,
    )


def regrading(
    before: Run, after: Run, changes: Sequence[tuple[Attempt, Attempt]], listing: Path
) -> Table:
    gained = sum(new.correct for _, new in changes)
    lost = sum(old.correct for old, _ in changes)
    graded = max(sum(attempt.graded for attempt in after.attempts), 1)
    return Table(
        f"Verdicts that changed from {before.manifest.grader} to {after.manifest.grader}",
        ["problem", "repeat", "before", "after", "answer"],
        [
            [
                old.subject.id,
                str(old.repeat),
                old.reason,
                new.reason,
                (new.answer or old.answer or "")[:40],
            ]
            for old, new in changes[:_MOST_CHANGES]
        ],
        [
            f"{len(changes):,} changed: {gained:,} became correct and {lost:,} ceased to be, which "
            f"moves accuracy by {(gained - lost) / graded * 100:+z.1f} points. See {listing}."
        ],
        text_columns=5,
    )
