"""From a problem to the messages that a model is sent."""

import hashlib
import json
import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from string import Formatter

from mathglot.benchmarks.benchmark import Benchmark, Selection, Template
from mathglot.benchmarks.problem import Problem
from mathglot.errors import InputError
from mathglot.files.objects import json_document
from mathglot.languages import Language, language_code, languages

log = logging.getLogger(__name__)

UserTemplate = str | Mapping[str, str]
"""A format string, one for each language, or the path of a JSON file with those."""


def _language(code: str) -> Language:
    return languages().get(code) or languages()["en"]


def _after_question(instruction: str) -> str:
    return "{question}\n\n" + instruction.replace("{", "{{").replace("}", "}}")


# EvalScope's wording and spacing, so that scores compare with those it gave.
STEP_BY_STEP = Template(
    name="evalscope",
    text=lambda _: (
        "{question}\nPlease reason step by step, and put your final answer within \\boxed{{}}.\n\n"
    ),
)
NATIVE = Template(name="native", text=lambda code: _after_question(_language(code).instruction))


@dataclass(frozen=True)
class Prompt:
    name: str
    templates: Mapping[str, str]
    examples: Callable[[Problem], str] | None = None
    system: str | None = None
    stop: tuple[str, ...] = ()

    def messages(self, problem: Problem) -> list[dict[str, str]]:
        fewshot = self.examples(problem) if self.examples else ""
        text = self.templates[problem.language].format(question=problem.question, fewshot=fewshot)
        system = [{"role": "system", "content": self.system}] if self.system else []
        return [*system, {"role": "user", "content": text}]


def tool_prompt(tool: str, problem: Problem) -> str:
    """The task as an environment poses it."""
    return _tool_template(tool).text(problem.language).format(question=problem.question)


def _tool_template(tool: str) -> Template:
    return Template(
        name="tool",
        text=lambda code: _after_question(_language(code).tool_instruction.replace("{tool}", tool)),
    )


def build_prompt(
    benchmark: Benchmark,
    selection: Selection,
    codes: Sequence[str],
    *,
    shots: int | None = None,
    template: UserTemplate | None = None,
    few_shot_template: UserTemplate | None = None,
    system: str | None = None,
    via_tool: bool = False,
) -> Prompt:
    """The benchmark's prompt for the languages in `codes`, with the user's changes."""
    few_shot = benchmark.few_shot
    _refuse_lost_backslash(system or "")
    if via_tool and (shots or template or few_shot_template):
        raise InputError(
            "Answering via a tool uses the environment's own prompt. Remove few_shot_num and the "
            f"prompt templates from the dataset_args of {benchmark.name}."
        )
    if shots is None:
        shots = few_shot.default if few_shot and not via_tool else 0
    if shots > (most := few_shot.most if few_shot else 0):
        raise InputError(f"{benchmark.name} takes a few_shot_num of at most {most}, not {shots}.")
    if few_shot_template and not shots:
        log.warning("%s: few_shot_prompt_template is unused, as few_shot_num is 0.", benchmark.name)
    elif few_shot_template and template:
        log.warning("%s: few_shot_prompt_template replaces prompt_template.", benchmark.name)

    examples, lead = None, ""
    stop: tuple[str, ...] = ()
    ask = _tool_template(benchmark.tool) if via_tool else benchmark.template
    name = ask.name
    if few_shot and shots:
        examples, lead, stop = few_shot.examples(selection, shots), few_shot.lead, few_shot.stop
        ask, name = few_shot.ask, few_shot.name
    texts = {code: lead + ask.text(code) for code in codes}
    if few_shot_template and shots:
        texts = _user_texts(few_shot_template, codes, {"question", "fewshot"})
        name, stop = f"custom-{_digest(texts)}", ()
    elif template:
        texts = {c: lead + text for c, text in _user_texts(template, codes, {"question"}).items()}
        name = f"custom-{_digest(texts)}"
    name = f"{name}, {shots}-shot" + (f", system-{_digest(system)}" if system else "")
    return Prompt(name, texts, examples, system, stop)


def _refuse_lost_backslash(text: str) -> None:
    if "\b" in text or "\f" in text:
        raise InputError(
            f"The prompt {text!r} holds a control character, as JSON and Python make of \\boxed or "
            "\\frac. Double the backslash."
        )


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:8]


def _user_texts(template: UserTemplate, codes: Sequence[str], fields: set[str]) -> dict[str, str]:
    if isinstance(template, str) and template.lower().endswith(".json") and "{" not in template:
        path = Path(template).expanduser()
        if not path.is_file():
            raise InputError(f"There is no template file {path}. Check the path.")
        template = next(json_document(path), (0, {}))[1]
    if isinstance(template, str):
        template = dict.fromkeys(codes, template)
    given = {language_code(name) or name: text for name, text in template.items()}
    if missing := [code for code in codes if not isinstance(given.get(code), str)]:
        raise InputError(f"The prompt template has no text for {', '.join(missing)}. Add it.")
    for code in codes:
        _refuse_lost_backslash(given[code])
        try:
            parts = list(Formatter().parse(given[code]))
        except ValueError:
            parts = []
        used = {name if not (spec or cast) else "" for _, name, spec, cast in parts} - {None}
        if used != fields:
            wanted = " and ".join(f"{{{name}}}" for name in sorted(fields))
            raise InputError(
                f"The prompt template {given[code]!r} must hold {wanted} and no other field. "
                "Double every literal brace, as in \\boxed{{}}."
            )
    return {code: given[code] for code in codes}
