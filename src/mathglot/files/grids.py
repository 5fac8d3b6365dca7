"""Delimited text, and finding the header in it or in any other grid of cells."""

import csv
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from mathglot.errors import InputError
from mathglot.files.objects import Objects
from mathglot.files.remarks import remark
from mathglot.files.text import MAX_LINE, read_lines

TITLE_ROWS = 50
_WORD = re.compile(r"(?<![\\\w])[^\W\d_]{3}")

Grid = Iterable[tuple[int, Sequence[Any]]]
Recognise = Callable[[Sequence[Any]], int]
"""How many of a row's cells are column names that the caller knows."""


def delimiter_of(path: Path, encoding: str, recognise: Recognise) -> str:
    """The delimiter under which one of the first lines looks most like a header."""
    lines = [line[:10_000] for line in itertools.islice(read_lines(path, encoding), TITLE_ROWS)]

    def fit(delimiter: str) -> tuple[int, int]:
        rows = [[cell.strip("\"' \n") for cell in line.split(delimiter)] for line in lines]
        return max(map(recognise, rows), default=0), sum(len(row) > 1 for row in rows)

    return max("\t;|,", key=fit)  # The comma loses a tie, since prose and numbers have it too.


def delimited(path: Path, encoding: str, delimiter: str) -> Grid:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    # Inside a cell, quotes come in pairs. So an odd number of them closes it.
    padded = re.compile(rf'"(?<!"")((?:"")*+) +(?={re.escape(delimiter)}|$)')

    def rows(quoting: Any) -> Iterator[list[str]]:
        lines = read_lines(path, encoding)
        return csv.reader(
            lines if quoting == csv.QUOTE_NONE else (padded.sub(r'"\1', line) for line in lines),
            delimiter=delimiter,
            quoting=quoting,
            strict=True,
            skipinitialspace=True,
        )

    is_bare = delimiter == "\t" and not _quotes_cells(rows(csv.QUOTE_MINIMAL))
    quoting = csv.QUOTE_NONE if is_bare else csv.QUOTE_MINIMAL
    number = 0
    try:
        for number, cells in enumerate(rows(quoting), 1):
            yield number, cells
    except csv.Error as error:
        raise InputError(
            f"{path}, row {number + 1}: broken quoting ({error}). "
            'Put the cell in "quotes", and double each quote inside it.'
        ) from None


def _quotes_cells(rows: Iterable[list[str]]) -> bool:
    """Whether a TSV file's quotes enclose cells, as a spreadsheet's do. A script's are just text.

    A script's file gives itself away by quotes that do not pair up, or by a "cell" that swallows
    whole rows, as when one row opens with a quote and the next has 12".
    """
    try:
        for cells in rows:
            first, *rest = "\t".join(cells).split("\n")
            are_rows = rest and {line.count("\t") for line in (first, *rest)} == {len(cells) - 1}
            if are_rows and any(map(_is_a_gold, first.split("\t")[1:])):
                return False
    except csv.Error:
        return False
    return True


def under_header(grid: Grid, path: Path, recognise: Recognise) -> Objects:
    """The rows below the header, which may itself stand below a title."""
    rows = ((number, cells) for number, cells in grid if any(str(c).strip() for c in cells))
    top = list(itertools.islice(rows, TITLE_ROWS))
    if not top:
        return
    # Where no name is known, the header is the first row with several cells.
    fits = [(recognise(cells), sum(cell != "" for cell in cells) > 1) for _, cells in top]
    start = fits.index(max(fits))
    header = [str(cell).strip() for cell in top[start][1]]
    if not fits[start][0] and _is_a_problem(header):
        remark(
            f"{path.name} has no header, and was read as questions and golds from row "
            f"{top[start][0]}."
        )
        top.insert(start, (0, header := ["question", "answer"]))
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


def _is_a_problem(cells: Sequence[str]) -> bool:
    """A question and its gold, where column names would be, as in Google's MGSM files."""
    question, gold = (*filter(None, cells), "", "")[:2]
    is_pair = list(filter(None, cells)) == list(cells[:2]) and len(question) > len(gold)
    return is_pair and _is_a_gold(gold)


def _is_a_gold(cell: str) -> bool:
    return any(map(str.isdigit, cell)) and not _WORD.search(cell)
