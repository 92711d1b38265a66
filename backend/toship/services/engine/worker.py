"""What a worker process keeps from job to job: its models, and what it has announced of them."""

import logging
import os
import socket
import threading
from collections.abc import Sequence

from toship.errors import Unavailable
from toship.metrics import LEARNED_METRICS
from toship.metrics.learned import LearnedScorer, has_neural_extra
from toship.services.engine.offers import Offer
from toship.settings import Settings
from toship.storage import jobs
from toship.storage.database import Database
from toship.storage.tables import LastModel

log = logging.getLogger(__name__)


def worker_name(pid: int | None = None) -> str:
    return f"{socket.gethostname()}:{pid or os.getpid()}"


class Worker:
    def __init__(self, database: Database, settings: Settings, queues: Sequence[str], pid: int | None = None) -> None:
        self.database, self.settings, self.queues = database, settings, queues
        self.name = worker_name(pid)
        self.offers = {name: Offer() for name in LEARNED_METRICS} if "gpu" in queues and has_neural_extra() else {}
        self._scorers: dict[str, LearnedScorer] = {}
        self._announcing = threading.Lock()  # or an older word could be written over a newer one

    def announce(self) -> None:
        with self._announcing, self.database.write() as session:
            offers = {name: offer.model_dump(mode="json") for name, offer in self.offers.items()}
            jobs.announce(session, self.name, self.queues, offers, self.settings.lease_seconds)

    def retire(self) -> None:
        with self.database.write() as session:
            jobs.retire(session, self.name)

    def is_untried(self, metric: str) -> bool:
        return self.offers.get(metric) == Offer()

    def scorer(self, metric: str) -> LearnedScorer | None:
        """Loads the model on first use and keeps it. None if that failed; a restart tries again."""
        if self.is_untried(metric):
            self.offers[metric] = offer = self._load(metric)
            self.announce()
            if offer.card:
                with self.database.write() as session:
                    session.merge(LastModel(metric=metric, offer=offer.model_dump(mode="json")))
        return self._scorers.get(metric)

    def _load(self, name: str) -> Offer:
        metric = LEARNED_METRICS[name]
        choice = metric.choice(self.settings)
        try:
            self._scorers[name] = metric.load(choice)
        except Unavailable as error:
            cause = str(error)
            log.warning("%s is unavailable: %s", metric.label, cause)
        except Exception as error:  # a damaged or foreign checkpoint can make the libraries raise anything
            first_line = str(error).strip().partition("\n")[0][:300]
            cause = f"{choice.model} could not be loaded ({type(error).__name__}: {first_line})."
            log.exception("%s is unavailable", metric.label)
        else:
            return Offer(card=self._scorers[name].card)
        return Offer(
            reason=f"{cause} The model is set by TOSHIP_{metric.setting.upper()}; restart the worker to retry."
        )
