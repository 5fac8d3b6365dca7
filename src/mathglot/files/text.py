"""Text at the edges: from a file in any encoding, and made safe for UTF-8 and for terminals."""

import re
from collections.abc import Iterator
from pathlib import Path

from mathglot.errors import InputError
from mathglot.files.remarks import remark

MAX_LINE = 64 * 2**20
_SAMPLE = 2**14
_UNDECODED = re.compile("[\udc80-\udcff]")
# Control characters but for tab and newline, direction overrides, and lone surrogates.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def encoding_of(path: Path) -> str:
    import chardet

    with path.open("rb") as file:
        head = file.read(_SAMPLE)
        file.seek(0)
        # Plain ASCII fits every encoding, and a file's first accent may come late.
        sample = next((s for s in iter(lambda: file.read(_SAMPLE), b"") if not s.isascii()), head)
        sample += file.read(_SAMPLE)
    found = chardet.detect(
        sample,
        prefer_superset=not sample.isascii(),
        compat_names=False,
        exclude_encodings=["utf-7", "hz"],
    )["encoding"]
    encoding = "utf-8" if found in (None, "ascii") else str(found)
    if not encoding.startswith("utf"):
        remark(
            f"{path.name} is not UTF-8, and was read as {encoding}. If that is wrong, give "
            "--encoding."
        )
    return encoding


def read_lines(path: Path, encoding: str) -> Iterator[str]:
    """The file's lines, with every kind of line end turned into a newline."""
    advice, number = "Save the file as UTF-8, or name its encoding with --encoding.", 0
    try:
        with path.open(encoding=encoding, errors="surrogateescape") as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE), ""), 1):
                if len(line) == MAX_LINE:
                    raise InputError(
                        f"{path}, line {number}: longer than the limit of {MAX_LINE >> 20} Mi "
                        "characters. Shorten it, or save the file with one row a line."
                    )
                if not line.isascii() and _UNDECODED.search(line):
                    raise InputError(f"{path}, line {number}: not valid {encoding}. {advice}")
                # Files that were joined end to end have a byte-order mark at each seam.
                yield line.removeprefix("\ufeff")
    except UnicodeError:
        raise InputError(f"{path}, after line {number}: not valid {encoding}. {advice}") from None
    except LookupError:
        raise InputError(f"{encoding!r} is no known encoding. Try one such as cp1252.") from None


def well_formed(text: str) -> str:
    """`text` with surrogate pairs joined, and lone ones replaced by U+FFFD."""
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def printable(text: str) -> str:
    """`text` with each character that a terminal would act on spelt as an escape."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)
