"""A worker process for when there is no broker.

Its standard input is a pipe from the server: first the settings, then a byte whenever there is new work. The pipe
closes when the server ends, however it ends, and so the worker never outlives it. On a second pipe it
keeps a pulse, by which the server tells whether it is frozen.
"""

import contextlib
import logging
import os
import sys
import threading
import time

from sqlalchemy.exc import SQLAlchemyError

from toship import logs
from toship.jobs.lanes import Lanes
from toship.jobs.runner import Presence
from toship.services.engine.execution import claim_next
from toship.services.engine.specs import take_fingerprints
from toship.services.engine.worker import Worker
from toship.settings import Settings
from toship.storage.database import Database

log = logging.getLogger(__name__)

_POLL_SECONDS = 1  # for jobs that another process queued
# Pages come first. At 15, a worker on a busy machine gets a fiftieth of a core, and needs minutes to import torch.
_NICENESS = 5


def _listen(woken: threading.Event) -> None:
    while os.read(sys.stdin.fileno(), 4096):
        woken.set()
    os._exit(0)


def _pulse(pipe: int, seconds: float) -> None:
    with contextlib.suppress(OSError):
        while os.write(pipe, b"."):
            time.sleep(seconds)


def main(pulse: int, queues: list[str]) -> None:
    settings = Settings.model_validate_json(sys.stdin.buffer.readline())
    logs.configure(settings)
    threading.Thread(target=_pulse, args=[pulse, settings.lease_seconds / 4], daemon=True).start()
    database = Database(settings)
    database.limit_idle_writes(settings.lease_seconds)
    woken = threading.Event()
    threading.Thread(target=_listen, args=[woken], daemon=True).start()
    take_fingerprints()
    worker = Worker(database, settings, queues)
    Presence(worker).start()
    os.nice(_NICENESS)
    lanes = Lanes(worker)
    while True:
        woken.clear()
        try:
            if held := claim_next(worker, queues):
                lanes.run(held)
                continue
        except SQLAlchemyError:
            log.warning("This worker is waiting, the database is not answering")
        woken.wait(_POLL_SECONDS)
