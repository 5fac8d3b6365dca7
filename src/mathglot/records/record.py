"""One attempt at one problem, as a line of records.jsonl."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import NoneType
from typing import Any, get_args

import orjson

from mathglot.benchmarks.problem import Problem
from mathglot.checker import Reason, Verdict
from mathglot.files.writing import to_json
from mathglot.models.completion import Completion

Key = tuple[str, str, int]
"""Benchmark, problem and repeat."""

_DETAILS = ("reasoning_tokens", "cached_tokens")
"""Stored only where the endpoint gave them."""


def _kinds(names: str, *allowed: type) -> dict[str, tuple[type, ...]]:
    return dict.fromkeys(names.split(), allowed)


_ROW = {
    **_kinds("benchmark problem item language question gold reply", str),
    **_kinds(
        "family level erratum fault scoring reasoning finish_reason model error", str, NoneType
    ),
    **_kinds("prompt tool_calls", list, NoneType),
    **_kinds("latency", float, int, NoneType),
    **_kinds("repeat", int),
    **_kinds("integer", bool),
}
_USAGE = _kinds("input_tokens output_tokens reasoning_tokens cached_tokens", int, NoneType)
_WRITTEN_IN = _kinds("thinking answer", str, NoneType)
_MESSAGE, _CALL = _kinds("role content", str), _kinds("name arguments", str)
_VERDICT = (
    _kinds("reason decided_by", str) | _kinds("correct", bool) | _kinds("answer", str, NoneType)
)
_OUTCOMES = {(reason, reason == "correct") for reason in get_args(Reason)}

_SEPARATORS = {c.encode(): f"\\u{ord(c):04x}".encode() for c in "\x85\u2028\u2029"}


@dataclass(frozen=True, slots=True, kw_only=True)
class Record:
    benchmark: str
    problem: Problem
    repeat: int = 0
    prompt: Sequence[Mapping[str, str]] | None = None
    """The messages as sent. None for imported replies that came without them."""
    scoring: str | None = None
    """The protocol's published rule, if it has one."""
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
        **({"scoring": record.scoring} if record.scoring else {}),
        "reply": completion.reply,
        "reasoning": completion.reasoning,
        "tool_calls": completion.tool_calls,
        "finish_reason": completion.finish_reason,
        "usage": {
            "input_tokens": completion.input_tokens,
            "output_tokens": completion.output_tokens,
            **{name: n for name in _DETAILS if (n := getattr(completion, name)) is not None},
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
        row = orjson.loads(line)
        _check_types(row)
        return _record(row)
    except (KeyError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError(f"not a record: {error!r}") from None


def decode_again(line: bytes) -> Record:
    """For a line that `decode` has accepted or `encode` has made, in half the time."""
    return _record(orjson.loads(line))


def _check_types(row: dict[str, Any]) -> None:
    """A wrong type would otherwise surface later, as a crash or as a wrong score."""
    verdict = row["verdict"]
    parts = [(row, _ROW), (row["usage"], _USAGE), (row["written_in"], _WRITTEN_IN)]
    parts += [(message, _MESSAGE) for message in row["prompt"] or ()]
    parts += [(call, _CALL) for call in row["tool_calls"] or ()]
    for part, kinds in parts if verdict is None else [*parts, (verdict, _VERDICT)]:
        for name, allowed in kinds.items():
            if type(part.get(name)) not in allowed:
                raise TypeError(name)
    if row["repeat"] < 0:
        raise TypeError("repeat")
    if verdict and (verdict["reason"], verdict["correct"]) not in _OUTCOMES:
        raise TypeError("verdict")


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
        scoring=row.get("scoring"),
        completion=Completion(
            reply=row["reply"],
            reasoning=row["reasoning"],
            tool_calls=row["tool_calls"],
            finish_reason=row["finish_reason"],
            input_tokens=row["usage"]["input_tokens"],
            output_tokens=row["usage"]["output_tokens"],
            **{name: row["usage"].get(name) for name in _DETAILS},
            latency=row["latency"],
            model=row["model"],
            error=row["error"],
        ),
        verdict=Verdict(**row["verdict"]) if row["verdict"] else None,
        thinking_language=row["written_in"]["thinking"],
        answer_language=row["written_in"]["answer"],
    )
