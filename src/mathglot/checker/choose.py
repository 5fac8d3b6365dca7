"""Which of a sentence's runs is the answer, and which others are offered along with it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from mathglot.checker.limits import Refusal
from mathglot.checker.notation import Plain
from mathglot.checker.numerals import Style
from mathglot.checker.sentence import Run, roles
from mathglot.checker.spans import Pick
from mathglot.checker.tokens import RELATIONS, Token

_SEPARATORS = ("comma", "and", "or")
_DENIALS = frozenset({"denial", "bound"})
_DENIALS_AFTER = frozenset({"denial_after", "bound_after"})
_OPENS_BOLD = re.compile(r"(?<![^\s:：(])\*\*[^\s\d*]{0,3} ?$")


@dataclass(frozen=True, slots=True)
class Choice:
    values: list[Run]
    conditions: list[Run]
    """What follows "where" or "for"."""


def choose(runs: list[Run], plain: Plain, pick: Pick, style: Style) -> Choice | None:
    """None if the text states no value at all."""
    conditions = _conditions(runs)
    stated = [run for run in runs if run not in conditions] or runs
    stated = _without_articles([run for run in stated if not _is_heading(run)])
    if not stated:
        return None
    affirmed = [run for run in stated if not _is_denied(run)]
    if not affirmed:
        raise Refusal("no_answer", "it only says what the answer is not")
    anchor = _anchor(affirmed, plain, pick)
    if pick == "first" and style.vocabulary.language.answer_comes_last:
        anchor = _last_of_clause(affirmed[affirmed.index(anchor) :])
    if pick == "whole" and not style.several and _is_narrative(stated[0]):
        pick = "last"

    def linked(index: int) -> bool:
        return _offered_together(stated[index], stated[index + 1], pick, style.several)

    low = high = stated.index(anchor)
    while high + 1 < len(stated) and linked(high):
        high += 1
    while low and linked(low - 1):
        low -= 1
    values = [run for run in stated[low : high + 1] if run in affirmed]
    start = values[0].tokens[0].start
    return Choice(values, [run for run in conditions if run.tokens[0].start > start])


def _conditions(runs: Sequence[Run]) -> list[Run]:
    found: list[Run] = []
    for index, run in enumerate(runs):
        gap = roles(run.before)
        opens = "condition" in gap and _is_about_variables(run)
        goes_on = index > 1 and runs[index - 1] in found and not gap & {"stop", "so", "or", "doubt"}
        next_case = not _is_about_variables(run) and roles(run.after) & {"condition", "doubt"}
        if opens or (goes_on and not next_case):
            found.append(run)
    cases = [run for run in runs if run not in found and roles(run.after[:3]) & {"condition"}]
    if len(cases) > 1 and len(found) > 1 and not any(run.has(RELATIONS) for run in cases):
        raise Refusal("hedged", "it gives different answers for different cases")
    return found


def _is_about_variables(run: Run) -> bool:
    letters = sum(token.kind == "letter" for token in run.tokens)
    return letters > 0 and (run.has(RELATIONS) or letters == len(run.tokens))


def _is_spelled(run: Run) -> bool:
    return not any(token.number and _has_digit(token) for token in run.tokens)


def _has_digit(token: Token) -> bool:
    return any(map(str.isdecimal, token.text))


def _without_articles(runs: list[Run]) -> list[Run]:
    kept = []
    for run in runs:
        if _is_article(run):
            run.after[:0] = run.before  # in "since one box holds 3", the 3 still follows "since"
        else:
            kept.append(run)
    return kept


def _is_article(run: Run) -> bool:
    """The "one" of "one of them" or of 5元一个, which in most languages is also "a"."""
    (first, *rest) = run.tokens
    is_one = first.number is not None and first.number.value == 1 and not _has_digit(first)
    unknown_follows = any(word.role == "" for word in run.after[:2])
    gives_a_rate = roles(run.before) == {"unit"} and [w.meaning for w in run.after[:1]] == ["count"]
    return is_one and not rest and (unknown_follows or gives_a_rate)


def _is_heading(run: Run) -> bool:
    """The 2 of "Step 2:" or of "Case 2:"."""
    named = bool(run.before) and run.before[-1].role == "" and len(run.before[-1].text) > 3
    opens_line = len(run.before) == 1 or (run.before[-2:-1] and run.before[-2].role != "")
    colon = bool(run.after) and run.after[0].text == ":" and not run.after[0].spaced
    return named and bool(opens_line) and colon and len(run.tokens) == 1


def _is_denied(run: Run) -> bool:
    before = [word.role for word in run.before if word.role not in ("unit", "copula")]
    if before[-1:] == ["bound"] and run.before[-1].role == "copula":  # "the total above is 12"
        before.clear()
    after = [word.role for word in run.after[:3] if word.role != "unit"]
    if after[:1] == [""] and not run.after[0].spaced:  # a particle: 40은 아닙니다
        del after[0]
    return not _DENIALS.isdisjoint(before[-1:]) or not _DENIALS_AFTER.isdisjoint(after[:1])


def _is_corrected(run: Run) -> bool:
    """Whether a clause before it opens by taking something back: "Wait", "That was a slip"."""
    words_in = 0
    for word in run.before:
        if word.role == "correction" and words_in <= 2:
            return True
        words_in = 0 if word.role in ("stop", "comma") else words_in + (word.role == "")
    return False


def _anchor(runs: list[Run], plain: Plain, pick: Pick) -> Run:
    """The run that the text commits to."""
    corrections = [i for i, run in enumerate(runs) if i and _is_corrected(run)]
    if corrections:
        runs, pick = runs[corrections[-1] :], "last"
    runs = _main_clauses(runs)
    if pick == "first":
        stops = (i for i, run in enumerate(runs) if i and "stop" in roles(run.before))
        runs = runs[: next(stops, len(runs))]
    if len(runs) == 1:
        return runs[0]
    leads = not roles(runs[0].before) & {"", "so", "condition"}
    runs = _substantial(runs, plain, first_counts=leads and pick != "last")
    concluding = [run for run in runs[1:] if "so" in roles(run.before)]
    if concluding and (pick == "whole" or not leads or runs[0].has({"="})):
        runs, leads = runs[runs.index(concluding[-1]) :], False
    ends_in_working = pick == "whole" and runs[-1].has({"="})
    if leads and pick != "last" and not ends_in_working:
        return runs[0]
    bold = [run for run in runs if _is_bold(run, plain)]
    if pick != "first":
        return (bold or runs)[-1]
    announced = [run for run in runs if run.has({"="}) or _announces(run)]
    return (bold or announced[-1:] or runs)[0]


def _substantial(runs: list[Run], plain: Plain, *, first_counts: bool) -> list[Run]:
    """Stray letters and number words are everywhere in prose, so digits outrank them."""

    def counts(run: Run) -> bool:
        first = run.tokens[0]
        is_formula = len(run.tokens) > 1 and plain.modes[first.start] == "m"
        opens = first_counts and run is runs[0] and first.kind != "number"
        return is_formula or opens or not _is_spelled(run)

    return [run for run in runs if counts(run)] or runs


def _is_narrative(first: Run) -> bool:
    """Whether a box opens like a sentence, rather than with a value or its label."""
    return bool(roles(first.before) & {"", "condition"}) and not _announces(first)


def _last_of_clause(runs: list[Run]) -> Run:
    for run, following in pairwise(runs):
        gap = following.before
        goes_on = roles(gap) <= {"", "unit", "so"} and roles(gap) != {"unit"}
        if not (gap and goes_on) or _is_spelled(following) or any(w.text.isascii() for w in gap):
            return run
    return runs[-1]


def _announces(run: Run) -> bool:
    words = [word for word in run.before if word.role != "unit"]
    return bool(words) and (words[-1].text in (":", "=") or words[-1].role == "copula")


def _main_clauses(runs: list[Run]) -> list[Run]:
    """Without remarks in brackets, and without the reasons that follow a value."""
    kept: list[Run] = []
    in_reason = False
    for run in runs:
        for word in run.before:
            if word.role in ("because", "stop", "so"):
                in_reason = word.role == "because" and bool(kept)
        if not (in_reason or run.aside):
            kept.append(run)
    return kept or runs


def _is_bold(run: Run, plain: Plain) -> bool:
    start = plain.origins[run.tokens[0].start]
    return _OPENS_BOLD.search(plain.source, max(start - 8, 0), start) is not None


def _is_unknown_operator(left: Run, right: Run) -> bool:
    """Whether one word joins two bare numbers, as in "7 remainder 2". Neither is the answer."""
    bare = all(len(run.tokens) == 1 and not _is_spelled(run) for run in (left, right))
    ends = roles(right.after[:1]) <= {"stop", "copula"}
    return bare and ends and [word.role for word in right.before] == [""]


def _offered_together(left: Run, right: Run, pick: Pick, several: bool) -> bool:
    """Whether two neighbouring runs are items of one list, or alternatives to each other."""
    gap = [word for word in right.before if word.role != "neutral"]
    found = roles(gap)
    if found & {"correction", "so", "because", "denial"}:
        return False
    if "doubt" in found or found == {"range"} or found == {"unit", "range"}:
        return len(gap) <= 12
    if "stop" not in found and "doubt" in roles(right.after[:3]):  # "25 is also possible"
        return True
    separators = [i for i, word in enumerate(gap) if word.role in _SEPARATORS]
    trailing = sum(word.role == "" for word in gap[separators[-1] :]) if separators else 0
    if "or" in found:
        return trailing <= 1 or several or pick == "whole"
    if right.aside != left.aside:
        return False
    if "stop" in found:
        wordless = found == {"stop"} and "" not in roles(right.after)
        working = left.has({"="}) or right.has({"="})
        return (several and pick == "whole") or (wordless and (several or not working))
    if pick != "last" and _is_unknown_operator(left, right):
        return True
    if not separators:
        return found <= {"unit"} and all(word.text != ":" for word in right.before)
    justifies = right.has({"="}) and not any(token.kind == "letter" for token in right.tokens)
    if pick == "first" and justifies and "and" not in found:  # "3, as 1 + 2 = 3"
        return False
    if several or pick == "whole":
        return several or not right.has({"="}) or found <= {"unit", *_SEPARATORS, "copula"}
    if pick == "last":
        return found <= set(_SEPARATORS) and not right.has({"="})
    # "24 apples, 25 apples" is a list; "126 pupils, 6 classes" is an answer and a remark.
    same_noun = [word.text for word in left.after[:1]] == [word.text for word in right.after[:1]]
    is_remark = roles(right.after[:1]) == {""} and not same_noun and "and" not in found
    return not (trailing or is_remark or "copula" in found)
