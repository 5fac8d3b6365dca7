"""A real, small model on real problems: in this process, and behind `transformers serve`."""

import sys
from pathlib import Path

import pytest

from mathglot import run_task
from mathglot.errors import InputError
from support import absent, module
from support.processes import free_port, listening
from support.runs import records

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TASK = {
    "model": MODEL,
    "datasets": ["mgsm"],
    "dataset_args": {"mgsm": {"subset_list": ["en"], "few_shot_num": 0}},
    "limit": 3,
    "generation_config": {"max_tokens": 12},
}


@pytest.fixture(scope="module", autouse=True)
def _model():
    transformers = module("transformers")
    try:
        transformers.AutoModelForCausalLM.from_pretrained(MODEL)
    except OSError:
        absent(f"{MODEL} could not be downloaded")


def replies(**settings):
    rows = sorted(records(run_task(TASK | settings)["mgsm"].folder), key=lambda row: row["problem"])
    assert [(r["verdict"]["reason"], r["usage"]["output_tokens"]) for r in rows] == [
        ("truncated", 12)
    ] * len(rows)
    return [row["reply"] for row in rows]


def test_batching_changes_no_greedy_reply(data_dir):
    batched = replies()
    assert len(set(batched)) == 3
    assert batched == replies(eval_batch_size=1)


def test_a_checkpoints_own_settings_change_no_reply(data_dir):
    transformers = module("transformers")
    model = transformers.AutoModelForCausalLM.from_pretrained(MODEL)
    model.generation_config.update(num_beams=3, no_repeat_ngram_size=1)
    model.save_pretrained("opinionated")
    transformers.AutoTokenizer.from_pretrained(MODEL).save_pretrained("opinionated")
    assert replies(model="opinionated") == replies()


def test_sampling_is_seeded_and_repeats_differ(data_dir):
    sampled = {
        "limit": 1,
        "repeats": 3,
        "generation_config": {"max_tokens": 12, "temperature": 1.2},
    }
    first = replies(**sampled)
    assert len(set(first)) == 3
    assert first == replies(**sampled) != replies(**sampled, seed=1)


def test_a_stop_sequence_ends_the_reply(data_dir):
    task = TASK | {"generation_config": {"max_tokens": 40, "stop_seqs": ["e"]}}
    rows = records(run_task(task)["mgsm"].folder)
    assert [(row["finish_reason"], "e" in row["reply"]) for row in rows] == [("stop", False)] * 3


def test_a_folder_that_holds_no_model_is_named(data_dir):
    with pytest.raises(InputError, match="Could not load the model"):
        run_task(TASK | {"model": str(Path.cwd())})


def test_through_transformers_serve(data_dir):
    port = free_port()
    command = [Path(sys.executable).with_name("transformers"), "serve", MODEL, "--dtype", "float32"]
    with listening([*command, "--host", "127.0.0.1", "--port", port], port, seconds=180) as server:
        served = replies(api_url=server.url)
        assert served == replies(api_url=server.url, stream=True) == replies()
        with pytest.raises(InputError, match="--model"):
            replies(api_url=server.url, model="wrong")


def test_shared_prefixes_and_early_endings_change_no_greedy_reply(data_dir):
    task = TASK | {"protocol": "native-cot", "limit": 4}
    task |= {"dataset_args": {"mgsm": {"subset_list": ["en"], "few_shot_num": 2}}}
    task |= {"generation_config": {"max_tokens": 30, "stop_seqs": ["."]}}
    together, alone = (
        {r["problem"]: r["reply"] for r in records(run_task(task | size)["mgsm"].folder)}
        for size in ({}, {"eval_batch_size": 1})
    )
    assert together == alone
    assert len(set(map(len, together.values()))) > 2
