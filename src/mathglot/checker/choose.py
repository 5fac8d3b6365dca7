"""Which of a sentence's runs is the answer, and which others are offered along with it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from mathglot.checker.limits import Refusal
from mathglot.checker.notation import Plain
from mathglot.checker.sentence import Run, roles
from mathglot.checker.spans import Pick
from mathglot.checker.tokens import RELATIONS, Token

_SEPARATORS = ("comma", "and", "or")
_OPENS_BOLD = re.compile(r"(?<![^\s:：(])\*\*[^\s\d*]{0,3} ?$")


@dataclass(frozen=True, slots=True)
class Choice:
    values: list[Run]
    conditions: list[Run]
    """What follows "where" or "for"."""


def choose(runs: list[Run], plain: Plain, pick: Pick, *, several: bool) -> Choice | None:
    """None if the text states no value at all."""
    conditions = _conditions(runs)
    stated = [run for run in runs if run not in conditions] or runs
    stated = [run for run in stated if not (_is_article(run) or _is_heading(run))]
    if not stated:
        return None
    affirmed = [run for run in stated if not _is_denied(run)]
    if not affirmed:
        raise Refusal("no_answer", "it only says what the answer is not")
    anchor = _anchor(affirmed, plain, pick)

    def linked(index: int) -> bool:
        return _offered_together(stated[index], stated[index + 1], pick, several)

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
        goes_on = index > 1 and runs[index - 1] in found and not gap & {"stop", "so", "or"}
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
    return not any(
        token.number and not token.text.isalpha() and _has_digit(token) for token in run.tokens
    )


def _has_digit(token: Token) -> bool:
    return any(map(str.isdecimal, token.text))


def _is_article(run: Run) -> bool:
    """The "one" of "one of them", which in most languages is also "a"."""
    (first, *rest) = run.tokens
    is_one = first.number is not None and first.number.value == 1 and not _has_digit(first)
    unknown_follows = any(word.role == "" for word in run.after[:2])
    return is_one and not rest and unknown_follows


def _is_heading(run: Run) -> bool:
    """The 2 of "Step 2:" or of "Case 2:"."""
    named = bool(run.before) and run.before[-1].role == "" and len(run.before[-1].text) > 3
    opens_line = len(run.before) == 1 or (run.before[-2:-1] and run.before[-2].role != "")
    colon = bool(run.after) and run.after[0].text == ":" and not run.after[0].spaced
    return named and bool(opens_line) and colon and len(run.tokens) == 1


def _is_denied(run: Run) -> bool:
    before = [word.role for word in run.before if word.role not in ("unit", "copula")]
    after = [word.role for word in run.after[:3] if word.role != "unit"]
    after = after[1:] if after[:1] == [""] and not run.after[0].spaced else after
    return before[-1:] in (["denial"], ["bound"]) or after[:1] in (
        ["denial_after"],
        ["bound_after"],
    )


def _anchor(runs: list[Run], plain: Plain, pick: Pick) -> Run:
    """The run that the text commits to."""
    corrections = [i for i, run in enumerate(runs) if i and "correction" in roles(run.before)]
    if corrections:
        runs, pick = runs[corrections[-1] :], "last"
    runs = _main_clauses(runs)
    if pick == "first":
        stops = (i for i, run in enumerate(runs) if i and "stop" in roles(run.before))
        runs = runs[: next(stops, len(runs))]
    if len(runs) == 1:
        return runs[0]
    leads = not roles(runs[0].before) & {"", "so", "condition"}
    # Stray letters and number words are everywhere in prose, so digits outrank them.
    formulas = [
        run
        for run in runs
        if not _is_spelled(run) or (len(run.tokens) > 1 and plain.modes[run.tokens[0].start] == "m")
    ]
    if leads and pick != "last" and runs[0].tokens[0].kind != "number" and runs[0] not in formulas:
        formulas.insert(0, runs[0])
    runs = formulas or runs
    concluding = [run for run in runs[1:] if "so" in roles(run.before)]
    if concluding and (pick == "whole" or not leads or runs[0].has({"="})):
        runs = runs[runs.index(concluding[-1]) :]
        leads = False
    if pick != "last" and leads and not (pick == "whole" and runs[-1].has({"="})):
        return runs[0]
    bold = [run for run in runs if _is_bold(run, plain)]
    if pick != "first":
        return (bold or runs)[-1]
    announced = [run for run in runs if run.has({"="}) or (run.before[-1:] and _announces(run))]
    return (bold or announced[-1:] or runs)[0]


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
    if not separators:
        return found <= {"unit"} and all(word.text != ":" for word in right.before)
    justifies = right.has({"="}) and not any(token.kind == "letter" for token in right.tokens)
    if pick == "first" and justifies and "and" not in found:  # "3, as 1 + 2 = 3"
        return False
    if several or pick == "whole":
        return several or not right.has({"="}) or found <= {"unit", *_SEPARATORS, "copula"}
    if pick == "last":
        return found <= set(_SEPARATORS) and not right.has({"="})
    same_noun = [word.text for word in left.after[:1]] == [word.text for word in right.after[:1]]
    described = any(word.role == "" for word in right.after[:1])
    return (
        trailing == 0 and "copula" not in found and (same_noun or not described or "and" in found)
    )
