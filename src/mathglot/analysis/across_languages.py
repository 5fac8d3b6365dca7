"""What the translations of one item show together."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev

from mathglot.analysis.differences import Difference, holm, paired
from mathglot.analysis.estimates import Estimate, clustered, share
from mathglot.analysis.repeats import Tally, tally
from mathglot.records.attempt import Attempt

Items = Mapping[str, Mapping[str, Tally]]
"""By item, then by language."""

_FEWEST_OTHER_LANGUAGES = 4
_SOLVED_ELSEWHERE = 0.9


@dataclass(frozen=True, slots=True)
class Spread:
    """Of the languages' accuracies."""

    best: str
    worst: str
    range: float
    standard_deviation: float


def by_item(tallies: Iterable[Tally]) -> Items:
    items: dict[str, dict[str, Tally]] = defaultdict(dict)
    for each in tallies:
        items[each.subject.item][each.subject.language] = each
    return items


def gaps_to_english(items: Items, languages: Iterable[str]) -> dict[str, Difference]:
    gaps = {
        code: paired(
            clustered(
                (item["en"].subject.cluster, item[code].rate - item["en"].rate)
                for item in items.values()
                if code in item and "en" in item
            )
        )
        for code in languages
        if code != "en"
    }
    return holm({code: gap for code, gap in gaps.items() if gap})


def solved_everywhere(items: Items, languages: Sequence[str]) -> Estimate | None:
    """Among items graded in every language, the share solved by most repeats in each."""
    if len(languages) < 2:
        return None
    whole = (list(item.values()) for item in items.values() if len(item) == len(languages))
    return share(
        clustered((item[0].subject.cluster, all(t.rate > 0.5 for t in item)) for item in whole)
    )


def spread(accuracies: Mapping[str, float]) -> Spread | None:
    if len(accuracies) < 2:
        return None
    best, worst = (pick(accuracies, key=accuracies.__getitem__) for pick in (max, min))
    return Spread(best, worst, accuracies[best] - accuracies[worst], stdev(accuracies.values()))


def suspect_translations(attempts: Iterable[Attempt]) -> list[str]:
    """Problems never solved, whose item is nearly always solved in the other languages."""
    # A reply that was cut off says more about its language's token count than about the question.
    items = by_item(tally(attempt for attempt in attempts if attempt.reason != "truncated"))
    return sorted(
        each.subject.id
        for item in items.values()
        if len(item) > _FEWEST_OTHER_LANGUAGES
        for each in item.values()
        if not each.correct
        and fmean(other.rate for other in item.values() if other is not each) >= _SOLVED_ELSEWHERE
    )
