"""Time and memory of large runs: PolyMath with many repeats, many runs, and bulk scoring.

    python benchmarks/scale.py

The data comes from MATHGLOT_DATA. It needs about 4 GB of temporary disk space.
"""

import json
import os
import random
import shutil
import tempfile
from pathlib import Path

from measure import MATHGLOT, instant_endpoint, measure, print_table

# Repeats, the limit for each of the 72 subsets, and bytes in a reply.
SIZES = [(16, 12, 10_000), (16, 125, 10_000), (1, 125, 10_000), (1, 125, 200_000)]
RUNS = 50
ROLLOUTS = 200_000


def big_run(folder, repeats, limit, reply_bytes):
    run, scored = folder / "run", folder / "scored"
    with instant_endpoint(reply_bytes) as (url, _):
        task = ["--model", "instant", "--api-url", url, "--datasets", "polymath", "--limit", limit]
        task += ["--repeats", repeats, "--eval-batch-size", 64, "--work-dir", run, "--no-timestamp"]
        costs = [measure(MATHGLOT, "eval", *task)]
        records = run / "records.jsonl"
        os.truncate(records, records.stat().st_size * 9 // 10)
        costs.append(measure(MATHGLOT, "eval", "--use-cache", run))
    costs.append(measure(MATHGLOT, "score", run, "--work-dir", scored, "--no-timestamp"))
    costs.append(measure(MATHGLOT, "report", run))
    page = (run / "report.html").stat().st_size / 1e6
    shutil.rmtree(run), shutil.rmtree(scored)
    cells = [f"{cost.cpu:.0f} s, {cost.megabytes:.0f} MB" for cost in costs]
    return [f"{72 * limit * repeats:,} of {reply_bytes // 1000} KB", *cells, f"{page:.1f} MB"]


def many_runs(folder):
    """Copies of one PolyMath run, in each of which other problems are solved."""
    with instant_endpoint(700) as (url, _):
        task = ["--model", "instant", "--api-url", url, "--datasets", "polymath"]
        measure(MATHGLOT, "eval", *task, "--work-dir", folder / "0", "--no-timestamp")
    rows = list(map(json.loads, (folder / "0/records.jsonl").read_bytes().splitlines()))
    runs, dice = [folder / str(number) for number in range(1, RUNS + 1)], random.Random(0)
    for run in runs:
        run.mkdir()
        shutil.copy(folder / "0/run.json", run)
        with (run / "records.jsonl").open("w", encoding="utf-8") as file:
            for row in rows:
                correct = dice.random() < 0.5
                row["verdict"] |= {"correct": correct, "reason": "correct" if correct else "wrong"}
                print(json.dumps(row), file=file)
    for name in ("table.tex", "figure.pdf", "page.html"):
        cost = measure(MATHGLOT, "report", *runs, "--output", folder / name)
        yield [name, f"{cost.cpu:.0f}", f"{cost.megabytes:.0f}"]


def bulk_scoring(folder):
    working = "Next we add the amounts that the problem gives, and then simplify the root. " * 25
    with (folder / "rollouts.jsonl").open("w", encoding="utf-8") as file:
        for row in range(ROLLOUTS):
            n = row // 8 + 2
            reply = f"{working}\\boxed{{\\frac{{\\sqrt{{{8 * n * n + row % 2}}}}}{{2}}}}"
            print(json.dumps({"id": n, "gold": f"{n}\\sqrt2", "response": reply}), file=file)
    cores = sorted(os.sched_getaffinity(0))
    for chosen in (cores[:1], cores):
        pinned = ["taskset", "-c", ",".join(map(str, chosen))]
        cost = measure(*pinned, MATHGLOT, "score", "rollouts.jsonl", cwd=folder)
        yield [len(chosen), f"{cost.wall:.0f}", f"{ROLLOUTS / cost.wall:,.0f}"]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        header = ["Attempts", "eval", "resume the last tenth", "score", "report", "Page"]
        print_table(header, (big_run(Path(scratch), *size) for size in SIZES))
        print_table([f"Report on {RUNS} runs", "CPU s", "MB"], many_runs(Path(scratch)))
        print_table(["Cores", "Wall s", "Rollouts a second"], list(bulk_scoring(Path(scratch))))
