"""Runs one job. Celery's workers and the local ones call the same function."""

import logging
import threading
import time

from sqlalchemy.exc import SQLAlchemyError

from toship.arrays import Progress
from toship.errors import Refusal
from toship.services.analyses import registry  # noqa: F401 (importing an analysis makes its specs known)
from toship.services.engine import execution
from toship.services.engine.inputs import ResultGone
from toship.services.engine.specs import Declined
from toship.services.engine.worker import Worker
from toship.services.team.trained_metrics import training  # noqa: F401 (likewise)
from toship.storage import jobs
from toship.storage.tables import Job

log = logging.getLogger(__name__)

_PROGRESS_SECONDS = 0.5
_TURN_SECONDS = 1


class _LeaseLost(Exception):
    """The job was cancelled, deleted or given to another worker."""


class _Heartbeat(threading.Thread):
    def __init__(self, worker: Worker, held: execution.Lease) -> None:
        super().__init__(daemon=True)
        self._database, self._held, self._lease = worker.database, held, worker.settings.lease_seconds
        self._share = 0.0
        self._lost = False
        self.stopped = threading.Event()

    def report(self, share: float) -> None:
        if self._lost:
            raise _LeaseLost
        self._share = share

    def run(self) -> None:
        sent, sent_at, took = 0.0, time.monotonic(), 0.0
        while not self._lost and not self.stopped.wait(min(_PROGRESS_SECONDS, self._lease / 4)):
            # Mere progress is told more rarely if telling is slow, as when SQLite rewrites a row with a large spec.
            silence = time.monotonic() - sent_at
            if (self._share == sent or silence < 50 * took) and silence < self._lease / 4:
                continue
            sent, sent_at = self._share, time.monotonic()
            try:
                self._lost = not execution.heartbeat(self._database, self._held, self._lease, sent)
            except SQLAlchemyError:
                log.warning("Job %d: no heartbeat, the database is not answering", self._held.job_id)
            took = time.monotonic() - sent_at


class _Turns:
    """Reports a training's progress, and runs the jobs that have come in since. Its own heartbeat goes on meanwhile."""

    def __init__(self, worker: Worker, report: Progress) -> None:
        self._worker, self._report = worker, report
        self._looked_at = time.monotonic()

    def report(self, share: float) -> None:
        self._report(share)
        if time.monotonic() - self._looked_at < _TURN_SECONDS:
            return
        while held := execution.claim_next(self._worker, self._worker.queues, Job.kind != jobs.TRAINING):
            carry_out(self._worker, held)
            self._report(share)
        self._looked_at = time.monotonic()


def carry_out(worker: Worker, held: execution.Lease) -> None:
    database, job_id = worker.database, held.job_id
    heartbeat = _Heartbeat(worker, held)
    heartbeat.start()
    facts, started = {"job": job_id, "kind": held.kind, "attempt": held.attempt}, time.monotonic()
    try:
        report = _Turns(worker, heartbeat.report).report if held.kind == jobs.TRAINING else heartbeat.report
        execution.finish(database, held, execution.compute(worker, held, report))
        log.info("Job %d is done", job_id, extra=facts | {"seconds": round(time.monotonic() - started, 3)})
    except _LeaseLost:
        log.info("Job %d was withdrawn", job_id, extra=facts)
    except Declined:
        execution.decline(database, held)
    except ResultGone:
        execution.drop(database, held)
    except Exception as error:
        # Deleting an upload deletes the jobs that rest on it, and a running one then fails to read it.
        if execution.give_up(database, held, _told(error)):
            log.exception("Job %d failed on attempt %d", job_id, held.attempt, extra=facts)
        else:
            log.info("Job %d was withdrawn", job_id, extra=facts)
    finally:
        heartbeat.stopped.set()


def _told(error: Exception) -> str:
    error = getattr(error, "orig", None) or error  # the database's own words, without the statement and its data
    text = str(error) if isinstance(error, Refusal) else f"{type(error).__name__}: {error}"
    return text.replace("\0", "").encode(errors="replace").decode()[:1000]


class Presence(threading.Thread):
    """Keeps telling the database that this worker is alive, and what it can run."""

    def __init__(self, worker: Worker) -> None:
        super().__init__(daemon=True)
        self._worker = worker
        self._stopped = threading.Event()

    def run(self) -> None:
        while True:
            try:
                self._worker.announce()
            except SQLAlchemyError:
                log.warning("This worker cannot announce itself, the database is not answering")
            if self._stopped.wait(self._worker.settings.lease_seconds / 4):
                return

    def retire(self) -> None:
        self._stopped.set()
        self.join()
        self._worker.retire()
