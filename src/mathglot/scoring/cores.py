"""Grading saved replies on every core."""

import itertools
import multiprocessing
import os
import signal
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import replace
from functools import cache

from mathglot.checker import Verdict
from mathglot.grading.grader import Grader, Rule
from mathglot.grading.workers import GraderError
from mathglot.records.record import Record
from mathglot.records.verdicts import graded

_BATCH_RECORDS = 500
_BATCH_CHARACTERS = 2_000_000
_BATCHES_ALONE = 10  # A small input is done before other processes would have started.

_Graded = tuple[Verdict | None, str | None, str | None]


def batches(records: Iterable[Record]) -> Iterator[list[Record]]:
    batch, size = [], 0
    for record in records:
        batch.append(record)
        size += len(record.completion.reply) + len(record.completion.reasoning or "")
        if len(batch) == _BATCH_RECORDS or size > _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def graded_on_all_cores(rule: Rule, records: Iterable[Record]) -> Iterator[Record]:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    rest = batches(records)
    # math-verify has its own processes, which fill the cores already.
    alone = rest if cores == 1 or rule == "math-verify" else itertools.islice(rest, _BATCHES_ALONE)
    with Grader(rule) as grader:
        yield from graded(grader, itertools.chain.from_iterable(alone))
    if first := next(rest, None):
        # One process reads and writes for all, and cannot feed more than this many.
        yield from _in_processes(rule, itertools.chain([first], rest), min(cores, 16))


def _in_processes(rule: Rule, work: Iterator[list[Record]], count: int) -> Iterator[Record]:
    waiting: deque[tuple[list[Record], Future[list[_Graded]]]] = deque()

    def oldest() -> Iterator[Record]:
        batch, findings = waiting.popleft()
        for record, (verdict, thinking, answer) in zip(batch, findings.result(), strict=True):
            yield replace(
                record, verdict=verdict, thinking_language=thinking, answer_language=answer
            )

    pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _ignore_interrupts)
    try:
        for batch in work:
            waiting.append((batch, pool.submit(_findings, rule, batch)))
            if len(waiting) > 2 * count:
                yield from oldest()
        while waiting:
            yield from oldest()
    except BrokenProcessPool:
        raise GraderError("A grading process was killed. Check memory, and score again.") from None
    finally:
        pool.shutdown(cancel_futures=True)


@cache
def shared_grader(rule: Rule) -> Grader:
    """One for the life of a worker process. Its own workers end when their input closes."""
    return Grader(rule)


def _findings(rule: Rule, batch: list[Record]) -> list[_Graded]:
    done = graded(shared_grader(rule), batch)
    return [(each.verdict, each.thinking_language, each.answer_language) for each in done]


def _ignore_interrupts() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
