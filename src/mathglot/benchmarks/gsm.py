"""GSM1K (arXiv:2405.00332) and its yardstick GSM8K (arXiv:2110.14168), under one prompt."""

import random
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from mathglot.benchmarks.benchmark import Benchmark, FewShot, Selection, Source, Template
from mathglot.benchmarks.problem import Problem
from mathglot.benchmarks.prompts import STEP_BY_STEP
from mathglot.benchmarks.sources import find, locate
from mathglot.checker.gold import marked_gold
from mathglot.files.tables import read_table

GSM8K_SOURCE = Source(
    name="gsm8k",
    repository="openai/gsm8k",
    files=("main/test-00000-of-00001.parquet", "main/train-00000-of-00001.parquet"),
    patterns=("main/*.parquet",),
)
GSM1K_SOURCE = Source(
    name="gsm1k",
    repository="ScaleAI/gsm1k",
    files=("data/test/data-00000-of-00001.arrow",),
    patterns=("*.arrow", "*.parquet"),
    loose="gsm1k_*",
)
_LAYOUTS = ("main/{}*.parquet", "data/{}/*.arrow", "data/{}*.parquet", "{}*.parquet", "{}*.jsonl")


def read(source: Source, selection: Selection) -> list[Problem]:
    place, split = locate(source, selection), selection.split
    layouts = [layout.format(split) for layout in _LAYOUTS]
    if source.loose:
        layouts = [source.files[0], *layouts, "gsm1k_data.parquet", "gsm1k_*.csv"]
    paths = [place] if place.is_file() else find(source, place, *layouts)
    rows = (row for path in paths for row in read_table(path, ["question", "answer"]))
    problems = []
    for index, row in enumerate(rows):
        written = row.text("answer")
        gold = marked_gold(written)
        name = f"{source.name}-{index}" if split == "test" else f"{source.name}-{split}-{index}"
        problems.append(
            Problem(
                id=name,
                item=name,
                language="en",
                question=row.text("question"),
                answer=gold.replace(",", ""),
                integer=True,
                solution=written if gold != written else None,
            )
        )
    return problems


def examples(source: Source, selection: Selection, count: int) -> Callable[[Problem], str]:
    """The paper's draw: new examples for each problem in turn, from one generator seeded 1234."""
    beside = selection.location if source is GSM8K_SOURCE else None
    train = read(GSM8K_SOURCE, replace(selection, split="train", location=beside))
    generator = random.Random(1234)
    drawn = {
        problem.id: generator.sample(train, min(count, len(train)))
        for problem in read(source, selection)
    }
    return lambda problem: "\n\n".join(
        f"Question: {shot.question}\nAnswer: {shot.solution}" for shot in drawn[problem.id]
    )


def _benchmark(source: Source, published: int, *splits: str) -> Benchmark:
    return Benchmark(
        name=source.name,
        title=source.name.upper(),
        read=partial(read, source),
        languages=("en",),
        splits=splits,
        source=source,
        published=published,
        template=STEP_BY_STEP,
        few_shot=FewShot(
            name="gsm1k-paper",
            default=0,
            most=64,
            lead="{fewshot}\n\n",
            ask=Template(name="gsm1k-paper", text=lambda _: "Question: {question}\nAnswer:"),
            examples=partial(examples, source),
            # A base model would go on to invent problems, and then count as truncated.
            stop=("\nQuestion:",),
        ),
    )


GSM1K = _benchmark(GSM1K_SOURCE, 1205, "test")
GSM8K = _benchmark(GSM8K_SOURCE, 1319, "test", "train")
