"""Several runs set against the first."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from mathglot.analysis.compare import Comparison, compare
from mathglot.analysis.summarise import summarise
from mathglot.analysis.summary import RunSummary, Summary
from mathglot.errors import InputError
from mathglot.records.folder import Run
from mathglot.report.comparison_tables import comparison, overview, side_by_side
from mathglot.report.tables import Table


@dataclass(frozen=True)
class Contest:
    runs: dict[str, RunSummary]
    against_first: dict[str, list[Comparison]]

    def tables(self) -> list[Table]:
        first, baseline = next(iter(self.runs.items()))
        by_benchmark: dict[str, dict[str, Summary]] = defaultdict(dict)
        for name, run in self.runs.items():
            for benchmark, summary in run.benchmarks.items():
                if len(summary.languages) > 1:
                    by_benchmark[benchmark][name] = summary
        return [
            overview(self.runs),
            *(side_by_side(parts) for parts in by_benchmark.values() if len(parts) > 1),
            *(
                comparison(each, baseline.benchmarks[each.benchmark].title, first, name)
                for name, comparisons in self.against_first.items()
                for each in comparisons
            ),
        ]

    def warnings(self) -> list[str]:
        first = next(iter(self.runs))
        own = [f"{name}, {warning}" for name, run in self.runs.items() for warning in run.warnings]
        return own + [
            f"{name} against {first}, {each.benchmark}: {warning}"
            for name, comparisons in self.against_first.items()
            for each in comparisons
            for warning in each.warnings
        ]

    def as_json(self) -> dict[str, Any]:
        return {
            "baseline": next(iter(self.runs)),
            "runs": {name: run.as_json() for name, run in self.runs.items()},
            "comparisons": {name: list(map(asdict, c)) for name, c in self.against_first.items()},
        }


def contest(runs: Sequence[Run]) -> Contest:
    names = _distinct_names(runs)
    against = {name: compare(runs[0], run) for name, run in zip(names[1:], runs[1:], strict=True)}
    for run, comparisons in zip(runs[1:], against.values(), strict=True):
        if not comparisons:
            raise InputError(
                f"{runs[0].folder} and {run.folder} share no graded problem. "
                "Compare runs on the same benchmark, languages and seed."
            )
    return Contest(dict(zip(names, map(summarise, runs), strict=True)), against)


def _distinct_names(runs: Sequence[Run]) -> list[str]:
    models = [run.manifest.model for run in runs]
    with_folders = [f"{run.manifest.model} ({run.folder.resolve().name})" for run in runs]
    numbered = [f"{model} ({number})" for number, model in enumerate(models, 1)]
    return next(names for names in (models, with_folders, numbered) if len(set(names)) == len(runs))
