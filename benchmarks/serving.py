"""Server CPU for each episode, beside the openreward SDK's server, driven by the SDK's client.

    python benchmarks/serving.py

The data comes from MATHGLOT_DATA. The CPU of grading workers counts as the server's.
"""

import asyncio
import logging
import os
import sys

from measure import HERE, MATHGLOT, cpu_so_far, print_table, server
from openreward import AsyncOpenReward

from mathglot import load

EPISODES = 500
AT_ONCE = 32


async def play(url, pid, name, tool):
    os.environ.update(OPENREWARD_SESSION_URL=url, OPENREWARD_API_URL=url)
    environment = AsyncOpenReward(api_key="none").environments.get(name=name)
    tasks, problems = await environment.list_tasks("test"), load(name)
    room = asyncio.Semaphore(AT_ONCE)

    async def episode(index):
        # Every other answer is another problem's gold: well formed, and nearly always wrong.
        answer = problems[index - index % 2].answer
        async with room, environment.session(task=tasks[index]) as session:
            await session.get_prompt()
            return (await session.call_tool(tool, {"answer": answer})).reward

    # A first round pays for imports and for starting workers, which are no episode's cost.
    await asyncio.gather(*map(episode, range(EPISODES)))
    before = cpu_so_far(pid)
    rewards = await asyncio.gather(*map(episode, range(EPISODES, 2 * EPISODES)))
    return (cpu_so_far(pid) - before) / EPISODES * 1000, sum(rewards)


async def main():
    rows = []
    for name, tool, graders in (
        ("mgsm", "submit_answer", ["auto"]),
        ("polymath", "answer", ["auto", "math-verify"]),
    ):
        with server(sys.executable, HERE / "reference_server.py", name) as reference:
            theirs, rewarded = await play(*reference, name, tool)
        rows.append([name, "openreward SDK", f"{theirs:.1f}", "1", f"{rewarded:.0f}"])
        for grader in graders:
            with server(MATHGLOT, "serve", name, "--grader", grader, "--port") as ours:
                cost, rewarded = await play(*ours, name, tool)
            figures = [f"{cost:.1f}", f"{cost / theirs:.2f}", f"{rewarded:.0f}"]
            rows.append([name, f"mathglot, {grader}", *figures])
    print_table(
        ["Environment", "Server", "CPU ms an episode", "Ratio", f"Rewarded of {EPISODES}"], rows
    )


if __name__ == "__main__":
    logging.disable(logging.CRITICAL)
    asyncio.run(main())
