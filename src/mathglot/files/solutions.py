"""Golds that come as worked solutions."""


def gold_of(text: str) -> str:
    """The gold of a solution in GSM8K's style, whose last line is `#### 42`. Else `text` itself."""
    _, marker, gold = text.strip().rpartition("####")
    return gold.strip() if marker and "\n" not in gold else text.strip()
