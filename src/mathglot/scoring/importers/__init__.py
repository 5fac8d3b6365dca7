"""Replies that other tools saved, as records without verdicts."""

from pathlib import Path

from mathglot.errors import InputError
from mathglot.files.tables import Layout
from mathglot.scoring.importers import evalscope, lm_eval, polymath, table
from mathglot.scoring.importers.saved import Saved


def find_replies(path: Path, layout: Layout) -> Saved:
    if not path.exists():
        raise InputError(f"There is no file or folder {path}. Check the path.")
    if not layout.columns:
        for recognise in (evalscope.recognise, lm_eval.recognise, polymath.recognise):
            if saved := recognise(path):
                return saved
    return table.shards(path, layout)
