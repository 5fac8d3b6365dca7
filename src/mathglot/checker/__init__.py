"""From a reply to a verdict, with no I/O."""

import re
from fractions import Fraction

from mathglot.checker.verdict import Explanation, Reason, Verdict

__all__ = [
    "Explanation",
    "Reason",
    "Verdict",
    "check",
    "explain",
    "has_final_box",
    "is_readable",
    "numbers_in",
    "same_answer",
    "same_text",
    "without_reasoning",
]

_BOX = re.compile(r"\\boxed\{((?:[^{}]|\{[^{}]*\})*+)\}")


def without_reasoning(response: str) -> str:
    return response.rpartition("</think>")[2]


def has_final_box(response: str) -> bool:
    return _BOX.search(without_reasoning(response)) is not None


def numbers_in(text: str, lang: str) -> list[Fraction]:
    return [
        Fraction(n.replace(",", "")) for n in re.findall(r"-?\d[\d,]{0,99}(?:\.\d{1,99})?", text)
    ]


def same_text(gold: str, answer: str) -> bool:
    return re.sub(r"[\s$]", "", gold) == re.sub(r"[\s$]", "", answer)


def same_answer(a: str, b: str, *, lang: str = "en", integer: bool = False) -> bool:
    return check(a, b, lang=lang, integer=integer).correct


def is_readable(gold: str) -> bool:
    return bool(gold.strip())


def check(gold: str | int, response: str, *, lang: str = "en", integer: bool = False) -> Verdict:
    gold, text = str(gold), without_reasoning(response)
    answer = (_BOX.findall(text) or [text])[-1]
    if same_text(gold, answer):
        return Verdict(True, "correct", answer)
    numbers = numbers_in(answer, lang)
    if not numbers:
        return Verdict(False, "no_answer")
    correct = numbers[-1:] == numbers_in(gold, "en")
    return Verdict(correct, "correct" if correct else "wrong", str(numbers[-1]))


def explain(
    gold: str | int, response: str, *, lang: str = "en", integer: bool = False
) -> Explanation:
    verdict = check(gold, response, lang=lang, integer=integer)
    return Explanation(verdict, None, None, None, verdict.reason)
