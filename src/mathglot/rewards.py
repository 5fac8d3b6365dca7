"""Reward functions for trainers, on `check` alone: picklable, and safe in any thread."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

from mathglot.checker import check
from mathglot.errors import InputError

__all__ = ["compute_score", "trl_reward"]

_GOLD_COLUMNS = ("answer", "gold", "ground_truth", "solution")


def trl_reward(
    prompts: Sequence[Any] | None = None,
    completions: Sequence[Any] = (),
    completion_ids: Any = None,
    **columns: Any,
) -> list[float]:
    """1.0 or 0.0 for each completion, for TRL's `reward_funcs`.

    The gold comes from the data set's first column among `answer`, `gold`, `ground_truth` and
    `solution`. The columns `language`, `integer` and `erratum` are used if it has them.
    """
    golds = next((columns[name] for name in _GOLD_COLUMNS if name in columns), None)
    if golds is None:
        raise InputError(
            "The data set has no column of golds. Name it `answer`, and keep it with "
            "remove_unused_columns=False."
        )
    facts = {n: columns[n] for n in ("language", "lang", "integer", "erratum") if n in columns}
    return [
        _reward(gold, _text(completion), {name: column[row] for name, column in facts.items()})
        for row, (gold, completion) in enumerate(zip(golds, completions, strict=True))
    ]


def compute_score(
    data_source: str,
    solution_str: str,
    ground_truth: Any,
    extra_info: Mapping[str, Any] | None = None,
    **_: Any,
) -> float:
    """1.0 or 0.0, for verl. `extra_info` may hold `language`, `integer` and `erratum`."""
    return _reward(ground_truth, solution_str, extra_info or {})


def _reward(gold: Any, reply: str, facts: Mapping[str, Any]) -> float:
    language = facts.get("language") or facts.get("lang") or "en"
    golds = [_gold(gold), *filter(None, [facts.get("erratum")])]
    if not golds[0]:
        warnings.warn("A gold is empty, so no reply to its problem is rewarded.", stacklevel=3)
    integer = bool(facts.get("integer"))
    return float(any(check(each, reply, lang=language, integer=integer).correct for each in golds))


def _gold(value: Any) -> str:
    if hasattr(value, "tolist"):  # verl reads Parquet's lists as NumPy arrays.
        value = value.tolist()
    if isinstance(value, list | tuple) and len(value) == 1:
        value = value[0]
    if isinstance(value, list | tuple | Mapping):
        raise InputError(f"A gold must be text or a number, not {str(value)[:80]}. Convert it.")
    return "" if value is None else str(value).strip()


def _text(completion: Any) -> str:
    """The model's last words, in plain text or in a list of messages."""
    if isinstance(completion, str):
        return completion
    spoken = [m for m in completion if m.get("role", "assistant") == "assistant"]
    content = (spoken[-1].get("content") if spoken else None) or ""
    return content if isinstance(content, str) else "".join(p.get("text") or "" for p in content)
