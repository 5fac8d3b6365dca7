"""Any table of golds and replies, or a folder of such shards."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from mathglot.benchmarks import name_for
from mathglot.benchmarks.own import problem_from, with_golds
from mathglot.errors import InputError
from mathglot.files.chats import replies
from mathglot.files.tables import SUFFIXES, Layout, Row, read_table
from mathglot.languages import languages
from mathglot.models.completion import Completion
from mathglot.records.folder import MANIFEST
from mathglot.records.record import Record
from mathglot.scoring.importers.saved import Saved


def shards(path: Path, layout: Layout, has_golds: bool) -> Saved:
    files = [path] if path.is_file() else sorted(filter(_is_shard, path.rglob("*")))
    if not files:
        runs = sorted(path.glob(f"*/{MANIFEST}"))
        hint = (
            f"Did you mean {runs[-1].parent}?" if runs else f"Tables end in {', '.join(SUFFIXES)}."
        )
        raise InputError(f"{path} holds no replies. {hint}")
    name = name_for(path.resolve())
    root = path.absolute() if path.is_dir() else path.absolute().parent
    return Saved(name, files, partial(_read, name, layout, has_golds, root))


def _is_shard(path: Path) -> bool:
    hidden = path.name.startswith((".", "_", "~$"))
    in_a_run = (path.parent / MANIFEST).exists()
    return path.suffix.lower() in SUFFIXES and path.is_file() and not hidden and not in_a_run


def _read(name: str, layout: Layout, has_golds: bool, root: Path, path: Path) -> Iterator[Record]:
    place = path.absolute().relative_to(root).as_posix()
    needed = ["answer", "response"] if has_golds else ["response"]
    if not layout.language and path.stem in languages():  # As in de.jsonl, sw.jsonl.
        layout = replace(layout, language=path.stem)
    rows = read_table(path, needed, layout, detect_language=has_golds)
    for row in with_golds(rows, layout, as_problems=False) if has_golds else rows:
        if not has_golds and "request" in row.cells and "id" not in layout.columns:
            row.cells["id"] = row.cells["request"]  # A batch's own `id` is the provider's.
        problem = problem_from(row, place)
        lacks_question = "question" in row.cells and not problem.question
        if has_golds and not row.cells["response"] and (lacks_question or not problem.answer):
            raise InputError(
                f"{row.where}: neither a {'question' if problem.answer else 'gold'} nor a reply. "
                "Fill it in, or remove the row if it is a note or a total."
            )
        for completion in _completions(row):
            yield Record(benchmark=name, problem=problem, completion=completion)


def _completions(row: Row) -> Iterator[Completion]:
    samples = list(replies(row.cells["response"]))

    def beside(role: str, place: int) -> str | None:
        """A list as long as the list of samples has an entry for each."""
        cell = row.cells.get(role)
        own = cell[place] if isinstance(cell, list) and len(cell) == len(samples) else cell
        return replace(row, cells={role: own}).text(role).strip() or None if own else None

    for place, reply in enumerate(samples):
        yield Completion(
            reply=replace(row, cells={"response": reply.text}).text("response"),
            reasoning=reply.reasoning or beside("reasoning", place),
            finish_reason=reply.finish_reason or beside("finish_reason", place),
            model=beside("model", place),
            error=f"{row.path.name}, row {row.number} has no reply."
            if reply.text is None
            else None,
        )
