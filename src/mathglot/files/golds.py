"""Undoing what a spreadsheet's locale did to golds, which `check` reads with a decimal point."""

import logging
import re
from collections.abc import Iterable
from typing import Literal

from mathglot.errors import InputError

log = logging.getLogger(__name__)

DecimalMark = Literal["point", "comma"]

# One number, perhaps with a sign, currency or unit. Formulas are left as they are.
_NUMBER = re.compile(r"([^\d\\(\[{,.]{0,6})(\d[\d.,' \xa0\u202f]*\d)(E[-+]\d+|[^\d\\)\]},]{0,12})")
_EITHER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_SHAPES: dict[DecimalMark, re.Pattern[str]] = {
    "comma": re.compile(r"(\d+|\d{1,3}([. \xa0\u202f]\d{3})+),\d+|\d{1,3}(\.\d{3})+"),
    "point": re.compile(r"(\d+|\d{1,3}([,' \xa0\u202f]\d{3})+)\.\d+|\d{1,3}(,\d{3})+"),
}
_MONTHS = "Jan|Feb|M[aä]r|Mrz|Apr|Ma[yi]|Jun|Jul|Aug|Sep|O[ck]t|Nov|De[cz]"
_DATE = re.compile(rf"\d\d?(-|\. )({_MONTHS})|({_MONTHS})[- ]\d\d|\d\d\.\d\d\.\d{{4}}")
_ROUNDED = re.compile(r"-?\d[.,]\d{4,}E\+(1[1-9]|[2-9]\d)")
_CHOOSE = "Say which with --decimal comma or --decimal point."


def refuse_if_mangled(gold: str, where: str) -> None:
    for shape, fate in ((_DATE, "turned into a date"), (_ROUNDED, "rounded")):
        if shape.fullmatch(gold):
            raise InputError(
                f"{where}: the gold {gold!r} looks like one that a spreadsheet {fate}. "
                "Format the column as text and enter it again."
            )


def decimal_mark(golds: Iterable[tuple[str, str]], delimiter: str | None) -> DecimalMark:
    """The mark that a file's golds use. Each comes with its place, for the error."""
    seen: dict[str, str] = {}
    for where, gold in golds:
        if number := _NUMBER.fullmatch(gold):
            if _EITHER.fullmatch(number[2]):
                seen.setdefault("either", f"{where}: the gold {gold!r}")
                continue
            for mark, shape in _SHAPES.items():
                if shape.fullmatch(number[2]):
                    seen.setdefault(mark, f"{where}: the gold {gold!r}")
    if "comma" in seen and ("point" in seen or delimiter == ","):
        raise InputError(f"{seen['comma']} may have a decimal comma or be a list. {_CHOOSE}")
    if "comma" in seen:
        log.warning("%s and its like were read with a decimal comma.", seen["comma"])
        return "comma"
    # Spreadsheets write semicolons where the comma is the decimal mark.
    if "either" in seen and "point" not in seen and delimiter == ";":
        raise InputError(f"{seen['either']} may be a decimal or thousands. {_CHOOSE}")
    return "point"


def with_decimal_point(gold: str) -> str:
    """A gold from a file with decimal commas: `1.234,5 €` becomes `1234.5 €`."""
    number = _NUMBER.fullmatch(gold)
    if not number or not _SHAPES["comma"].fullmatch(number[2]):
        return gold
    return number[1] + re.sub(r"[^\d,]", "", number[2]).replace(",", ".") + number[3]
