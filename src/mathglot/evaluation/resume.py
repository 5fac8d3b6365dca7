"""Taking up an earlier run."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from mathglot.benchmarks import Problem
from mathglot.config.sources import given, overlaid
from mathglot.config.task import TaskConfig
from mathglot.errors import InputError
from mathglot.grading.grader import Grader
from mathglot.models.endpoint.secrets import HIDDEN
from mathglot.models.generation import TRANSPORT
from mathglot.records.folder import PENDING, Run, read_manifest, scan
from mathglot.records.manifest import Manifest
from mathglot.records.record import Key, encode
from mathglot.records.verdicts import graded
from mathglot.records.writer import RunWriter, write_whole

# Which problems and prompts these lead to is compared by digest, so moving the data is no change.
_FIXED = ("model", "api_url", "limit", "repeats", "seed", "answer_via", "grader")
_SHAPING = ("datasets", "languages", "levels", "dataset_args", "data_dir")


def with_stored_settings(config: TaskConfig) -> TaskConfig:
    """`use_cache` takes the run's settings for all that is not given, unless a whole task is."""
    if not config.use_cache or (config.model and config.datasets):
        return config
    stored = read_manifest(Path(config.use_cache).expanduser()).settings
    config = overlaid(TaskConfig(**stored), config)
    for name in (name for name, value in given(config).items() if HIDDEN in str(value)):
        raise InputError(f"The run's {name} held a secret, which is not stored. Give it again.")
    return config


def changes(old: Manifest, new: Manifest) -> list[str]:
    """What would make new replies incomparable with the recorded ones."""
    before, after = _flat(old.settings), _flat(new.settings)
    differing = [name for name in before | after if before.get(name) != after.get(name)]

    def described(prefixes: tuple[str, ...]) -> list[str]:
        return [
            f"{name} was {before.get(name)!r} and is now {after.get(name)!r}"
            for name in differing
            if name.startswith(prefixes) and name != "model_id"
        ]

    if set(before.get("api_url") or ()) & set(after.get("api_url") or ()):
        # Replicas may come and go, so long as one stays.
        differing = [name for name in differing if name != "api_url"]
    differing = [n for n in differing if n.removeprefix("generation_config.") not in TRANSPORT]
    found = described((*_FIXED, "generation_config."))
    for name in old.benchmarks | new.benchmarks:
        was, now = old.benchmarks.get(name), new.benchmarks.get(name)
        if was and now and was.data_digest == now.data_digest:
            if was.prompt_digest == now.prompt_digest:
                continue
            what = "prompts"
        else:
            what = "problems"
        return found + (described(_SHAPING) or ([] if found else [f"the {what} of {name} differ"]))
    return found


def _flat(settings: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in settings.items():
        nested = isinstance(value, dict)
        flat |= _flat(value, f"{prefix}{name}.") if nested else {prefix + name: value}
    return flat


def grade_held(writer: RunWriter, grader: Grader) -> None:
    """Record the replies that were still waiting for a verdict when the run stopped."""
    done = writer.attempts.by_key
    held = (record for _, record in scan(writer.folder / PENDING))
    for record in graded(grader, (r for r in held if r.key not in done or not done[r.key].graded)):
        writer.append(record)
    writer.drop_held()


def grade_again(
    writer: RunWriter, run: Run, grader: Grader, planned: Mapping[Key, Problem]
) -> None:
    """Give every reply a new verdict. Those that the settings now leave out are set aside."""
    if outside := [attempt for attempt in run.attempts if attempt.key not in planned]:
        write_whole(next(_spare_names(run.folder)), map(encode, run.records(outside)))
    inside = run.records(attempt for attempt in run.attempts if attempt.key in planned)
    # A gold may have been mended since.
    writer.replace_records(graded(grader, (replace(r, problem=planned[r.key]) for r in inside)))


def _spare_names(folder: Path) -> Iterator[Path]:
    names = (folder / f"set_aside_{count}.jsonl" for count in range(1, 2**31))
    return (path for path in names if not path.exists())
