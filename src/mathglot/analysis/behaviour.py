"""How a model replied, apart from being right: in which language, how long and how fast."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean, median

from mathglot.analysis.estimates import Estimate, clustered, share
from mathglot.languages import language
from mathglot.records.attempt import Attempt, Subject


@dataclass(frozen=True, slots=True)
class Consistency:
    n: int
    """Texts whose language could be told."""
    share: Estimate | None
    """Of those, the ones in the question's language."""
    switched_to: dict[str, int]


@dataclass(frozen=True, slots=True)
class Usage:
    """Over the replies that report each figure."""

    mean_input_tokens: float | None
    mean_output_tokens: float | None
    median_latency: float | None
    mean_reasoning_tokens: float | None
    mean_cached_tokens: float | None


def consistency(texts: Iterable[tuple[Subject, str | None]]) -> Consistency:
    # A record may name its language by another code than the detector's, such as yor for yo.
    told = [(subject, code, language(subject.language)) for subject, code in texts if code]
    kept = [(s, code, code in (s.language, asked and asked.code)) for s, code, asked in told]
    switches = Counter(code for _, code, same in kept if not same)
    stayed = clustered((subject.cluster, same) for subject, _, same in kept)
    ranked = sorted(switches.items(), key=lambda entry: (-entry[1], entry[0]))
    return Consistency(len(told), share(stayed), dict(ranked))


def usage(attempts: Sequence[Attempt]) -> Usage:
    def mean(counts: Iterable[int | None]) -> float | None:
        known = [count for count in counts if count is not None]
        return fmean(known) if known else None

    seconds = [a.latency for a in attempts if a.latency is not None]
    return Usage(
        mean(a.input_tokens for a in attempts),
        mean(a.output_tokens for a in attempts),
        median(seconds) if seconds else None,
        mean(a.reasoning_tokens for a in attempts),
        mean(a.cached_tokens for a in attempts),
    )
