"""Results as plain tables, which the console, the page, Markdown and LaTeX each draw."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from mathglot.analysis.behaviour import Consistency
from mathglot.analysis.compare import Comparison, Contrast
from mathglot.analysis.differences import Difference
from mathglot.analysis.estimates import Estimate
from mathglot.analysis.summary import Breakdown, RunSummary, Summary
from mathglot.records.attempt import Attempt
from mathglot.records.folder import Run

UNDEFINED = "n/a"
OVERALL = "overall"
_ALWAYS_SHOWN = ("correct", "wrong", "no_answer", "truncated", "failed")
_MOST_LISTED = 12


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()
    text_columns: int = 1
    """How many of the first columns hold words. The rest hold numbers."""


def percent(estimate: Estimate | None) -> str:
    if estimate is None:
        return UNDEFINED
    return f"{estimate.value * 100:.1f} [{estimate.low * 100:.1f}, {estimate.high * 100:.1f}]"


def points(gap: Difference | Estimate | None) -> str:
    if gap is None:
        return UNDEFINED
    return f"{gap.value * 100:+z.1f} [{gap.low * 100:+z.1f}, {gap.high * 100:+z.1f}]"


def p_value(p: float | None) -> str:
    return UNDEFINED if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def _rows(summary: Summary) -> dict[str, Breakdown]:
    if len(summary.languages) == 1:
        return {**summary.languages}
    return {**summary.languages, OVERALL: summary}


def scores(summary: Summary) -> Table:
    reasons = [r for r, count in summary.outcomes.items() if count or r in _ALWAYS_SHOWN]
    weighted = any(row.dw_acc for row in summary.languages.values())
    return Table(
        summary.title + (f" (prompt: {summary.prompt})" if summary.prompt else ""),
        ["language", "n", "accuracy %", *["DW-ACC %"] * weighted, *map(words, reasons)],
        [
            [name, str(row.n), percent(row.accuracy), *[percent(row.dw_acc)] * weighted]
            + [str(row.outcomes[reason]) for reason in reasons]
            for name, row in _rows(summary).items()
        ],
        list(_score_notes(summary)),
    )


def words(reason: str) -> str:
    return reason.replace("_", " ")


def _score_notes(summary: Summary) -> Iterator[str]:
    if sound := summary.without_faults:
        weighted = f", DW-ACC {percent(sound.dw_acc)}" if sound.dw_acc else ""
        yield (
            f"Without the {len(sound.problems)} problems that are broken or whose gold is disputed "
            f"(model-labelled): accuracy {percent(sound.accuracy)}{weighted}."
        )
    if summary.spread and summary.spread.range and summary.solved_in_every_language:
        yield (
            f"Solved in every language: {percent(summary.solved_in_every_language)}. "
            f"{summary.spread.best} is {summary.spread.range * 100:.1f} points above "
            f"{summary.spread.worst}; the languages' standard deviation is "
            f"{summary.spread.standard_deviation * 100:.1f}."
        )
    if suspects := summary.suspect_translations:
        yield f"Suspect translations, solved in nearly every other language: {listed(suspects, 4)}."


def listed(names: Sequence[str], most: int = _MOST_LISTED) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def repeats(summary: Summary) -> Table | None:
    if not summary.pass_at_k:
        return None
    return Table(
        f"{summary.title}: repeats",
        ["language", *(f"pass@{k} %" for k in summary.pass_at_k), "majority vote %"],
        [
            [
                name,
                *(percent(row.pass_at_k.get(k)) for k in summary.pass_at_k),
                percent(row.majority_vote),
            ]
            for name, row in _rows(summary).items()
        ],
    )


def gaps(summary: Summary) -> Table | None:
    found = {code: gap for code, row in summary.languages.items() if (gap := row.gap_to_english)}
    if not found:
        return None
    return Table(
        f"{summary.title}: gap to English, paired by item",
        ["language", "items", "points", "p (Holm)"],
        [[code, str(gap.n), points(gap), p_value(gap.p_adjusted)] for code, gap in found.items()],
    )


def behaviour(summary: Summary) -> Table:
    def stayed(texts: Consistency) -> str:
        return f"{texts.share.value * 100:.1f}" if texts.share else UNDEFINED

    def switched(texts: Consistency) -> str:
        return ", ".join(f"{code} {n}" for code, n in list(texts.switched_to.items())[:2])

    def figure(value: float | None, digits: int) -> str:
        return UNDEFINED if value is None else f"{value:.{digits}f}"

    return Table(
        f"{summary.title}: language of the reply, tokens and latency",
        [
            *("language", "thinking in it %", "switched to", "answer in it %", "switched to"),
            *("mean tokens in", "mean tokens out", "median seconds"),
        ],
        [
            [
                name,
                *(stayed(row.thinking_consistency), switched(row.thinking_consistency)),
                *(stayed(row.answer_consistency), switched(row.answer_consistency)),
                figure(row.usage.mean_input_tokens, 0),
                figure(row.usage.mean_output_tokens, 0),
                figure(row.usage.median_latency, 2),
            ]
            for name, row in _rows(summary).items()
        ],
    )


def contamination(run: RunSummary) -> Table | None:
    if not (found := run.contamination):
        return None
    z = UNDEFINED if found.z is None else f"{found.z:.3f}"
    return Table(
        "Contamination",
        ["GSM8K %", "GSM1K %", "gap in points", "z", "p (upper tail)"],
        [[percent(found.gsm8k), percent(found.gsm1k), points(found.gap), z, p_value(found.p)]],
        [found.sentence],
        text_columns=0,
    )


def of_run(run: RunSummary, *, detailed: bool) -> list[Table]:
    makers = (scores, repeats, gaps, behaviour) if detailed else (scores, repeats)
    tables = [make(summary) for summary in run.benchmarks.values() for make in makers]
    return [table for table in (*tables, contamination(run)) if table]


def side_by_side(benchmark: str, runs: Mapping[str, RunSummary]) -> Table:
    """Each run's own score, on all of its problems."""
    parts = {
        name: run.benchmarks[benchmark] for name, run in runs.items() if benchmark in run.benchmarks
    }
    rows = {name: _rows(summary) for name, summary in parts.items()}
    weighted = all(summary.dw_acc for summary in parts.values())
    codes = dict.fromkeys(code for each in rows.values() for code in each)

    def cell(row: Breakdown | None) -> str:
        return percent(row.dw_acc if weighted else row.accuracy) if row else UNDEFINED

    return Table(
        f"{next(iter(parts.values())).title}: {'DW-ACC' if weighted else 'accuracy'} %",
        ["language", *parts],
        [
            [code, *(cell(each.get(code)) for each in rows.values())]
            for code in sorted(codes, key=lambda code: code == OVERALL)
        ],
    )


def comparison(found: Comparison, title: str, first: str, second: str) -> Table:
    def row(name: str, contrast: Contrast) -> list[str]:
        gap = contrast.difference
        return [
            *(name, str(gap.n), f"{contrast.before * 100:.1f}", f"{contrast.after * 100:.1f}"),
            *(points(gap), p_value(gap.p_adjusted or gap.p), f"{gap.detectable * 100:.1f}"),
        ]

    contrasts = {**(found.languages if len(found.languages) > 1 else {}), OVERALL: found.accuracy}
    contrasts |= {"DW-ACC": found.dw_acc} if found.dw_acc else {}
    notes = ["The languages' p-values are Holm-corrected."] if len(found.languages) > 1 else []
    for name, gained in ((second, True), (first, False)):
        if flips := [f.problem for f in found.flipped if (f.after > f.before) == gained]:
            notes.append(f"Solved only by {name} ({len(flips):,}): {listed(flips)}.")
    return Table(
        f"{title}: {second} minus {first}, on shared problems",
        ["language", "n", f"{first} %", f"{second} %", "difference", "p", "smallest detectable"],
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
            for old, new in changes[: 2 * _MOST_LISTED]
        ],
        [
            f"{len(changes):,} changed: {gained:,} became correct and {lost:,} ceased to be, which "
            f"moves accuracy by {(gained - lost) / graded * 100:+z.1f} points. See {listing}."
        ],
        text_columns=5,
    )
