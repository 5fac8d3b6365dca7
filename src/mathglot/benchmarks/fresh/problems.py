"""The problems of one split and seed, made when they are asked for."""

from collections.abc import Sequence
from functools import lru_cache
from typing import overload

from mathglot.benchmarks.fresh.templates import VERSION, Template, roll, templates
from mathglot.benchmarks.fresh.wording import cast, fill
from mathglot.benchmarks.problem import Problem
from mathglot.benchmarks.selection import Selection

DEFAULT_SIZE = {"test": 240, "train": 1200}


class Generated(Sequence[Problem]):
    """Problem 0 in each language, then problem 1, and so on.

    Index i always takes template i modulo their number, so choosing levels picks among the
    first `size` problems and changes none.
    """

    def __init__(self, selection: Selection) -> None:
        self._split, self._seed = selection.split, selection.seed
        self._languages = selection.languages
        self._size = selection.size or DEFAULT_SIZE[selection.split]
        self._cycle = len(templates(self._split))
        self._places = [
            place
            for place, template in enumerate(templates(self._split))
            if template.level in selection.levels
        ]

    def __len__(self) -> int:
        cycles, rest = divmod(self._size, self._cycle)
        items = cycles * len(self._places) + sum(place < rest for place in self._places)
        return items * len(self._languages)

    @overload
    def __getitem__(self, position: int) -> Problem: ...
    @overload
    def __getitem__(self, position: slice) -> list[Problem]: ...
    def __getitem__(self, position: int | slice) -> Problem | list[Problem]:
        if isinstance(position, slice):
            return [self[each] for each in range(len(self))[position]]
        item, language = divmod(range(len(self))[position], len(self._languages))
        cycles, place = divmod(item, len(self._places))
        return self._problem(cycles * self._cycle + self._places[place], self._languages[language])

    def get(self, problem_id: str) -> Problem | None:
        """The problem with this id, if it is one of these."""
        *_, digits, language = ("", *problem_id.split("-"))
        if language not in self._languages or not digits.isdecimal() or len(digits) > 18:
            return None
        index = int(digits)
        if index >= self._size or index % self._cycle not in self._places:
            return None
        problem = self._problem(index, language)
        return problem if problem.id == problem_id else None

    def _problem(self, index: int, language: str) -> Problem:
        template, values, people = _draw(self._split, self._seed, index)
        item = f"fresh-{VERSION}-{self._split}-{self._seed}-{index}"
        return Problem(
            id=f"{item}-{language}",
            item=item,
            language=language,
            level=template.level,
            question=fill(template.text[language], language, values, people),
            answer=str(template.answer(values)),
            integer=True,
            family=template.name,
            solution=template.solution(values),
        )


@lru_cache(maxsize=1024)
def _draw(split: str, seed: int, index: int) -> tuple[Template, dict[str, int], dict[str, int]]:
    template = templates(split)[index % len(templates(split))]
    dice = roll(split, seed, index)
    people = cast(dice)
    return template, template.numbers(dice), people
