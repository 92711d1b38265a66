"""Sends queued jobs to Celery's workers, and sends them again until one is claimed."""

import logging

from toship.jobs.celery_app import Publisher
from toship.results.jobs import BrokerState
from toship.settings import Settings
from toship.storage import jobs
from toship.storage.database import Database

log = logging.getLogger(__name__)

_BATCH = 500
_FIRST_RESEND_SECONDS = 4
_LONGEST_RESEND_SECONDS = 60


class BrokerWorkers:
    def __init__(self, settings: Settings, database: Database) -> None:
        self._database = database
        self._publisher = Publisher(settings)
        self._was_down = False

    def dispatch(self) -> None:
        with self._database.read() as session:
            # Resending to a queue that nobody reads would fill the broker.
            queues = {queue for worker in jobs.live_workers(session) for queue in worker.queues}
            due = jobs.due_for_sending(session, queues, _BATCH)
        sent = []
        try:
            for job in due:
                self._publisher.send(job.id, job.queue, urgent=job.urgent)
                sent.append(job)
                self._was_down = False
        except Exception as error:  # each transport has errors of its own
            if not self._was_down:
                log.warning("The broker is unreachable (%s). Jobs wait in the database until it is back.", error)
            self._was_down = True
        for job in sent:
            with self._database.write() as session:
                delay = _FIRST_RESEND_SECONDS * 2 ** min(job.sends, 10)
                jobs.mark_sent(session, job, min(delay, _LONGEST_RESEND_SECONDS))

    def broker_state(self) -> BrokerState:
        return "ok" if self._publisher.is_reachable() else "unreachable"

    def stop(self) -> None:
        """Does nothing: Celery's workers are started and stopped by the operator."""
