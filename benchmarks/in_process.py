"""An in-process model under mathglot and under lm-eval's `hf` back end, on 4-shot MGSM.

    python benchmarks/in_process.py ENV [PROBLEMS]

ENV is a virtual environment with lm-eval and its extra `hf`. The data comes from MATHGLOT_DATA.
Both tools get the same prompts, in batches of 8 and in float32. Loading the model is in the time.
"""

import json
import sys
import tempfile
from pathlib import Path

from harness import OFFLINE, as_datasets_folder
from huggingface_hub import snapshot_download
from measure import MATHGLOT, measure, print_table

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
CODES = ("en", "es")


def lines(paths):
    return [json.loads(line) for path in paths for line in path.read_bytes().splitlines()]


def by_lm_eval(environment, model, count, folder):
    flags = ["--model", "hf", "--model_args", f"pretrained={model},dtype=float32"]
    flags += ["--device", "cpu", "--batch_size", 8, "--num_fewshot", 4, "--limit", count]
    flags += ["--tasks", ",".join(f"mgsm_native_cot_{code}" for code in CODES)]
    flags += ["--log_samples", "--output_path", "theirs"]
    place = {"cwd": folder, "env": OFFLINE | {"HOME": str(folder)}}
    cost = measure(environment / "bin/lm_eval", *flags, **place)
    rows = lines(folder.glob("theirs/*/samples_*.jsonl"))
    return cost, {row["arguments"]["gen_args_0"]["arg_0"]: row["resps"][0][0] for row in rows}


def by_mathglot(model, count, folder):
    flags = ["--model", model, "--datasets", "mgsm", "--languages", *CODES, "--limit", count]
    flags += ["--protocol", "lm-eval", "--dataset-args", '{"mgsm": {"few_shot_num": 4}}']
    cost = measure(MATHGLOT, "eval", *flags, "--work-dir", folder / "ours", "--no-timestamp")
    rows = lines([folder / "ours/records.jsonl"])
    return cost, {row["prompt"][0]["content"]: row["reply"] for row in rows}


def main(environment, count, folder):
    model = snapshot_download(MODEL, allow_patterns=["*.json", "*.safetensors", "*.txt"])
    as_datasets_folder(folder / "juletxara" / "mgsm")
    slow, theirs = by_lm_eval(environment, model, count, folder)
    fast, ours = by_mathglot(model, count, folder)
    same = sum(ours.get(prompt) == reply for prompt, reply in theirs.items())
    times = [f"{slow.wall:.0f}", f"{fast.wall:.0f}", f"{slow.wall / fast.wall:.2f}"]
    print_table(
        ["Problems", "Same reply", "lm-eval, s", "mathglot, s", "Times as fast"],
        [[len(theirs), same, *times]],
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]).absolute(), int([*sys.argv, 16][2]), Path(scratch))
