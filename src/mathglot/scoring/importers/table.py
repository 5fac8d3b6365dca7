"""Any table of golds and replies, or a folder of such shards."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from mathglot.benchmarks import name_for
from mathglot.benchmarks.own import problem_from
from mathglot.errors import InputError
from mathglot.files.tables import SUFFIXES, Layout, Row, read_table
from mathglot.models.completion import Completion
from mathglot.records.folder import MANIFEST
from mathglot.records.record import Record
from mathglot.scoring.importers.saved import Saved


def shards(path: Path, layout: Layout) -> Saved:
    files = [path] if path.is_file() else sorted(filter(_is_shard, path.rglob("*")))
    if not files:
        runs = sorted(path.glob(f"*/{MANIFEST}"))
        hint = (
            f"Did you mean {runs[-1].parent}?" if runs else f"Tables end in {', '.join(SUFFIXES)}."
        )
        raise InputError(f"{path} holds no replies. {hint}")
    name = name_for(path.resolve())
    root = path.absolute() if path.is_dir() else path.absolute().parent
    return Saved(name, files, partial(_read, name, layout, root))


def _is_shard(path: Path) -> bool:
    hidden = path.name.startswith((".", "_", "~$"))
    in_a_run = (path.parent / MANIFEST).exists()
    return path.suffix.lower() in SUFFIXES and path.is_file() and not hidden and not in_a_run


def _read(name: str, layout: Layout, root: Path, path: Path) -> Iterator[Record]:
    place = path.absolute().relative_to(root).as_posix()
    for row in read_table(path, ["answer", "response"], layout):
        problem = problem_from(row, place)
        lacks_question = "question" in row.cells and not problem.question
        if not row.cells["response"] and (lacks_question or not problem.answer):
            raise InputError(
                f"{row.where}: neither a {'question' if problem.answer else 'gold'} nor a reply. "
                "Fill it in, or remove the row if it is a note or a total."
            )
        for reply in _replies(row):
            completion = Completion(
                reply=reply or "",
                reasoning=row.text("reasoning") or None,
                finish_reason=row.text("finish_reason").strip() or None,
                error=f"{row.where} has no reply." if reply is None else None,
            )
            yield Record(benchmark=name, problem=problem, completion=completion)


def _replies(row: Row) -> Iterator[str | None]:
    """A cell holds one reply, a list of samples, or a conversation that ends on the reply."""
    cell = row.cells["response"]
    is_chat = isinstance(cell, list) and cell and isinstance(cell[-1], dict)
    for sample in cell if isinstance(cell, list) and cell and not is_chat else [cell]:
        message = sample[-1] if isinstance(sample, list) and sample else sample
        text = message.get("content", message) if isinstance(message, dict) else message
        yield None if text is None else replace(row, cells={"response": text}).text("response")
