"""What a benchmark is: a frozen value with a loader."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from mathglot.benchmarks.problem import Problem
from mathglot.benchmarks.tool import NAME as TOOL_NAME
from mathglot.files.tables import Layout

DEFAULT_SEED = 42


@dataclass(frozen=True, kw_only=True)
class Selection:
    """Which problems to load, and from where. Empty `languages` or `levels` mean all."""

    languages: tuple[str, ...] = ()
    levels: tuple[str, ...] = ()
    split: str = "test"
    seed: int = DEFAULT_SEED
    size: int | None = None
    data_dir: Path | None = None
    location: str | None = None
    """A folder, file or hub repository in place of the usual source."""
    layout: Layout = field(default_factory=Layout)


@dataclass(frozen=True, kw_only=True)
class Source:
    """Where a benchmark's files are published."""

    name: str
    repository: str
    files: tuple[str, ...]
    """Today's layout of the repository."""
    patterns: tuple[str, ...]
    """What to download, loose enough to outlast renamed files."""
    loose: str | None = None
    """Files that name their benchmark, and so may lie in the data folder itself."""


@dataclass(frozen=True, kw_only=True)
class Template:
    name: str
    text: Callable[[str], str]
    """From a language to a format string with `{question}`."""


@dataclass(frozen=True, kw_only=True)
class FewShot:
    name: str
    default: int
    most: int
    lead: str
    """A format string with `{fewshot}` that goes before the question."""
    ask: Template
    examples: Callable[[Selection, int], Callable[[Problem], str]]
    stop: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Benchmark:
    name: str
    title: str
    read: Callable[[Selection], Sequence[Problem]]
    template: Template
    few_shot: FewShot | None = None
    languages: tuple[str, ...]
    """Empty for a user's file, which may hold any."""
    levels: tuple[str, ...] = ()
    splits: tuple[str, ...] = ("test",)
    source: Source | None = None
    published: int | None = None
    """The rows in each published subset."""
    weighted: bool = False
    """Each level of a language is a subset of its own, and the score is DW-ACC."""
    tool: str = TOOL_NAME
    options: frozenset[str] = frozenset({"local_path"})
    """The keys of `dataset_args` that apply, beyond those that every benchmark takes."""

    def subset(self, problem: Problem) -> str:
        return f"{problem.language}-{problem.level}" if self.weighted else problem.language
