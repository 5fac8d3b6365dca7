"""The protocol that a run's settings ask for."""

from collections.abc import Sequence
from dataclasses import replace

from mathglot.benchmarks import Benchmark
from mathglot.benchmarks.protocols import TOOL, Protocol, custom
from mathglot.config.dataset_args import DatasetArgs
from mathglot.config.task import TaskConfig
from mathglot.errors import InputError
from mathglot.models.endpoint.replicas import takes_raw_text

RAW_MAX_TOKENS = 1024
"""Where nothing else sets one. Left to itself, /v1/completions stops after 16 tokens."""


def protocol_for(
    benchmark: Benchmark, codes: Sequence[str], args: DatasetArgs, config: TaskConfig
) -> tuple[Protocol, str]:
    """With the label that results give it."""
    name = args.protocol or config.protocol
    urls = [config.api_url] if isinstance(config.api_url, str) else config.api_url or []
    only_raw = any(map(takes_raw_text, urls))
    if config.answer_via == "text":
        protocol = custom.chosen(name, benchmark.protocols, benchmark.name)
    elif name or args.few_shot_num or args.prompt_template or args.few_shot_prompt_template:
        raise InputError(
            "Answering via a tool uses the environment's own prompt. Remove the protocol, "
            f"few_shot_num and the prompt templates for {benchmark.name}."
        )
    elif only_raw:
        raise InputError("Raw completion has no tools. End api_url in /v1, or answer via text.")
    else:
        protocol = TOOL
    protocol = custom.changed(
        protocol,
        codes,
        shots=args.few_shot_num,
        template=args.prompt_template,
        few_shot_template=args.few_shot_prompt_template,
        system=args.system_prompt,
    )
    if config.grader == "published" and not protocol.scoring:
        scored = ", ".join(each.name for each in benchmark.protocols if each.scoring)
        others = f", or one of these protocols: {scored}" if scored else ""
        raise InputError(
            f"The protocol {protocol.name} of {benchmark.name} has no scoring rule that mathglot "
            f"offers. Choose another grader{others}."
        )
    label = f"{protocol.name}, {protocol.shots}-shot"
    if args.system_prompt:
        label += f", system-{custom.digest(args.system_prompt)}"
    if only_raw and protocol.form != "completion":
        protocol, label = replace(protocol, form="completion"), f"{label}, as raw text"
    if protocol.form == "completion":
        protocol = replace(
            protocol, generation={"max_tokens": RAW_MAX_TOKENS, **protocol.generation}
        )
    return protocol, label
