"""Measures the checker beside math-verify, and prints the tables of docs/checker.md.

    python benchmarks/checker.py [--cases DIR] [--data DIR] [--disagreements]

The folders default to MATHGLOT_CASES and MATHGLOT_DATA. Sets that are not there are left out.
Times are CPU times.
"""

import argparse
import json
import logging
import multiprocessing
import os
import re
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import fmean, median

from mathglot.checker import check, explain

OWN_CASES = Path(__file__).parent.parent / "tests" / "checker" / "cases"
sys.path.insert(0, str(OWN_CASES))
from costly import COSTLY  # noqa: E402

Case = dict[str, object]


def ours(case: Case) -> bool:
    lang, integer = case.get("lang", "en"), case.get("integer", False)
    return check(case["gold"], case["response"], lang=lang, integer=integer).correct


def peer(case: Case) -> bool:
    from math_verify import parse, verify

    gold = case["gold"] if "$" in case["gold"].replace("\\$", "") else f"${case['gold']}$"
    return verify(parse(gold), parse(case["response"]))


def clear_peer_caches() -> None:
    """Of results only: its compiled patterns stay, as ours do. The checker caches no results."""
    import math_verify.parser
    import sympy.core.cache

    sympy.core.cache.clear_cache()
    for name in ("parse_latex_cached", "parse_expr_cached", "extract_latex"):
        getattr(math_verify.parser, name).cache_clear()


def timed(cases: list[Case]) -> dict[Callable[[Case], bool], tuple[list[bool], float]]:
    """Each grader's verdicts, and the seconds that one took on average."""
    # Both build tables and patterns on first use. That is start-up, and is measured apart.
    mine = list(map(ours, cases))
    for case in cases[:: len(cases) // 50]:
        peer(case)
    # A machine's speed drifts, so the checker makes a whole pass after each tenth of the peer's.
    theirs, their_time, my_times = [], 0.0, []
    for done, case in enumerate(cases, 1):
        clear_peer_caches()
        start = time.process_time()
        theirs.append(peer(case))
        their_time += time.process_time() - start
        if done % (len(cases) // 10) == 0:
            start = time.process_time()
            list(map(ours, cases))
            my_times.append(time.process_time() - start)
    return {ours: (mine, fmean(my_times) / len(cases)), peer: (theirs, their_time / len(cases))}


def score(verdicts: list[bool], cases: list[Case]) -> str:
    pairs = [(verdict, case["correct"]) for verdict, case in zip(verdicts, cases, strict=True)]
    right = sum(verdict == label for verdict, label in pairs)
    return f"{right / len(cases):.1%} | {pairs.count((True, False))}"


def accuracy(paths: list[Path], *, disagreements: bool) -> None:
    print("| Set | Rows | Right | False accepts | Unreadable | CPU a check ", end="")
    print("| math-verify: right | False accepts | CPU a check | CPU ratio |\n" + "|---" * 10 + "|")
    notes = []
    for path in paths:
        cases = [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]
        (mine, my_time), (theirs, their_time) = timed(cases).values()
        found = [explain(c["gold"], c["response"], lang=c.get("lang", "en")) for c in cases]
        unreadable = sum(each.verdict.reason == "unreadable" for each in found)
        print(
            f"| {path.stem} | {len(cases):,} | {score(mine, cases)} | {unreadable} "
            f"| {my_time * 1e6:,.0f} µs | {score(theirs, cases)} | {their_time * 1e6:,.0f} µs "
            f"| {their_time / my_time:.0f} |"
        )
        notes += [
            f"{case['id']}: label {case['correct']}, check {a} ({each.verdict.reason}), "
            f"math-verify {b}; gold {case['gold']!r}, reply ends {case['response'][-80:]!r}"
            for case, a, b, each in zip(cases, mine, theirs, found, strict=True)
            if a != case["correct"] or (a != b and path.stem == "real")
        ]
    if disagreements:
        print("", *notes, sep="\n")


def polymath_golds(data: Path) -> None:
    import pyarrow.parquet

    files = sorted((data / "polymath" / "en").glob("*.parquet"))
    golds = [gold for f in files for gold in pyarrow.parquet.read_table(f)["answer"].to_pylist()]
    own = [{"gold": gold, "response": rf"\boxed{{{gold.strip().strip('$')}}}"} for gold in golds]
    bare = sum(check(gold, gold).correct for gold in golds)
    print(f"\nPolyMath's {len(golds)} golds against their own text: {bare} bare, ", end="")
    print(f"{sum(map(ours, own))} boxed; math-verify {sum(map(peer, own))} boxed")
    distinct = sorted(set(golds))
    crossed = [(a, b) for a in distinct for b in distinct if a != b and check(a, b).correct]
    unlike = [pair for pair in crossed if len({re.sub("[$ ]", "", gold) for gold in pair}) > 1]
    print(f"Pairs of differently written golds that match: {len(unlike)}", *unlike, sep="\n")


def costly(*, with_peer: bool) -> None:
    def measure(case: tuple[str, str, bool]) -> tuple[float, bool]:
        check(r"\sqrt{2}", r"\boxed{\pi}")  # the thread's first inexact value sets up mpmath
        start = time.thread_time()
        accepted = check(case[0], case[1]).correct
        return time.thread_time() - start, accepted == case[2]

    with ThreadPoolExecutor(4) as pool:
        times, right = zip(*pool.map(measure, COSTLY.values()), strict=True)
    print(f"\nCostly replies, in 4 threads: {sum(right)} of {len(right)} right, ", end="")
    print(f"slowest {max(times) * 1e3:.0f} ms")
    if with_peer:
        stalled = sum(peer_stalls(gold, response) for gold, response, _ in COSTLY.values())
        print(f"math-verify takes over 1 s of CPU, or 4 GB, on {stalled} of them")


def peer_stalls(gold: str, response: str) -> bool:
    def capped() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (1, 1))
        resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
        peer({"gold": gold, "response": response})

    process = multiprocessing.get_context("fork").Process(target=capped)
    process.start()
    process.join()
    return process.exitcode != 0


def scaling() -> None:
    fillers = {
        "Working, then a box": (r"Next, \(a = \frac{1}{2} + 3\), so we go on. ", r"\boxed{18}"),
        "Working, then a phrase": ("Step: 3 + 4 = 7 apples. ", "The answer is 18."),
        "Prose with no answer": ("Wait, let me go over it again. ", ""),
        "A box that never closes": (r"\boxed{", ""),
    }
    print("\n| Reply | 100 KB | 1 MB |\n|---|---|---|")
    for name, (filler, ending) in fillers.items():
        cells = []
        for size in (100_000, 1_000_000):
            response = filler * (size // len(filler)) + ending
            start = time.process_time()
            for _ in range(5):
                check("18", response)
            cells.append(f"{(time.process_time() - start) / 5 * 1e3:.2f} ms")
        print(f"| {name} | {' | '.join(cells)} |")


def start_up() -> None:
    script = (
        "import time; a = time.process_time(); from mathglot import check; b = time.process_time();"
        "check('1', 'The answer is 1.'); c = time.process_time();"
        "print(b - a, c - b)"
    )
    runs = [subprocess.check_output([sys.executable, "-c", script]).split() for _ in range(11)]
    importing, first = (median(map(float, times)) for times in zip(*runs, strict=True))
    print(f"\nImport {importing * 1e3:.0f} ms, first check {first * 1e3:.0f} ms; medians of 11")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--cases", type=Path, default=os.environ.get("MATHGLOT_CASES"))
    parser.add_argument("--data", type=Path, default=os.environ.get("MATHGLOT_DATA"))
    parser.add_argument("--disagreements", action="store_true", help="list the rows in dispute")
    parser.add_argument("--peer-on-costly", action="store_true", help="takes half a minute")
    args = parser.parse_args()
    logging.disable(logging.CRITICAL)
    outside = [args.cases / f"{n}.jsonl" for n in ("real", "polymath", "hardverify") if args.cases]
    paths = [path for path in outside if path.exists()] + sorted(OWN_CASES.glob("*.jsonl"))
    accuracy(paths, disagreements=args.disagreements)
    if args.data:
        polymath_golds(args.data)
    costly(with_peer=args.peer_on_costly)
    scaling()
    start_up()


if __name__ == "__main__":
    main()
