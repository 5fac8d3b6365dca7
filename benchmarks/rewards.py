"""What cheating earns, what the language reward costs, and the throughput of POST /grade.

    python benchmarks/rewards.py

The data comes from MATHGLOT_DATA, and real replies from MATHGLOT_CASES.
"""

import asyncio
import json
import logging
import os
import sys
import time
import timeit
from pathlib import Path
from statistics import fmean

import aiohttp
from math_verify import parse, verify
from measure import HERE, MATHGLOT, cpu_so_far, print_table, server

from mathglot import load
from mathglot.rewards import trl_language_reward, trl_reward, trl_strict_reward

sys.path.append(str(HERE.parent / "tests"))
from support.cheats import CHEATS, honest


def cheating():
    rows = []
    for name, policy in {"solve it": honest, **CHEATS}.items():
        plays = [(p.question, reply, p.answer) for p in load("math500") if (reply := policy(p))]
        questions, replies, golds = zip(*plays, strict=True)
        earned = [f(questions, replies, answer=golds) for f in (trl_strict_reward, trl_reward)]
        earned.append([verify(parse(f"${gold}$"), parse(reply)) for _, reply, gold in plays])
        rows.append([name, len(plays), *(f"{fmean(map(bool, each)):.1%}" for each in earned)])
    print_table(["Policy", "Problems", "Strict", "Default", "math-verify"], rows)


def language_cost():
    rows = []
    for code in ("de", "zh", "bn"):
        text = "\n".join(p.question for p in load("polymath", languages=[code], levels=["high"]))
        reply = text.encode()[:10_000].decode(errors="ignore")
        timer = timeit.Timer(lambda r=reply, c=code: trl_language_reward(None, [r], language=[c]))
        rows.append([code, f"{min(timer.repeat(5, 100)) * 10:.2f}"])
    print_table(["10 KB of prose and formulas in", "ms"], rows)


async def throughput():
    lines = (Path(os.environ["MATHGLOT_CASES"]) / "real.jsonl").read_bytes().splitlines()
    items = [
        {key: row[key] for key in ("gold", "response", "lang")} for row in map(json.loads, lines)
    ]
    rows = []
    with server(MATHGLOT, "serve", "fresh", "--grader", "strict", "--port") as (url, pid):
        async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=32)) as session:

            async def post(body):
                async with session.post(f"{url}/grade", json=body, raise_for_status=True) as answer:
                    return await answer.json()

            await asyncio.gather(*map(post, items))
            for size in (1, 64):
                bodies = [items[i : i + size] for i in range(0, len(items), size)] * 5
                cpu, wall = cpu_so_far(pid), time.monotonic()
                await asyncio.gather(*map(post, bodies))
                cpu, wall, count = cpu_so_far(pid) - cpu, time.monotonic() - wall, 5 * len(items)
                rows.append([size, f"{count / wall:,.0f}", f"{cpu / count * 1e6:.0f}"])
    print_table(["Replies a request", "Replies a second", "Server CPU µs a reply"], rows)


if __name__ == "__main__":
    logging.disable(logging.CRITICAL)
    cheating()
    language_cost()
    asyncio.run(throughput())
