"""From a split, a seed and an index to a problem."""

from functools import lru_cache, partial

from mathglot.benchmarks.fresh.templates import VERSION, Template, roll, templates
from mathglot.benchmarks.fresh.wording import cast, fill
from mathglot.benchmarks.generated import Generated
from mathglot.benchmarks.problem import Problem
from mathglot.benchmarks.selection import Selection


def read(selection: Selection) -> Generated:
    cycle = [template.level for template in templates(selection.split)]
    return Generated(selection, cycle, partial(_problem, selection.split, selection.seed))


def _problem(split: str, seed: int, index: int, language: str) -> Problem:
    template, values, people = _draw(split, seed, index)
    item = f"fresh-{VERSION}-{split}-{seed}-{index}"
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
