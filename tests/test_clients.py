"""The real clients, unmodified."""

import asyncio

import pytest

from mathglot import load
from support import module
from support.processes import serving

KEY = "a-test-key"


@pytest.fixture(scope="module")
def server(data_dir):
    with serving("--api-key", KEY) as process:
        yield process


@pytest.fixture
def url(server, monkeypatch):
    monkeypatch.setenv("OPENREWARD_SESSION_URL", server.url)
    monkeypatch.setenv("OPENREWARD_API_URL", server.url)
    monkeypatch.setenv("OPENREWARD_API_KEY", KEY)
    return server.url


@pytest.mark.parametrize(
    ("name", "benchmark", "tool"),
    [
        ("GeneralReasoning/GSM1K", "gsm1k", "submit_answer"),
        ("GeneralReasoning/PolyMath", "polymath", "answer"),
        ("mgsm", "mgsm", "submit_answer"),
        ("fresh", "fresh", "submit_answer"),
    ],
)
def test_openreward(url, name, benchmark, tool):
    problems = load(benchmark)
    with module("openreward").OpenReward(api_key=KEY) as client:
        environment = client.environments.get(name=name)
        assert "test" in environment.list_splits()
        assert [each.name for each in environment.list_tools()] == [tool]
        tasks = environment.list_tasks("test")
        assert len(tasks) == environment.num_tasks("test") == len(problems)
        with environment.session(task=tasks[-1]) as session:
            assert problems[-1].question in session.get_prompt()[0].text
            result = session.call_tool(tool, {"answer": problems[-1].answer})
            assert (result.reward, result.finished) == (1.0, True)
            with pytest.raises(Exception, match="submitted already"):
                session.call_tool(tool, {"answer": "-1"})


def test_openreward_async(url):
    problems = load("polymath")

    async def play():
        client = module("openreward").AsyncOpenReward()
        environment = client.environments.get(name="mathglot/all", variant="polymath")

        async def episode(index):
            async with environment.session(split="test", index=index) as session:
                await session.get_prompt()
                answer = problems[index].answer if index % 2 else "-987654"
                return (await session.call_tool("answer", {"answer": answer})).reward

        return await asyncio.gather(*map(episode, range(500)))

    assert asyncio.run(play()) == [0.0, 1.0] * 250


@pytest.mark.parametrize("name", ["gsm1k", "mgsm"])
def test_ors_sdk(url, name):
    problem = load(name)[3]
    client = module("ors.client").ORS(base_url=url, api_key=KEY)
    environment = client.environment(name)
    for how in ({"task": environment.get_task("test", 3)}, {"split": "test", "index": 3}):
        with environment.session(**how) as session:
            assert problem.question in session.get_prompt()[0].text
            assert session.call_tool("submit_answer", {"answer": problem.answer + ".0"}).reward == 1
    client.close()


def test_inspect(url):
    inspect_ai, adapter = module("inspect_ai"), module("inspect_openreward")
    from inspect_ai.model import ModelOutput, ModelUsage, get_model

    golds = {problem.question: problem.answer for problem in load("gsm1k")[:2]}

    def reply(messages, *_):
        gold = next((g for question, g in golds.items() if question in messages[0].text), "-1")
        output = ModelOutput.for_tool_call("mockllm/model", "submit_answer", {"answer": gold})
        if messages[-1].role == "tool":
            output = ModelOutput.from_content("mockllm/model", "Done.")
        output.usage = ModelUsage()  # Or Inspect downloads a tokenizer to count with.
        return output

    with module("openreward").OpenReward(api_key=KEY) as client:
        environment = client.environments.get(name="GeneralReasoning/GSM1K")
        task = inspect_ai.Task(
            dataset=adapter.openreward_dataset(environment, split="test", limit=4),
            solver=adapter.openreward_solver(environment),
            scorer=adapter.openreward_scorer(),
        )
        model = get_model("mockllm/model", custom_outputs=reply)
        (log,) = inspect_ai.eval(task, model=model, display="none", message_limit=6)
    assert sorted(next(iter(s.scores.values())).value for s in log.samples) == [0, 0, 1, 1]
