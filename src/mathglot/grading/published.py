"""Other projects' scoring rules, faults and all, so that their numbers can be reproduced."""

import re
import string
from collections.abc import Callable

from mathglot.checker import Verdict

_ANY_NUMBER = re.compile(r"-?[$0-9.,]{2,}|-?[0-9]+")
_UNSIGNED = re.compile(r"\d+\.?\d*")
_MARKED = re.compile(r"#### (-?[0-9.,]+)")
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)


def _last_number(reply: str, _: str) -> list[str]:
    return _ANY_NUMBER.findall(reply)[-1:]


def _after_word(reply: str, word: str) -> list[str]:
    _, found, rest = reply.rpartition(word)
    return _UNSIGNED.findall(rest.replace(",", ""))[-1:] if found else []


def _without_zeros(number: str) -> str:
    return number.rstrip("0").rstrip(".") if "." in number else number


# How each finds the answer, and what it makes of a text before comparing it.
_RULES: dict[str, tuple[Callable[[str, str], list[str]], Callable[[str], str]]] = {
    # flexible-extract. Without their punctuation, 1.8 and -18 pass for 18, and 18.00 does not.
    "lm-eval": (_last_number, lambda text: text.translate(_NO_PUNCTUATION)),
    "gsm1k": (_last_number, lambda text: re.sub("[,$]", "", text).removesuffix(".")),
    "simple-evals": (_after_word, _without_zeros),
    "lighteval": (lambda reply, _: _MARKED.findall(reply)[:1], lambda text: text.replace(",", "")),
}


def by_published_rule(scoring: str, gold: str, reply: str) -> Verdict:
    """`scoring` names the rule. After a colon comes any word that the rule looks for."""
    name, _, word = scoring.partition(":")
    find, plain = _RULES[name]
    for answer in find(reply, word):
        correct = plain(answer) == plain(gold)
        return Verdict(correct, "correct" if correct else "wrong", answer[:1000], name)
    return Verdict(False, "no_answer", None, name)
