"""MGSM: 250 GSM8K problems, translated by people into ten languages (arXiv:2210.03057)."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from mathglot.benchmarks.benchmark import Benchmark, FewShot, Selection, Source
from mathglot.benchmarks.problem import Problem
from mathglot.benchmarks.prompts import STEP_BY_STEP
from mathglot.benchmarks.sources import MissingDataError, find, locate
from mathglot.errors import InputError
from mathglot.files.cells import refuse_if_total
from mathglot.files.grids import delimited
from mathglot.files.tables import Layout, read_table
from mathglot.files.text import encoding_of

LANGUAGES = ("en", "es", "fr", "de", "ru", "zh", "ja", "th", "sw", "bn", "te")
SOURCE = Source(
    name="mgsm",
    repository="juletxara/mgsm",
    files=tuple(f"{c}/{s}-00000-of-00001.parquet" for c in LANGUAGES for s in ("test", "train")),
    patterns=("*.parquet", "*.tsv"),
    loose="mgsm_*.tsv",
)


def read(selection: Selection) -> list[Problem]:
    folder = locate(SOURCE, selection)
    return [
        Problem(
            id=f"mgsm-{code}-{index}",
            item=f"mgsm-{index}",
            language=code,
            question=question,
            answer=answer.replace(",", ""),
            integer=True,
        )
        for code in selection.languages
        for index, (question, answer) in enumerate(_test_rows(folder, code))
    ]


def _test_rows(folder: Path, code: str) -> Iterator[tuple[str, str]]:
    layouts = (f"{code}/test*.parquet", f"{code}/test*.jsonl", f"mgsm_{code}.tsv")
    for path in find(SOURCE, folder, *layouts):
        if path.suffix != ".tsv":
            for row in read_table(path, ["question", "answer"]):
                yield row.text("question"), row.text("answer")
            continue
        for number, padded in delimited(path, encoding_of(path), "\t"):
            cells = [cell for cell in padded if cell.strip()]
            if len(cells) == 2 and cells[1].strip().replace(",", "").isdecimal():
                refuse_if_total(cells[0], f"{path}, row {number}")
                yield cells[0], cells[1].strip()
            elif cells:
                raise InputError(f"{path}, row {number}: expected a question, a tab and a number.")


def examples(selection: Selection, count: int) -> Callable[[Problem], str]:
    folder = locate(SOURCE, selection)
    try:
        if not any(folder.glob("*/train*")):  # Google's TSV files come without exemplars.
            folder = locate(SOURCE, replace(selection, location=None))
        shots = {code: _shots(folder, code, count) for code in selection.languages}
    except MissingDataError as error:
        raise MissingDataError(f"No exemplars: {error} Or set few_shot_num to 0.") from None
    return lambda problem: shots[problem.language]


def _shots(folder: Path, code: str, count: int) -> str:
    path = find(SOURCE, folder, f"{code}/train*.parquet", f"{code}/train*.jsonl")[0]
    rows = list(read_table(path, ["question", "answer"], Layout({"response": "answer"})))
    if len(rows) < count:
        raise InputError(f"{path} has {len(rows)} exemplars. Lower few_shot_num to that.")
    return "\n\n".join(
        f"{row.text('question')}\n\nReasoning:\n{row.text('response')}\n\n"
        f"ANSWER: {row.text('answer')}"
        for row in rows[:count]
    )


MGSM = Benchmark(
    name="mgsm",
    title="MGSM",
    read=read,
    languages=LANGUAGES,
    source=SOURCE,
    published=250,
    template=STEP_BY_STEP,
    few_shot=FewShot(
        name="evalscope",
        default=4,
        most=8,
        lead="Here are some examples of how to solve similar problems:\n\n{fewshot}\n\n",
        ask=STEP_BY_STEP,
        examples=examples,
    ),
)
