"""LaTeX in a text, as trees of MathML elements that can hold nothing but mathematics."""

import html
import re
from typing import Any
from xml.etree.ElementTree import Element

# The page's script splits text with this same pattern, so it keeps to syntax that both know.
FORMULA = re.compile(
    r"\$\$([\s\S]{1,800}?)\$\$|\\\[([\s\S]{1,800}?)\\\]|\\\(([\s\S]{1,400}?)\\\)"
    r"|\$([^$\n]{1,400})\$(?![0-9])"
    r"|(\\boxed\{(?:[^{}]|\{(?:[^{}]|\{[^{}]{0,99}\}){0,99}\}){1,200}\})"
)
# Between two dollar amounts lies prose, not a formula.
_PROSE = re.compile(r"[^\W\d_]{3} |[^\x00-\u036f\u0370-\u03ff\u2000-\u2bff]{2}")
_ELEMENTS = {
    *("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mfrac", "msqrt", "mroot", "menclose"),
    *("msub", "msup", "msubsup", "munder", "mover", "munderover", "mtable", "mtr", "mtd"),
    *("mstyle", "mpadded", "mphantom"),
}
_ATTRIBUTES = {
    *("mathvariant", "stretchy", "fence", "form", "accent", "linethickness"),
    *("displaystyle", "movablelimits"),
}
_DEEPEST = 40

Tree = list[Any]
"""An element's name, its attributes, and then its children or its text."""


class Formulas:
    """Converts each formula once, until a budget of LaTeX characters is spent."""

    def __init__(self, budget: int) -> None:
        self.trees: dict[str, Tree] = {}
        self.exhausted = False
        self._seen: set[str] = set()
        self._budget = budget

    def add_from(self, text: str) -> None:
        if self.exhausted or ("$" not in text and "\\" not in text):
            return
        for match in FORMULA.finditer(text):
            source = match[match.lastindex or 0]
            if match.lastindex != 4 or "\\" in source or not _PROSE.search(source):
                self.add(source)

    def add(self, source: str) -> None:
        if source in self._seen or self.exhausted:
            return
        from latex2mathml.converter import convert_to_element

        self._seen.add(source)
        self._budget -= len(source) + 10
        self.exhausted = self._budget < 0
        # Macros can expand without end, and a reply has no business defining any.
        if len(source) > 800 or re.search(r"\\(def|let|(re)?new[a-z]+|Declare)", source):
            return
        try:
            self.trees[source] = _tree(convert_to_element(source), 0)
        except Exception:  # Bad LaTeX raises errors of many kinds, and is shown as written.
            return


def _tree(element: Element, depth: int) -> Tree:
    if element.tag not in _ELEMENTS or depth > _DEEPEST:
        raise ValueError(element.tag)
    attributes = {name: value for name, value in element.attrib.items() if name in _ATTRIBUTES}
    if element.tag == "mspace" and re.fullmatch(r"[012](\.\d+)?em", element.get("width", "")):
        attributes["width"] = element.attrib["width"]
    if not len(element):
        return [element.tag, attributes or 0, html.unescape(element.text or "")]
    return [element.tag, attributes or 0, *(_tree(child, depth + 1) for child in element)]
