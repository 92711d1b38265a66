"""Celery carries only job ids. Losing a message or delivering it twice does no harm."""

import os
from collections.abc import Sequence
from functools import cache
from typing import Any

from celery import Celery, signals
from threadpoolctl import threadpool_limits

from toship.jobs.lanes import Lanes
from toship.jobs.runner import Presence
from toship.metrics.learned import has_neural_extra
from toship.services.engine.execution import claim_next
from toship.services.engine.specs import take_fingerprints
from toship.services.engine.worker import Worker
from toship.settings import Settings
from toship.storage import jobs
from toship.storage.database import Database
from toship.storage.tables import Job

_TASK = "toship.run_job"
_SOCKET_SECONDS = 2


def _app(settings: Settings) -> Celery:
    app = Celery("toship", broker=settings.broker_url, set_as_current=False)
    app.conf.update(
        task_ignore_result=True,
        # The lease recovers a lost job. Late acks would have Redis start a long, healthy one again.
        task_acks_late=False,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
    )
    return app


class Publisher:
    """Gives up at once on a broker that is down or frozen; the sweeper will send again."""

    def __init__(self, settings: Settings) -> None:
        self._app = _app(settings)
        timeouts = {"socket_timeout": _SOCKET_SECONDS, "socket_connect_timeout": _SOCKET_SECONDS, "max_retries": 0}
        self._app.conf.update(task_publish_retry=False, broker_transport_options=timeouts)

    def send(self, job_id: int, queue: str, *, urgent: bool) -> None:
        self._app.send_task(_TASK, args=[job_id], queue=queue, priority=0 if urgent else 6)

    def is_reachable(self) -> bool:
        try:
            with self._app.connection_for_write() as connection:
                connection.ensure_connection(max_retries=0)
        except Exception:  # each transport has errors of its own
            return False
        return True


def run_worker(settings: Settings, queues: Sequence[str]) -> None:
    take_fingerprints()
    app = _app(settings)
    if "gpu" not in queues:
        threadpool_limits(1, "blas")  # there is a process for each core already

    @cache
    def worker(pid: int) -> Worker:
        """One for each process: connections do not survive a fork."""
        database = Database(settings)
        database.limit_idle_writes(settings.lease_seconds)
        return Worker(database, settings, queues)

    lanes = cache(Lanes)

    def run(job_id: int) -> None:
        """A broker knows nothing of turns. So a message only says that there is work, and the database says which."""
        own = worker(os.getpid())
        if (held := claim_next(own, queues)) is None:
            return
        if held.job_id != job_id:
            with own.database.write() as session:
                jobs.send_again(session, Job.id == job_id)
        lanes(own).run(held)

    app.task(name=_TASK, shared=False)(run)
    presence = Presence(worker(os.getpid()))
    if "gpu" in queues and has_neural_extra():
        print(f"Models run on {worker(os.getpid()).find_device()}", flush=True)

    def announce(**_: Any) -> None:
        presence.start()

    signals.setup_logging.connect(lambda **_: None, weak=False)  # keeps Celery from replacing the log's format
    signals.worker_ready.connect(announce, weak=False)
    # CUDA cannot be used after a fork, and one process loads a model once. The judge has threads of its own.
    pool = [f"--concurrency={settings.workers}"] if "cpu" in queues else ["--pool=solo"]
    options = ["--without-gossip", "--without-mingle", "--without-heartbeat", "--loglevel=WARNING"]
    try:
        app.worker_main(["--quiet", "worker", f"--queues={','.join(queues)}", *pool, *options])
    finally:
        if presence.is_alive():
            presence.retire()
