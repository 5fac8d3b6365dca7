"""One attempt at one problem, as a line of records.jsonl."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import orjson

from mathglot.benchmarks.problem import Problem
from mathglot.checker import Verdict
from mathglot.files.unicode import to_json
from mathglot.models.completion import Completion

Key = tuple[str, str, int]
"""Benchmark, problem and repeat."""

_SEPARATORS = {c.encode(): f"\\u{ord(c):04x}".encode() for c in "\x85\u2028\u2029"}


@dataclass(frozen=True, slots=True, kw_only=True)
class Record:
    benchmark: str
    problem: Problem
    repeat: int = 0
    prompt: Sequence[Mapping[str, str]] | None = None
    """The messages as sent. None for imported replies that came without them."""
    completion: Completion
    verdict: Verdict | None = None
    """None only while the reply waits for a grader."""
    thinking_language: str | None = None
    answer_language: str | None = None

    @property
    def key(self) -> Key:
        return self.benchmark, self.problem.id, self.repeat


def encode(record: Record) -> bytes:
    problem, completion, verdict = record.problem, record.completion, record.verdict
    row = {
        "benchmark": record.benchmark,
        "problem": problem.id,
        "repeat": record.repeat,
        "item": problem.item,
        "family": problem.family,
        "language": problem.language,
        "level": problem.level,
        "question": problem.question,
        "gold": problem.answer,
        "erratum": problem.erratum,
        "integer": problem.integer,
        "fault": problem.fault,
        "prompt": record.prompt,
        "reply": completion.reply,
        "reasoning": completion.reasoning,
        "tool_calls": completion.tool_calls,
        "finish_reason": completion.finish_reason,
        "usage": {
            "input_tokens": completion.input_tokens,
            "output_tokens": completion.output_tokens,
        },
        "latency": completion.latency,
        "model": completion.model,
        "error": completion.error,
        "verdict": None
        if verdict is None
        else {
            "correct": verdict.correct,
            "reason": verdict.reason,
            "answer": verdict.answer,
            "decided_by": verdict.decided_by,
        },
        "written_in": {"thinking": record.thinking_language, "answer": record.answer_language},
    }
    line = to_json(row)
    # Unescaped, these three end a line for Python's splitlines and for many editors.
    for separator, escape in _SEPARATORS.items():
        line = line.replace(separator, escape)
    return line + b"\n"


def decode(line: bytes) -> Record:
    """Raises ValueError for a line that is not a whole record."""
    try:
        return _record(orjson.loads(line))
    except (KeyError, TypeError, RecursionError) as error:
        raise ValueError(f"not a record: {error!r}") from None


def _record(row: dict[str, Any]) -> Record:
    return Record(
        benchmark=row["benchmark"],
        repeat=row["repeat"],
        problem=Problem(
            id=row["problem"],
            item=row["item"],
            family=row["family"],
            language=row["language"],
            level=row["level"],
            question=row["question"],
            answer=row["gold"],
            erratum=row["erratum"],
            integer=row["integer"],
            fault=row["fault"],
        ),
        prompt=row["prompt"],
        completion=Completion(
            reply=row["reply"],
            reasoning=row["reasoning"],
            tool_calls=row["tool_calls"],
            finish_reason=row["finish_reason"],
            input_tokens=row["usage"]["input_tokens"],
            output_tokens=row["usage"]["output_tokens"],
            latency=row["latency"],
            model=row["model"],
            error=row["error"],
        ),
        verdict=Verdict(**row["verdict"]) if row["verdict"] else None,
        thinking_language=row["written_in"]["thinking"],
        answer_language=row["written_in"]["answer"],
    )
