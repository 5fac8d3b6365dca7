"""Seeded faults. After resuming, each attempt is recorded once and the summary is undisturbed."""

import asyncio
import os
import random
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pytest
from aiohttp import web

from mathglot.models.endpoint.replies import MAX_REPLY_BYTES
from support.endpoint import completion, delta, error, events
from support.processes import MATHGLOT, children_of, running, wait_until
from support.runs import doubles, evaluate, number_in, read_json, records, solve, write_lines

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses signals, limits and /proc")

COUNT = 150


def model(call):
    return (solve(call) if number_in(call) % 3 else r"\boxed{-1}") + " \ud83d"


def summary(folder):
    def timeless(value):
        if not isinstance(value, dict):
            return value
        return {key: timeless(each) for key, each in value.items() if key != "median_latency"}

    return timeless(read_json(f"{folder}/summary.json"))


def assert_undisturbed(endpoint, **settings):
    replies = Counter(record["problem"] for record in records() if record["error"] is None)
    assert replies == {f"{n}-en": 1 for n in range(1, COUNT + 1)}
    evaluate(endpoint(model).url, COUNT, work_dir="calm", **settings)
    assert summary("run") == summary("calm")


def command(url, *flags):
    if Path("run/run.json").exists():
        return [*MATHGLOT, "eval", "--use-cache", "run"]
    task = ["--model", "org/M", "--api-url", url, "--datasets", doubles(".", COUNT)]
    return [*MATHGLOT, "eval", *task, "--work-dir", "run", "--no-timestamp", *flags]


def limited(name, value):
    import resource

    return lambda: resource.setrlimit(getattr(resource, name), (value, value))


@pytest.mark.parametrize("stream", [False, True])
def test_an_endpoint_with_every_fault(endpoint, stream):
    dice = random.Random(7)

    async def script(call):
        match dice.randrange(20):
            case 0:
                return error(429, "slow down", {"Retry-After": "0"})
            case 1:
                return error(dice.choice((500, 502, 503)), "oops")
            case 2:
                call.request.transport.abort()
            case 3:
                await asyncio.sleep(30)
            case 4:
                return events(delta(content=r"\boxed{0}"))
            case 5:
                return error(200, "overloaded")
            case 6:
                return web.Response(text='{"choices": [{"mess', content_type="application/json")
            case 7 if call.number < 60:
                return completion("x" * (MAX_REPLY_BYTES + 1))
        return model(call)

    url = endpoint(script).url
    settings = {"retries": 2, "retry_interval": 0, "timeout": 0.5, "stream": stream}
    assert not evaluate(url, COUNT, generation_config=settings, eval_batch_size=32).complete
    resumed = (evaluate(url, COUNT, generation_config=settings, use_cache="run") for _ in range(12))
    assert any(each.complete for each in resumed)
    assert_undisturbed(endpoint)


async def slow_model(call):
    await asyncio.sleep(0.05)
    return model(call)


def test_kill_9_at_random_moments(endpoint):
    server, dice = endpoint(slow_model), random.Random(11)
    for _ in range(4):
        moment = len(server.calls) + dice.randrange(1, 25)
        with running(command(server.url)) as process:
            wait_until(lambda moment=moment: len(server.calls) >= moment)
            time.sleep(dice.random() / 20)
            process.kill()
    subprocess.run(command(server.url), check=True)
    assert len(server.calls) <= COUNT + 4 * 8  # Only what was in flight is asked for again.
    assert_undisturbed(endpoint)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_ctrl_c_and_its_like(endpoint, number):
    server = endpoint(slow_model)
    # A shell starts background jobs with some signals ignored, and children inherit that.
    options = {"preexec_fn": lambda: signal.signal(number, signal.SIG_DFL)}
    with running(command(server.url), stderr=subprocess.PIPE, text=True, **options) as process:
        wait_until(lambda: len(server.calls) > 20)
        process.send_signal(number)
        _, message = process.communicate()
    assert (process.returncode, "Traceback" in message) == (130, False)
    assert "mathglot eval --use-cache run" in message
    assert summary("run")["complete"] is False
    subprocess.run(command(server.url), check=True)
    assert_undisturbed(endpoint)


def test_sigterm_leaves_no_partial_file():
    export = [*MATHGLOT, "data", "export", "fresh", "--size", 10**6, "--output", "big.jsonl"]
    with running(export, stderr=subprocess.DEVNULL) as process:
        wait_until(lambda: list(Path().glob(".*.partial")))
    assert (process.returncode, list(Path().iterdir())) == (130, [])


@pytest.mark.parametrize("failures", [0, 1])
def test_a_closed_pipe_changes_neither_the_run_nor_its_status(endpoint, failures):
    server = endpoint(lambda call: error(400, "no") if call.number < failures else model(call))
    reader, writer = os.pipe()
    os.close(reader)
    # The repeats bring a warning, so that the pipe is met before any request is made.
    result = subprocess.run([*command(server.url), "--repeats", "2"], stdout=writer, stderr=writer)
    os.close(writer)
    assert (result.returncode, len(server.calls)) == (failures, 2 * COUNT)


def test_attempts_are_planned_one_at_a_time(endpoint):
    server = endpoint(lambda _: error(402, "no credit"))
    task = ["--model", "M", "--api-url", server.url, "--datasets", "fresh", "--repeats", "10000"]
    small = {"preexec_fn": limited("RLIMIT_DATA", 2**30), "capture_output": True, "text": True}
    assert "out of credit" in subprocess.run([*MATHGLOT, "eval", *task], **small).stderr


def test_generated_problems_are_made_only_as_far_as_the_limit(cli, endpoint):
    server = endpoint(lambda _: "1")
    task = ("eval", "--model", "M", "--api-url", server.url, "--datasets", "fresh")
    task += ("--languages", "en", "de", "--dataset-args", '{"fresh": {"size": 1000000000}}')
    assert "keeps 10 of 2,000,000,000" in cli(*task, "--limit", 5).out
    assert "Lower size" in cli(*task).err
    assert len(server.calls) == 10


@pytest.mark.parametrize(
    ("name", "nested"),
    [
        ("a.yaml", "[" * 5000 + "]" * 5000),
        ("a.json", "[" * 100_000 + "]" * 100_000),
        ("a.yaml", "[" * 300 + "]" * 300),
        ("a.yaml", "&self [*self]"),
    ],
    ids=range(4),
)
def test_very_deep_settings_are_a_clear_error(cli, name, nested):
    Path(name).write_text('{"generation_config": {"extra_body": {"a": %s}}}' % nested, "utf-8")  # noqa: UP031
    result = cli("eval", "--config", name)
    assert (result.status, "levels" in result.err) == (2, True)


def test_a_full_disk(endpoint):
    url = endpoint(model).url
    full = {"preexec_fn": limited("RLIMIT_FSIZE", 30_000), "capture_output": True, "text": True}
    result = subprocess.run(command(url), **full, env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"})
    assert (result.returncode, "Traceback" in result.stderr) == (1, False)
    assert "disk space" in result.stderr
    subprocess.run(command(url), check=True)
    assert_undisturbed(endpoint)


def test_a_killed_grader_costs_no_reply(endpoint):
    server = endpoint(model)
    with running(command(server.url, "--grader", "math-verify")) as process:
        wait_until(lambda: len(server.calls) == COUNT)  # All arrive before the first verdict.

        def kill_its_workers():
            for pid in children_of(process.pid):
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            return process.poll() is not None

        wait_until(kill_its_workers)
    subprocess.run(command(server.url), check=True)
    assert len(server.calls) == COUNT
    assert_undisturbed(endpoint, grader="math-verify")


def test_the_open_file_limit_is_named(endpoint):
    flags = command(endpoint(model).url, "--eval-batch-size", "1024")
    options = {"preexec_fn": limited("RLIMIT_NOFILE", 128), "capture_output": True, "text": True}
    result = subprocess.run(flags, **options)
    assert (result.returncode, "open-file limit is 128" in result.stderr) == (2, True)


def test_input_past_the_limits_is_refused_under_a_memory_cap(endpoint):
    async def endless(call):
        response = web.StreamResponse(headers={"Content-Type": "application/json"})
        await response.prepare(call.request)
        for _ in range(2000):
            await response.write(b" " * 2**20)
        return response

    capped = {
        "preexec_fn": limited("RLIMIT_DATA", 700 * 2**20),
        "capture_output": True,
        "text": True,
    }
    flags = ("--limit", "1", "--generation-config", "retries=1")
    assert (
        "over the limit of 16 MiB"
        in subprocess.run(command(endpoint(endless).url, *flags), **capped).stderr
    )
    with write_lines(Path("huge.jsonl"), [{"gold": 1, "response": "1" * 5000}]).open("ab") as file:
        file.truncate(2**30)
    result = subprocess.run([*MATHGLOT, "score", "huge.jsonl"], **capped)
    assert (result.returncode, "line 2: longer than the limit" in result.stderr) == (2, True)
