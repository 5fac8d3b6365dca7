"""Finding a benchmark's files: in a folder that the user names, or on the hub."""

import os
import re
import shutil
from pathlib import Path

from mathglot.benchmarks.benchmark import Selection, Source
from mathglot.errors import InputError
from mathglot.files import hub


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
            return _from_hub(source, selection.location)
        raise MissingDataError(f"There is no file or folder {path} for {source.name}.")
    root = data_folder(selection.data_dir)
    if root is None:
        return _from_hub(source, source.repository)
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


def download(source: Source, root: Path) -> Path:
    """Copy a benchmark from the hub into a folder under `root`, to be used offline."""
    cached = _from_hub(source, source.repository)
    for path in sorted({path for pattern in source.patterns for path in cached.rglob(pattern)}):
        target = root / source.name / path.relative_to(cached)
        target.parent.mkdir(parents=True, exist_ok=True)
        # Renamed last, so that an interrupted copy is never taken for the file.
        shutil.copyfile(path, target.with_suffix(".partial")).replace(target)
    return root / source.name


def _from_hub(source: Source, repository: str) -> Path:
    try:
        return hub.snapshot(repository, source.patterns, source.files)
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
