"""A benchmark that a TOML file defines. Ours lie beside this module, and a user's anywhere."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, product
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, Field, model_validator

from mathglot.benchmarks.benchmark import Benchmark
from mathglot.benchmarks.own import question_in, with_golds
from mathglot.benchmarks.problem import Entry, Problem
from mathglot.benchmarks.protocols import EVALSCOPE, NATIVE, Protocol, custom
from mathglot.benchmarks.selection import Selection
from mathglot.benchmarks.sources import Source, find, locate
from mathglot.checker.find.worked import gold_of
from mathglot.errors import InputError
from mathglot.files.decimals import DecimalMark
from mathglot.files.definitions import read_toml, validated
from mathglot.files.remarks import remark
from mathglot.files.tables import SUFFIXES, Layout, Row, read_table
from mathglot.languages import language_code, languages

_WHOLE = re.compile(r"(-?\d{1,3}(?:,\d{3})+|-?\d+)(?:\.0+)?")
_PARTS_OF_A_NAME = re.compile(r"[^\W\d_]+")


class _Fault(BaseModel, defer_build=True):
    why: str
    rows: dict[str, list[int]]


class Definition(BaseModel, defer_build=True):
    """docs/own-benchmarks.md describes each key."""

    name: str | None = Field(default=None, pattern=r"^\w[\w.-]*$")
    title: str | None = None
    folder: str | None = None
    hub: str | None = None
    url: str | None = Field(default=None, pattern=r"^https?://")
    sha256: str | dict[str, str] = {}
    files: str
    train: str | None = None
    exemplars: str | None = None
    languages: list[str] | dict[str, str] = Field(default=["en"], min_length=1)
    levels: list[str | int] = []
    columns: dict[str, str] = {}
    decimal: DecimalMark | None = None
    encoding: str | None = None
    skip_empty: bool = False
    integer: bool = False
    size: int | None = Field(default=None, ge=1)
    protocol: str | dict[str, Any] = "native"
    faults: list[_Fault] = []

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if sum(map(bool, (self.folder, self.hub, self.url))) > 1:
            raise ValueError("give only one of folder, hub and url")
        for pattern in filter(None, (self.files, self.train, self.exemplars)):
            if Path(pattern).is_absolute() or ".." in Path(pattern).parts:
                raise ValueError(f"{pattern} must lie inside the folder. Put its start in folder")
            if re.search("[{}]", re.sub("{language}|{level}", "", pattern)):
                raise ValueError(f"{pattern} may hold only {{language}} and {{level}} in braces")
        if "{language}" in self.files and "languages" not in self.model_fields_set:
            raise ValueError('files has {language}, so list them: languages = ["de", "sw"]')
        if "{level}" in self.files and not self.levels:
            raise ValueError("files has {level}, so list the levels")
        return self


def from_toml(path: Path, taken: Sequence[str] = ()) -> Benchmark:
    definition = validated(Definition, read_toml(path), path)
    name = definition.name or path.stem
    return _Defined(definition, path, f"{name}_file" if name.lower() in taken else name).benchmark()


def from_folder(folder: Path, name: str) -> Benchmark:
    """Tables whose paths differ in their language alone: de.csv and sw.csv, or de/test.jsonl."""
    tables = [p for p in folder.rglob("*") if p.suffix.lower() in SUFFIXES and p.is_file()]
    patterns: dict[str, dict[str, str]] = defaultdict(dict)
    for path in sorted(path.relative_to(folder).as_posix() for path in tables):
        for part in _PARTS_OF_A_NAME.finditer(path.rpartition(".")[0]):
            if (code := language_code(part[0])) and not re.search(r"(^|/)[._~]", path):
                patterns[f"{path[: part.start()]}{{language}}{path[part.end() :]}"][code] = part[0]
    most = max(map(len, patterns.values()), default=0)
    fitting = [pattern for pattern, spelt in patterns.items() if len(spelt) == most]
    fitting = [pattern for pattern in fitting if "test" in pattern.lower()] or fitting
    if len(fitting) != 1:
        found = f"It has {' and '.join(fitting[:3])}. " if fitting else ""
        raise InputError(
            f"{folder} is not one table for each language, such as de.csv and sw.csv. {found}"
            "Name one table, or define the benchmark in a TOML file."
        )
    spelt = dict(sorted(patterns[fitting[0]].items(), key=lambda pair: pair[0] not in languages()))
    definition = Definition(files=fitting[0], languages=spelt)
    return _Defined(definition, folder / "benchmark.toml", name).benchmark()


class _Defined:
    def __init__(self, definition: Definition, path: Path, name: str) -> None:
        self._definition, self._path, self._name = definition, path, name
        given = definition.languages
        pairs = given.items() if isinstance(given, dict) else zip(given, given, strict=True)
        self._spelt = {language_code(code) or code.lower(): spelt for code, spelt in pairs}
        """Each language's code, and how the files' names spell it."""
        self._levels = {str(level).lower(): str(level) for level in definition.levels}
        self._faults = {
            (language_code(code) or code, index): fault.why
            for fault in definition.faults
            for code, rows in fault.rows.items()
            for index in rows
        }
        self._source = self._where()

    def benchmark(self) -> Benchmark:
        definition = self._definition
        return Benchmark(
            name=self._name,
            title=definition.title or self._name,
            read=self._read,
            identify=self._identify,
            protocols=self._protocols(),
            exemplars=self._exemplars if definition.exemplars else None,
            languages=tuple(self._spelt),
            levels=tuple(self._levels),
            splits=("test", "train") if definition.train else ("test",),
            source=self._source,
            published=definition.size,
            subset_for_each_level="{level}" in definition.files,
            options=frozenset({"local_path", "columns", "decimal", "encoding", "skip_empty"}),
        )

    def _where(self) -> Source:
        given = self._definition
        files = {
            self._file(pattern, code, level): code if "{language}" in pattern else None
            for pattern in filter(None, (given.files, given.train, given.exemplars))
            for code, level in product(self._spelt, self._levels or [None])
        }
        hashes = (
            dict.fromkeys(files, given.sha256) if isinstance(given.sha256, str) else given.sha256
        )
        if given.url and (unpinned := [name for name in files if name not in hashes]):
            raise InputError(
                f"{self._path}: a url needs the SHA-256 of each file, so that the benchmark cannot "
                f'change unseen. Add "{unpinned[0]}" = "..." under [sha256].'
            )
        is_local = not (given.hub or given.url)
        return Source(
            name=self._name,
            repository=given.hub,
            url=given.url and given.url.rstrip("/"),
            folder=self._path.parent / Path(given.folder or "").expanduser() if is_local else None,
            files=files,
            sha256=hashes,
        )

    def _protocols(self) -> tuple[Protocol, ...]:
        given, general = self._definition.protocol, (NATIVE, EVALSCOPE)
        if isinstance(given, dict):
            own = custom.from_table(given, self._path)
        else:
            name = str(self._path.parent / given) if given.endswith(".toml") else given
            own = custom.chosen(name, general, self._name)
        return (own, *(protocol for protocol in general if protocol.name != own.name))

    def _file(self, pattern: str, code: str, level: str | None) -> str:
        return pattern.format(language=self._spelt[code], level=self._levels.get(level or ""))

    def _rows(
        self, pattern: str, selection: Selection, code: str, level: str | None
    ) -> Iterator[tuple[int, Row]]:
        """Each with its place, in which skipped rows count, so that translations stay paired."""
        given, said = self._definition, selection.layout
        columns = {**given.columns, **said.columns}
        layout = Layout(
            columns,
            said.decimal or given.decimal,
            said.encoding or given.encoding,
            code,
            said.skip_empty or given.skip_empty,
        )
        place = locate(self._source, selection)
        name = self._file(pattern, code, level)
        places = count()
        for path in [place] if place.is_file() else find(self._source, place, name):
            rows = self._in_language(
                read_table(path, ["question", "answer"], layout), pattern, code
            )
            placed = {row.number: (next(places), row) for row in rows}
            for row in with_golds((row for _, row in placed.values()), layout, as_problems=True):
                yield placed[row.number]

    def _in_language(self, rows: Iterator[Row], pattern: str, code: str) -> Iterator[Row]:
        for row in rows:
            if "{language}" in pattern or len(self._spelt) == 1:
                yield row
            elif "language" not in row.columns:
                raise InputError(
                    f"{row.path} has no language column, and {self._path} lists several languages. "
                    "Add the column, or put {language} in files."
                )
            elif row.text("language") == code:
                yield row

    def _read(self, selection: Selection) -> list[Problem]:
        given, problems = self._definition, []
        pattern = given.train if selection.split == "train" and given.train else given.files
        levels = selection.levels if "{level}" in pattern else [None]
        for code, level in product(selection.languages, levels):
            for index, row in self._rows(pattern, selection, code, level):
                key = row.text("item").strip() or self._neutral(row.text("id").strip(), code)
                problems.append(
                    self._problem(_entry(row, code, level, index), key, selection.split)
                )
        _doubt_pairing(self._name, problems)
        return [p for p in problems if not self._levels or p.level in selection.levels]

    def _neutral(self, name: str, code: str) -> str:
        """An id without its language, so that `de-7` and `sw-7` are one item."""
        words = f"{re.escape(code)}|{re.escape(self._spelt[code])}"
        return re.sub(rf"(?i)^({words})[-_]|[-_]({words})(?=[-_]|$)", "", name)

    def _identify(self, entry: Entry) -> Problem:
        return self._problem(entry, "", "test")

    def _problem(self, entry: Entry, key: str, split: str) -> Problem:
        by_level = [entry.level] * ("{level}" in self._definition.files)
        place = "-".join(
            filter(None, [split * (split != "test"), *by_level, key or str(entry.index)])
        )
        code = f"{entry.language}-" if len(self._spelt) > 1 else ""
        gold = gold_of(entry.answer)
        whole = _WHOLE.fullmatch(gold) if self._definition.integer else None
        return Problem(
            id=f"{self._name}-{code}{place}",
            item=f"{self._name}-{place}",
            language=entry.language,
            level=entry.level,
            question=entry.question,
            answer=whole[1].replace(",", "") if whole else gold,
            integer=self._definition.integer,
            solution=entry.answer if gold != entry.answer else None,
            fault=self._faults.get((entry.language, entry.index)) if split == "test" else None,
        )

    def _exemplars(self, selection: Selection, code: str) -> list[Problem]:
        rows = self._rows(self._definition.exemplars or "", selection, code, None)
        shots = ((row, self._identify(_entry(row, code, None, i))) for i, row in rows)
        return [
            replace(shot, solution=row.text("solution") or shot.solution) for row, shot in shots
        ]


def _entry(row: Row, code: str, level: str | None, index: int) -> Entry:
    return Entry(
        language=code,
        level=level or row.text("level").strip().lower() or None,
        index=index,
        question=question_in(row),
        answer=row.text("answer"),
    )


def _doubt_pairing(name: str, problems: Sequence[Problem]) -> None:
    """Gaps between languages pair problems by their item, which may be only their row."""
    golds = defaultdict(set)
    for problem in problems:
        golds[problem.item].add(problem.answer)
    if (differing := sum(len(each) > 1 for each in golds.values())) > len(golds) // 10:
        remark(
            f"{differing:,} of the {len(golds):,} items of {name} have different golds in "
            "different languages, so the gaps to English compare different problems. Give "
            "translations the same id."
        )
