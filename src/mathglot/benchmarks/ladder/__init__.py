"""`ladder`: generated problems at eight levels, from one small step to a competition's middle."""

import tomllib
from collections.abc import Mapping
from functools import cache, lru_cache, partial
from pathlib import Path

from mathglot.benchmarks.benchmark import Benchmark
from mathglot.benchmarks.fresh.templates import roll
from mathglot.benchmarks.fresh.wording import cast, fill, locales
from mathglot.benchmarks.generated import Generated
from mathglot.benchmarks.ladder import algebra, calculation, counting, geometry, integers, sequences
from mathglot.benchmarks.ladder.drawing import Dice, Draw, Family
from mathglot.benchmarks.problem import Problem
from mathglot.benchmarks.protocols import EVALSCOPE, NATIVE
from mathglot.benchmarks.selection import Selection

# A released set never changes its problems. Changed or added families make a new set.
VERSION = "v1"
LEVELS = tuple("12345678")
FAMILIES = [
    family
    for topic in (calculation, algebra, sequences, integers, counting, geometry)
    for family in topic.FAMILIES
]


def read(selection: Selection) -> Generated:
    return Generated(selection, LEVELS, partial(_problem, selection.split, selection.seed))


@cache
def wordings(language: str) -> Mapping[str, str]:
    path = Path(__file__).with_name(VERSION) / f"{language}.toml"
    return tomllib.loads(path.read_text(encoding="utf-8"))


@lru_cache(maxsize=1024)
def draw(split: str, seed: int, index: int) -> tuple[Family, Draw, dict[str, int]]:
    """The levels take turns, and within a level so do its families."""
    turn, place = divmod(index, len(LEVELS))
    able = [family for family in FAMILIES if place + 1 in family.levels]
    family, numbers = able[turn % len(able)], roll("ladder", split, seed, index)
    people = cast(numbers)
    while True:
        drawn = family.make(place + 1, Dice(numbers))
        if drawn and drawn.split == split and not drawn.states_its_answer:
            return family, drawn, people


def _problem(split: str, seed: int, index: int, language: str) -> Problem:
    family, drawn, people = draw(split, seed, index)
    item = f"ladder-{VERSION}-{split}-{seed}-{index}"
    return Problem(
        id=f"{item}-{language}",
        item=item,
        language=language,
        level=LEVELS[index % len(LEVELS)],
        question=fill(wordings(language)[drawn.wording], language, drawn.values, people),
        answer=drawn.answer,
        integer=drawn.answer.lstrip("-").isdecimal(),
        family=family.make.__name__,
        solution=drawn.solution,
    )


LADDER = Benchmark(
    name="ladder",
    title="Ladder",
    read=read,
    languages=tuple(locales()),
    levels=LEVELS,
    splits=("test", "train"),
    protocols=(NATIVE, EVALSCOPE),
    options=frozenset({"seed", "size"}),
)
