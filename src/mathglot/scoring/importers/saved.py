"""What the importers share."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from mathglot.benchmarks import BENCHMARKS, Problem, polymath
from mathglot.checker.gold import marked_gold
from mathglot.errors import InputError
from mathglot.languages import language_code
from mathglot.records.record import Record


@dataclass(frozen=True)
class Saved:
    model: str
    files: Sequence[Path]
    read: Callable[[Path], Iterator[Record]]
    """One file's replies. Their repeats are numbered later, across files."""
    notes: list[str] = field(default_factory=list)


def only_model(path: Path, folders: set[Path]) -> str:
    if len(folders) > 1:
        names = ", ".join(sorted(map(str, folders)))
        raise InputError(f"{path} holds the replies of several models: {names}. Name one.")
    return folders.pop().resolve().name


@contextmanager
def expecting(kind: str, path: Path, number: int) -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise InputError(
            f"{path}, line {number}: not a row of {kind} ({error!r}). Mend or remove it."
        ) from None


def identified(benchmark: str, subset: str, index: int, question: str, gold: str) -> Problem:
    """The problem under the id that mathglot gives it, so that runs can be compared."""
    code, _, level = subset.partition("-")
    if benchmark == "polymath":
        return polymath.problem(level, code, index, question, gold)
    language = language_code(subset) or "en"
    known = BENCHMARKS.get(benchmark)
    translated = len(known.languages) > 1 if known else subset not in ("main", "default")
    name = f"{benchmark}-{subset}-{index}" if translated else f"{benchmark}-{index}"
    gold = marked_gold(gold)
    return Problem(
        id=name,
        item=f"{benchmark}-{index}" if known else name,
        language=language,
        question=question,
        answer=gold.replace(",", "") if known else gold,
        integer=known is not None,
    )
