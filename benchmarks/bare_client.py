"""The floor for any harness: bare_client.py URL PROMPTS.json sends them, and does nothing else."""

import asyncio
import json
import sys
from pathlib import Path

import aiohttp


async def send(session, url, prompts):
    for messages in prompts:
        body = {"model": "instant", "messages": messages, "temperature": 0}
        async with session.post(url, json=body) as response:
            await response.json()


async def main(url, path):
    prompts = iter(json.loads(Path(path).read_bytes()))
    async with aiohttp.ClientSession() as session:
        await asyncio.gather(*(send(session, url, prompts) for _ in range(64)))


asyncio.run(main(*sys.argv[1:]))
