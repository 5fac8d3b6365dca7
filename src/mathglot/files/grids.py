"""Formats that hold rows of cells under a header: delimited text and Excel workbooks."""

import csv
import datetime
import itertools
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

from mathglot.errors import InputError
from mathglot.files.objects import Objects
from mathglot.files.text import MAX_LINE, read_lines

MAX_WORKBOOK_BYTES = 2**30
_TITLE_ROWS = 50

Grid = Iterable[tuple[int, Sequence[Any]]]
Recognise = Callable[[Sequence[Any]], int]
"""How many of a row's cells are column names that the caller knows."""


def delimiter_of(path: Path, encoding: str, recognise: Recognise) -> str:
    """The delimiter under which one of the first lines looks most like a header."""
    lines = [line[:10_000] for line in itertools.islice(read_lines(path, encoding), _TITLE_ROWS)]

    def fit(delimiter: str) -> tuple[int, int]:
        rows = [[cell.strip("\"' \n") for cell in line.split(delimiter)] for line in lines]
        return max(map(recognise, rows), default=0), len(rows[0]) if rows else 0

    return max(",;\t|", key=fit)


def delimited(path: Path, encoding: str, delimiter: str) -> Grid:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))

    def rows(quoting: Any) -> Iterator[list[str]]:
        return csv.reader(
            read_lines(path, encoding),
            delimiter=delimiter,
            quoting=quoting,
            strict=True,
            skipinitialspace=True,
        )

    quoting: int = csv.QUOTE_MINIMAL
    if delimiter == "\t":
        # Spreadsheets quote the cells of a TSV file. Scripts mostly do not.
        try:
            sum(1 for _ in rows(quoting))
        except csv.Error:
            quoting = csv.QUOTE_NONE
    number = 0
    try:
        for number, cells in enumerate(rows(quoting), 1):
            yield number, cells
    except csv.Error as error:
        raise InputError(
            f"{path}, row {number + 1}: broken quoting ({error}). "
            'Put the cell in "quotes", and double each quote inside it.'
        ) from None


def worksheet(path: Path, recognise: Recognise) -> Grid:
    """The one sheet of a workbook that holds a table."""
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > MAX_WORKBOOK_BYTES:
            raise InputError(f"{path} unpacks to over the limit of 1 GiB. Save it as CSV.")
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(path, read_only=True, data_only=True)
    except InputError:
        raise
    except Exception as error:  # A damaged workbook surfaces as zip, XML or key errors alike.
        raise InputError(
            f"{path} is not a readable workbook ({error}). Save it again, without a password."
        ) from None
    try:
        sheets: list[Any] = list(book.worksheets)
        for sheet in sheets:
            sheet.reset_dimensions()  # Some writers state a size that would cut rows off.
        tables = [
            sheet
            for sheet in sheets
            if any(recognise(row) > 1 for row in itertools.islice(sheet.values, _TITLE_ROWS))
        ]
        if len(tables) > 1:
            names = ", ".join(repr(sheet.title) for sheet in tables)
            raise InputError(f"{path} has tables on the sheets {names}. Save one sheet a file.")
        for number, cells in enumerate((tables or sheets)[0].iter_rows(), 1):
            yield number, [_shown(cell) for cell in cells]
    finally:
        book.close()


def _shown(cell: Any) -> Any:
    """A cell as text. Dates stay dates, so that a fraction that Excel took for one is noticed."""
    value = cell.value
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return value
    if type(value) in (int, float):
        number = Decimal(repr(value))
        if "%" in cell.number_format:
            return f"{(number * 100).normalize():f}%"
        # Excel keeps 15 digits. Its own notation marks a longer number as rounded.
        return f"{number:.14E}" if abs(number) >= 10**15 else f"{number:f}"
    return "" if value is None else str(value).replace("_x000D_", "")


def under_header(grid: Grid, path: Path, recognise: Recognise) -> Objects:
    """The rows below the header, which may itself stand below a title."""
    rows = ((number, cells) for number, cells in grid if any(str(c).strip() for c in cells))
    top = list(itertools.islice(rows, _TITLE_ROWS))
    if not top:
        return
    start = max(range(len(top)), key=lambda index: recognise(top[index][1]))
    header = [str(cell).strip() for cell in top[start][1]]
    for name in header:
        if header.count(name) > 1 and recognise([name]):
            raise InputError(f"{path}, row {top[start][0]}: two columns are named {name!r}.")
    for number, cells in itertools.chain(top[start + 1 :], rows):
        if cells == top[start][1]:
            continue  # The header again, where two files were joined.
        if any(str(cell).strip() for cell in cells[len(header) :]):
            raise InputError(
                f"{path}, row {number}: {len(cells)} cells under a header of {len(header)}. "
                "Quote cells that hold the delimiter, or name the extra column."
            )
        yield number, dict(itertools.zip_longest(header, cells[: len(header)], fillvalue=""))
