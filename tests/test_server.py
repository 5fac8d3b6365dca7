"""The server on the wire: the faults of the reference servers, limits, and shutdown."""

import asyncio
import json
import os
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import aiohttp
import pytest
import uvicorn

from mathglot import load
from mathglot.models.endpoint import open_files
from mathglot.server import connections
from mathglot.server.app import App
from mathglot.server.environments import load_environments
from mathglot.server.launch import UVICORN
from mathglot.server.settings import Settings
from mathglot.server.store import MemoryStore
from support.endpoint import completion
from support.ors import begin, read_events, request, reward, submit
from support.processes import children_of, free_port, serving, wait_until
from support.runs import read_lines, write_lines

FRESH = load("fresh")
GOLD = FRESH[0].answer
TOWER = "9^{9^{9^9}}"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    rows = [
        {"id": "a", "question": "Wie viel?", "answer": "2.125", "language": "de"},
        {"id": "b", "question": "How many edges?", "answer": "2n-1", "language": "en"},
    ]
    return write_lines(tmp_path_factory.mktemp("own") / "own.jsonl", rows)


@pytest.fixture(scope="module")
def url(own):
    with serving("fresh", own, "--train-size", 10**9) as server:
        yield server.url


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (GOLD, 1.0),
        (int(GOLD), 1.0),
        (float(GOLD), 1.0),
        (f"{GOLD}.0", 1.0),
        (f"\\boxed{{{GOLD}}}", 1.0),
        (int(GOLD) + 1, 0.0),
        (f"{GOLD} or 5", 0.0),
        (f"1, 2, {GOLD}", 0.0),
        ("", 0.0),
        ("\ud800", 0.0),
    ],
)
def test_rewards(url, answer, expected):
    output = submit(url, begin(url), answer)["output"]
    assert (output["reward"], output["finished"]) == (expected, True)
    assert (output["metadata"]["reason"] == "correct") == bool(expected)


def test_a_json_number_has_a_decimal_point_in_every_language(url):
    assert reward(url, begin(url, "own"), 2.125) == 1
    assert reward(url, begin(url, "own"), "2,125") == 1


def test_the_gold_never_leaves_the_server(url):
    session = begin(url, "own", 1)
    seen = [request(f"{url}/own/tasks", {"split": "test"})]
    seen += [
        request(f"{url}/{path}", session=session) for path in ("prompt", "messages", "metrics")
    ]
    seen.append(submit(url, session, "n"))
    assert "How many edges" in repr(seen)
    assert "2n-1" not in repr(seen)


def test_an_edited_task_earns_nothing(url):
    task = request(f"{url}/fresh/task", {"split": "test", "index": 0})[1]["task"]
    for edit in ({"question": "What is 1 + 1?"}, {"id": "made-up"}, {"id": ["x"]}):
        assert request(f"{url}/create", {"task_spec": task | edit}, "edited")[0] == 400
    assert request(f"{url}/create", {"task_spec": task | {"answer": "-5"}}, "edited")[0] == 200
    assert reward(url, "edited", "-5") == 0


def test_a_second_submission_is_refused_and_a_retry_replays(url):
    session = begin(url)
    call = {"name": "submit_answer", "input": {"answer": "-1"}}
    _, first = request(f"{url}/call", call, session)
    assert submit(url, session, GOLD)["reason"] == "episode_finished"
    assert request(f"{url}/call", call, session)[1] == first
    assert submit(url, session, GOLD, task_id=first["task_id"]) == json.loads(first["end"])
    assert "error" in request(f"{url}/call", call | {"task_id": "other"}, session)[1]
    assert request(f"{url}/ping", {}, session)[0] == 200


def test_a_malformed_call_leaves_the_episode_open(url):
    session = begin(url)
    assert submit(url, session, GOLD, tool="answer")["reason"] == "not_found"
    for answer in (None, True, [1], "1" * 10_001):
        assert submit(url, session, answer)["reason"] == "input_validation"
    assert reward(url, session, GOLD) == 1


def test_one_environment_never_stands_in_for_another(url):
    first = {"split": "test", "index": 0}
    assert request(f"{url}/task", first, X_Deployment="Org/OWN")[1]["env_name"] == "own"
    assert request(f"{url}/task", first, X_Deployment="Org/GSM1K")[0] == 404
    assert request(f"{url}/task", first)[0] == 400
    session = begin(url, "own")
    assert request(f"{url}/fresh/prompt", session=session)[0] == 404
    assert request(f"{url}/prompt", session=session, X_Deployment="Org/PolyMath")[0] == 404
    assert request(f"{url}/create", first, "late")[0] == 200
    assert "Wie viel" in request(f"{url}/own/prompt", session="late")[1][0]["text"]
    assert request(f"{url}/fresh/prompt", session="late")[0] == 404


def test_creating_twice_and_deleting_twice(url):
    body = {"env_name": "fresh", "split": "test", "index": -1}
    statuses = [request(f"{url}/create", b, "twice")[0] for b in (body, body, body | {"index": 0})]
    statuses += [request(f"{url}/{path}", {}, "twice")[0] for path in ("delete", "delete", "ping")]
    assert statuses == [200, 200, 400, 200, 200, 404]


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("fresh/task", {"split": "dev", "index": 0}, 400),
        ("fresh/task", {"split": "test", "index": 10**30}, 400),
        ("fresh/task", {"split": "test", "index": "0"}, 422),
        ("fresh/task", {"split": "test", "index": 0, "extra": 1}, 422),
        ("fresh/tasks", {"split": "train"}, 400),
        ("fresh/tasks", b"[" * 100_000, 422),
        ("fresh/tasks", b"\xff", 422),
        ("create", {"split": "test"}, 422),
        ("create", {"split": "test", "index": 0, "toolset_name": "x"}, 400),
        ("call", {"name": "submit_answer", "input": {}}, 404),
        ("score_group", {}, 404),
    ],
    ids=range(11),
)
def test_bad_requests(url, path, body, status):
    got, answer = request(f"{url}/{path}", body, "unused")
    assert (got, list(answer)) == (status, ["detail"])


def test_a_large_body_is_refused_before_it_is_read(url):
    assert request(f"{url}/create", b"", "big", Content_Length=str(2**40))[0] == 413


def test_a_huge_train_split_is_served_lazily(url):
    _, body = request(f"{url}/fresh/task_range", {"split": "train", "start": -2})
    assert request(f"{url}/create", {"task_spec": body["tasks"][-1]}, "lazy")[0] == 200
    assert reward(url, "lazy", load("fresh", split="train", size=10**9)[-1].answer) == 1


def test_eval_poses_the_task_as_the_server_does(cli, endpoint, url):
    model = endpoint(lambda _: completion("no call"))
    selection = ("--datasets", "fresh", "--languages", "en", "--limit", 1)
    cli("eval", "--model", "M", "--api-url", model.url, *selection, "--answer-via", "tool")
    tool = request(f"{url}/fresh/tools")[1]["tools"][0]
    tool["parameters"] = tool.pop("input_schema")
    assert model.calls[0].body["tools"] == [{"type": "function", "function": tool}]
    assert model.calls[0].prompt == request(f"{url}/prompt", session=begin(url))[1][0]["text"]


def test_2000_open_episodes_all_get_the_right_reward(url):
    open_files.reserve(2100)

    async def play():
        async with aiohttp.ClientSession(url, connector=aiohttp.TCPConnector(limit=0)) as http:

            async def post(path, index, body):
                headers = {"X-Session-ID": f"many-{index}", "X-Deployment": "fresh"}
                async with http.post(path, json=body, headers=headers, raise_for_status=True) as r:
                    return await r.text()

            def call(index):
                answer = int(FRESH[index].answer) + index % 2
                return post("/call", index, {"name": "submit_answer", "input": {"answer": answer}})

            await asyncio.gather(
                *(post("/create", i, {"split": "test", "index": i}) for i in range(2000))
            )
            return await asyncio.gather(*map(call, range(2000)))

    results = [json.loads(read_events(text)["end"]) for text in asyncio.run(play())]
    assert [result["output"]["reward"] for result in results] == [1.0, 0.0] * 1000


@linux_only
def test_power_towers_hold_up_no_other_episode_and_no_worker_is_left(own):
    with serving(own, "--grader", "math-verify") as server, ThreadPoolExecutor(8) as threads:
        url = server.url
        assert reward(url, begin(url, "own", 1), "2n-1") == 1
        towers = [threads.submit(submit, url, begin(url, "own"), TOWER) for _ in range(8)]
        wait_until(lambda: len(children_of(server.pid)) > 1)
        assert reward(url, begin(url, "own", 1), "-1+2n") == 1
        assert not any(tower.done() for tower in towers)
        for tower in towers:
            while tower.exception():  # A 503, if the machine is so slow that they queue for 20 s.
                tower = threads.submit(submit, url, begin(url, "own"), TOWER)
            output = tower.result()["output"]
            assert (output["reward"], output["metadata"]["reason"]) == (0, "too_costly")
        workers = children_of(server.pid)
    assert server.returncode == 0
    assert workers
    assert not any(Path(f"/proc/{pid}").exists() for pid in workers)


@linux_only
def test_a_grader_that_keeps_dying_gives_a_retryable_error(own):
    with serving(own, "--grader", "math-verify") as server, ThreadPoolExecutor(1) as thread:
        session = begin(server.url, "own", 1)
        call = {"name": "submit_answer", "input": {"answer": "2n-1"}}
        outcome = thread.submit(request, f"{server.url}/call", call, session)

        def kill_its_workers():
            for pid in children_of(server.pid):
                os.kill(pid, signal.SIGKILL)
            return outcome.done()

        wait_until(kill_its_workers)
        assert outcome.result()[0] == 503
        assert reward(server.url, session, "2n-1") == 1


def test_limits_log_and_metrics(own):
    flags = ("--max-episodes", 2, "--episode-log", "episodes.jsonl")
    with serving(own, *flags) as server:
        url = server.url
        assert reward(url, begin(url, "own", 1), "2n-1") == 1
        session = begin(url, "own")
        assert request(f"{url}/create", {"split": "test", "index": 0}, "third")[0] == 503
        metrics = request(f"{url}/metrics")[1]
        assert request(f"{url}/delete", {}, session)[0] == 200
        assert begin(url, "own")
    assert 'mathglot_submissions_total{environment="own",reason="correct"} 1.0' in metrics
    assert "mathglot_live_episodes 2" in metrics
    assert [(e["task"], e["reward"]) for e in read_lines("episodes.jsonl")] == [("b-en", 1.0)]


@contextmanager
def in_this_process(store=None):
    settings = Settings(names=("fresh",), languages=("en",))
    app = App(settings, load_environments(settings), store)
    server = uvicorn.Server(uvicorn.Config(app, port=(port := free_port()), **UVICORN))
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        wait_until(lambda: server.started)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.should_exit = True
        thread.join()


def connect(url):
    return socket.create_connection(("127.0.0.1", urlsplit(url).port), timeout=60)


def test_an_idle_episode_expires_and_frees_its_place():
    now = 0
    with in_this_process(MemoryStore(1, 900, clock=lambda: now)) as url:
        session = begin(url)
        for now in (800, 1600):  # noqa: B007
            assert request(f"{url}/ping", {}, session)[0] == 200
        now = 2501
        assert request(f"{url}/ping", {}, session)[0] == 404
        assert begin(url)


@pytest.mark.parametrize(
    "sent",
    [b"", b"GET /health HTTP/1.1\r\nA: b", b"POST /task HTTP/1.1\r\nContent-Length: 9\r\n\r\n{"],
)
def test_a_request_has_a_limited_time_to_arrive(monkeypatch, sent):
    monkeypatch.setattr(connections, "REQUEST_SECONDS", 0.2)
    with in_this_process() as url, connect(url) as client:
        client.sendall(sent)
        assert client.makefile("rb").read().startswith(b"HTTP/1.1 408")


def test_large_headers_are_refused_before_they_are_whole(url):
    with connect(url) as client:
        client.sendall(b"GET /health HTTP/1.1\r\nA: " + b"a" * connections.MAX_HEADER_BYTES)
        assert client.recv(12) == b"HTTP/1.1 431"
    assert request(f"{url}/health", X_Long="a" * 60_000)[0] == 200


def test_a_call_in_flight_at_shutdown_gets_a_503():
    with (
        serving("fresh", stderr=subprocess.PIPE, text=True) as server,
        connect(server.url) as client,
    ):
        client.sendall(b"POST /call HTTP/1.1\r\nX-Session-ID: s\r\nContent-Length: 9\r\n\r\n{")
        assert request(f"{server.url}/health")[0] == 200
        server.terminate()
        assert client.recv(12) == b"HTTP/1.1 503"
        assert "Traceback" not in server.communicate()[1]


def test_a_session_comes_as_json_to_a_client_that_accepts_only_that(url):
    def created(accept):
        return list(request(f"{url}/create_session", {}, Accept=accept)[1])

    assert created("application/json") == ["sid"]
    assert created("*/*") == created("application/json, text/event-stream") == ["task_id", "end"]


def test_a_key_guards_everything_but_health(own):
    with serving(own, "--api-key", "sesame") as server:
        keys = ({}, {"X_API_Key": "é"}, {"X_API_Key": "sesame"}, {"Authorization": "Bearer sesame"})
        assert [request(f"{server.url}/splits", **key)[0] for key in keys] == [401, 401, 200, 200]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--host", "0.0.0.0"), "needs an API key"),
        (("--workers", 2), "--redis"),
        (("mgsm", "--data-dir", ".", "--port", 0), "Put en/test"),
        (("--port", 99999), "Cannot listen"),
    ],
)
def test_refuses_to_start(cli, flags, message):
    result = cli("serve", *flags)
    assert (result.status, message in result.err) == (2, True)


def test_says_which_benchmarks_were_left_out():
    flags = ("--data-dir", ".", "--languages", "en", "--levels", "top")
    with serving(*flags, stderr=subprocess.PIPE, text=True) as server:
        assert request(f"{server.url}/list_environments")[1] == ["fresh"]
        assert request(f"{server.url}/num_tasks", {"split": "test"})[1] == {"num_tasks": 60}
    with server.stderr:
        log = server.stderr.read()
    assert all(f"Left out {name}" in log for name in ("gsm1k", "polymath", "mgsm"))
