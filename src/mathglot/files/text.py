"""Lines of text from a file, whatever encoding it was saved in."""

import codecs
import logging
import re
from collections.abc import Iterator
from pathlib import Path

from mathglot.errors import InputError

log = logging.getLogger(__name__)

MAX_LINE = 64 * 2**20
_CHUNK = 2**20

# UTF-32 comes first: its little-endian mark starts with UTF-16's.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_WESTERN_PAGES = ("cp1252", "mac_roman", "cp850")
_OTHER_PAGES = ["cp1251", "cp1256", "cp1258", "cp874", "cp932", "cp949", "gb18030", "cp950"]
_NOT_WESTERN = re.compile(r"[^\x00-\x7f\xa0À-ÏÑ-Üß-ïñ-üœŒ€£¥¢§°±²³¹¼½¾·µºª«»¿¡‘’‚“”„–—…•‰©®™]")
# Western text has accents among plain letters. Other scripts, misread, give runs of them.
_MISREAD = re.compile(r"[À-ÿ]{4}|[a-z][À-ÖØ-Þ‚„…•][a-z]{2}")
_UTF8_SEQUENCE = re.compile(rb"[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}")


def read_lines(path: Path, encoding: str) -> Iterator[str]:
    """The file's lines, with every kind of line end turned into a newline."""
    try:
        with path.open(encoding=encoding) as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE), ""), 1):
                if len(line) == MAX_LINE:
                    raise InputError(
                        f"{path}, line {number}: longer than the limit of {MAX_LINE >> 20} Mi "
                        "characters. Shorten it, or save the file with one row a line."
                    )
                # Files that were joined end to end have a byte-order mark at each seam.
                yield line.removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise InputError(
            f"{path} cannot be read as {encoding}: {error}. Save it as UTF-8, or name its encoding."
        ) from None


def encoding_of(path: Path) -> str:
    with path.open("rb") as file:
        head = file.read(4096)
    for mark, encoding in _MARKS.items():
        if head.startswith(mark):
            return encoding
    if head.count(0) > len(head) // 8:
        return "utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"
    trouble = _first_chunk_not_utf8(path)
    if trouble is None:
        return "utf-8"
    sample, line = trouble
    page = _code_page(sample)
    if page is None:
        raise InputError(
            f"{path}, line {line}: neither UTF-8 nor a known code page. "
            "Save the file as UTF-8, or name its encoding."
        )
    log.warning(
        "%s is not UTF-8 and was read as %s. Name its encoding if that is wrong.", path, page
    )
    return page


def _first_chunk_not_utf8(path: Path) -> tuple[bytes, int] | None:
    """The stretch of the file in which UTF-8 first fails, and the line."""
    decoder = codecs.getincrementaldecoder("utf-8")()
    line = 1
    with path.open("rb") as file:
        while chunk := file.read(_CHUNK) + file.readline(_CHUNK):
            try:
                decoder.decode(chunk)
            except UnicodeDecodeError as error:
                return chunk, line + chunk.count(b"\n", 0, error.start)
            line += chunk.count(b"\n")
    return None


def _code_page(sample: bytes) -> str | None:
    high_bytes = sum(byte > 127 for byte in sample)
    if 3 * sum(map(len, _UTF8_SEQUENCE.findall(sample))) > 2 * high_bytes:
        return None  # Damaged UTF-8, which any code page would garble.
    # Statistical detectors mistake short Western files for Baltic or Turkish ones.
    for page in _WESTERN_PAGES:
        text = sample.decode(page, errors="replace")
        if not _NOT_WESTERN.search(text) and not _MISREAD.search(text):
            return page

    from charset_normalizer import from_bytes

    best = from_bytes(sample, cp_isolation=["cp1252", *_OTHER_PAGES]).best()
    return best.encoding if best else None
