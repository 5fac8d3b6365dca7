"""Warnings for people to read, with those that differ only in their numbers said once."""

import re
from collections import defaultdict
from collections.abc import Iterable

from mathglot.analysis.study import Board, Study
from mathglot.analysis.summary import RunSummary
from mathglot.report.run_tables import listed

_NUMBER = re.compile(r"(?<![\w-])\d[\d,]*(?![\w-])")
_MOST_NAMED = 6


def of_run(run: RunSummary) -> list[str]:
    pairs = ((each.title, text) for each in run.benchmarks.values() for text in each.warnings)
    return [*grouped(pairs), *run.own_warnings]


def of_board(board: Board) -> list[str]:
    own = [(run, text) for run, summary in board.summaries.items() for text in summary.warnings]
    for run in list(board.summaries)[1:]:
        found = board.against_baseline.get(run)
        texts = found.warnings if found else ["They share no graded problem."]
        own += [(f"{run} against {board.baseline}", text) for text in texts]
    return grouped(own)


def beyond_boards(study: Study) -> list[str]:
    return grouped((name, text) for name, run in study.runs.items() for text in run.own_warnings)


def of_study(study: Study) -> list[str]:
    boards = study.boards.values()
    return [f"{b.title}: {text}" for b in boards for text in of_board(b)] + beyond_boards(study)


def grouped(pairs: Iterable[tuple[str, str]]) -> list[str]:
    """From who each is about, and its text."""
    alike: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for who, text in pairs:
        alike[_NUMBER.sub("0", text)].append((who, text))
    return list(map(_said_once, alike.values()))


def _said_once(pairs: list[tuple[str, str]]) -> str:
    """For example: MGSM: The limit keeps 20 of 2,750 problems. Likewise GSM1K (5 of 1,205)."""
    names, texts = zip(*pairs, strict=True)
    if len(set(texts)) == 1:
        return f"{listed(names, _MOST_NAMED)}: {texts[0]}"
    words = [text.split(" ") for text in texts]
    differing = [
        place for place, column in enumerate(zip(*words, strict=True)) if len(set(column)) > 1
    ]
    start, end = differing[0], differing[-1] + 1
    start -= 2 * (start > 1 and words[0][start - 1] == "of")  # "3 of 220" stays together.
    end += 2 * (words[0][end : end + 1] == ["of"])
    cases = [f"{who} ({' '.join(each[start:end])})" for who, each in zip(names, words, strict=True)]
    return f"{names[0]}: {texts[0]} Likewise {listed(cases[1:], _MOST_NAMED)}."
