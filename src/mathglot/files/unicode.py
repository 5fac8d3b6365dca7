"""Text that UTF-8 can hold, which a model's or a user's need not be."""

import json

import orjson


def well_formed(text: str) -> str:
    """`text` with surrogate pairs joined, and lone ones replaced by U+FFFD."""
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def to_json(value: object) -> bytes:
    """Compact JSON in UTF-8."""
    try:
        return orjson.dumps(value)
    except TypeError:  # It refuses lone surrogates and integers past 64 bits.
        return well_formed(json.dumps(value, ensure_ascii=False, separators=(",", ":"))).encode()
