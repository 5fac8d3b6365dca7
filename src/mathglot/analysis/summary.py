"""The contents of summary.json. Shares run from 0 to 1, and an undefined one is None."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from mathglot.analysis.across_languages import Spread
from mathglot.analysis.behaviour import Consistency, Usage
from mathglot.analysis.contamination import Contamination
from mathglot.analysis.differences import Difference
from mathglot.analysis.estimates import Estimate


@dataclass(frozen=True, kw_only=True)
class Score:
    n: int
    """Attempts that got a reply. Failed ones are counted in `outcomes` alone."""
    accuracy: Estimate | None
    outcomes: dict[str, int]
    thinking_consistency: Consistency
    answer_consistency: Consistency


@dataclass(frozen=True, kw_only=True)
class Breakdown(Score):
    dw_acc: Estimate | None
    levels: dict[str, Score]
    pass_at_k: dict[str, Estimate]
    majority_vote: Estimate | None
    usage: Usage


@dataclass(frozen=True, kw_only=True)
class LanguageSummary(Breakdown):
    gap_to_english: Difference | None


@dataclass(frozen=True, kw_only=True)
class WithoutFaults:
    """The scores less the problems with a known fault. Never the official ones."""

    problems: list[str]
    accuracy: Estimate | None
    dw_acc: Estimate | None


@dataclass(frozen=True, kw_only=True)
class Summary(Breakdown):
    """One benchmark's results."""

    title: str
    prompt: str | None
    """The protocol and its shots."""
    data: str | None
    complete: bool
    warnings: list[str]
    languages: dict[str, LanguageSummary]
    solved_in_every_language: Estimate | None
    spread: Spread | None
    decided_by: dict[str, int]
    without_faults: WithoutFaults | None
    suspect_translations: list[str]
    folder: Path
    """The run's folder. It is not stored, so that a run can be moved."""


@dataclass(frozen=True, kw_only=True)
class RunSummary:
    complete: bool
    model: str
    grader: str
    warnings: list[str]
    """The run's own, then each benchmark's."""
    contamination: Contamination | None
    benchmarks: dict[str, Summary]

    def as_json(self) -> dict[str, Any]:
        data = asdict(self)
        for benchmark in data["benchmarks"].values():
            del benchmark["folder"]
        return data
