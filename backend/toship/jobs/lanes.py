"""Lets short jobs past long ones. Fair turns alone would not: one job can keep a worker for half an hour.

Once all that a process runs has proved slow, it takes another job in a thread beside them.
"""

import logging
import sys
import threading
import time
from collections import Counter

from sqlalchemy import ColumnElement, and_, literal, or_, tuple_
from sqlalchemy.exc import SQLAlchemyError

from toship.jobs.runner import carry_out
from toship.services.engine.execution import Lease, claim_next
from toship.services.engine.worker import Worker
from toship.storage.database import Clock
from toship.storage.tables import Job

log = logging.getLogger(__name__)

_SLOW_SECONDS = 2
_LOOK_SECONDS = 0.5  # also how long a job is left for an idle worker to take
# Each lane takes the memory of one job.
_LANES = 4
_LANES_OF_A_PROJECT = 3
_LANES_WITH_GATES = 6


class Lanes:
    def __init__(self, worker: Worker) -> None:
        self.worker = worker
        self._running: dict[int, tuple[Lease, float]] = {}  # by job, with the time of its start
        self._freed = threading.Event()
        if "cpu" in worker.queues:  # a model, or a GPU, has no room for two jobs
            sys.setswitchinterval(0.0005)  # or a short job would wait 5 ms behind a long one at each of its queries
            threading.Thread(target=self._overtake, daemon=True).start()

    def run(self, held: Lease) -> None:
        """Runs a job in the caller's thread."""
        self._running[held.job_id] = held, time.monotonic()
        try:
            carry_out(self.worker, held)
        finally:
            self._running.pop(held.job_id, None)
            self._freed.set()

    def _overtake(self) -> None:
        while True:
            self._freed.wait(_LOOK_SECONDS)
            self._freed.clear()
            running = list(self._running.values())
            if not running or any(time.monotonic() - since < _SLOW_SECONDS for _, since in running):
                continue
            try:
                held = claim_next(self.worker, ["cpu"], *_may_overtake([each for each, _ in running]))
            except SQLAlchemyError:
                log.warning("No job can overtake, the database is not answering")
                continue
            if held:
                self._running[held.job_id] = held, time.monotonic()  # now, or the next look could miss it
                threading.Thread(target=self.run, args=[held], daemon=True).start()


def _may_overtake(slow: list[Lease]) -> list[ColumnElement[bool]]:
    """A job of the same project and kind as a slow one is likely to be slow too, and so has to wait."""
    crowded = [
        each for each, lanes in Counter(held.project_id for held in slow).items() if lanes >= _LANES_OF_A_PROJECT
    ]
    is_unlike = tuple_(Job.project_id, Job.kind).not_in([(held.project_id, held.kind) for held in slow])
    usual = and_(is_unlike, Job.project_id.not_in(crowded), literal(len(slow) < _LANES))
    with_gate = [held.project_id for held in slow if held.is_gate]
    gates = and_(Job.is_gate, Job.project_id.not_in(with_gate), literal(len(slow) < _LANES_WITH_GATES))
    return [or_(usual, gates), Job.created_at < Clock() - _LOOK_SECONDS]
