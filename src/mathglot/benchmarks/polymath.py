"""PolyMath: 500 problems at four levels, in 18 languages (arXiv:2504.18428)."""

import json
import re
from functools import cache
from pathlib import Path
from typing import Any

from mathglot.benchmarks.benchmark import Benchmark, Selection, Source
from mathglot.benchmarks.problem import LEVELS, Problem
from mathglot.benchmarks.prompts import NATIVE
from mathglot.benchmarks.sources import find, locate
from mathglot.files.tables import read_table

LANGUAGES = (
    *("en", "zh", "ar", "bn", "de", "es", "fr", "id", "it"),
    *("ja", "ko", "ms", "pt", "ru", "sw", "te", "th", "vi"),
)
SOURCE = Source(
    name="polymath",
    repository="Qwen/PolyMath",
    files=tuple(f"{code}/{level}.parquet" for code in LANGUAGES for level in LEVELS),
    patterns=("*.parquet",),
    loose="??_*_0000.parquet",
)


def read(selection: Selection) -> list[Problem]:
    folder = locate(SOURCE, selection)
    problems = []
    for code in selection.languages:
        for level in selection.levels:
            paths = find(SOURCE, folder, f"{code}/{level}*.parquet", f"{code}_{level}_*.parquet")
            rows = (row for path in paths for row in read_table(path, ["question", "answer"]))
            for position, row in enumerate(rows):
                published = re.fullmatch(rf"{level}-{code}-(\d+)", row.text("id"))
                index = int(published[1]) if published else position
                problems.append(
                    problem(level, code, index, row.text("question"), row.text("answer"))
                )
    return problems


def problem(level: str, code: str, index: int, question: str, answer: str) -> Problem:
    """One problem, with what is known of its faults."""
    name, item = f"{level}-{code}-{index}", f"{level}-{index}"

    def note(kind: str, field: str) -> str | None:
        # A note holds only for the gold it was written on, which a later edition may mend.
        entry = _faults()[kind].get(item)
        return (
            entry[field]
            if entry and entry["published"].strip("$ ") == answer.strip("$ \n")
            else None
        )

    fault = None
    if why := _faults()["broken"].get(name):
        fault = f"Broken question: {why}"
    elif why := note("disputed", "why"):
        fault = f"Disputed gold (model-labelled): {why}"
    return Problem(
        id=name,
        item=item,
        language=code,
        level=level,
        question=question,
        answer=answer,
        erratum=note("errata", "meant"),
        integer=level == "low",  # That level is MGSM's first 125 problems.
        fault=fault,
    )


@cache
def _faults() -> Any:
    return json.loads(Path(__file__).with_name("polymath_faults.json").read_text(encoding="utf-8"))


POLYMATH = Benchmark(
    name="polymath",
    title="PolyMath",
    read=read,
    languages=LANGUAGES,
    levels=LEVELS,
    source=SOURCE,
    published=125,
    weighted=True,
    template=NATIVE,
    tool="answer",
)
