"""Trains SmolLM2-135M-Instruct on `ladder` with TRL and the strict reward, on a CPU.

    pip install '.[local]' trl
    python examples/train_on_ladder.py FOLDER

The model hardly ever writes a box, so it would never see a reward. A short supervised warm-up
teaches it the form, and GRPO goes on from there. Each stage is evaluated on the test split.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

from datasets import load_dataset
from transformers import TrainerCallback
from trl import GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer

from mathglot.rewards import trl_strict_reward

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
PROBLEMS = ["--languages", "en", "de", "es", "--levels", "1"]
MOST_CPU_MINUTES = 30
ON_A_CPU = {
    "use_cpu": True,
    "bf16": False,
    "gradient_checkpointing": False,
    "report_to": "none",
    "save_strategy": "no",
    "logging_steps": 10,
    "disable_tqdm": True,
}


class WithinBudget(TrainerCallback):
    def on_step_end(self, args, state, control, **_):
        control.should_training_stop |= time.process_time() > (MOST_CPU_MINUTES - 1) * 60


def mathglot(*arguments):
    subprocess.run([sys.executable, "-m", "mathglot", *arguments], check=True)


def as_example(row):
    return {"completion": [{"role": "assistant", "content": row["solution"]}]}


def main():
    Path(sys.argv[1]).mkdir(parents=True)
    os.chdir(sys.argv[1])
    mathglot("data", "export", "ladder", "--split", "train", *PROBLEMS, "--output", "train.parquet")
    problems = load_dataset("parquet", data_files="train.parquet", split="train")

    examples = problems.map(as_example).select_columns(["prompt", "completion"])
    args = SFTConfig("warmed-up", max_steps=15, learning_rate=5e-5, **ON_A_CPU)
    trainer = SFTTrainer(MODEL, args, train_dataset=examples)
    trainer.train()
    trainer.save_model()

    args = GRPOConfig(
        "trained",
        max_steps=30,
        learning_rate=1e-5,
        per_device_train_batch_size=16,
        num_generations=4,
        max_completion_length=24,
        **ON_A_CPU,
    )
    trainer = GRPOTrainer(
        "warmed-up", trl_strict_reward, args, problems, callbacks=[WithinBudget()]
    )
    trainer.train()
    trainer.save_model()
    print(f"Training took {time.process_time() / 60:.0f} minutes of CPU.")

    models = {"before": MODEL, "warm-up": "warmed-up", "grpo": "trained"}
    for name, model in models.items():
        flags = ["--model", model, "--model-id", name, "--datasets", "ladder", *PROBLEMS]
        flags += ["--dataset-args", '{"ladder": {"size": 480}}']
        flags += ["--generation-config", "max_tokens=128", "--eval-batch-size", "30"]
        mathglot("eval", *flags, "--work-dir", f"runs/{name}", "--no-timestamp")
    mathglot("report", *(f"runs/{name}" for name in models))


if __name__ == "__main__":
    main()
