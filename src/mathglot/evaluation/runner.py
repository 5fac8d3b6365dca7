"""Asking a model for each missing attempt, and recording what comes back."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass

from mathglot.checker import Verdict
from mathglot.evaluation.cost import spent_on
from mathglot.evaluation.schedule import Job
from mathglot.grading.grader import Grader
from mathglot.models.completion import Model
from mathglot.records.record import Record
from mathglot.records.verdicts import rule_on, with_verdict
from mathglot.records.writer import RunWriter

# Replies that wait for math-verify are in memory, so past this many the requests wait too.
_MOST_WAITING = 512


@dataclass
class Runner:
    model: Model
    grader: Grader
    writer: RunWriter
    on_record: Callable[[Record], None]
    token_budget: int | None = None
    spent: int = 0

    async def run(self, jobs: Iterator[Job], concurrency: int) -> None:
        room = asyncio.Semaphore(_MOST_WAITING)
        try:
            async with asyncio.TaskGroup() as tasks:
                for _ in range(concurrency):
                    tasks.create_task(self._work(jobs, tasks, room))
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        finally:
            await self.model.close()

    async def _work(
        self, jobs: Iterator[Job], tasks: asyncio.TaskGroup, room: asyncio.Semaphore
    ) -> None:
        for job in jobs:
            if self.token_budget and self.spent >= self.token_budget:
                return  # Requests that are in flight are paid for, so they finish.
            posed = job.plan.pose(job.problem)
            record = job.record(
                posed, await self.model.complete(job.plan.request(posed, job.repeat))
            )
            self.spent += spent_on(record) if self.token_budget else 0
            ruling = rule_on(self.grader, record)
            if isinstance(ruling, Verdict):
                self._record(record, ruling)
            else:
                self.writer.hold(record)
                await room.acquire()
                tasks.create_task(self._record_later(record, ruling, room))

    async def _record_later(
        self, record: Record, ruling: Future[Verdict], room: asyncio.Semaphore
    ) -> None:
        self._record(record, await asyncio.wrap_future(ruling))
        room.release()

    def _record(self, record: Record, verdict: Verdict) -> None:
        record = with_verdict(record, verdict)
        self.writer.append(record)
        self.on_record(record)
