"""Run by the Python that has verifiers: the task set's reward for each (problem, reply) given."""

import asyncio
import json
import sys
from types import SimpleNamespace

from mathglot_taskset import Config, MathglotTaskset


async def main():
    tasks = {t.data.id: t for t in MathglotTaskset(Config(benchmark="math500", split="test"))}
    # Whole episodes take a process each, which is too slow for thousands.
    return [
        await tasks[name].solved(SimpleNamespace(assistant_messages=[], last_reply=reply, info={}))
        for name, reply in json.load(sys.stdin)
    ]


if __name__ == "__main__":
    print(json.dumps(asyncio.run(main())))
