"""Problems as one file that both TRL and verl train on."""

import itertools
import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from mathglot.benchmarks import Benchmark, Selection
from mathglot.benchmarks.protocols.posing import poser
from mathglot.errors import InputError
from mathglot.files.atomic import replacing
from mathglot.files.unicode import to_json

log = logging.getLogger(__name__)

_BATCH_ROWS = 5000


def export(benchmark: Benchmark, selection: Selection, path: Path, form: str | None) -> int:
    """Write the file, and return its number of rows."""
    form = form or path.suffix.lower().removeprefix(".")
    if form not in _WRITERS:
        raise InputError(f"Name the output .jsonl or .parquet, or pass --format. Got {path}.")
    selection = benchmark.select(selection)
    problems = benchmark.problems(selection)
    if selection.split == "test" and benchmark.languages:
        log.warning(
            "Warning: this is a test split. Training on it spoils %s as a benchmark. "
            "For training, export `fresh --split train`.",
            benchmark.title,
        )
    codes = selection.languages or sorted({problem.language for problem in problems})
    # Trainers take chat messages, and a policy needs no shots.
    protocol = replace(benchmark.protocols[0], shots=0, form="message")
    pose = poser(protocol, benchmark, selection, codes)

    def rows() -> Iterator[dict[str, Any]]:
        for index, problem in enumerate(problems):
            facts = {
                "id": problem.id,
                "language": problem.language,
                "level": problem.level or "",
                "integer": problem.integer,
                "erratum": problem.erratum or "",
            }
            yield {
                "prompt": pose(problem).messages,
                "question": problem.question,
                "answer": problem.answer,
                "solution": problem.solution or "",
                "item": problem.item,
                **facts,
                "data_source": f"mathglot/{benchmark.name}",
                "ability": "math",
                "reward_model": {"style": "rule", "ground_truth": problem.answer},
                "extra_info": {"split": selection.split, "index": index, **facts},
            }

    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        _WRITERS[form](rows(), file)
    return len(problems)


def _json_lines(rows: Iterable[dict[str, Any]], file: Any) -> None:
    for row in rows:
        file.write(to_json(row) + b"\n")


def _parquet(rows: Iterator[dict[str, Any]], file: Any) -> None:
    import pyarrow.parquet

    batches = iter(lambda: list(itertools.islice(rows, _BATCH_ROWS)), [])
    tables = map(pyarrow.Table.from_pylist, batches)
    first = next(tables)
    with pyarrow.parquet.ParquetWriter(file, first.schema) as writer:
        for table in itertools.chain([first], tables):
            writer.write_table(table)


_WRITERS = {"jsonl": _json_lines, "parquet": _parquet}
