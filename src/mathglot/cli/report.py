"""Show or export a run's results, or set several side by side."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

FORMATS = (
    "text",
    "markdown",
    "latex",
    "csv",
    "json",
    "html",
    "parquet",
    "svg",
    "pdf",
    "png",
    "polymath",
    "evalscope",
)


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("runs", nargs="+", type=Path, metavar="RUN", help="a run's folder")
    parser.add_argument(
        "--format",
        choices=FORMATS,
        help="default: by the suffix of --output, or text. polymath is PolyMath's score.json",
    )
    parser.add_argument("--output", type=Path, metavar="PATH", help="default: standard output")
    parser.epilog = "With one run and no flag, its summary.json and report.html are rebuilt too."


def run(args: Namespace) -> int:
    from mathglot.records.folder import open_run
    from mathglot.report.exports import export

    export([open_run(folder) for folder in args.runs], args.format, args.output)
    return 0
