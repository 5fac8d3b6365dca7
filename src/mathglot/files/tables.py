"""The one reader of users' tables: any format in, rows with known roles out."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any

from mathglot.errors import InputError
from mathglot.files import decimals, grids, objects, workbooks
from mathglot.files.cells import Lost, Number, refuse_if_lost, refuse_if_mangled, refuse_if_total
from mathglot.files.columns import assign_roles, count_known
from mathglot.files.locales import has_decimal_comma, standard_language
from mathglot.files.text import encoding_of

log = logging.getLogger(__name__)

_JSON = {
    ".jsonl": objects.json_lines,
    ".ndjson": objects.json_lines,
    ".json": objects.json_document,
}
_COLUMNAR = (".parquet", ".arrow", ".feather")
_DELIMITED = (".csv", ".tsv", ".txt")
_WORKBOOKS = (".xlsx", ".xlsm")
SUFFIXES = (*_JSON, *_COLUMNAR, *_DELIMITED, *_WORKBOOKS)
_GRADED = {"answer": "gold", "response": "reply"}


@dataclass(frozen=True)
class Layout:
    """What a user can say about a table where the reader cannot tell."""

    columns: Mapping[str, str] = field(default_factory=dict)
    """Role to column name."""
    decimal: decimals.DecimalMark | None = None
    encoding: str | None = None
    language: str | None = None
    """For a table without a language column. English by default."""


@dataclass(frozen=True, slots=True)
class Row:
    path: Path
    number: int
    cells: dict[str, Any]
    """By role."""
    names_its_language: bool = False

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
        if type(value) is str:
            return value
        if role in _GRADED or isinstance(value, Lost):
            refuse_if_lost(value, self.where, _GRADED.get(role, role))
        if role == "response" and isinstance(value, Number):
            value = decimals.for_any_language(value)
        return "" if value is None else str(value)


@dataclass(frozen=True)
class _Source:
    read: Callable[[], objects.Objects]
    """Can be called more than once."""
    from_spreadsheet: bool = False
    delimiter: str | None = None
    localised: bool = False
    """Its form suggests a spreadsheet that may write decimal commas."""


def read_table(path: Path, needed: Sequence[str], layout: Layout | None = None) -> Iterator[Row]:
    """Every row that is not empty, with its gold and language in standard form."""
    layout = layout or Layout()
    source = _source(path, layout)
    rows = partial(_rows, source.read, path, needed, layout.columns)
    mark = layout.decimal
    if mark is None and source.from_spreadsheet:
        mark = decimals.decimal_mark(_written_golds(rows(), source, layout), source.delimiter)
    standard = cache(partial(standard_language, path))
    first = True
    for row in rows():
        if source.from_spreadsheet:
            _refuse_damage(row, needed)
        if first and "language" not in row.cells and not layout.language:
            _doubt_english(path, source, mark)
        first = False
        row.cells["language"] = standard(_language(row, layout.language or "en"))
        gold = row.text("answer").strip()
        if mark == "comma" and not isinstance(row.cells.get("answer"), Number):
            gold = decimals.with_decimal_point(gold)
        row.cells["answer"] = gold
        if mark == "comma" and source.delimiter and "response" in needed:
            _settle_bare_reply(row, layout)
        yield row
    if first:
        raise InputError(f"{path} has no rows. It needs columns for: {', '.join(needed)}.")


def _source(path: Path, layout: Layout) -> _Source:
    if not path.is_file():
        raise InputError(f"There is no file {path}. Check the path.")
    suffix = path.suffix.lower()
    recognise = partial(count_known, mapping=layout.columns)
    if suffix in _JSON:
        return _Source(partial(_JSON[suffix], path, layout.encoding))
    if suffix in _COLUMNAR:
        return _Source(partial(objects.columnar, path))
    if suffix in _WORKBOOKS:
        sheet = workbooks.worksheet(path, recognise)
        return _Source(partial(grids.under_header, sheet, path, recognise), from_spreadsheet=True)
    if suffix not in _DELIMITED:
        raise InputError(f"{path} is of no known type. Save it as one of {', '.join(SUFFIXES)}.")
    encoding = layout.encoding or encoding_of(path)
    delimiter = grids.delimiter_of(path, encoding, recognise)
    # Excel's tab-separated text, unlike its CSV, does not show which locale wrote it.
    excel_tabs = delimiter == "\t" and (suffix == ".txt" or "16" in encoding)
    return _Source(
        lambda: grids.under_header(grids.delimited(path, encoding, delimiter), path, recognise),
        from_spreadsheet=True,
        delimiter=delimiter,
        localised=delimiter == ";" or excel_tabs,
    )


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
        by_role = {role: cells[column] for role, column in roles[header].items()}
        yield Row(path, number, by_role, "language" in by_role)


def _written_golds(
    rows: Iterator[Row], source: _Source, layout: Layout
) -> Iterator[tuple[str, str, bool]]:
    for row in rows:
        if not isinstance(row.cells.get("answer"), Number):
            language = row.text("language") or layout.language or "en"
            suspect = source.localised or (source.delimiter != "," and has_decimal_comma(language))
            yield row.where, row.text("answer").strip(), suspect


def _refuse_damage(row: Row, needed: Sequence[str]) -> None:
    where = row.where
    refuse_if_total(row.text("question") or row.text("id"), where)
    for role in needed:
        if role in _GRADED:
            refuse_if_mangled(row.text(role).strip(), where, _GRADED[role])


def _settle_bare_reply(row: Row, layout: Layout) -> None:
    """Among decimal commas, an English `1,125` may be the spreadsheet's writing or the model's."""
    reply, language = row.text("response").strip(), row.text("language")
    if not decimals.reads_two_ways(reply) or has_decimal_comma(language):
        return
    if layout.decimal is None:
        raise InputError(
            f"{row.where}: the reply {reply!r} is one number with the file's decimal comma, and "
            f"another in the language {language!r}. Correct the language (--lang, or its column), "
            "read such replies like the golds with --decimal comma, or retype the reply."
        )
    row.cells["response"] = Number(decimals.with_decimal_point(reply))


def _doubt_english(path: Path, source: _Source, mark: decimals.DecimalMark | None) -> None:
    if mark == "comma" or source.delimiter == ";":
        log.warning(
            "%s has no language column, so it counts as English, where a reply's 1.250 is 1.25. "
            "If that is wrong, give --lang or --columns language=NAME.",
            path,
        )


def _language(row: Row, default: str) -> str:
    name = row.text("language").strip() if "language" in row.cells else default
    if not name:
        raise InputError(
            f"{row.where}: the language is empty. Fill it in, such as 'en', "
            "or remove the row if it is a note or a total."
        )
    return name
