"""One evaluation: its plan, its model and its folder."""

import logging
import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from typing import Any, Self

from mathglot.config.task import TaskConfig
from mathglot.errors import InputError
from mathglot.evaluation import resume
from mathglot.evaluation.cost import Cost, forecast
from mathglot.evaluation.event_loop import run_to_end
from mathglot.evaluation.plan import plans_for
from mathglot.evaluation.runner import Runner
from mathglot.evaluation.schedule import Schedule
from mathglot.grading.grader import Grader
from mathglot.models.completion import Model
from mathglot.models.endpoint import secrets
from mathglot.models.endpoint.dialect import Dialect
from mathglot.models.endpoint.replicas import base_url
from mathglot.models.generation import GenerationConfig
from mathglot.records.folder import Run, read_attempts, read_manifest
from mathglot.records.manifest import Manifest
from mathglot.records.record import Record
from mathglot.records.verdicts import graded
from mathglot.records.writer import RunWriter, new_folder

log = logging.getLogger(__name__)

KEY_VARIABLES = ("MATHGLOT_API_KEY", "OPENAI_API_KEY")
_NOT_STORED = {
    "work_dir",
    "no_timestamp",
    "use_cache",
    "rerun_review",
    "dry_run",
    "token_budget",
    "batch_requests",
    "batch_results",
}


class Evaluation:
    """Making one checks the settings and loads the data. Entering it takes the folder."""

    def __init__(self, config: TaskConfig) -> None:
        self.config = config = resume.with_stored_settings(config)
        if not config.model:
            raise InputError("Name a model with --model.")
        self._model_name = config.model
        if config.batch_requests or config.batch_results:
            # So that resuming the run never tries to load the model here.
            self.config = config = config.model_copy(
                update={"eval_type": config.eval_type or "openai_api"}
            )
        _refuse_contradictions(config)
        self._plans = plans_for(config)
        shares_shots = not config.api_url and any(s.protocol.shots for s in self._plans)
        together = config.eval_batch_size if shares_shots else 1
        self._schedule = Schedule(self._plans, config.shard, together)
        if not (sizes := self._schedule.sizes()).total():
            raise InputError(f"Shard {config.shard} has no attempts. Use fewer shards.")
        self.manifest = Manifest(
            model=config.model_id
            or self._model_name.rstrip("/\\").replace("\\", "/").split("/")[-1],
            step=config.step,
            grader=config.grader,
            benchmarks={s.benchmark.name: s.part(sizes[s.benchmark.name]) for s in self._plans},
            settings=_public_settings(config),
        )
        self.tokens_spent = 0
        """Counted only under a budget."""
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
        # Only a small number matters, and to count millions would delay the first request.
        count = len(list(islice(self._schedule.to_do(done), max(self.config.eval_batch_size, 64))))
        if not count:
            return
        try:
            model = self._model(count)

            def recorded(record: Record) -> None:
                if record.completion.error is None and model.sent() != self.manifest.sent:
                    self.manifest.sent = model.sent()
                    self._writer.write_manifest(self.manifest)
                on_record(record)

            runner = Runner(model, self._grader, self._writer, recorded, self.config.token_budget)
            run_to_end(
                runner.run(self._schedule.to_do(done), min(self.config.eval_batch_size, count))
            )
            self.tokens_spent = runner.spent
        except InputError:
            if not self.config.use_cache and not self._writer.holds_a_reply():
                self._writer.discard()
            raise
        self._writer.drop_held()

    def cost(self) -> Cost:
        """Of what is still to be asked."""
        config, default = self.config, None
        done = read_attempts(Path(config.use_cache).expanduser()).by_key if config.use_cache else {}
        if not config.api_url and config.eval_type != "openai_api":
            from mathglot.models import local

            default = local.MAX_TOKENS
        extra = config.generation_config.extra_body or {}
        limit = extra.get("max_completion_tokens") or extra.get("max_tokens")
        limit = limit if isinstance(limit, int) else config.generation_config.max_tokens
        return forecast(self._schedule.to_do(done), limit, default)

    def write_batch(self, path: Path) -> dict[Path, int]:
        from mathglot.evaluation.batches import write_requests

        return write_requests(
            self._schedule.to_do(self._writer.attempts.by_key), self._dialect(), path
        )

    def take_batch(self, paths: Sequence[Path]) -> None:
        from mathglot.evaluation.batches import read_results

        dialect, extra = self._dialect(), self.config.generation_config.extra_body
        redact = secrets.redactor([_key(self.config) or ""], urls=[], settings=extra)
        results = read_results(paths, self._schedule.jobs(), dialect, self.run, redact)
        for record in graded(self._grader, results):
            self._writer.append(record)
        self.manifest.sent = self.manifest.sent or secrets.public_settings(dialect.settings())
        self._writer.write_manifest(self.manifest)

    def _dialect(self) -> Dialect:
        return Dialect(
            self._model_name, self.config.generation_config.model_copy(update={"stream": None})
        )

    def _take_up(self, old: Manifest) -> None:
        if old.source:
            raise InputError(f"{self._writer.folder} holds scored replies, not an evaluation.")
        changes = resume.changes(old, self.manifest)
        # Without a reply there is nothing to mix, as when every request was refused for max_tokens.
        has_replies = self._writer.holds_a_reply()
        if changes and has_replies and not self.config.rerun_review:
            raise InputError(
                f"Cannot resume {self._writer.folder} with changed settings: {'; '.join(changes)}. "
                "Restore them, or start a new run. --rerun-review keeps the replies whose prompts "
                "are unchanged regardless, and the report then says so."
            )
        resume.grade_held(self._writer, self._grader)
        manifest = self.manifest
        manifest.step = old.step if manifest.step is None else manifest.step
        manifest.created, manifest.sent, manifest.notes = old.created, old.sent, old.notes
        is_new = manifest.versions not in (old.versions, *old.resumed_with)
        manifest.resumed_with = old.resumed_with + [manifest.versions] * is_new
        manifest.versions = old.versions
        if changes or self.config.rerun_review:
            again = resume.grade_again(self._writer, self.run, self._grader, self._plans)
            if again:
                log.warning(
                    "%s attempts are asked again, since their prompts changed.", f"{again:,}"
                )
        reused = any(attempt.graded for attempt in self.run.attempts)
        if not self.config.model_id and old.settings["model"] == self.config.model:
            manifest.model = old.model
        elif not self.config.model_id and reused:
            manifest.model = f"{old.model}+{manifest.model}"
        if reused and (mixed := [change for change in changes if not change.startswith("grader")]):
            manifest.notes.append(f"Replies were reused although {'; '.join(mixed)}.")

    def _model(self, requests: int) -> Model:
        config = self.config
        if not config.api_url:
            from mathglot.models.local import LocalModel

            return LocalModel(self._model_name, _generation(config), seed=config.seed)

        from mathglot.models.endpoint.client import Endpoint

        return Endpoint(
            self._model_name,
            _urls(config),
            _key(config),
            _generation(config),
            concurrency=config.eval_batch_size,
            requests=requests,
            rate=config.request_rate,
        )


def _key(config: TaskConfig) -> str | None:
    key = config.api_key or next(filter(None, map(os.environ.get, KEY_VARIABLES)), None)
    return key and key.strip()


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
    if config.batch_results and not config.use_cache:
        raise InputError(
            "batch_results need the run that wrote the requests. Name it with use_cache."
        )
    if config.batch_requests or config.batch_results:
        if config.token_budget or config.eval_type == "llm_ckpt":
            raise InputError("A batch is run elsewhere. Remove token_budget and eval_type.")
        return
    if (
        config.use_cache
        and config.eval_type == "openai_api"
        and not config.api_url
        and not config.dry_run
    ):
        raise InputError(
            "The run was made for a batch API. Give --batch-results, --batch-requests or an "
            "--api-url."
        )
    for_endpoints = {
        "eval_type openai_api": config.eval_type == "openai_api" and not config.use_cache,
        "request_rate": config.request_rate,
        "answer_via tool": config.answer_via == "tool",
    }
    for name in (name for name, used in for_endpoints.items() if used and not config.api_url):
        raise InputError(f"{name} needs an endpoint. Serve the model and give its --api-url.")
    if config.api_key and not config.api_url:
        log.warning("The API key is unused: without api_url the model runs in this process.")
