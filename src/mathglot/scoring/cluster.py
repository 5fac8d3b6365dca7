"""Grading shards of saved replies on a Ray cluster."""

import logging
import os
import pickle
from collections.abc import Iterator
from typing import Any

from mathglot.errors import InputError, MathglotError, RunStoppedError
from mathglot.files.remarks import keeping, remark
from mathglot.grading.grader import Rule
from mathglot.records.record import Record
from mathglot.records.verdicts import graded
from mathglot.scoring.cores import batches, shared_grader
from mathglot.scoring.importers.saved import Saved


def graded_on_ray(address: str, rule: Rule, saved: Saved) -> Iterator[Record]:
    """Each task reads and grades one shard. Records come back in the shards' order."""
    if (os.environ.get("RAY_ADDRESS", "") if address == "auto" else address).startswith("ray://"):
        raise InputError(
            "Ray Data does not work through Ray Client (ray://). Run this on a node of the cluster "
            "with --ray auto, or send it there: ray job submit -- mathglot score ... --ray auto"
        )
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        import ray
        import ray.data
    except ImportError:
        raise InputError(
            "--ray needs Ray Data. Install it with `pip install '.[ray]'` in mathglot's folder."
        ) from None

    read, paths = saved.read, [file.absolute() for file in saved.files]

    def grade_shard(shard: dict[str, Any]) -> Iterator[dict[str, Any]]:
        try:
            with keeping() as remarks:
                for batch in batches(graded(shared_grader(rule), read(paths[shard["id"][0]]))):
                    yield {"outcome": [pickle.dumps(batch)]}
            yield {"outcome": [pickle.dumps(remarks)]}
        except MathglotError as error:  # Carried as a value, or Ray would log a traceback.
            yield {"outcome": [pickle.dumps(error)]}

    try:
        ray.init(address=address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, ValueError, RuntimeError) as error:  # The last: versions differ.
        raise InputError(f"Cannot join Ray at {address} ({error}). Check `ray status`.") from None
    try:
        context = ray.data.DataContext.get_current()
        context.execution_options.preserve_order = True
        context.enable_progress_bars = False
        context.target_max_block_size = 8 * 2**20
        logging.getLogger("ray.data").setLevel(logging.ERROR)
        shards = ray.data.range(len(paths), override_num_blocks=len(paths))
        for row in shards.map_batches(grade_shard, batch_size=1).iter_rows():
            outcome = pickle.loads(row["outcome"])
            if isinstance(outcome, MathglotError):
                raise outcome
            for each in outcome:
                if isinstance(each, Record):
                    yield each
                else:
                    remark(each)
    except ray.exceptions.RayError as error:
        raise RunStoppedError(
            f"Ray failed: {str(error).strip().splitlines()[-1]} "
            "Every node needs this version of mathglot, and the shards at the same path."
        ) from None
    finally:
        ray.shutdown()
