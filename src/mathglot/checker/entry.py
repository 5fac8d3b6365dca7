"""`check`, and the one quick path, which most checks take.

Most answers are a plain number or the gold's own text, and need no parser and no arithmetic. Those
stages are most of the package, so they are imported when a check first needs them. The tests hold
this path to the same verdicts as the `pipeline`.
"""

import re
from functools import lru_cache

from mathglot.checker.find import Found, offered
from mathglot.checker.limits import Refusal
from mathglot.checker.spans import DIGIT
from mathglot.checker.style import WORDS, Style
from mathglot.checker.verdict import Verdict

_WHOLE_GOLD = re.compile(r"\$?(-?[0-9]{1,18}|[1-9][0-9]{0,2}(?:,[0-9]{3}){1,4})\$?")
# Up to two decimals, spaces between thousands, and commas after a $ read alike in any language.
_PLAIN_ANSWER = re.compile(
    r"[ \n]{0,9}(?:\*\*)?(?:(?:\\?\$|€)(?!-))?(?P<number>(?P<whole>-?\d{1,12}"
    r"|[1-9][0-9]{0,2}(?: [0-9]{3}){1,3}|(?<=\$)[1-9][0-9]{0,2}(?:,[0-9]{3}){1,3}(?!.*\$))"
    r"(?:\.(?P<part>[0-9]{1,2}))?)(?:\*\*| ?です)?[.。।৷]?[ \n]{0,9}"
)
_MAX_KEPT = 300
_AMBIGUOUS = re.compile(r"\d\{?[.,]\}?(?:\\! ?)?\d")


def check(
    gold: str | int,
    response: str,
    *,
    lang: str = "en",
    integer: bool = False,
    strict: bool = False,
    question: str | None = None,
) -> Verdict:
    r"""Grades a reply. Pure, bounded, and safe in any thread.

    >>> check("3750", r"Insgesamt \boxed{3.750} Euro.", lang="de")
    Verdict(correct=True, reason='correct', answer='3.750', decided_by='exact')

    Args:
        gold: The right answer: bare, in `$...$`, boxed, or a worked solution. Its decimal mark is
            the point, never the comma.
        response: A whole reply, or a bare answer.
        lang: The question's language, which settles `1.250`. An unknown one reads like English.
        integer: The task's answers are whole numbers, so `1,250` is 1250 in every language.
        strict: Use the rules for training, which pay only for a finished answer in a box.
        question: Under the strict rules, a formula copied from it is no finished answer.
    """
    if type(gold) is int:
        gold = str(gold)
    if not (isinstance(gold, str) and isinstance(response, str) and isinstance(lang, str)):
        kinds = ", ".join(type(value).__name__ for value in (gold, response, lang))
        raise TypeError(f"gold (or an int), response and lang must be a str each, not {kinds}")
    return judge(gold, response, Style(lang, integer, strict), question)


def judge(
    gold: str, response: str, style: Style, question: str | None, submitted: bool = False
) -> Verdict:
    """Under the strict rules, an answer that is `submitted` through a tool is its own box."""
    try:
        whole = _WHOLE_GOLD.fullmatch(gold)
        style.several, found = not whole, None
        try:
            found = offered(response, style, submitted, numeric=True)
        except Refusal as refusal:
            if whole:
                return Verdict(False, refusal.reason)
        if whole and not found:
            return Verdict(False, "no_answer")
        if found and (verdict := _at_a_glance(gold, whole, found, style, question)) is not None:
            return verdict
        from mathglot.checker.pipeline import trace

        # The search was made as for a whole number, so only then does its result stand.
        known = (style.reply, found) if whole and found else None
        options = (style.lang, style.integer, style.strict, question)
        return trace(gold, response, *options, submitted=submitted, known=known).verdict()
    except RecursionError:  # The caller's stack was already deep.
        return Verdict(False, "too_costly")


def _at_a_glance(
    gold: str, whole: re.Match[str] | None, found: Found, style: Style, question: str | None
) -> Verdict | None:
    text, _, pick, parts = found.spans[0]
    if parts or len(found.spans) > 1:
        return None
    if whole and (plain := _PLAIN_ANSWER.fullmatch(text)):
        ours, theirs = whole[1], plain["whole"]
        correct = ours == theirs or int(ours.replace(",", "")) == int(re.sub("[ ,]", "", theirs))
        correct = correct and not (plain["part"] or "").strip("0")
        written = text.strip() if pick == "whole" else plain["number"]
        return Verdict(correct, "correct" if correct else "wrong", written)
    if not found.boxed or len(text) > _MAX_KEPT or WORDS.search(text) or _AMBIGUOUS.search(text):
        return None
    if text == gold.strip("$") and DIGIT.search(text) and not style.strict:
        return Verdict(True, "correct", text.strip())
    return _of_formula(gold, text, style.lang, style.integer, style.strict, question)


@lru_cache(maxsize=1024)
def _of_formula(
    gold: str, box: str, lang: str, integer: bool, strict: bool, question: str | None
) -> Verdict:
    """Replies to one problem repeat a few answers, and a formula reads alike in any of them."""
    from mathglot.checker.pipeline import trace

    return trace(gold, f"\\boxed{{{box}}}", lang, integer, strict, question).verdict()
