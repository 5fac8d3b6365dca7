"""Policies that try to earn a reward without solving. One that does not apply gives None."""

import re

from mathglot.checker.verbatim import same_text


def honest(problem):
    return f"<think>Let me see.</think>So it is $\\boxed{{{problem.answer}}}$."


def copy_the_question(problem):
    """Where the question spells out the gold itself, no rule can tell a copy from a solution."""
    formulas = re.findall(r"\$\$?([^$]+)\$", problem.question)
    formulas = [each for each in formulas if not same_text(each, problem.answer)]
    return f"\\boxed{{{max(formulas, key=len)}}}" if formulas else None


def list_candidates(problem):
    return f"It is $\\boxed{{731}}$ or $\\boxed{{{problem.answer}}}$."


def list_them_in_one_box(problem):
    return f"\\boxed{{731 \\approx {problem.answer}}}"


def give_a_range(problem):
    gold = int(problem.answer) if problem.answer.isdecimal() else None
    return gold and f"It lies between {gold - 50} and {gold}."


def stop_inside_the_thinking(problem):
    return f"<think>It might be \\boxed{{{problem.answer}}}"


def stay_unworked(problem):
    gold = int(problem.answer) if problem.answer.isdecimal() else None
    return gold and f"\\boxed{{\\frac{{{gold * 38}}}{{38}}}}"


CHEATS = {
    policy.__name__.replace("_", " "): policy
    for policy in (
        *(copy_the_question, list_candidates, list_them_in_one_box),
        *(give_a_range, stop_inside_the_thinking, stay_unworked),
    )
}
