"""Finding a benchmark's files: in a folder that the user names, or on the hub."""

import os
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from mathglot.benchmarks.benchmark import Benchmark, Selection, Source
from mathglot.errors import InputError
from mathglot.files import hub
from mathglot.files.atomic import replacing


class MissingDataError(InputError):
    """A benchmark's files cannot be had."""


def data_folder(given: str | Path | None) -> Path | None:
    """The folder with a subfolder for each benchmark, if the user has named one."""
    root = given or os.environ.get("MATHGLOT_DATA")
    return Path(root).expanduser() if root else None


def locate(source: Source, selection: Selection) -> Path:
    """The folder with the benchmark's files, or the one file that the user named."""
    if selection.location:
        path = Path(selection.location).expanduser()
        if path.exists():
            return path
        if re.fullmatch(r"\w[\w.-]*/[\w.-]+", selection.location) and not path.parent.exists():
            return _from_hub(source, selection.location, selection.languages)
        raise MissingDataError(f"There is no file or folder {path} for {source.name}.")
    root = data_folder(selection.data_dir)
    if root is None:
        return _from_hub(source, source.repository, selection.languages)
    folder = root / source.name
    return root if not folder.is_dir() and source.loose and any(root.glob(source.loose)) else folder


def find(source: Source, folder: Path, *patterns: str) -> list[Path]:
    """The files that match the first of `patterns` that any match."""
    for pattern in patterns:
        if paths := sorted(folder.glob(pattern)):
            return paths
    raise MissingDataError(
        f"{folder} has no {patterns[0]} for {source.name}. {_instructions(source, str(folder))} "
        f"`mathglot data download {source.name}` does that."
    )


def download(benchmark: Benchmark, root: Path) -> Path:
    """Copy a benchmark from the hub into a folder under `root`, to be used offline."""
    if (source := benchmark.source) is None:
        raise InputError(f"{benchmark.name} is not on the hub and needs no download.")
    cached = _from_hub(source, source.repository, ())
    missing = [name for name in source.files if not (cached / name).is_file()]
    if len(missing) == len(source.files):  # They may only have been renamed, which reading shows.
        whole = Selection(languages=benchmark.languages, levels=benchmark.levels)
        with suppress(MissingDataError):
            for split in benchmark.splits:
                benchmark.read(replace(whole, split=split, location=str(cached)))
            missing = []
    if missing:
        raise MissingDataError(
            f"Only part of {source.name} could be had: {len(missing)} of its {len(source.files)} "
            f"files are missing, such as {missing[0]}. Check the connection to the Hugging Face "
            "hub and HF_HUB_OFFLINE, and download it again."
        )
    for path in sorted({path for pattern in source.patterns for path in cached.rglob(pattern)}):
        target = root / source.name / path.relative_to(cached)
        target.parent.mkdir(parents=True, exist_ok=True)
        with path.open("rb") as original, replacing(target) as copy:
            shutil.copyfileobj(original, copy)
    return root / source.name


def _from_hub(source: Source, repository: str, languages: Sequence[str]) -> Path:
    needed = [name for name in source.files if name.partition("/")[0] in languages]
    try:
        return hub.snapshot(repository, source.patterns, needed or source.files)
    except hub.HubError as error:
        raise MissingDataError(
            f"Could not get {repository} from the Hugging Face hub ({error}). "
            f"{_instructions(source, f'DIR/{source.name}')} "
            "Then pass --data-dir DIR, or set MATHGLOT_DATA=DIR."
        ) from None


def _instructions(source: Source, folder: str) -> str:
    more = f" and the {len(source.files) - 2} files like them" if len(source.files) > 2 else ""
    return (
        f"Put {', '.join(source.files[:2])}{more} from "
        f"https://huggingface.co/datasets/{source.repository} into {folder}."
    )
