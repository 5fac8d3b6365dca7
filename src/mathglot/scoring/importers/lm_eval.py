"""lm-eval's samples_<task>_<time>.jsonl, as written by --log_samples."""

import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

from mathglot.errors import InputError
from mathglot.files.objects import json_lines
from mathglot.models.completion import Completion
from mathglot.records.record import Record
from mathglot.scoring.importers.saved import Saved, expecting, identified, only_model

_NAME = re.compile(r"samples_(?P<task>.+?)(_\d{4}-\d\d-\d\dT[\d.-]+)?")
_MGSM = re.compile(r"(?P<protocol>mgsm_.+)_(?P<language>[a-z]{2})")


def recognise(path: Path) -> Saved | None:
    candidates = [path] if path.is_file() else sorted(path.rglob("samples_*.jsonl"))
    files = [file for file in candidates if file.suffix == ".jsonl"]
    if not files or "resps" not in next(json_lines(files[0]), (0, {}))[1]:
        return None
    for _, (first, *later) in groupby(sorted(files, key=_task), _task):
        if later and first.parent == later[0].parent:
            raise InputError(
                f"{first.name} and {later[0].name} are two runs of one task, whose settings may "
                "differ. Put the files of one run in a folder of their own."
            )
    tasks = (_MGSM.fullmatch(_task(file)) for file in files)
    one_protocol = len({task["protocol"] for task in tasks if task}) == 1
    return Saved(
        only_model(path, {file.parent for file in files}),
        files,
        partial(_read, one_protocol),
        ["The source does not say which replies were truncated."],
    )


def _task(path: Path) -> str:
    name = _NAME.fullmatch(path.stem)
    return name["task"] if name else path.stem


def _read(one_protocol: bool, path: Path) -> Iterator[Record]:
    benchmark, subset = _task(path), "main"
    if task := _MGSM.fullmatch(benchmark):
        # Different prompts must not be pooled as repeats.
        benchmark, subset = "mgsm" if one_protocol else task["protocol"], task["language"]
    seen, scoring = set(), "lm-eval" if task else None
    for number, row in json_lines(path):
        with expecting("lm-eval's samples", path, number):
            if row["doc_id"] in seen:
                continue  # Each reply is listed once for each of lm-eval's filters.
            seen.add(row["doc_id"])
            doc = row["doc"]
            question = doc.get("question") or doc.get("problem") or ""
            gold = doc.get("answer_number") or row["target"]
            gold = str(gold) if isinstance(gold, int) else gold
            problem = identified(benchmark, subset, int(row["doc_id"]), question, gold)
            prompt = _prompt(row["arguments"]["gen_args_0"]["arg_0"])
            replies = [Completion(reply="" + reply) for reply in row["resps"][0]]
        for completion in replies:
            yield Record(
                benchmark=benchmark,
                problem=problem,
                prompt=prompt,
                scoring=scoring,
                completion=completion,
            )


def _prompt(context: Any) -> Any:
    """A chat prompt is saved as JSON inside a list, a plain one as text."""
    if isinstance(context, str):
        return [{"role": "user", "content": context}]
    return json.loads(context[0])
