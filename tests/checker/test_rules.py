"""The case tables in cases/, and the outside ones where MATHGLOT_CASES has them."""

import json
import runpy
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow.parquet
import pytest

from mathglot.checker import check, explain, is_readable, same_answer

CASES = Path(__file__).parent / "cases"
COSTLY = runpy.run_path(str(CASES / "costly.py"))["COSTLY"]


def lines(path):
    return [line for line in path.read_text(encoding="utf-8").split("\n") if line[:1] not in "#"]


def mistakes(path):
    """The ids of the rows that are wrongly accepted, and of those wrongly rejected."""
    accepted, rejected = [], []
    for row in map(json.loads, lines(path)):
        options = {"lang": row.get("lang", "en"), "integer": row.get("integer", False)}
        if check(row["gold"], row["response"], **options).correct != row["correct"]:
            (rejected if row["correct"] else accepted).append(row["id"])
    return accepted, rejected


@pytest.mark.parametrize("line", lines(CASES / "rules.txt"))
def test_rule(line):
    reason, lang, gold, response = (line + " ").split(" | ", 3)
    response = response.strip().replace("⏎", "\n")
    options = {"lang": lang.removesuffix("!"), "integer": lang.endswith("!")}
    explanation = explain(gold, response, **options)
    assert explanation.verdict.reason == reason, explanation
    assert check(gold, response, **options) == explanation.verdict


@pytest.mark.parametrize("name", ["written", "heldout"])
def test_own_cases(name):
    assert mistakes(CASES / f"{name}.jsonl") == ([], [])


@pytest.mark.parametrize(
    ("name", "accepted", "rejected"), [("real", 0, 0), ("polymath", 0, 0), ("hardverify", 1, 30)]
)
def test_outside_cases(cases_dir, name, accepted, rejected):
    wrongly_accepted, wrongly_rejected = mistakes(cases_dir / f"{name}.jsonl")
    assert len(wrongly_accepted) <= accepted, wrongly_accepted
    assert len(wrongly_rejected) <= rejected, wrongly_rejected


def test_costly_replies_end_with_a_verdict_in_threads():
    with ThreadPoolExecutor(4) as pool:
        verdicts = pool.map(lambda case: check(case[0], case[1]).correct, COSTLY.values())
        assert dict(zip(COSTLY, verdicts, strict=True)) == {n: c[2] for n, c in COSTLY.items()}


@pytest.mark.parametrize("line", lines(CASES / "fuzzed.txt"))
def test_what_fuzzing_found(line):
    lang, gold, response = json.loads(line)
    verdict = check(gold, response, lang=lang)
    assert verdict == explain(gold, response, lang=lang).verdict


def test_answers_found_in_real_replies_read_back(cases_dir):
    rows = [row for row in map(json.loads, lines(cases_dir / "real.jsonl")) if row["correct"]]
    for row in rows:
        answer = check(row["gold"], row["response"], lang=row["lang"], integer=True).answer
        assert check(row["gold"], answer, lang=row["lang"], integer=True).correct, row["id"]


@pytest.fixture(scope="module")
def golds(data_dir):
    files = sorted((data_dir / "polymath" / "en").glob("*.parquet"))
    return [gold for f in files for gold in pyarrow.parquet.read_table(f)["answer"].to_pylist()]


def test_every_polymath_gold_matches_its_own_text(golds):
    assert len(golds) == 500
    for gold in golds:
        bare = gold.replace("$", "")
        for response in (gold, bare, rf"So $\boxed{{{bare}}}$." if is_readable(gold) else gold):
            assert check(gold, response, lang="de").correct, response


def test_no_polymath_gold_matches_a_different_one(golds):
    formulas = sorted({g.replace("$", "").strip() for g in golds if not g.strip("$").isdecimal()})
    neighbours = [(a, b) for i, a in enumerate(formulas) for b in formulas[i + 1 : i + 13]]
    for a, b in neighbours:
        assert same_answer(a, b) == (a.replace(" ", "") == b.replace(" ", "")), (a, b)
