"""How many tokens a job will take, and has taken."""

from collections.abc import Iterable
from dataclasses import dataclass

from mathglot.evaluation.schedule import Job
from mathglot.records.record import Record

_BYTES_IN_A_TOKEN = 4


@dataclass(frozen=True)
class Cost:
    requests: int
    estimated_input_tokens: int
    most_output_tokens: int | None
    """None if a request sets no limit."""

    def __str__(self) -> str:
        read, most = self.estimated_input_tokens, self.most_output_tokens
        written = f"at most {most:,} output tokens" if most is not None else "no limit on output"
        return f"{self.requests:,} requests, about {read:,} input tokens, and {written}."


def forecast(jobs: Iterable[Job], max_tokens: int | None, default: int | None) -> Cost:
    """`max_tokens` is the user's limit, and `default` the model's where the protocol has none."""
    requests = read = written = 0
    is_limited, lengths = True, {}
    for job in jobs:
        if job.key[:2] not in lengths:
            lengths[job.key[:2]] = _estimated(m["content"] for m in job.request().messages)
        limit = max_tokens or job.plan.protocol.generation.get("max_tokens") or default
        requests, read, written = requests + 1, read + lengths[job.key[:2]], written + (limit or 0)
        is_limited = is_limited and bool(limit)
    return Cost(requests, read, written if is_limited else None)


def spent_on(record: Record) -> int:
    """As the endpoint counted it or, where it did not, as the texts suggest."""
    completion = record.completion
    if completion.error and not completion.reply and not completion.output_tokens:
        return 0
    read = completion.input_tokens or _estimated(m["content"] for m in record.prompt or ())
    return read + (
        completion.output_tokens or _estimated([completion.reply, completion.reasoning or ""])
    )


def _estimated(texts: Iterable[str]) -> int:
    return -(-sum(len(text.encode(errors="replace")) for text in texts) // _BYTES_IN_A_TOKEN)
