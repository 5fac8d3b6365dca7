"""Tables as Markdown and LaTeX."""

import re
from collections.abc import Iterable, Sequence

from mathglot.report.tables import OVERALL, Table
from mathglot.report.terminal import printable

_MARKDOWN_SPECIAL = re.compile(r"[\\`*_|<>&#$~!]|\](?=[(\[:])")
_LATEX_SPECIAL = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}
_WITH_INTERVAL = re.compile(r"([-+]?[\d.]+) (\[[-+\d., ]+\])")


def _one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def markdown(tables: Iterable[Table], warnings: Sequence[str]) -> str:
    def text(raw: str) -> str:
        return _MARKDOWN_SPECIAL.sub(r"\\\g<0>", _one_line(raw))

    def row(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    blocks = [f"> **Warning.** {text(warning)}" for warning in warnings]
    for table in tables:
        rule = ("---" if i < table.text_columns else "--:" for i in range(len(table.header)))
        lines = [row(map(text, table.header)), row(rule), *(row(map(text, r)) for r in table.rows)]
        blocks += [f"### {text(table.title)}", "\n".join(lines), *map(text, table.notes)]
    return "\n\n".join([*blocks, "Brackets hold 95% intervals."]) + "\n"


def latex(tables: Iterable[Table], warnings: Sequence[str]) -> str:
    def text(raw: str) -> str:
        return "".join(_LATEX_SPECIAL.get(character, character) for character in _one_line(raw))

    def cell(raw: str) -> str:
        if number := _WITH_INTERVAL.fullmatch(raw):
            return f"${number[1]}$ {{\\scriptsize ${number[2]}$}}"
        # After a line break, LaTeX would take a leading [ or * for an option of it.
        return "{}" * raw.startswith(("[", "*")) + text(raw)

    def row(cells: Sequence[str]) -> str:
        rule = "\\midrule\n" if cells[0] == OVERALL else ""
        return rule + " & ".join(map(cell, cells)) + r" \\"

    lines = [r"% Needs \usepackage{booktabs,graphicx}."]
    lines += [f"% Warning: {_one_line(warning)}" for warning in warnings]
    for table in tables:
        alignment = "l" * table.text_columns + "r" * (len(table.header) - table.text_columns)
        has_intervals = any(_WITH_INTERVAL.fullmatch(c) for cells in table.rows for c in cells)
        caption = f"{table.title}." + " Brackets hold 95% intervals." * has_intervals
        label = re.sub("[^a-z0-9]+", "-", table.title.lower())[:60].strip("-")
        # In a paper of two columns, a wide table takes both.
        kind = "table*" if len(table.header) > 4 else "table"
        lines += [
            "",
            *(f"% {_one_line(note)}" for note in table.notes),
            f"\\begin{{{kind}}}[htbp]",
            r"\centering",
            f"\\caption{{{text(caption)}}}\\label{{tab:{label}}}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            f"\\begin{{tabular}}{{{alignment}}}",
            *(r"\toprule", row(table.header), r"\midrule", *map(row, table.rows), r"\bottomrule"),
            r"\end{tabular}}",
            f"\\end{{{kind}}}",
        ]
    return "\n".join(lines) + "\n"
