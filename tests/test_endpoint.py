"""How endpoints differ and fail."""

import asyncio
import json
import time
from email.utils import formatdate
from pathlib import Path

import pytest
from aiohttp import web

from mathglot.errors import InputError, RunStoppedError
from mathglot.models.endpoint import failures, replies
from mathglot.models.endpoint.failures import Trouble
from support.endpoint import completion, delta, error, events
from support.processes import free_port
from support.runs import doubles, evaluate, number_in, read_json, records, solve

KEY = "sk-very-secret-key"


def test_sends_the_minimum(endpoint):
    server = endpoint(solve)
    evaluate(server.url, 1, generation_config="max_tokens=50")
    body = server.calls[0].body
    assert body | {"messages": None} == {
        "model": "org/M", "messages": None, "temperature": 0, "max_tokens": 50,
    }  # fmt: skip
    record = records()[0]
    assert record["prompt"] == body["messages"]
    assert record["model"] == "served-name"
    assert record["usage"] == {"input_tokens": 11, "output_tokens": 7}


def test_passes_every_generation_setting(endpoint):
    server = endpoint(solve)
    plain = {
        "temperature": 0.6,
        "top_p": 0.9,
        "top_k": 20,
        "min_p": 0.05,
        "reasoning_effort": "low",
    }
    extras = {"stop_seqs": ["END"], "extra_body": {"typical_p": 0.1}, "extra_headers": {"X-A": "b"}}
    evaluate(server.url, 1, repeats=3, generation_config={**plain, **extras, "seed": 7})
    assert sorted(call.body["seed"] for call in server.calls) == [7, 8, 9]
    assert server.calls[0].body.items() >= {**plain, "stop": ["END"], "typical_p": 0.1}.items()
    assert server.calls[0].request.headers["X-A"] == "b"


@pytest.mark.parametrize("suffix", ["", "/", "/v1", "/v1/", "/v1/chat/completions"])
def test_finds_the_route(endpoint, suffix):
    assert evaluate(endpoint(solve).root + suffix, 20).outcomes["correct"] == 20


def test_keeps_an_azure_path_and_query(endpoint):
    server = endpoint(solve, route="/openai/deployments/d/chat/completions")
    evaluate(f"{server.root}/openai/deployments/d?api-version=1", 1, api_key=KEY)
    request = server.calls[0].request
    assert (request.query["api-version"], request.headers["api-key"]) == ("1", KEY)


def test_uses_a_proxy_from_the_environment(endpoint, monkeypatch):
    proxy = endpoint(solve)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", proxy.root)
    assert evaluate(f"http://127.0.0.1:{free_port()}/v1").outcomes["correct"] == 4


def test_adapts_to_a_reasoning_model(endpoint):
    def script(call):
        if "max_tokens" in call.body:
            return error(400, "Unsupported parameter: 'max_tokens'.", param="max_tokens")
        if "temperature" in call.body:
            return error(400, "Unsupported value.", param="temperature", code="unsupported_value")
        return solve(call)

    server = endpoint(script)
    assert evaluate(server.url, 40, generation_config={"max_tokens": 9}).outcomes["correct"] == 40
    assert read_json("run/run.json")["sent"] == {"max_completion_tokens": 9}
    assert len(server.calls) <= 40 + 2 * 8


def test_never_drops_a_chosen_temperature(endpoint):
    server = endpoint(lambda _: error(400, "'temperature' does not support 0.5"))
    with pytest.raises(InputError, match="temperature that you set"):
        evaluate(server.url, generation_config={"temperature": 0.5})


@pytest.mark.parametrize("field", ["reasoning", "reasoning_content"])
@pytest.mark.parametrize("stream", [False, True])
def test_keeps_reasoning_but_does_not_grade_it(endpoint, field, stream):
    thought = {field: r"\boxed{2}"}
    reply = events(delta(**thought), delta("stop")) if stream else completion(None, **thought)
    summary = evaluate(endpoint(lambda _: reply).url, 1, stream=stream)
    assert summary.outcomes["no_answer"] == 1
    assert records()[0]["reasoning"] == r"\boxed{2}"


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("So far we have 2", "truncated"),
        (None, "truncated"),
        (r"<think>maybe \boxed{2}. But first, let me", "truncated"),
        (r"Maybe \boxed{2}. Wait, let me redo", "truncated"),
        ("The answer is 2.\n\nQuestion: Tom has 3", "correct"),
        (r"So it is \boxed{2}.", "correct"),
        (r"\boxed{2}</think>So the answer is \boxed{", "truncated"),
        (r"Hm.</think>\boxed{2}. Let me explain why", "correct"),
        (r"<think>hm</think>\boxed{3}. Because", "wrong"),
    ],
)
def test_a_reply_cut_off_must_have_given_its_answer(endpoint, content, reason):
    server = endpoint(lambda _: completion(content, "length"))
    summary = evaluate(server.url, 1)
    assert (summary.outcomes[reason], summary.n, len(server.calls)) == (1, 1, 1)


def test_streams(endpoint):
    server = endpoint(solve)
    assert evaluate(server.url, stream=True).outcomes["correct"] == 4
    assert server.calls[0].body["stream_options"] == {"include_usage": True}
    assert records()[0]["usage"]["output_tokens"] == 7


def test_a_stream_may_split_a_character_hold_long_events_and_lack_usage(endpoint):
    parts = ("\ud83d", "\ude00 \udc00" + "x" * 300_000, r" \boxed{2}")
    server = endpoint(lambda _: events(*(delta(content=part) for part in parts), delta("stop")))
    summary = evaluate(server.url, 1, stream=True)
    assert records()[0]["reply"].startswith("😀 \ufffdxx")
    assert (summary.outcomes["correct"], summary.usage.mean_output_tokens) == (1, None)


@pytest.mark.parametrize(
    "fault",
    [
        lambda: error(500, "oops"),
        lambda: error(408, "slow"),
        lambda: error(402, "soon", {"Retry-After": "0"}),
        lambda: error(200, "overloaded", code=502),
        lambda: completion(r"\boxed{0}", "abort"),
        lambda: web.json_response({"choices": []}),
        lambda: web.Response(text='{"choices": [', content_type="application/json"),
        lambda: events(delta(content=r"\boxed{0}"), "data: [DONE]"),
        lambda: events(delta(content="a"), {"error": {"message": "lost"}}),
    ],
)
def test_retries_passing_faults(endpoint, fault):
    server = endpoint(lambda call: fault() if call.number < 2 else solve(call))
    assert evaluate(server.url, 1).outcomes["correct"] == 1


@pytest.mark.parametrize(
    ("fault", "tries"),
    [
        (lambda: error(400, "This model's maximum context length is 9. Lower max_tokens."), 1),
        (lambda: error(400, "flagged"), 1),
        (lambda: error(404, "gone"), 1),
        (lambda: error(503, "busy"), 3),
    ],
)
def test_one_failure_is_counted_apart_and_stops_nothing(endpoint, fault, tries):
    server = endpoint(lambda call: fault() if number_in(call) == 1 else solve(call))
    settings = {"retries": 3, "retry_interval": 0, "max_tokens": 5}
    summary = evaluate(server.url, eval_batch_size=1, generation_config=settings)
    assert (summary.n, summary.accuracy.value, summary.outcomes["failed"]) == (3, 1, 1)
    assert not summary.complete
    assert len(server.calls) == 3 + tries


def test_refuses_an_oversized_reply(endpoint, monkeypatch):
    monkeypatch.setattr(replies, "MAX_REPLY_BYTES", 2**20)
    evaluate(endpoint(lambda _: "x" * 2**21).url, 1)
    assert "over the limit of 1 MiB" in records()[0]["error"]


@pytest.mark.parametrize(
    ("fault", "advice"),
    [
        (lambda: error(401, f"Incorrect key {KEY}"), "--api-key"),
        (
            lambda: web.json_response([{"error": {"message": "API key not valid"}}], status=400),
            "key",
        ),
        (lambda: error(404, "The model `M` does not exist"), "--model"),
        (lambda: error(400, "M is not a valid model ID"), "--model"),
        (lambda: web.Response(text="<html>", content_type="text/html"), "--api-url"),
    ],
)
def test_a_wrong_setup_stops_at_once_and_leaves_nothing(cli, endpoint, fault, advice):
    server = endpoint(lambda _: fault())
    arguments = ("--api-url", server.url, "--api-key", KEY, "--datasets", doubles(".", 500))
    result = cli("eval", "--model", "M", *arguments)
    assert (result.status, advice in result.err, KEY in result.err) == (2, True, False)
    assert len(server.calls) < 20
    assert not list(Path("outputs").iterdir())


def test_a_closed_port_stops_the_run():
    with pytest.raises(InputError, match="--api-url"):
        evaluate(f"http://127.0.0.1:{free_port()}/v1", 1)


def test_no_credit_stops_resumably(endpoint):
    broke = error(429, "quota", code="credit_balance_exhausted")
    server = endpoint(lambda call: broke if call.number == 2 else solve(call))
    with pytest.raises(RunStoppedError, match="credit"):
        evaluate(server.url, eval_batch_size=1)
    assert read_json("run/summary.json")["complete"] is False
    assert evaluate(server.url, use_cache="run").complete
    assert len(server.calls) == 5


def test_no_key_is_stored_or_printed(cli, endpoint, monkeypatch):
    server = endpoint(lambda c: error(500, f"{KEY}1 {KEY}2") if number_in(c) == 1 else solve(c))
    monkeypatch.setenv("OPENAI_API_KEY", KEY + "1")
    secret = {"extra_headers": {"X-Token": KEY + "2"}, "extra_body": {"api_key": KEY}, "retries": 1}
    command = ("eval", "--model", "M", "--api-url", f"{server.url}?key={KEY}3")
    command += ("--datasets", doubles(".", 3), "--generation-config", json.dumps(secret))
    printed = repr([cli(*command), cli(*command, "--dry-run"), cli(*command, f"--api-kye={KEY}")])
    assert server.calls[0].request.headers["Authorization"] == f"Bearer {KEY}1"
    stored = b"".join(path.read_bytes() for path in Path("outputs").glob("*/*"))
    assert stored
    assert KEY not in printed + stored.decode()


@pytest.mark.parametrize(
    ("headers", "body", "seconds"),
    [
        ({"retry-after-ms": "250", "retry-after": "9"}, "", 0.25),
        ({"retry-after": "1.5"}, "", 1.5),
        (
            {},
            '[{"error": {"message": "exceeded your quota", "details": [{"retryDelay": "7s"}]}}]',
            7,
        ),
        ({"retry-after": "soon"}, "", None),
    ],
)
def test_reads_retry_hints(headers, body, seconds):
    found = failures.from_response(429, headers, body)
    assert (found.kind, found.wait) == (Trouble.RATE_LIMIT, seconds)


def test_reads_a_date_to_retry_at():
    headers = {"retry-after": formatdate(time.time() + 3600, usegmt=True)}
    assert failures.from_response(503, headers, "").wait == pytest.approx(3600, abs=60)


def test_slows_down_under_rate_limits_and_finishes(endpoint):
    async def script(call):
        if server.in_flight > 3:
            return error(429, "slow down", {"retry-after-ms": "30"})
        await asyncio.sleep(0.01)
        return solve(call)

    server = endpoint(script)
    summary = evaluate(server.url, 300, eval_batch_size=64, generation_config={})
    assert summary.outcomes["correct"] == 300
    assert len(server.calls) < 300 * 5  # At full speed each request would be refused 20 times.


def test_keeps_to_a_request_rate(endpoint):
    started = time.monotonic()
    evaluate(endpoint(solve).url, 11, request_rate=20)
    assert time.monotonic() - started >= 0.5


def test_holds_1024_requests_in_flight(endpoint):
    from mathglot.models.endpoint import open_files

    open_files.reserve(2200)  # Both ends of each connection are in this process.
    everyone = asyncio.Event()

    async def script(call):
        if server.in_flight == 1024:
            everyone.set()
        await asyncio.wait_for(everyone.wait(), 60)
        return solve(call)

    server = endpoint(script)
    assert evaluate(server.url, 1100, eval_batch_size=1024).outcomes["correct"] == 1100
    assert server.most_in_flight == 1024


def test_urls_share_the_load_and_outlive_each_other(endpoint):
    def dying(call):
        if call.number >= 30:
            call.request.transport.abort()
        return solve(call)

    steady, lost = endpoint(solve), endpoint(dying)
    urls = [f"http://127.0.0.1:{free_port()}/v1", steady.url, lost.url]
    assert evaluate(urls, 200).outcomes["correct"] == 200
    assert len(steady.calls) == 170


def test_one_filtered_problem_stops_nothing_however_often_it_is_sent(endpoint):
    server = endpoint(lambda c: error(403, "flagged") if number_in(c) == 1 else solve(c))
    summary = evaluate(server.url, 5, repeats=8, eval_batch_size=1)
    assert (summary.outcomes["correct"], summary.outcomes["failed"]) == (32, 8)


def test_an_endpoint_that_only_ever_fails_stops_the_run_and_blocks_no_resuming(endpoint):
    server = endpoint(lambda c: error(502, "down") if number_in(c) <= 10 else solve(c))
    settings = {"eval_batch_size": 1, "generation_config": {"retries": 1}}
    with pytest.raises(RunStoppedError, match="8 requests in a row"):
        evaluate(server.url, 30, **settings)
    assert evaluate(server.url, 30, use_cache="run", **settings).outcomes["correct"] == 20


def test_a_refusal_that_quotes_the_prompt_changes_no_setting(endpoint):
    server = endpoint(lambda c: error(400, f"Flagged: {c.prompt}") if not c.number else solve(c))
    about_heat = {"doubles": {"prompt_template": "Mind the temperature. {question}"}}
    evaluate(server.url, eval_batch_size=1, dataset_args=about_heat)
    assert [call.body["temperature"] for call in server.calls] == [0] * 4


def test_a_token_limit_out_of_range_is_not_sent_under_another_name(endpoint):
    server = endpoint(lambda _: error(400, "The valid range of max_tokens is [1, 8192]"))
    assert evaluate(server.url, 1, generation_config="max_tokens=9999").outcomes["failed"] == 1
    assert len(server.calls) == 1


def test_a_finished_stream_that_then_breaks_loses_only_its_usage(endpoint):
    async def script(call):
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(call.request)
        await response.write(events(delta("stop", content=solve(call))).body)
        await asyncio.sleep(0.2)
        call.request.transport.abort()
        return response

    server = endpoint(script)
    assert (evaluate(server.url, 1, stream=True).outcomes["correct"], len(server.calls)) == (1, 1)


def test_secrets_are_hidden_at_any_depth(endpoint):
    extra = {"accessToken": KEY, "X-Auth": KEY, "fallbacks": [{"api_key": KEY, "name": "kept"}]}
    evaluate(endpoint(solve).url, 1, generation_config={"extra_body": extra})
    stored = Path("run/run.json").read_text(encoding="utf-8")
    assert (KEY in stored, "kept" in stored) == (False, True)
