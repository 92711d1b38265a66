"""The thread in each server that gets jobs to workers and takes them back from those that went silent."""

import logging
import threading
import time
from collections.abc import Callable
from typing import Protocol

from toship.jobs.broker import BrokerWorkers
from toship.jobs.local import LocalWorkers
from toship.results.jobs import BrokerState
from toship.services.engine import execution
from toship.services.engine.specs import take_fingerprints
from toship.settings import Settings
from toship.storage import jobs
from toship.storage.database import Database

log = logging.getLogger(__name__)

_SWEEP_SECONDS = 0.5
_TIDY_SECONDS = 6 * 3600


class Workers(Protocol):
    def dispatch(self) -> None: ...
    def broker_state(self) -> BrokerState: ...
    def stop(self) -> None: ...


StartWorkers = Callable[[Settings, Database], Workers]


def start_workers(settings: Settings, database: Database) -> Workers:
    return BrokerWorkers(settings, database) if settings.broker_url else LocalWorkers(settings, database)


class Sweeper(threading.Thread):
    """Hands out jobs in a thread of its own. Requests only wake it, so no upload ever waits for a broker."""

    def __init__(self, settings: Settings, database: Database, start: StartWorkers) -> None:
        super().__init__(daemon=True, name="sweeper")
        self._database = database
        self._woken = threading.Event()
        self._stopping = False
        take_fingerprints()
        execution.tidy(database)
        self._tidied_at = time.monotonic()
        self.workers = start(settings, database)
        database.on_new_jobs.append(self._woken.set)

    def run(self) -> None:
        while not self._stopping:
            self._woken.clear()
            try:
                self._sweep()
            except Exception as error:  # whatever is broken may mend, and nothing else would restart this thread
                log.warning("Jobs could not be dispatched: %s", error)
            self._woken.wait(_SWEEP_SECONDS)

    def _sweep(self) -> None:
        with self._database.read() as session:
            expired = jobs.any_expired(session)
        if expired:
            with self._database.write() as session:
                jobs.release_expired(session)
        self.workers.dispatch()
        if time.monotonic() - self._tidied_at > _TIDY_SECONDS:
            self._tidied_at = time.monotonic()
            execution.tidy(self._database)

    def stop(self) -> None:
        self._stopping = True
        self._woken.set()
        self.join()
        self.workers.stop()
