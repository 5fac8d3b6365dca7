"""The jobs that span layers: run or score, then summarise and report."""

import json
import logging
import shlex
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from typing import overload

from mathglot import scoring
from mathglot.analysis.compare import changed_verdicts
from mathglot.analysis.summarise import summarise
from mathglot.analysis.summary import RunSummary, Summary
from mathglot.benchmarks import ALIASES
from mathglot.config.sources import Task, as_config
from mathglot.errors import RunStoppedError
from mathglot.evaluation import Evaluation
from mathglot.files.atomic import write_whole
from mathglot.records.folder import Run
from mathglot.report import console, spreadsheet, tables
from mathglot.report.comparison_tables import regrading
from mathglot.report.exports import PAGE, write_derived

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
    of them gives a list. A dry run prints the settings and returns `{}`.
    """
    if isinstance(task_cfg, list):
        return [run_task(config) for config in list(map(as_config, task_cfg))]
    evaluation = Evaluation(as_config(task_cfg))
    if evaluation.config.dry_run:
        console.show(json.dumps(asdict(evaluation.manifest), indent=2) + "\n")
        return {}
    with evaluation:
        start = evaluation.run
        total = sum(part.attempts for part in start.manifest.benchmarks.values())
        resume = f"mathglot eval --use-cache {shlex.quote(str(start.folder))}"
        try:
            with console.progress(total, start.attempts) as on_record:
                evaluation.finish(on_record)
        except (KeyboardInterrupt, RunStoppedError) as stop:
            with suppress(RunStoppedError):  # The disk may be what stopped the run.
                write_derived(evaluation.run, summarise(evaluation.run))
            stop.add_note(f"Every reply so far is saved. Resume with: {resume}")
            raise
        summary = _report(evaluation.run)
    if not summary.complete:
        failed = next(evaluation.run.records(a for a in evaluation.run.attempts if not a.graded))
        log.warning("A failure: %s\nRetry the failures with: %s", failed.completion.error, resume)
    return _Summaries(summary.benchmarks)


def score(task: scoring.Scoring) -> RunSummary:
    with console.progress(None) as on_record:
        run, earlier = scoring.score(task, on_record)
    if earlier is None:
        return _report(run)
    changes = changed_verdicts(earlier, run)
    write_whole(run.folder / CHANGES, [spreadsheet.changes(changes).encode("utf-8-sig")])
    return _report(run, [regrading(earlier, run, changes, run.folder / CHANGES)])


def _report(run: Run, more: Sequence[tables.Table] = ()) -> RunSummary:
    summary = summarise(run)
    write_derived(run, summary)
    text = console.as_text([*tables.of_run(summary, detailed=False), *more], summary.warnings)
    console.show(f"{text}\nBrackets hold 95% intervals. Report: {run.folder / PAGE}\n")
    return summary
