"""What a reader of the scores must know: the warnings that follow from a run's attempts."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from mathglot.models.endings import ending_of
from mathglot.records.attempt import Attempt
from mathglot.records.manifest import Manifest, Part

_NEARLY = 0.95
"""Servers count tokens in slightly different ways, so this near to max_tokens is at it."""
_MOST_NAMED = 5


def caveats(attempts: Sequence[Attempt], part: Part, manifest: Manifest) -> Iterator[str]:
    graded, planned = [attempt for attempt in attempts if attempt.graded], part.attempts
    failed, missing = len(attempts) - len(graded), max(planned - len(attempts), 0)
    if failed or missing:
        yield (
            f"Incomplete: of {planned:,} attempts, {failed:,} failed and {missing:,} are missing. "
            "They are left out of the scores."
        )
    yield from mixed_models(graded)
    # The user's own limit comes first, then the protocol's, and then an in-process model's default.
    chosen = manifest.settings.get("generation_config", {})
    limit = chosen.get("max_tokens") or part.generation.get("max_tokens")
    limit = manifest.sent.get("max_completion_tokens") or limit or manifest.sent.get("max_tokens")
    causes: dict[tuple[str, str], list[Attempt]] = {}
    for attempt in (attempt for attempt in graded if attempt.reason == "truncated"):
        causes.setdefault(_limit_met(attempt, limit, manifest), []).append(attempt)
    for (cause, advice), cut in causes.items():
        longest = max(attempt.output_tokens or 0 for attempt in cut)
        short = f", after at most {longest:,} of {limit:,} tokens," if limit and longest else ""
        yield (
            f"{len(cut):,} of {len(graded):,} replies were truncated by {cause}"
            f"{short if 'context' in cause else ''} and score 0. {advice}"
        )
    if silent := sum(a.only_reasoning and a.reason == "no_answer" for a in graded):
        yield (
            f"{silent:,} of {len(graded):,} replies held only reasoning, and score 0. Check that "
            "the server's reasoning parser suits the model (--reasoning-parser in vLLM and SGLang)."
        )
    unknown = [a.finish_reason for a in graded if ending_of(a.finish_reason) == "unknown"]
    # Replies that were saved by other tools seldom say how they ended.
    if unknown := unknown if manifest.settings else list(filter(None, unknown)):
        yield (
            f"{len(unknown):,} of {len(graded):,} replies had an absent or unknown finish reason "
            f"({_counted(name or 'none' for name in unknown)}). They were graded, and may have "
            "been cut off."
        )
    if unusable := sum(attempt.reason == "bad_gold" for attempt in graded):
        yield f"{unusable:,} attempts have an empty or unusable gold and score 0."
    if part.problems and part.problems < (part.available or 0):
        yield f"The limit keeps {part.problems:,} of {part.available:,} problems."
    if shard := manifest.settings.get("shard"):
        yield f"This is shard {shard} alone. `mathglot merge` joins it to the others."


def mixed_models(attempts: Sequence[Attempt]) -> Iterator[str]:
    names = [attempt.model for attempt in attempts if attempt.graded and attempt.model]
    if len(set(names)) > 1:
        yield (
            f"The replies came from more than one model ({_counted(names)}), so the scores mix "
            "them. Check that every URL served the same one, or that the file holds only one."
        )


def _limit_met(attempt: Attempt, limit: object, manifest: Manifest) -> tuple[str, str]:
    ending, spent = ending_of(attempt.finish_reason), attempt.output_tokens
    if ending == "repetition":
        return "the server's check for repetition", "A higher max_tokens would not help."
    # llama.cpp, among others, says "length" when its context is full.
    if ending == "context" or (isinstance(limit, int) and spent and spent < _NEARLY * limit):
        return "the model's context", "A longer context may raise the score; max_tokens will not."
    if limit or not manifest.settings:
        return "the token limit", "A higher max_tokens may raise the score."
    return "the server's own limit", "Setting max_tokens, or a longer context, may raise the score."


def _counted(names: Iterable[str]) -> str:
    counts = Counter(names).most_common()
    more = [f"{len(counts) - _MOST_NAMED} more"] if len(counts) > _MOST_NAMED else []
    return ", ".join([*(f"{name}: {count:,}" for name, count in counts[:_MOST_NAMED]), *more])
