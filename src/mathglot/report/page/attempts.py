"""The attempts that the page's browser holds, chosen to fit its size."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from mathglot.analysis.accuracy import grouped
from mathglot.analysis.summarise import REASONS, language_order
from mathglot.analysis.summary import RunSummary
from mathglot.benchmarks.problem import level_rank
from mathglot.files.unicode import to_json
from mathglot.languages import Language, language
from mathglot.records.attempt import Attempt
from mathglot.records.folder import Run
from mathglot.records.record import Record

# With the tables around them, these stay under 20 MB.
_LIST_BYTES = 10_500_000
_REPLY_BYTES = 7_500_000
_LONGEST_TEXT = 20_000
_SHORTEST_REPLY = 3000
_LONGEST_ANSWER = 200


@dataclass
class _Budget:
    left: int

    def takes(self, value: Any) -> bool:
        if self.left > 0:
            text = to_json(value)
            self.left -= len(text) + 5 * text.count(b"<") + 1  # The page escapes each <.
        return self.left > 0


def for_browser(run: Run, summary: RunSummary) -> tuple[dict[str, Any], list[str]]:
    """The browser's data, and what had to be left out of it."""
    groups = list(_problems_in_turn(run.attempts))
    suspects = {(name, p) for name, s in summary.benchmarks.items() for p in s.suspect_translations}
    problems, listed = [], []
    list_room = _Budget(_LIST_BYTES)
    for group, record in zip(groups, run.records(group[0] for group in groups), strict=False):
        problem = record.problem
        flag = problem.fault
        if not flag and (record.benchmark, problem.id) in suspects:
            flag = "Suspect translation: solved in nearly every other language."
        texts = [_clipped(problem.question, _LONGEST_TEXT), _clipped(problem.answer, 1000)]
        row = [record.benchmark, problem.id, problem.item, problem.language, problem.level, flag]
        tries = [[a.repeat, REASONS.index(a.reason), _answer(a)] for a in group]
        if not list_room.takes([*row, *texts, tries]):
            break
        problems.append([*row, *texts, tries])
        listed.append(list(zip(group, tries, strict=True)))

    # Every problem's first reply comes before any problem's second.
    in_order = [each for turn in itertools.zip_longest(*listed) for each in turn if each]
    longest = min(_LONGEST_TEXT, max(_SHORTEST_REPLY, _REPLY_BYTES // max(len(in_order), 1)))
    reply_room, replies = _Budget(_REPLY_BYTES), 0
    for (_, entry), record in zip(in_order, run.records(a for a, _ in in_order), strict=False):
        texts = [_clipped(text, longest) for text in _texts(record)]
        if not reply_room.takes(texts):
            break
        entry += texts
        replies += 1

    omissions = []
    if len(in_order) < len(run.attempts):
        omissions.append(f"it lists {len(in_order):,} of {len(run.attempts):,} attempts")
    if replies < len(in_order):
        omissions.append(f"it holds the replies of {replies:,} of {len(run.attempts):,} attempts")
    spoken = spoken_in(summary)
    data = {
        "reasons": REASONS,
        "titles": {name: each.title for name, each in summary.benchmarks.items()},
        "names": {code: each.name for code, each in spoken.items()},
        "rtl": [code for code, each in spoken.items() if each.rtl],
        "problems": problems,
    }
    return data, omissions


def spoken_in(summary: RunSummary) -> dict[str, Language]:
    codes = {code for each in summary.benchmarks.values() for code in each.languages}
    return {code: found for code in sorted(codes) if (found := language(code))}


def _problems_in_turn(attempts: Sequence[Attempt]) -> Iterator[list[Attempt]]:
    """Each problem's attempts, whole items together, with benchmarks and levels taking turns."""
    strata = grouped(attempts, lambda a: (a.subject.benchmark, a.subject.level or ""))
    queues = []
    for _, stratum in sorted(strata.items(), key=lambda each: (each[0][0], level_rank(each[0][1]))):
        items = grouped(stratum, lambda attempt: attempt.subject.item)
        queues.append([items[name] for name in sorted(items, key=lambda name: (len(name), name))])
    for item in filter(None, itertools.chain.from_iterable(itertools.zip_longest(*queues))):
        by_language = grouped(item, lambda attempt: attempt.subject.language)
        for code in language_order(by_language):
            for tries in grouped(by_language[code], lambda attempt: attempt.subject.id).values():
                yield sorted(tries, key=lambda attempt: attempt.repeat)


def _answer(attempt: Attempt) -> str | None:
    return attempt.answer and attempt.answer[:_LONGEST_ANSWER]


def _texts(record: Record) -> tuple[str, str]:
    """The reply and the thinking."""
    completion = record.completion
    thinking, reply = completion.thinking_and_answer()
    calls = [f"{call['name']}({call['arguments']})" for call in completion.tool_calls or ()]
    shown = "\n".join(filter(None, [completion.error, reply.strip(), *calls]))
    return shown, thinking.strip()


def _clipped(text: str, longest: int) -> str:
    if len(text) <= longest:
        return text
    head, tail = longest // 3, longest - longest // 3
    return f"{text[:head]}\n[… {len(text) - longest:,} characters left out …]\n{text[-tail:]}"
