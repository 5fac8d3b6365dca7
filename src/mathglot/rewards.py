"""Reward functions for trainers, on the checker alone: picklable, and safe in any thread."""

import math
import warnings
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from functools import cache
from typing import Any, get_args

from mathglot.checker import Reason, Verdict
from mathglot.checker.gold import read_gold
from mathglot.errors import InputError
from mathglot.grading.grader import by_checker
from mathglot.grading.rollouts import FACTS, Rollout, rollout

__all__ = ["compute_score", "trl_language_reward", "trl_reward", "trl_strict_reward"]

_GOLD_COLUMNS = ("answer", "gold", "ground_truth", "solution")
_PLAIN_FACTS = ("language", "lang", "integer", "erratum")
"""All that the default rules are told. They see neither the prompt nor the question."""


def trl_strict_reward(
    prompts: Sequence[Any] | None = None,
    completions: Sequence[Any] = (),
    completion_ids: Any = None,
    **columns: Any,
) -> list[float | None]:
    """1.0 for a finished answer in a box and else 0.0, for TRL's `reward_funcs`.

    The gold comes from the data set's first column among `answer`, `gold`, `ground_truth` and
    `solution`. One that cannot be read gives None, so that TRL skips the problem. The columns
    `question`, `language`, `integer`, `erratum` and `reasoning_open` are used if there are any.
    """
    verdicts = [
        by_checker(each.target, each.text, strict=True)
        if not all(read_gold(gold).fault for gold in each.target.golds)
        else Verdict(False, "bad_gold")
        for each in _rollouts(_golds(columns), completions, prompts, columns, FACTS)
    ]
    reasons = [verdict.reason for verdict in verdicts]
    if callable(log_extra := columns.get("log_extra")):
        log_extra("reason", reasons)
    if callable(log_metric := columns.get("log_metric")) and reasons:
        # Every process must log the same names, so those with no case are logged too.
        for reason in (r for r in get_args(Reason) if r not in ("truncated", "failed")):
            log_metric(f"reasons/{reason}", reasons.count(reason) / len(reasons))
    return [None if each.reason == "bad_gold" else float(each.correct) for each in verdicts]


def trl_language_reward(
    prompts: Sequence[Any] | None = None,
    completions: Sequence[Any] = (),
    completion_ids: Any = None,
    *,
    with_reasoning: bool = True,
    **columns: Any,
) -> list[float | None]:
    """The share of each completion's prose that is in the question's language, from 0 to 1.

    That language is the `language` column's, or else is detected. The reward is None for a
    language that the detector does not know.
    """
    rollouts = _rollouts([""] * len(completions), completions, prompts, columns, FACTS)
    return [each.language_share(with_reasoning=with_reasoning) for each in rollouts]


def trl_reward(
    prompts: Sequence[Any] | None = None,
    completions: Sequence[Any] = (),
    completion_ids: Any = None,
    **columns: Any,
) -> list[float]:
    """1.0 or 0.0 by the lenient rules that measure a model. To train, use `trl_strict_reward`."""
    rollouts = _rollouts(_golds(columns), completions, None, columns, _PLAIN_FACTS)
    return [float(_verdict(each, strict=False).correct) for each in rollouts]


def compute_score(
    data_source: str,
    solution_str: str,
    ground_truth: Any,
    extra_info: Mapping[str, Any] | None = None,
    *,
    strict: bool = False,
    language_weight: float = 0.0,
    with_reasoning: bool = True,
    reasoning_open: bool = False,
    details: bool = False,
    **others: Any,
) -> Any:
    """A reward from 0 to 1, for verl.

    Args:
        extra_info: May hold `question`, `language`, `integer`, `erratum` and `reasoning_open`.
        strict: Pay only for a finished answer in a box.
        language_weight: The part of a right answer's reward that depends on its prose being in
            the question's language. A wrong answer earns 0 in any language.
        with_reasoning: Whether the reasoning counts as prose.
        reasoning_open: The chat template ends its prompt inside the reasoning.
        details: Return a dictionary, whose entries verl logs, with the reward as `score`.
    """
    _doubt_spelling(tuple(others))
    if not 0 <= language_weight < 1:
        raise InputError(f"language_weight must be at least 0 and below 1, not {language_weight}.")
    known = FACTS if strict or language_weight else _PLAIN_FACTS
    facts = {name: value for name, value in (extra_info or {}).items() if name in known}
    facts["reasoning_open"] = reasoning_open or facts.get("reasoning_open")
    played = rollout(ground_truth, solution_str, None, facts)
    verdict = _verdict(played, strict=strict)
    share = played.language_share(with_reasoning=with_reasoning) if language_weight else None
    score = verdict.correct * (1.0 if share is None else 1 - language_weight * (1 - share))
    if not details:
        return score
    logged = {"language_share": math.nan if share is None else share} if language_weight else {}
    return {"score": score, "acc": float(verdict.correct), "reason": verdict.reason, **logged}


@cache
def _doubt_spelling(names: tuple[str, ...]) -> None:
    """verl passes keywords of its own, but a mistyped `strict` must not go unnoticed."""
    for name in names:
        if close := get_close_matches(name, compute_score.__kwdefaults__ or {}, n=1, cutoff=0.8):
            warnings.warn(f"compute_score ignores {name!r}. Is it {close[0]!r}?", stacklevel=3)


def _verdict(played: Rollout, *, strict: bool) -> Verdict:
    if not played.target.gold:
        warnings.warn("A gold is empty, so no reply to its problem is rewarded.", stacklevel=3)
    return by_checker(played.target, played.text, strict=strict)


def _golds(columns: Mapping[str, Any]) -> Sequence[Any]:
    golds: Sequence[Any] | None = next((columns[n] for n in _GOLD_COLUMNS if n in columns), None)
    if golds is None:
        raise InputError(
            "The data set has no column of golds. Name it `answer`, and keep it with "
            "remove_unused_columns=False."
        )
    return golds


def _rollouts(
    golds: Sequence[Any],
    completions: Sequence[Any],
    prompts: Sequence[Any] | None,
    columns: Mapping[str, Any],
    names: Sequence[str],
) -> list[Rollout]:
    def facts(row: int) -> dict[str, Any]:
        """A value that `functools.partial` has fixed holds for every row."""
        given = ((name, columns[name]) for name in names if name in columns)
        return {name: v if isinstance(v, str | int | None) else v[row] for name, v in given}

    return [
        rollout(gold, completion, prompts[row] if prompts else None, facts(row))
        for row, (gold, completion) in enumerate(zip(golds, completions, strict=True))
    ]
