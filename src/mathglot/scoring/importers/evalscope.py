"""EvalScope's outputs: golds and replies in reviews/, stop reasons and usage in predictions/."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from mathglot.benchmarks import ALIASES
from mathglot.errors import InputError
from mathglot.files.objects import json_lines
from mathglot.models.completion import Completion
from mathglot.records.record import Record
from mathglot.scoring.importers.saved import Saved, expecting, identified, only_model

_KIND = "EvalScope's output"
_LAST_EXAMPLE = re.compile(r".*\nANSWER: [^\n]*\n\n", re.DOTALL)


def recognise(path: Path) -> Saved | None:
    candidates = [path.resolve()] if path.is_file() else sorted(path.resolve().rglob("*.jsonl"))
    ours = [file for file in candidates if file.parent.parent.name in ("reviews", "predictions")]
    files = sorted({_beside(file, "reviews") for file in ours})
    if not files or "messages" not in next(json_lines(ours[0]), (0, {}))[1]:
        return None
    for file in files:
        if not file.is_file():
            raise InputError(
                f"{file} is missing, and only reviews hold the golds. "
                "Let EvalScope finish, or remove that subset's predictions."
            )
    return Saved(only_model(path, {file.parent for file in files}), files, _read)


def _beside(file: Path, kind: str) -> Path:
    return file.parents[2] / kind / file.parent.name / file.name


def _read(path: Path) -> Iterator[Record]:
    dataset, _, subset = path.stem.rpartition("_")
    benchmark = ALIASES.get(dataset, dataset)
    outputs = _outputs(_beside(path, "predictions"))
    for number, row in json_lines(path):
        with expecting(_KIND, path, number):
            *asked, answered = row["messages"]
            prompt = [{"role": m["role"], "content": _part(m["content"], "text")} for m in asked]
            target = row["target"]
            problem = identified(
                benchmark,
                subset,
                int(row["sample_score"].get("group_id") or row["index"]),
                _question(benchmark, prompt[-1]["content"]),
                target if isinstance(target, str) else target[0],
            )
            completion = replace(
                outputs.pop(row["index"], Completion()),
                reply=_part(answered["content"], "text"),
                reasoning=_part(answered["content"], "reasoning") or None,
            )
        yield Record(benchmark=benchmark, problem=problem, prompt=prompt, completion=completion)
    if outputs:
        raise InputError(
            f"{path} has no review, and so no gold, for {len(outputs)} predictions, such as index "
            f"{next(iter(outputs))}. Let EvalScope finish them with --use-cache."
        )


def _outputs(path: Path) -> dict[str, Completion]:
    outputs = {}
    for number, row in json_lines(path) if path.is_file() else ():
        with expecting(_KIND, path, number):
            output = row["model_output"]
            usage = {name: int(n) for name, n in (output.get("usage") or {}).items() if n}
            outputs[row["index"]] = Completion(
                finish_reason=output["choices"][0]["stop_reason"] if output["choices"] else None,
                input_tokens=usage.get("input_tokens"),
                output_tokens=usage.get("output_tokens"),
                latency=float(output["time"]) if output.get("time") else None,
                model=output.get("model"),
                error=output.get("error"),
            )
    return outputs


def _part(content: Any, kind: str) -> str:
    if isinstance(content, str):
        return content if kind == "text" else ""
    return "".join(part[kind] for part in content if part["type"] == kind)


def _question(benchmark: str, prompt: str) -> str:
    """The prompt less EvalScope's default examples and instruction."""
    if benchmark == "polymath":
        return prompt.rpartition("\n")[0] or prompt
    examples = _LAST_EXAMPLE.match(prompt)
    return prompt[examples.end() if examples else 0 :].partition("\nPlease reason step by")[0]
