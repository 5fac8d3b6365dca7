"""report.html: one file that works offline."""

import base64
import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mathglot.analysis.summary import RunSummary
from mathglot.files.unicode import to_json
from mathglot.records.folder import Run
from mathglot.report import tables
from mathglot.report.page import attempts, charts
from mathglot.report.tables import Table

_HERE = Path(__file__).parent
_SCRIPTS = ("symbols.js", "maths.js", "browser.js")


def of_run(run: Run, summary: RunSummary) -> str:
    data, omissions = attempts.for_browser(run, summary)
    # With every < escaped, no text can close the script element that holds it.
    embedded = to_json(data).replace(b"<", b"\\u003c").decode()
    return _render(
        "run.html",
        title=summary.model,
        warnings=summary.warnings,
        run=summary,
        manifest=run.manifest,
        names=data["names"],
        data=embedded,
        omissions=omissions,
        script="".join((_HERE / name).read_text(encoding="utf-8") for name in _SCRIPTS),
    )


def of_tables(title: str, shown: Sequence[Table], warnings: Sequence[str]) -> str:
    return _render("comparison.html", title=title, warnings=warnings, shown=shown, script="")


def _render(template: str, *, script: str, **values: Any) -> str:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    environment = Environment(
        loader=FileSystemLoader(_HERE),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["percent"] = lambda share: f"{tables.hundredths(share):.1f}"
    return environment.get_template(template).render(
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        style=(_HERE / "style.css").read_text(encoding="utf-8"),
        tables=tables,
        charts=charts,
        **values,
    )
