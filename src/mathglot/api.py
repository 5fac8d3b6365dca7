"""The jobs that span layers: run or score, then summarise and report."""

import json
import logging
import shlex
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, overload

from mathglot.analysis.compare import changed_verdicts
from mathglot.analysis.summarise import summarise
from mathglot.analysis.summary import RunSummary, Summary
from mathglot.benchmarks import ALIASES
from mathglot.config.loading import Task, as_config
from mathglot.errors import RunStoppedError
from mathglot.evaluation import Evaluation, merging
from mathglot.files.writing import write_whole
from mathglot.records.folder import Run, open_run
from mathglot.report import console, run_tables, spreadsheet, warnings
from mathglot.report.comparison_tables import regrading
from mathglot.report.exports import PAGE, write_derived

if TYPE_CHECKING:
    from mathglot.scoring import Scoring

log = logging.getLogger(__name__)

CHANGES = "changes.csv"


class _Summaries(dict[str, Summary]):
    """A script that asks for EvalScope's `poly_math` finds its result under that name too."""

    def __missing__(self, name: str) -> Summary:
        if ALIASES.get(name) not in self:
            raise KeyError(name)
        return self[ALIASES[name]]


@overload
def run_task(task_cfg: Task) -> dict[str, Summary]: ...
@overload
def run_task(task_cfg: list[Task]) -> list[dict[str, Summary]]: ...
def run_task(task_cfg: Task | list[Task]) -> dict[str, Summary] | list[dict[str, Summary]]:
    """Evaluate a model, print the scores, and return each benchmark's summary.

    `task_cfg` is a `TaskConfig`, a dict, a namespace or the path of a YAML or JSON file; a list
    of them gives a list. A dry run, or one that only writes batch requests, returns `{}`.
    """
    if isinstance(task_cfg, list):
        return [run_task(config) for config in list(map(as_config, task_cfg))]
    evaluation = Evaluation(as_config(task_cfg))
    config = evaluation.config
    if config.dry_run:
        cost = evaluation.cost()
        console.show(
            json.dumps(asdict(evaluation.manifest) | {"cost": asdict(cost)}, indent=2) + "\n"
        )
        log.info("%s", cost)
        return {}
    with evaluation:
        resume = f"mathglot eval --use-cache {shlex.quote(str(evaluation.run.folder))}"
        if config.batch_results:
            evaluation.take_batch([Path(name).expanduser() for name in config.batch_results])
        elif not config.batch_requests:
            _ask(evaluation, resume)
        run, summary = evaluation.run, None
        if config.batch_results or not config.batch_requests:
            summary = _report(run)
        if config.batch_requests:
            files = evaluation.write_batch(Path(config.batch_requests).expanduser())
            lines = [f"Wrote {count:,} requests to {path}." for path, count in files.items()]
            next_step = f"Take the results in with: {resume} --batch-results FILE"
            console.show("\n".join([*lines, next_step if files else "No request is missing.", ""]))
    if summary and not summary.complete:
        _say_what_is_left(evaluation, run, resume)
    return _Summaries(summary.benchmarks if summary else {})


def _ask(evaluation: Evaluation, resume: str) -> None:
    start = evaluation.run
    total = sum(part.attempts for part in start.manifest.benchmarks.values())
    try:
        with console.progress(total, start.attempts) as on_record:
            evaluation.finish(on_record)
    except (KeyboardInterrupt, RunStoppedError) as stop:
        with suppress(RunStoppedError):  # The disk may be what stopped the run.
            write_derived(evaluation.run, summarise(evaluation.run))
        stop.add_note(f"Every reply so far is saved. Resume with: {resume}")
        raise


def _say_what_is_left(evaluation: Evaluation, run: Run, resume: str) -> None:
    config, spent = evaluation.config, evaluation.tokens_spent
    if failed := next(run.records(a for a in run.attempts if not a.graded), None):
        log.warning("A failure: %s", failed.completion.error)
    if config.token_budget and spent >= config.token_budget:
        log.warning("The token budget is spent (%s). Go on with: %s", f"{spent:,}", resume)
    elif not config.batch_results:
        log.warning("Retry the failures with: %s", resume)
    elif not config.batch_requests:
        log.warning("Ask for the rest with: %s --batch-requests FILE", resume)


def merge(folders: Sequence[Path], work_dir: Path, *, timestamp: bool) -> RunSummary:
    run = merging.merge(list(map(open_run, folders)), work_dir, timestamp=timestamp)
    summary = _report(run)
    if not summary.complete and not run.manifest.source:
        log.warning(
            "Merge again with the missing shards, or finish this run with: "
            "mathglot eval --use-cache %s",
            shlex.quote(str(run.folder)),
        )
    return summary


def score(task: "Scoring") -> RunSummary:
    from mathglot import scoring

    with console.progress(None) as on_record:
        run, earlier = scoring.score(task, on_record)
    if earlier is None:
        return _report(run)
    changes = changed_verdicts(earlier, run)
    write_whole(run.folder / CHANGES, [spreadsheet.changes(changes).encode("utf-8-sig")])
    return _report(run, [regrading(earlier, run, changes, run.folder / CHANGES)])


def _report(run: Run, more: Sequence[run_tables.Table] = ()) -> RunSummary:
    summary = summarise(run)
    write_derived(run, summary)
    text = console.as_text(
        [*run_tables.in_brief(summary), *more],
        warnings.of_run(summary),
        [run_tables.headlines(summary)],
    )
    console.show(f"{text}Brackets hold 95% intervals. Report: {run.folder / PAGE}\n")
    return summary
