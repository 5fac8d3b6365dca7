"""Figures for a paper. Markers and dashes tell the runs apart, so they need no colour."""

import warnings
from collections.abc import Sequence
from typing import Any, BinaryIO

from mathglot.analysis.estimates import Estimate
from mathglot.analysis.study import Board, Study
from mathglot.errors import InputError
from mathglot.files.text import printable
from mathglot.report.run_tables import marked, name_of

# Okabe and Ito's colours, which stay apart under colour blindness. Seven, so that colours, the
# eight markers and the five dashes come round together only after many runs.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#000000", "#CC79A7", "#E69F00", "#56B4E9")
_MARKERS = "osD^vPX*"
_DASHES = ("-", "--", ":", "-.", (0, (5, 1, 1, 1, 1, 1)))
_STYLE: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "text.parse_math": False,  # A model's name is text, dollars and all.
    "pdf.fonttype": 42,  # Publishers refuse Type 3.
    "svg.fonttype": "none",
    "svg.hashsalt": "mathglot",
}
_INCHES = 6.75  # Across both columns of a paper.


def draw(study: Study, form: str, file: BinaryIO) -> None:
    """For each benchmark, the scores by language and, for runs with steps, over training."""
    try:
        import matplotlib
        from matplotlib.figure import Figure
    except ImportError:
        raise InputError(
            "Figures need matplotlib. Install it with `pip install '.[plot]'` in mathglot's folder."
        ) from None
    boards = list(study.boards.values())
    panels = [(_by_language, board) for board in boards]
    panels += [(_over_training, board) for board in boards if board.curves]
    looks = {
        run: place for place, run in enumerate(dict.fromkeys(r for b in boards for r in _shown(b)))
    }
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        legend_rows = max(len(_shown(board)) for board in boards) // 20
        figure = Figure((_INCHES, (2.5 + legend_rows) * len(panels)), layout="constrained")
        for (panel, board), axes in zip(
            panels, figure.subplots(len(panels), squeeze=False)[:, 0], strict=True
        ):
            panel(axes, board, looks)
            axes.set_ylabel(f"{board.measure[0].upper()}{board.measure[1:]} (%)")
            low, high = axes.get_ylim()
            axes.set_ylim(max(low, -2), min(high, 102))
            axes.grid(axis="y", color="0.9")
            axes.set_axisbelow(True)
            lines = axes.get_lines()
            named = [line for line in lines if line.get_gid()]
            labels = [printable(line.get_gid())[:40] for line in named]
            for line in named:
                line.set_gid(None)
            axes.legend(named, labels, loc="upper left", bbox_to_anchor=(1, 1))
        undated = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}.get(form)
        figure.savefig(file, format=form, dpi=200, metadata=undated)


def _shown(board: Board) -> list[str]:
    """Of a model's checkpoints, the first and the last."""
    between = {point.run for line in board.curves.values() for point in line[1:-1]}
    return [run for run in board.summaries if run not in between]


def _by_language(axes: Any, board: Board, looks: dict[str, int]) -> None:
    runs = _shown(board)
    columns = [*board.languages, None] if len(board.languages) > 1 else [*board.languages]
    for place, run in enumerate(runs):
        shift = (place - (len(runs) - 1) / 2) * min(0.2, 0.8 / len(runs))
        scores = {x + shift: s for x, code in enumerate(columns) if (s := board.score(run, code))}
        values, lows, highs = _percentages(list(scores.values()))
        look = _look(looks[run])
        axes.vlines(list(scores), lows, highs, color=look["color"], linewidth=0.7)
        axes.plot(list(scores), values, linestyle="", gid=marked(run, board.summaries[run]), **look)
    for x in range(1, len(columns), 2):
        axes.axvspan(x - 0.5, x + 0.5, color="0.96", zorder=0, linewidth=0)
    names = [printable(name_of(code)) if code else "Overall" for code in columns]
    slant = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if len(names) > 7 else {}
    axes.set_xticks(range(len(names)), names, **slant)
    axes.set_xlim(-0.5, len(names) - 0.5)
    axes.set_title(f"{printable(board.title)} by language, with 95% intervals")


def _over_training(axes: Any, board: Board, looks: dict[str, int]) -> None:
    for place, (model, points) in enumerate(board.curves.items()):
        scores = {point: score for point in points if (score := board.score(point.run))}
        steps, (values, lows, highs) = [p.step for p in scores], _percentages(list(scores.values()))
        look = _look(looks[points[-1].run])
        axes.vlines(steps, lows, highs, color=look["color"], linewidth=0.7)
        axes.plot(
            steps, values, linestyle=_DASHES[place % len(_DASHES)], linewidth=1.2, gid=model, **look
        )
    axes.xaxis.get_major_locator().set_params(integer=True)
    axes.set_xlabel("Training step")
    axes.set_title(f"{printable(board.title)} over training, with 95% intervals")


def _look(place: int) -> dict[str, Any]:
    colour = _COLOURS[place % len(_COLOURS)]
    return {
        "color": colour,
        "marker": _MARKERS[place % len(_MARKERS)],
        "markerfacecolor": "white" if (place + place // len(_MARKERS)) % 2 else colour,
        "markersize": 3.5,
        "markeredgewidth": 0.8,
    }


def _percentages(scores: Sequence[Estimate]) -> list[list[float]]:
    return [[100 * getattr(each, part) for each in scores] for part in ("value", "low", "high")]
