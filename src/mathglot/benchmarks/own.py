"""A user's own problems, from a table."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from mathglot.benchmarks.benchmark import Benchmark
from mathglot.benchmarks.problem import Problem
from mathglot.benchmarks.protocols import EVALSCOPE, NATIVE
from mathglot.benchmarks.selection import Selection
from mathglot.checker.gold import marked_gold
from mathglot.errors import InputError
from mathglot.files.tables import Layout, Row, read_table
from mathglot.languages import languages


def from_file(path: Path, name: str) -> Benchmark:
    return Benchmark(
        name=name,
        title=name,
        read=partial(_read, path),
        languages=(),
        protocols=(NATIVE, EVALSCOPE),
        options=frozenset({"columns", "decimal", "encoding", "language"}),
    )


def problem_from(row: Row, place: str = "") -> Problem:
    """Rows that share an `item`, or else an `id`, are translations of one problem.

    `place` tells shards apart whose files have the same name.
    """
    question, language = row.text("question").strip(), row.text("language")
    written = row.text("answer")
    gold = marked_gold(written)
    # Without an id, one made from the content lets two files be compared in any order.
    content = f"{question}\n{written}" if question else f"{place or row.path.name}\n{row.number}"
    digest = hashlib.sha256(content.encode(errors="replace")).hexdigest()[:12]
    name = row.text("id").strip() or digest
    return Problem(
        id=name if language in name.replace("_", "-").split("-") else f"{name}-{language}",
        item=row.text("item").strip() or name,
        language=language,
        level=row.text("level").strip().casefold() or None,
        question=question,
        answer=gold,
        integer=row.text("integer").strip().casefold() in _yes(),
        solution=written if gold != written else None,
    )


@cache
def _yes() -> frozenset[str]:
    """Spreadsheets translate TRUE."""
    words = (word for each in languages().values() for word in each.answers.get("yes", ()))
    return frozenset({"1", "1.0", "true", *map(str.casefold, words)})


def whole_rows(path: Path, layout: Layout) -> Iterator[Row]:
    """Each with a question and a gold."""
    for row in read_table(path, ["question", "answer"], layout):
        for role in (role for role in ("question", "answer") if not row.text(role).strip()):
            raise InputError(f"{row.where}: the {role} is empty. Fill it in or remove the row.")
        yield row


def _read(path: Path, selection: Selection) -> list[Problem]:
    problems = []
    uses: Counter[str] = Counter()
    for row in whole_rows(path, selection.layout):
        problem = problem_from(row)
        uses[problem.id] += 1
        if uses[problem.id] > 1 and row.text("id"):
            raise InputError(
                f"{row.where}: an earlier row has the id {row.text('id')!r} too. "
                "Give each problem its own id, or rename the id column."
            )
        if uses[problem.id] > 1:
            problem = replace(problem, id=f"{problem.id}-{uses[problem.id]}")
        problems.append(problem)
    return [
        problem
        for problem in problems
        if problem.language in (selection.languages or [problem.language])
        and problem.level in (selection.levels or [problem.level])
    ]
