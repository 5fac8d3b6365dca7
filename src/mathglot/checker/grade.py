"""The checker's entry points, and the quick path that most checks take.

Most answers are plain integers or the gold's own text, and need neither a parser nor an evaluator.
Those stages are most of the package, so they are imported when a check first needs them.
"""

import re
from fractions import Fraction
from itertools import chain

from mathglot.checker.boxes import boxed
from mathglot.checker.find import find, without_reasoning
from mathglot.checker.limits import Refusal
from mathglot.checker.text import same_text
from mathglot.checker.verdict import Explanation, Verdict
from mathglot.checker.vocabulary import vocabulary_for

_PLAIN_GOLD = re.compile(
    r"\$?(-?(?:[0-9]{1,18}|[1-9][0-9]{0,2}(?:(?:,|,\\!|\{,\})[0-9]{3}){1,5}))(?:\^\\circ)?\$?"
)
_NO_GROUPING = str.maketrans("", "", " ,\\!{}")
_FORMULA = re.compile(r"(?!.*text)\$?[-\\0-9].{0,200}[0-9].{0,20}")
# One or two decimals, and spaces between thousands, read alike in any language.
_PLAIN_ANSWER = re.compile(
    r"[ \n]{0,9}(?:\*\*)?(?:(?:\\?\$|€)(?!-))?"
    r"((-?\d{1,12}|[1-9][0-9]{0,2}(?: [0-9]{3}){1,3})(?:\.([0-9]{1,2}))?)"
    r"(?:\*\*| ?です)?[.。।৷]?[ \n]{0,9}"
)


def check(gold: str | int, response: str, *, lang: str = "en", integer: bool = False) -> Verdict:
    r"""Grades a reply. Pure, bounded, and safe in any thread.

    >>> check("3750", r"Insgesamt \boxed{3.750} Euro.", lang="de")
    Verdict(correct=True, reason='correct', answer='3.750', decided_by='exact')

    Args:
        gold: The right answer: bare, in `$...$` or boxed, with a decimal point.
        response: A whole reply, or a bare answer.
        lang: The question's language, which settles `1.250`. An unknown one reads like English.
        integer: The task's answers are whole numbers, so `1,250` is 1250 in every language.
    """
    gold = _validated(gold, response, lang)
    text, found = without_reasoning(response), None
    if plain_gold := _PLAIN_GOLD.fullmatch(gold):
        if not text:
            return Verdict(False, "no_answer")
        places = find(text, vocabulary_for(lang), several=False, numeric=True)
        try:
            first = next(places)
        except Refusal as refusal:
            return Verdict(False, refusal.reason)
        span = first.spans[0]
        if len(first.spans) == 1 and (plain := _PLAIN_ANSWER.fullmatch(span.text)):
            same = plain[2] == plain_gold[1] or _integer(plain[2]) == _integer(plain_gold[1])
            correct = same and not (plain[3] or "").strip("0")
            written = span.text.strip() if span.pick == "whole" else plain[1]
            return Verdict(correct, "correct" if correct else "wrong", written)
        found = chain([first], places)
    elif copied := _copy_of(gold, text, lang):
        return Verdict(True, "correct", copied)
    from mathglot.checker import pipeline

    return pipeline.run(gold, text, lang, integer, found).verdict()


def explain(
    gold: str | int, response: str, *, lang: str = "en", integer: bool = False
) -> Explanation:
    """`check`, with what was found, how both sides were read, and why they match or not."""
    from mathglot.checker import pipeline

    gold = _validated(gold, response, lang)
    return pipeline.run(gold, without_reasoning(response), lang, integer).explanation()


def same_answer(a: str, b: str, *, lang: str = "en", integer: bool = False) -> bool:
    """Whether two values of `Verdict.answer` agree, as a majority vote needs to know."""
    from mathglot.checker import pipeline

    return same_text(a, b) or pipeline.agree(a, b, lang, integer)


def is_readable(gold: str) -> bool:
    """Whether a gold parses. One that does not is matched by its own text alone."""
    from mathglot.checker import pipeline

    return pipeline.parses(gold)


def numbers_in(text: str, lang: str) -> list[Fraction]:
    """Every quantity that a text states, in digits or in words, in order and without signs."""
    from mathglot.checker import pipeline

    return pipeline.quantities(text, lang)


def _integer(written: str) -> int:
    return int(written.translate(_NO_GROUPING))


def _copy_of(gold: str, text: str, lang: str) -> str | None:
    """The reply's one box, if it holds the gold's own formula."""
    if not _FORMULA.fullmatch(gold):
        return None
    try:
        spans = boxed(text, vocabulary_for(lang), several=True)
    except Refusal:
        return None
    return spans[0].text.strip() if len(spans) == 1 and same_text(gold, spans[0].text) else None


def _validated(gold: object, response: object, lang: object) -> str:
    """The gold as text."""
    if not isinstance(gold, str):
        if not isinstance(gold, int) or isinstance(gold, bool):
            raise TypeError(f"gold must be a str or an int, not {type(gold).__name__}")
        gold = str(gold)
    if not isinstance(response, str):
        raise TypeError(f"response must be a str, not {type(response).__name__}")
    if not isinstance(lang, str):
        raise TypeError(f"lang must be a str, not {type(lang).__name__}")
    return gold
