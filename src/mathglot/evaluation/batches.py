"""Requests and results in OpenAI's batch format, which `vllm run-batch` reads too."""

import hashlib
import json
import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count, groupby
from pathlib import Path
from typing import Any

from mathglot.errors import InputError
from mathglot.evaluation.schedule import Job
from mathglot.files.text import encoding_of, read_lines, well_formed
from mathglot.files.writing import to_json, write_whole
from mathglot.models.endpoint.dialect import Dialect
from mathglot.models.endpoint.replies import saved_completion
from mathglot.records.folder import OWN_FILES, Run
from mathglot.records.record import Record

log = logging.getLogger(__name__)

# OpenAI's limits for one file.
MOST_REQUESTS = 50_000
MOST_BYTES = 200 * 10**6
_A_REQUEST = re.compile(rb'{"custom_id": ?"[^"]*", ?"method"')


def write_requests(jobs: Iterable[Job], dialect: Dialect, path: Path) -> dict[Path, int]:
    """The files, with their numbers of requests. Each has one route, as a batch must."""
    if path.name in OWN_FILES:
        raise InputError(f"{path} would overwrite a run's own file. Choose another name.")
    path.parent.mkdir(parents=True, exist_ok=True)
    written: dict[Path, int] = {}
    names = (path.with_stem(f"{path.stem}-{n}") if n > 1 else path for n in count(1))
    ordered = sorted(jobs, key=lambda job: job.plan.protocol.form == "completion")
    for _, part in groupby(_with_file_numbers(ordered, dialect), key=lambda pair: pair[0]):
        name, tally = next(names), count()
        _refuse_to_replace(name)
        write_whole(name, (line for (_, line), _ in zip(part, tally, strict=False)))
        written[name] = next(tally)
    return written


def _refuse_to_replace(path: Path) -> None:
    """Older requests may go, but not results that were paid for, nor anything else."""
    if path.is_file() and path.stat().st_size:
        with path.open("rb") as file:
            if not _A_REQUEST.match(file.read(200)):
                raise InputError(
                    f"{path} holds something other than requests, and was left as it is. "
                    "Choose another name, or read results with --batch-results."
                )


def _with_file_numbers(jobs: Iterable[Job], dialect: Dialect) -> Iterator[tuple[int, bytes]]:
    number, route, requests, size = 0, "", 0, 0
    for job in jobs:
        request = job.request()
        url, body = (
            "/v1/completions" if request.is_raw else "/v1/chat/completions",
            dialect.body(request),
        )
        line = (
            to_json({"custom_id": _id(job, body), "method": "POST", "url": url, "body": body})
            + b"\n"
        )
        if url != route or requests == MOST_REQUESTS or size + len(line) > MOST_BYTES:
            number, route, requests, size = number + 1, url, 0, 0
        requests, size = requests + 1, size + len(line)
        yield number, line


def _id(job: Job, body: dict[str, Any]) -> str:
    """It holds a digest of the request, so that another run's results are never taken."""
    digest = hashlib.sha256(json.dumps([job.key, body], sort_keys=True).encode()).hexdigest()
    return f"{re.sub('[^A-Za-z0-9-]', '_', job.problem.id)[-40:]}_{job.repeat}_{digest[:16]}"


def read_results(
    paths: Sequence[Path],
    jobs: Iterable[Job],
    dialect: Dialect,
    run: Run,
    redact: Callable[[str], str],
) -> Iterator[Record]:
    """A record, still without its verdict, for each result that the run does not hold yet."""
    wanted = {_id(job, dialect.body(job.request())): job for job in jobs}
    for path in paths:  # Every file is read through before any of it is recorded.
        names = [result["custom_id"] for result in _results(path)]
        if foreign := [name for name in names if name not in wanted]:
            what = (
                f"{len(foreign):,} of the {len(names):,} results in {path} answer no request of "
                f"this run, such as {foreign[0][:64]!r}"
            )
            if len(foreign) == len(names):
                raise InputError(
                    f"{what}. Name the run that wrote the requests, with its settings unchanged."
                )
            log.warning("Warning: %s. They were left out.", what)
    graded = {attempt.key for attempt in run.attempts if attempt.graded}
    failed = {attempt.key for attempt in run.attempts} - graded
    for result in (result for path in paths for result in _results(path)):
        if (job := wanted.get(result["custom_id"])) is None or job.key in graded:
            continue
        completion = saved_completion(*_response(result), job.plan.via_tool)
        if completion.error is None:
            graded.add(job.key)
        elif job.key in failed:
            continue
        else:
            failed.add(job.key)
            completion = replace(completion, error=well_formed(redact(completion.error)[:600]))
        yield job.record(job.plan.pose(job.problem), completion)


def _results(path: Path) -> Iterator[dict[str, Any]]:
    if not path.is_file():
        raise InputError(f"There is no file {path}. Check the path.")
    for number, line in enumerate(read_lines(path, encoding_of(path)), 1):
        if not line.strip():
            continue
        try:
            result = json.loads(line)
            is_result = isinstance(result["custom_id"], str) and result.keys() & {
                "response",
                "error",
            }
        except (ValueError, LookupError, TypeError, RecursionError):
            is_result = False
        if not is_result:
            raise InputError(
                f"{path}, line {number}: not a batch's result, with custom_id and response. Name "
                "the output file, and not the requests; if it was cut short, download it again."
            )
        yield result


def _response(result: dict[str, Any]) -> tuple[int, str]:
    """Its status and body. A request that never ran, as in an expired batch, has only an error."""
    response = result["response"] if isinstance(result.get("response"), dict) else {}
    status = response.get("status_code", 200)
    status = status if isinstance(status, int) else 500
    if response.get("body") is None:
        return 500 if status == 200 else status, json.dumps(
            {"error": result.get("error") or "No response."}
        )
    return status, json.dumps(response["body"])
