"""What the importers share."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from mathglot.benchmarks import Problem, built_in
from mathglot.benchmarks.problem import Entry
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
    level = subset.partition("-")[2]
    language, known = language_code(subset) or "en", built_in(benchmark)
    if known and known.identify:
        row = Entry(language=language, index=index, question=question, answer=gold)
        return known.identify(replace(row, level=level) if level in known.levels else row)
    is_translated = subset not in ("main", "default")
    name = f"{benchmark}-{subset}-{index}" if is_translated else f"{benchmark}-{index}"
    return Problem(
        id=name, item=name, language=language, question=question, answer=marked_gold(gold)
    )
