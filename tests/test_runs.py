"""Run folders, resuming, and EvalScope's ways of asking for a run."""

import argparse
import asyncio
import json
import shutil
from pathlib import Path

import pytest

from mathglot import TaskConfig, load, run_task
from mathglot.errors import InputError
from mathglot.evaluation.plan import plans_for
from mathglot.evaluation.schedule import Schedule
from mathglot.records.writer import RunWriter
from support.endpoint import completion, error
from support.runs import (
    doubles,
    evaluate,
    number_in,
    read_json,
    read_lines,
    records,
    solve,
    write_lines,
)


def test_a_run_is_never_overwritten(endpoint):
    url = endpoint(solve).url
    evaluate(url)
    with pytest.raises(InputError, match="already holds a run"):
        evaluate(url)
    folders = {evaluate(url, no_timestamp=False, work_dir="many").folder for _ in range(3)}
    assert (len(records()), len(folders)) == (4, 3)


def test_two_writers_cannot_share_a_run(endpoint):
    url = endpoint(solve).url
    evaluate(url)
    with RunWriter(Path("run"), new=False), pytest.raises(InputError, match="Another process"):
        evaluate(url, use_cache="run")


def test_resuming_asks_only_for_what_is_failed_torn_or_damaged(cli, endpoint):
    server = endpoint(lambda call: error(400, "no") if call.number == 0 else solve(call))
    evaluate(server.url, 6, eval_batch_size=1)
    lines = Path("run/records.jsonl").read_bytes().splitlines(keepends=True)
    lines[2], lines[-1] = b"\0" * 40 + b"\n", lines[-1][:90]
    Path("run/records.jsonl").write_bytes(b"".join(lines))
    result = cli("eval", "--use-cache", "run")
    assert (result.status, "line 3 is damaged" in result.err) == (0, True)
    assert [number_in(call) for call in server.calls[6:]] == [3, 6, 1]
    assert read_json("run/summary.json")["benchmarks"]["doubles"]["outcomes"]["correct"] == 6


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"model": "other"}, "model"),
        ({"limit": 2}, "limit"),
        ({"repeats": 2}, "repeats"),
        ({"seed": 1}, "seed"),
        ({"grader": "exact"}, "grader"),
        ({"generation_config": {"max_tokens": 5}}, "max_tokens"),
        ({"dataset_args": {"doubles": {"system_prompt": "Hi"}}}, "system_prompt"),
        ({"count": 5}, "problems of doubles"),
    ],
)
def test_resuming_refuses_changed_settings_by_name(endpoint, change, named):
    url = endpoint(solve).url
    evaluate(url)
    before = Path("run/run.json").read_bytes()
    with pytest.raises(InputError, match=named):
        evaluate(url, use_cache="run", **change)
    assert Path("run/run.json").read_bytes() == before


def test_resuming_allows_what_changes_no_reply(endpoint):
    server = endpoint(solve)
    evaluate(server.url)
    settings = {"eval_batch_size": 2, "api_key": "new", "generation_config": {"retries": 9}}
    assert evaluate(server.url + "/", use_cache="run", stream=True, **settings).complete
    assert len(server.calls) == 4


def test_rerun_review_grades_again_and_loses_nothing(endpoint):
    server = endpoint(lambda call: f"The answer is {2 * number_in(call)} or 99.")
    assert evaluate(server.url).outcomes["hedged"] == 4
    summary = evaluate(
        server.url, use_cache="run", rerun_review=True, grader="math-verify", limit=3
    )
    assert (summary.n, summary.outcomes["hedged"], len(server.calls)) == (3, 0, 4)
    assert len(read_lines("run/set_aside_1.jsonl")) == 1
    assert "limit" in read_json("run/summary.json")["warnings"][-1]


def test_evalscopes_examples_work_as_written(cli, endpoint, data_dir):
    url = endpoint(lambda _: r"\boxed{18}").url
    command = f"eval --model M --api-url {url} --api-key EMPTY_TOKEN --datasets mgsm --limit 10"
    result = cli(*command.split())
    assert result.status == 0
    assert "10.0 [1.8, 40.4]" in result.out

    from mathglot.config import TaskConfig

    arguments = {"mgsm": {"subset_list": ["en", "zh", "ja"]}}
    task = TaskConfig(
        model="M",
        api_url=url,
        api_key="EMPTY_TOKEN",
        datasets=["mgsm"],
        dataset_args=arguments,
        limit=10,
    )
    summary = run_task(task_cfg=task)["mgsm"]
    assert (summary.n, sorted(summary.languages)) == (30, ["en", "ja", "zh"])
    assert (summary.folder / "report.html").is_file()


def test_a_task_comes_in_many_forms(cli, endpoint):
    task = {"model": "M", "api_url": endpoint(solve).url, "datasets": [str(doubles(".", 2))]}
    Path("task.json").write_text(json.dumps(task), encoding="utf-8-sig")
    Path("task.yaml").write_text("\n".join(f"{k}: {v}" for k, v in task.items()), encoding="utf-8")
    results = run_task([task, "task.json", Path("task.yaml"), argparse.Namespace(**task)])
    assert [result["doubles"].n for result in results] == [2, 2, 2, 2]
    assert "keeps 1 of 2" in cli("eval", "--config", "task.yaml", "--limit", "1").out


def test_runs_inside_a_running_event_loop(endpoint):
    url = endpoint(solve).url

    async def notebook_cell():
        return evaluate(url)

    assert asyncio.run(notebook_cell()).accuracy.value == 1


def test_a_dry_run_touches_nothing(capsys):
    assert run_task({"model": "M", "datasets": ["fresh"], "limit": 1, "dry_run": True}) == {}
    assert json.loads(capsys.readouterr().out)["benchmarks"]["fresh"]["attempts"] == 18
    assert not list(Path().iterdir())


@pytest.mark.parametrize(("limit", "kept"), [(3, 3), (0.29, 29), (1.0, 1), (0, 100), (500, 100)])
def test_limit_means_what_it_does_in_evalscope(endpoint, limit, kept):
    assert evaluate(endpoint(solve).url, 100, limit=limit).n == kept


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"limt": 3}, "Did you mean 'limit'"),
        ({"dataset_hub": "modelscope"}, "'dataset_hub' is not supported. Use data_dir"),
        ({"generation_config": {"n": 4}}, "Use repeats"),
        ({"generation_config": "temprature=1"}, "Did you mean 'temperature'"),
        ({"generation_config": "{oops"}, "not valid JSON"),
        ({"generation_config": {"temperature": -1}}, "generation_config.temperature"),
        (
            {"generation_config": {"reasoning_effort": "low"}, "dry_run": False},
            "only for an endpoint",
        ),
        ({"dataset_args": {"fresh": {"subsets_list": []}}}, "Did you mean 'subset_list'"),
        ({"dataset_args": {"fresh": {"shuffle": True}}}, "'shuffle' is not supported"),
        ({"dataset_args": {"mgsm": {}}}, "not in datasets"),
        ({"dataset_args": {"fresh": {"local_path": "x"}}}, "does not apply"),
        ({"dataset_args": {"fresh": {"few_shot_num": 2}}}, "at most 0"),
        ({"dataset_args": {"fresh": {"prompt_template": r"{question} \boxed{}"}}}, "Double every"),
        ({"dataset_args": {"fresh": {"prompt_template": {"en": "{question}"}}}}, "no text for zh"),
        ({"datasets": ["msgm"]}, "Did you mean 'mgsm'"),
        ({"languages": ["en", "xx"]}, "'xx'"),
        ({"eval_type": "anthropic_api"}, "Use openai_api"),
        ({"api_url": "localhost:8000"}, "not an HTTP URL"),
        ({"rerun_review": True}, "use_cache"),
        ({"answer_via": "tool"}, "needs an endpoint"),
        ({"limit": 2.5}, "whole number"),
    ],
)
def test_nothing_is_silently_ignored(settings, message):
    with pytest.raises(InputError, match=message):
        run_task({"model": "M", "datasets": ["fresh"], "limit": 1, "dry_run": True} | settings)


def test_flags_are_refused_by_name(cli):
    assert "--judge-strategy is not supported" in cli("eval", "--judge-strategy", "llm").err
    assert "Did you mean '--datasets'" in cli("eval", "--dataset", "mgsm").err


def test_a_config_can_be_changed_and_never_shows_its_key():
    config = TaskConfig(model="M", api_key="sk-secret")
    config.generation_config = {"max_tokens": 5}
    assert config.generation_config.max_tokens == 5
    assert "sk-secret" not in repr(config) + config.model_dump_json()
    with pytest.raises(InputError, match="Did you mean"):
        config.repeat = 2


def test_every_real_problem_scores_as_scripted(endpoint, data_dir):
    names = ["mgsm", "gsm1k", "gsm8k", "polymath"]
    task = {"model": "M", "datasets": names, "eval_batch_size": 1}
    plans = plans_for(TaskConfig(**task, api_url="http://127.0.0.1:1"))
    jobs = list(Schedule(plans, None).jobs())
    fates = ["correct"] * 7 + ["wrong", "no_answer", "truncated"]

    def script(call):
        # One request at a time, so they come in the order of `jobs`.
        problem = jobs[call.number].problem
        assert problem.question in call.prompt
        gold = (problem.erratum or problem.answer).replace("$", "")
        return {
            "correct": f"\\boxed{{{gold}}}",
            "wrong": r"\boxed{-987654}",
            "no_answer": "I cannot tell.",
            "truncated": completion(f"So far: {gold}", "length"),
        }[fates[call.number % 10]]

    summaries = run_task({**task, "api_url": endpoint(script).url})
    assert [summaries[name].n for name in names] == [2750, len(load("gsm1k")), 1319, 9000]
    got = [record["verdict"]["reason"] for record in records(summaries["mgsm"].folder)]
    assert {fate: got.count(fate) for fate in ("correct", "no_answer", "truncated")} == {
        fate: sum(fates[n % 10] == fate for n in range(len(jobs)))
        for fate in ("correct", "no_answer", "truncated")
    }
    paid = [job.plan.benchmark.name for n, job in enumerate(jobs) if fates[n % 10] == "correct"]
    for name in names:
        assert summaries[name].accuracy.value == pytest.approx(paid.count(name) / summaries[name].n)


@pytest.mark.parametrize(
    ("name", "arguments", "reason"),
    [
        ("submit_answer", '{"answer": "2"}', "correct"),
        ("submit_answer", '{"answer": 2.0}', "correct"),
        ("submit_answer", '{"answer": "3"}', "wrong"),
        ("submit_answer", '{"answer": ', "no_answer"),
        ("submit_answer", '{"result": "2"}', "no_answer"),
        ("calculator", '{"answer": "2"}', "no_answer"),
        (None, None, "no_answer"),
    ],
)
def test_answering_via_the_tool(endpoint, name, arguments, reason):
    calls = [{"function": {"name": name, "arguments": arguments}}] if name else None
    server = endpoint(lambda _: completion(r"\boxed{2}", "tool_calls", tool_calls=calls))
    assert evaluate(server.url, 1, answer_via="tool").outcomes[reason] == 1


def test_flags_change_one_key_of_a_file_or_of_a_stored_run(cli, endpoint):
    server = endpoint(lambda call: error(400, "no") if not call.number else "1")
    task = {"model": "M", "api_url": server.url, "datasets": ["fresh"], "agent_config": None}
    task |= {"generation_config": {"max_tokens": 9}, "dataset_args": {"fresh": {"size": 2}}}
    Path("task.json").write_text(json.dumps(task), encoding="utf-8")
    flags = ["--generation-config", "top_p=0.9", "--work-dir", "run", "--no-timestamp"]
    cli("eval", "--config", "task.json", *flags, "--dataset-args", '{"fresh":{"subset_list":"de"}}')
    assert cli("eval", "--use-cache", "run", "--generation-config", "stream=true").status == 0
    assert [(c.body["max_tokens"], c.body["top_p"]) for c in server.calls] == [(9, 0.9)] * 3


def test_rerun_review_takes_a_mended_gold_and_names_mixed_models(endpoint):
    problems = write_lines(Path("own.jsonl"), [{"id": 1, "question": "Double 2.", "answer": 5}])
    task = {"model": "A", "api_url": endpoint(solve).url, "datasets": [problems]}
    before = run_task(task)["own"]
    write_lines(problems, [{"id": 1, "question": "Double 2.", "answer": 4}])
    after = run_task(task | {"model": "B", "use_cache": before.folder, "rerun_review": True})["own"]
    assert (before.accuracy.value, after.accuracy.value) == (0, 1)
    assert read_json(after.folder / "summary.json")["model"] == "A+B"


def test_a_template_that_lost_a_backslash_is_refused():
    arguments = r'{"fresh": {"prompt_template": "{question} \boxed{{}}"}}'
    with pytest.raises(InputError, match="Double the backslash"):
        run_task({"model": "M", "datasets": "fresh", "dataset_args": arguments})


def test_a_second_copy_of_a_data_file_is_refused(data_dir):
    Path("polymath/en").mkdir(parents=True)
    for name in ("low.parquet", "low (1).parquet"):
        shutil.copy(data_dir / "polymath/en/low.parquet", f"polymath/en/{name}")
    task = {"model": "M", "datasets": "polymath", "languages": "en", "levels": "low"}
    with pytest.raises(InputError, match="more than once"):
        run_task(task | {"data_dir": "."})


def test_poly_math_is_found_under_both_names(endpoint, data_dir):
    task = {"model": "M", "api_url": endpoint(lambda _: "1").url, "datasets": "poly_math"}
    result = run_task(task | {"languages": "en", "limit": 1})
    assert (list(result), result["poly_math"].n) == (["polymath"], 4)
