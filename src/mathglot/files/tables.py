"""The one reader of users' tables: any format in, rows with known roles out."""

import datetime
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from mathglot.errors import InputError
from mathglot.files import golds, grids, objects
from mathglot.files.columns import assign_roles, count_known
from mathglot.files.text import encoding_of
from mathglot.languages import language_code

_JSON = {
    ".jsonl": objects.json_lines,
    ".ndjson": objects.json_lines,
    ".json": objects.json_document,
}
_COLUMNAR = (".parquet", ".arrow", ".feather")
_DELIMITED = (".csv", ".tsv", ".txt")
_WORKBOOKS = (".xlsx", ".xlsm")
SUFFIXES = (*_JSON, *_COLUMNAR, *_DELIMITED, *_WORKBOOKS)


@dataclass(frozen=True)
class Layout:
    """What a user can say about a table where the reader cannot tell."""

    columns: Mapping[str, str] = field(default_factory=dict)
    """Role to column name."""
    decimal: golds.DecimalMark | None = None
    encoding: str | None = None
    language: str = "en"
    """For a table without a language column."""


@dataclass(frozen=True, slots=True)
class Row:
    path: Path
    number: int
    cells: dict[str, Any]
    """By role."""

    @property
    def where(self) -> str:
        return f"{self.path}, row {self.number}"

    def text(self, role: str) -> str:
        """The cell as text, empty if the table has none."""
        value = self.cells.get(role)
        if role == "question" and isinstance(value, list) and value and type(value[-1]) is dict:
            value = value[-1].get("content")  # A chat prompt.
        if isinstance(value, list) and len(value) == 1:
            value = value[0]
        if isinstance(value, list | dict | bytes):
            raise InputError(f"{self.where}: the {role} is a {type(value).__name__}, not text.")
        if role == "answer" and isinstance(value, datetime.date | datetime.time):
            raise InputError(
                f"{self.where}: the gold is the date or time {value}, as a spreadsheet makes of "
                "1/2 or 3:4. Format the column as text and enter it again."
            )
        return "" if value is None else str(value)


def read_table(path: Path, needed: Sequence[str], layout: Layout | None = None) -> Iterator[Row]:
    """Every row that is not empty, with its gold and language in standard form."""
    layout = layout or Layout()
    source, delimiter = _source(path, layout)
    from_spreadsheet = path.suffix.lower() in _DELIMITED + _WORKBOOKS
    rows = partial(_rows, source, path, needed, layout.columns)
    mark = layout.decimal
    if mark is None and from_spreadsheet:
        mark = golds.decimal_mark(((r.where, r.text("answer").strip()) for r in rows()), delimiter)
    empty = True
    for row in rows():
        empty = False
        gold = row.text("answer").strip()
        if from_spreadsheet:
            golds.refuse_if_mangled(gold, row.where)
        row.cells["answer"] = golds.with_decimal_point(gold) if mark == "comma" else gold
        row.cells["language"] = _language(row, layout.language)
        yield row
    if empty:
        raise InputError(f"{path} has no rows. It needs columns for: {', '.join(needed)}.")


def _source(path: Path, layout: Layout) -> tuple[Callable[[], objects.Objects], str | None]:
    """A way to read the file's rows, more than once, and its delimiter if it has one."""
    if not path.is_file():
        raise InputError(f"There is no file {path}. Check the path.")
    suffix = path.suffix.lower()
    recognise = partial(count_known, mapping=layout.columns)
    if suffix in _JSON:
        return partial(_JSON[suffix], path, layout.encoding), None
    if suffix in _COLUMNAR:
        return partial(objects.columnar, path), None
    if suffix in _WORKBOOKS:
        return lambda: grids.under_header(grids.worksheet(path, recognise), path, recognise), None
    if suffix not in _DELIMITED:
        raise InputError(f"{path} is of no known type. Save it as one of {', '.join(SUFFIXES)}.")
    encoding = layout.encoding or encoding_of(path)
    delimiter = grids.delimiter_of(path, encoding, recognise)
    cells = partial(grids.delimited, path, encoding, delimiter)
    return lambda: grids.under_header(cells(), path, recognise), delimiter


def _rows(
    source: Callable[[], objects.Objects],
    path: Path,
    needed: Sequence[str],
    mapping: Mapping[str, str],
) -> Iterator[Row]:
    # JSON rows may differ in their keys, so roles are found for each set of them.
    roles: dict[tuple[str, ...], dict[str, str]] = {}
    for number, cells in source():
        if not cells:
            continue
        header = tuple(cells)
        if header not in roles:
            place = f"{path}, row {number}" if roles else str(path)
            roles[header] = assign_roles(place, header, needed, mapping)
        yield Row(path, number, {role: cells[column] for role, column in roles[header].items()})


def _language(row: Row, default: str) -> str:
    name = row.text("language").strip() if "language" in row.cells else default
    if not name:
        raise InputError(f"{row.where}: the language is empty. Fill it in, such as 'en'.")
    # A language that we hold no facts on is still graded, and reported under its own name.
    return language_code(name) or name.casefold()
