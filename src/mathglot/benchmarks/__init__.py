"""The benchmarks, and loading problems from them."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from mathglot.benchmarks import own
from mathglot.benchmarks.benchmark import DEFAULT_SEED, Benchmark, Selection
from mathglot.benchmarks.fresh import FRESH
from mathglot.benchmarks.gsm import GSM1K, GSM8K
from mathglot.benchmarks.mgsm import MGSM
from mathglot.benchmarks.polymath import POLYMATH
from mathglot.benchmarks.problem import Problem
from mathglot.errors import InputError, unknown
from mathglot.files.decimals import DecimalMark
from mathglot.files.tables import Layout
from mathglot.languages import language_code

__all__ = ["BENCHMARKS", "Benchmark", "Problem", "Selection"]

BENCHMARKS = {
    "mgsm": MGSM,
    "gsm1k": GSM1K,
    "gsm8k": GSM8K,
    "polymath": POLYMATH,
    "fresh": FRESH,
}
ALIASES = {"poly_math": "polymath"}


def load(
    name: str | os.PathLike[str],
    *,
    languages: Iterable[str] = (),
    levels: Iterable[str] = (),
    split: str = "test",
    seed: int = DEFAULT_SEED,
    size: int | None = None,
    data_dir: str | os.PathLike[str] | None = None,
    columns: Mapping[str, str] | None = None,
    decimal: DecimalMark | None = None,
    encoding: str | None = None,
    language: str | None = None,
) -> Sequence[Problem]:
    """The problems of a benchmark, or of a table of your own.

    `seed` and `size` (problems per language) apply to `fresh`, whose problems are made on
    demand. The last four describe a table: `columns` maps roles such as "question" to its column
    names, `decimal` is "point" or "comma", and `language` stands in for a language column.
    """
    benchmark = lookup(os.fspath(name))
    selection = Selection(
        languages=_names(languages),
        levels=_names(levels),
        split=split,
        seed=seed,
        size=size,
        data_dir=Path(data_dir) if data_dir else None,
        layout=Layout(columns or {}, decimal, encoding, language),
    )
    return read(benchmark, select(benchmark, selection))


def lookup(name: str) -> Benchmark:
    """The benchmark of this name, or the one that a user's file makes."""
    key = ALIASES.get(name.lower(), name.lower())
    if key in BENCHMARKS:
        return BENCHMARKS[key]
    path = Path(name).expanduser()
    if path.is_file():
        return own.from_file(path, name_for(path))
    if path.suffix or len(path.parts) > 1:
        raise InputError(f"There is no file {path}. Name a table, or: {', '.join(BENCHMARKS)}.")
    raise unknown("benchmark", name, BENCHMARKS)


def name_for(path: Path) -> str:
    """What to call a user's file in results, where it must not pass for a benchmark."""
    taken = path.stem.lower() in (*BENCHMARKS, *ALIASES)
    return f"{path.stem}_file" if taken else path.stem


def select(benchmark: Benchmark, wanted: Selection) -> Selection:
    """`wanted`, checked against the benchmark and with "all" spelt out."""
    codes = tuple(dict.fromkeys(language_code(name) or name.lower() for name in wanted.languages))
    levels = tuple(dict.fromkeys(level.lower() for level in wanted.levels))
    if wanted.split not in benchmark.splits:
        raise unknown(f"{benchmark.name} split", wanted.split, benchmark.splits)
    if wanted.size is not None and "size" not in benchmark.options:
        raise InputError(f"Only fresh has a size. {benchmark.name} is as published.")
    if wanted.size is not None and not 1 <= wanted.size <= 10**15:
        raise InputError(f"The size must be from 1 to 10^15, not {wanted.size}.")
    if benchmark.languages:
        for code in (code for code in codes if code not in benchmark.languages):
            raise unknown(f"{benchmark.name} language", code, benchmark.languages)
        if levels and not benchmark.levels:
            raise InputError(f"{benchmark.name} has no levels. Leave them out.")
        for level in (level for level in levels if level not in benchmark.levels):
            raise unknown(f"{benchmark.name} level", level, benchmark.levels)
    return replace(
        wanted, languages=codes or benchmark.languages, levels=levels or benchmark.levels
    )


def narrow(benchmark: Benchmark, languages: Sequence[str], levels: Sequence[str]) -> Selection:
    """The part of a choice made for several benchmarks that applies to this one."""
    known = benchmark.languages
    codes = [language_code(name) or name for name in languages]
    kept = [code for code in codes if code in known or not known or not language_code(code)]
    if codes and not kept:
        raise InputError(
            f"{benchmark.name} is not in {' or '.join(codes)}. Add one of its languages "
            f"({', '.join(known)}), or leave it out."
        )
    has_levels = benchmark.levels or not known
    return Selection(languages=tuple(kept), levels=tuple(levels) if has_levels else ())


def read(benchmark: Benchmark, selection: Selection) -> Sequence[Problem]:
    if problems := benchmark.read(selection):
        return problems
    chosen = ", ".join((*selection.languages, *selection.levels))
    raise InputError(f"{benchmark.name} has no problems for {chosen}. Widen the selection.")


def shortfall(benchmark: Benchmark, selection: Selection, rows: int, subsets: int) -> list[str]:
    """A note if the data has another size than the published benchmark."""
    published = (benchmark.published or 0) * subsets
    if not published or rows == published or selection.split != "test":
        return []
    return [
        f"The data has {rows:,} rows where {published:,} are published, "
        "so scores do not compare with published ones."
    ]


def _names(names: Iterable[str] | None) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names or ())
