"""One run or several, in the format that the user asks for."""

import json
import logging
from collections.abc import Sequence
from pathlib import Path

from mathglot.analysis.summarise import summarise
from mathglot.analysis.summary import RunSummary
from mathglot.errors import InputError, RunStoppedError
from mathglot.files.atomic import write_json, write_whole
from mathglot.records.folder import MANIFEST, PENDING, RECORDS, Run
from mathglot.report import console, markup, page, peer_formats, spreadsheet, tables
from mathglot.report.contest import contest

log = logging.getLogger(__name__)

SUMMARY = "summary.json"
PAGE = "report.html"

_DRAW = {"text": console.as_text, "markdown": markup.markdown, "latex": markup.latex}
_WITHOUT_WARNINGS = ("csv", "polymath", "evalscope")
"""For these, which are read by programs, the warnings also go to standard error."""
_BY_SUFFIX = {".md": "markdown", ".tex": "latex", ".csv": "csv", ".json": "json", ".html": "html"}


def write_derived(run: Run, summary: RunSummary) -> None:
    """Rebuild the files of a run folder that follow from its records."""
    write_json(run.folder / SUMMARY, summary.as_json())
    write_whole(run.folder / PAGE, [page.of_run(run, summary).encode(errors="replace")])


def export(runs: Sequence[Run], form: str | None, output: Path | None) -> None:
    """Write to `output`, or print. Asked for nothing special, also rebuild a run's own files."""
    rebuild = not form and not output
    form = form or _BY_SUFFIX.get(output.suffix.lower() if output else "", "text")
    if output and output.name in (MANIFEST, RECORDS, PENDING):
        raise InputError(f"{output} would overwrite a run's own file. Choose another --output.")
    if len(runs) > 1:
        _deliver(_of_several(runs, form), output)
        return
    run, summary = runs[0], summarise(runs[0])
    if form in _WITHOUT_WARNINGS:
        _warn(summary.warnings)
    if form == "evalscope":
        _evalscope(summary, output)
    else:
        _deliver(_of_one(run, summary, form), output)
    if rebuild:
        try:
            write_derived(run, summary)
        except RunStoppedError as error:  # Reading an archived run must still work.
            log.warning("%s", error)


def _of_one(run: Run, summary: RunSummary, form: str) -> str:
    match form:
        case "json":
            return _json(summary.as_json())
        case "polymath":
            return _json(peer_formats.polymath_score(summary))
        case "csv":
            return spreadsheet.scores({summary.model: summary})
        case "html":
            return page.of_run(run, summary)
    return _DRAW[form](tables.of_run(summary, detailed=True), summary.warnings)


def _of_several(runs: Sequence[Run], form: str) -> str:
    if form in ("polymath", "evalscope"):
        raise InputError(f"The {form} format holds one run. Name only one.")
    result = contest(runs)
    match form:
        case "json":
            return _json(result.as_json())
        case "csv":
            _warn(result.warnings())
            return spreadsheet.scores(result.runs)
        case "html":
            return page.of_tables(" against ".join(result.runs), result.tables(), result.warnings())
    return _DRAW[form](result.tables(), result.warnings())


def _evalscope(summary: RunSummary, output: Path | None) -> None:
    reports = peer_formats.evalscope_reports(summary)
    to_folder = output is not None and output.suffix != ".json"
    if len(reports) > 1 and not to_folder:
        raise InputError("EvalScope has one report for each benchmark. Name a folder in --output.")
    for name, report in reports.items():
        _deliver(_json(report), output / f"{name}.json" if output and to_folder else output)


def _warn(warnings: Sequence[str]) -> None:
    for warning in warnings:
        log.warning("Warning: %s", warning)


def _json(value: object) -> str:
    return json.dumps(value, indent=2, allow_nan=False) + "\n"


def _deliver(text: str, output: Path | None) -> None:
    if output is None:
        console.show(text)
    else:
        output.parent.mkdir(parents=True, exist_ok=True)
        write_whole(output, [text.encode(errors="replace")])
