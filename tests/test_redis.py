"""Replicas that share a real Redis."""

import re
import select
import socket
import socketserver
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import pytest

from mathglot import load
from support import module, program
from support.ors import begin, request, reward, submit
from support.processes import free_port, running, serving, wait_until
from support.runs import read_lines

GOLD = load("fresh")[0].answer


@contextmanager
def redis(port):
    module("redis")
    command = [program("redis-server", "valkey-server"), "--port", port, "--bind", "127.0.0.1"]
    with running([*command, "--save", ""], stdout=subprocess.DEVNULL):
        wait_until(lambda: socket.create_connection(("127.0.0.1", port)).close() is None)
        yield f"redis://127.0.0.1:{port}"


@pytest.fixture
def address():
    with redis(free_port()) as url:
        yield url


def test_an_episode_outlives_its_replica(address):
    with serving("fresh", "--redis", address) as one, serving("fresh", "--redis", address) as other:
        session = begin(one.url)
        prompt = request(f"{one.url}/prompt", session=session)
        one.kill()
        assert request(f"{other.url}/prompt", session=session) == prompt
        assert reward(other.url, session, GOLD) == 1


def test_exactly_one_of_two_racing_submissions_counts(address):
    flags = ("fresh", "--redis", address, "--episode-log", "log.jsonl")
    with (
        serving(*flags) as one,
        serving(*flags, "--workers", 2) as two,
        ThreadPoolExecutor(2) as pool,
    ):
        for _ in range(60):
            session = begin(one.url)
            results = list(pool.map(submit, (one.url, two.url), [session] * 2, (GOLD, "-1")))
            assert sorted(result["ok"] for result in results) == [False, True]
            assert submit(two.url, session, GOLD) == results[0]
        metrics = request(f"{one.url}/metrics")[1] + request(f"{two.url}/metrics")[1]
    assert len(read_lines("log.jsonl")) == 60
    assert sum(map(float, re.findall(r"submissions_total\{.*\} (\S+)", metrics))) == 60


def advance_clock(address, seconds):
    """Redis keeps the time, so every deadline in it is moved instead."""
    with module("redis").Redis.from_url(address) as client:
        for key in client.keys("*episode:*"):
            client.pexpire(key, client.pttl(key) - 1000 * seconds)
        for session in client.zrange("{mathglot}:v1:live", 0, -1):
            client.zincrby("{mathglot}:v1:live", -1000 * seconds, session)


def test_capacity_and_expiry_are_shared(address):
    flags = ("fresh", "--redis", address, "--max-episodes", 1, "--idle-timeout", 900)
    with serving(*flags) as one, serving(*flags) as other:
        session = begin(one.url)
        assert request(f"{other.url}/create", {"split": "test", "index": 0}, "more")[0] == 503
        advance_clock(address, 901)
        assert request(f"{other.url}/ping", {}, session)[0] == 404
        assert request(f"{one.url}/delete", {}, begin(other.url))[0] == 200
        assert begin(one.url)


def test_with_redis_down_clients_get_503_until_it_is_back():
    port = free_port()
    first = redis(port)
    with serving("fresh", "--redis", first.__enter__()) as server:
        session = begin(server.url)
        first.__exit__(None, None, None)
        call = {"name": "submit_answer", "input": {"answer": GOLD}}
        assert request(f"{server.url}/call", call, session)[0] == 503
        assert request(f"{server.url}/health")[0] == 503
        with redis(port):
            assert request(f"{server.url}/call", call, session)[0] == 404
            assert reward(server.url, begin(server.url), GOLD) == 1


@contextmanager
def forwarding(target):
    """Stands in for a name that follows the primary: each new connection goes to `target()`."""

    class Forward(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", target())) as upstream, suppress(OSError):
                other = {upstream: self.request, self.request: upstream}
                while data := (ready := select.select(other, [], [])[0][0]).recv(65536):
                    other[ready].sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Forward) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"redis://127.0.0.1:{server.server_address[1]}"
        server.shutdown()


def test_after_a_failover_the_server_finds_the_new_primary():
    primary = old = free_port()
    with (
        redis(old) as demoted,
        redis(new := free_port()),
        forwarding(lambda: primary) as name,
        serving("fresh", "--redis", name) as server,
    ):
        assert reward(server.url, begin(server.url), GOLD) == 1
        primary = new
        with module("redis").Redis.from_url(demoted) as client:
            client.replicaof("127.0.0.1", new)
        assert reward(server.url, begin(server.url), GOLD) == 1
