"""One evaluation: its plan, its model and its folder."""

import logging
import os
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

from mathglot.config.task import TaskConfig
from mathglot.errors import InputError
from mathglot.evaluation import resume
from mathglot.evaluation.event_loop import run_to_end
from mathglot.evaluation.plan import plan
from mathglot.evaluation.runner import Job, Runner
from mathglot.grading.grader import Grader
from mathglot.models.completion import Model
from mathglot.models.endpoint import secrets
from mathglot.models.endpoint.replicas import base_url
from mathglot.models.generation import GenerationConfig
from mathglot.records.folder import Run, read_manifest
from mathglot.records.manifest import Manifest
from mathglot.records.record import Key, Record
from mathglot.records.writer import RunWriter, new_folder

log = logging.getLogger(__name__)

KEY_VARIABLES = ("MATHGLOT_API_KEY", "OPENAI_API_KEY")
_NOT_STORED = {"work_dir", "no_timestamp", "use_cache", "rerun_review", "dry_run"}


class Evaluation:
    """Making one checks the settings and loads the data. Entering it takes the folder."""

    def __init__(self, config: TaskConfig) -> None:
        self.config = config = resume.with_stored_settings(config)
        if not config.model:
            raise InputError("Name a model with --model.")
        _refuse_contradictions(config)
        self._model_name = config.model
        self._sections = plan(config)
        self.manifest = Manifest(
            model=config.model_id or config.model.rstrip("/\\").replace("\\", "/").split("/")[-1],
            grader=config.grader,
            benchmarks={section.benchmark.name: section.part() for section in self._sections},
            settings=_public_settings(config),
        )
        self._exit = ExitStack()
        if config.repeats > 1 and not config.generation_config.temperature:
            log.warning("At temperature 0, repeats will hardly differ. Set a temperature.")

    def __enter__(self) -> Self:
        config = self.config
        with ExitStack() as stack:
            self._grader = stack.enter_context(Grader(config.grader))
            if config.use_cache:
                folder = Path(config.use_cache).expanduser()
                read_manifest(folder)  # Nothing is written to a folder that is not a run.
                is_inside = folder.resolve().is_relative_to(Path(config.work_dir).resolve())
                if "work_dir" in config.model_fields_set and not is_inside:
                    log.warning("The work dir is unused: a resumed run stays in %s.", folder)
            else:
                folder = new_folder(Path(config.work_dir), timestamp=not config.no_timestamp)
            self._writer = stack.enter_context(RunWriter(folder, new=not config.use_cache))
            if config.use_cache:
                self._take_up(read_manifest(folder))
            self._writer.write_manifest(self.manifest)
            self._exit = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._exit.close()

    @property
    def run(self) -> Run:
        return self._writer.run(self.manifest)

    def finish(self, on_record: Callable[[Record], None]) -> None:
        """Make every attempt that is missing or failed."""
        done = self._writer.attempts.by_key
        wanted: dict[Key, Job] = {
            key: (section, problem, key[2])
            for section in self._sections
            for key, problem in section.attempts()
            if key not in done or not done[key].graded
        }
        # What failed most lately goes last, so that hopeless attempts cannot block the others.
        jobs = [
            wanted[k] for k in sorted(wanted, key=lambda k: done[k].offset if k in done else -1)
        ]
        if not jobs:
            return
        try:
            model = self._model(len(jobs))

            def recorded(record: Record) -> None:
                if record.completion.error is None and model.sent() != self.manifest.sent:
                    self.manifest.sent = model.sent()
                    self._writer.write_manifest(self.manifest)
                on_record(record)

            runner = Runner(model, self._grader, self._writer, recorded)
            run_to_end(runner.run(iter(jobs), min(self.config.eval_batch_size, len(jobs))))
        except InputError:
            if not self.config.use_cache and not self._writer.holds_a_reply():
                self._writer.discard()
            raise
        self._writer.drop_held()

    def _take_up(self, old: Manifest) -> None:
        if old.source:
            raise InputError(f"{self._writer.folder} holds scored replies, not an evaluation.")
        changes = resume.changes(old, self.manifest)
        if changes and not self.config.rerun_review:
            raise InputError(
                f"Cannot resume {self._writer.folder} with changed settings: {'; '.join(changes)}. "
                "Restore them, or start a new run. --rerun-review mixes old replies with new ones "
                "regardless, and the report then says so."
            )
        self.manifest.created, self.manifest.sent = old.created, old.sent
        self.manifest.notes = old.notes
        if not self.config.model_id:
            same = old.settings["model"] == self.config.model
            self.manifest.model = old.model if same else f"{old.model}+{self.manifest.model}"
        if mixed := [change for change in changes if not change.startswith("grader")]:
            self.manifest.notes.append(f"Replies were reused although {'; '.join(mixed)}.")
        resume.grade_held(self._writer, self._grader)
        if self.config.rerun_review:
            planned = {key: p for section in self._sections for key, p in section.attempts()}
            resume.grade_again(self._writer, self.run, self._grader, planned)

    def _model(self, requests: int) -> Model:
        config = self.config
        if not config.api_url:
            from mathglot.models.local import LocalModel

            return LocalModel(self._model_name, _generation(config), seed=config.seed)

        from mathglot.models.endpoint.client import Endpoint

        key = config.api_key or next(filter(None, map(os.environ.get, KEY_VARIABLES)), None)
        return Endpoint(
            self._model_name,
            _urls(config),
            key and key.strip(),
            _generation(config),
            concurrency=config.eval_batch_size,
            requests=requests,
            rate=config.request_rate,
        )


def _urls(config: TaskConfig) -> list[str]:
    urls = [config.api_url] if isinstance(config.api_url, str) else config.api_url or []
    return list(dict.fromkeys(map(base_url, urls)))


def _generation(config: TaskConfig) -> GenerationConfig:
    shorthand = config.model_dump(include={"stream", "timeout"}, exclude_none=True)
    return config.generation_config.model_copy(update=shorthand)


def _public_settings(config: TaskConfig) -> dict[str, Any]:
    settings = config.model_dump(mode="json", exclude=_NOT_STORED, exclude_none=True)
    settings["dataset_args"] = {
        name: args.model_dump(mode="json", exclude_defaults=True)
        for name, args in config.dataset_args.items()
    }
    settings["generation_config"] = secrets.public_settings(settings["generation_config"])
    if config.api_url:
        settings["api_url"] = [secrets.public_url(url) for url in _urls(config)]
    return settings


def _refuse_contradictions(config: TaskConfig) -> None:
    if config.api_url is not None and not config.api_url:
        raise InputError("api_url is empty. Give a URL, or leave it out to run the model here.")
    if config.api_url and config.eval_type == "llm_ckpt":
        raise InputError("eval_type llm_ckpt runs the model here. Remove it, or remove api_url.")
    if config.rerun_review and not config.use_cache:
        raise InputError("rerun_review needs a run to review. Name it with use_cache.")
    for_endpoints = {
        "eval_type openai_api": config.eval_type == "openai_api",
        "request_rate": config.request_rate,
        "answer_via tool": config.answer_via == "tool",
    }
    for name in (name for name, used in for_endpoints.items() if used and not config.api_url):
        raise InputError(f"{name} needs an endpoint. Serve the model and give its --api-url.")
    if config.api_key and not config.api_url:
        log.warning("The API key is unused: without api_url the model runs in this process.")
