"""What operators watch: a log record for each request, and Prometheus' metrics."""

import logging
import time

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from toship.results.jobs import Health
from toship.services.engine.jobs import Backlog

log = logging.getLogger(__name__)

_METHODS = {"GET", "HEAD", "PUT", "POST", "DELETE"}
_BUCKETS = (0.025, 0.05, 0.1, 0.2, 0.5, 1, 2.5, 10, 60, 300)


class Meters:
    """Requests are this process's own. Jobs and workers are the whole service's, read when they are asked for."""

    def __init__(self) -> None:
        self._registry = own = CollectorRegistry()
        ProcessCollector(registry=own)
        self.requests = Counter("toship_requests", "Requests answered", ["method", "route", "status"], registry=own)
        self.seconds = Histogram("toship_request_seconds", "Time to answer", ["route"], registry=own, buckets=_BUCKETS)

    def exposition(self, health: Health, backlog: Backlog) -> bytes:
        now = CollectorRegistry()
        jobs = Gauge("toship_jobs", "Jobs in each state", ["queue", "state"], registry=now)
        for labels, count in backlog.counts.items():
            jobs.labels(*labels).set(count)
        waited = Gauge("toship_oldest_queued_job_seconds", "Age of the oldest waiting job", ["queue"], registry=now)
        workers = Gauge("toship_workers", "Live workers", ["queue"], registry=now)
        for queue, count in health.workers.items():
            workers.labels(queue).set(count)
            waited.labels(queue).set(backlog.oldest_seconds.get(queue, 0))
        Gauge("toship_broker_up", "0 while the broker is unreachable", registry=now).set(health.broker != "unreachable")
        return generate_latest(self._registry) + generate_latest(now)


class Monitoring:
    def __init__(self, app: ASGIApp, meters: Meters) -> None:
        self._app, self._meters = app, meters

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        status, started = 500, time.perf_counter()

        async def send_and_note(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            return await self._app(scope, receive, send_and_note)
        finally:
            # The route's pattern, not the path: that holds users' names, and would make a series for each.
            route = getattr(scope.get("route"), "path", "other")
            method, seconds = scope["method"] if scope["method"] in _METHODS else "other", time.perf_counter() - started
            self._meters.requests.labels(method, route, status).inc()
            self._meters.seconds.labels(route).observe(seconds)
            facts = {"method": method, "route": route, "status": status, "seconds": round(seconds, 4)}
            project = scope.get("path_params", {}).get("project")
            log.info("%s %s %d", method, route, status, extra=facts | {"project": project})
