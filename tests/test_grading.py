"""The graders, math-verify's workers, and the language of a reply."""

import subprocess
import sys
from concurrent.futures import Future
from pathlib import Path

import pytest

from mathglot import load
from mathglot.grading.grader import Grader, Submission, Target
from mathglot.grading.workers import Workers
from mathglot.grading.written_in import written_in


@pytest.fixture(scope="module")
def graders():
    with Grader("auto") as auto, Grader("exact") as exact, Grader("math-verify") as reference:
        yield {grader.rule: grader for grader in (auto, exact, reference)}


def grade(grader, gold, reply, **facts):
    ruling = grader.grade(Target(gold, **facts), reply)
    verdict = ruling.result() if isinstance(ruling, Future) else ruling
    return verdict.reason, verdict.decided_by


@pytest.mark.parametrize(
    ("rule", "gold", "reply", "expected"),
    [
        ("auto", "18", r"\boxed{18}", ("correct", "exact")),
        ("auto", "24", "The answer is 24 or 25.", ("hedged", "exact")),
        ("auto", r"\frac12", r"\boxed{\int_0^1 x\,dx}", ("correct", "math-verify")),
        ("auto", r"\frac13", r"\boxed{\int_0^1 x\,dx}", ("wrong", "math-verify")),
        ("exact", r"\frac12", r"\boxed{\int_0^1 x\,dx}", ("unreadable", "exact")),
        ("math-verify", r"\sqrt{3}", r"\sqrt{3}", ("correct", "math-verify")),
        ("math-verify", "2", "2n-1", ("wrong", "math-verify")),
        ("math-verify", "1", "2abc + 1", ("wrong", "math-verify")),
        ("math-verify", "3", Submission("abc xyz - 3", False), ("wrong", "math-verify")),
        ("math-verify", "18", "She makes $18 a day.", ("correct", "math-verify")),
        ("math-verify", "18", "答案是 18。", ("correct", "math-verify")),
        ("math-verify", "18", r"<think>\boxed{18}</think>No idea.", ("no_answer", "string")),
        ("math-verify", "all even numbers", "all even numbers", ("correct", "string")),
        ("math-verify", "1", "9^{9^{9^9}}", ("too_costly", "math-verify")),
        ("math-verify", " ", "1", ("bad_gold", "exact")),
    ],
)
def test_rules(graders, rule, gold, reply, expected):
    assert grade(graders[rule], gold, reply) == expected


def test_an_erratum_is_accepted_beside_the_published_gold(graders):
    published, meant = r"$-\pi \log_2$", r"-\pi \ln 2"
    replies = (published, r"\boxed{-\pi\log 2}", r"\boxed{\pi\log 2}")
    reasons = [grade(graders["auto"], published, reply, erratum=meant)[0] for reply in replies]
    assert reasons == ["correct", "correct", "wrong"]


@pytest.mark.parametrize("rule", ["auto", "math-verify"])
def test_every_polymath_gold_earns_its_reward(graders, data_dir, rule):
    missed = [
        problem.id
        for problem in load("polymath", languages=["en"])
        if grade(graders[rule], problem.answer, problem.answer, erratum=problem.erratum)[0]
        != "correct"
    ]
    assert missed == []


def test_a_worker_past_its_limit_is_replaced():
    workers = Workers(1, seconds=0.5)
    assert workers.compare("$1$", "$9^{9^{9^9}}$", latex_only=True) is None
    assert workers.compare("$1$", "$2/2$", latex_only=True).correct
    workers.close()


def test_workers_start_from_a_script_without_a_main_guard(endpoint):
    url = endpoint(lambda _: r"\boxed{1}").url
    task = {"model": "M", "api_url": url, "datasets": "fresh", "limit": 1, "grader": "math-verify"}
    script = f"from mathglot import run_task\nprint('once')\nrun_task({task!r})"
    Path("script.py").write_text(script, encoding="utf-8")
    result = subprocess.run(
        [sys.executable, "script.py"], capture_output=True, text=True, check=True
    )
    assert result.stdout.count("once") == 1


@pytest.mark.parametrize(
    ("text", "expected", "found"),
    [
        ("Zuerst berechnen wir die Anzahl der Eier, die übrig bleiben: $16-7=9$.", "de", "de"),
        ("First we work out\x00 how many eggs are left over\ud800 each day.", "de", "en"),
        ("首先计算每天剩下多少个鸡蛋，然后乘以单价。", "sw", "zh"),
        ("Jadi, jumlah telur yang dijual setiap hari adalah sembilan butir.", "ms", "ms"),
        (r"$$\frac{a+b}{c} = \text{the total number of the eggs}$$ \boxed{18}", "en", None),
        ("", "en", None),
    ],
)
def test_the_language_of_a_reply(text, expected, found):
    assert written_in(text, expected) == found
