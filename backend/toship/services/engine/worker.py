"""What a worker process keeps from job to job: its models, and what it has announced of them."""

import logging
import os
import socket
import threading
from collections.abc import Callable, Sequence

from cachetools import LRUCache

from toship.errors import Unavailable
from toship.metrics import JUDGE, LEARNED_METRICS
from toship.metrics.learned import LearnedScorer, describe_device, has_neural_extra
from toship.metrics.trained import TRAINED, can_train
from toship.services.engine.offers import Offer
from toship.settings import Settings
from toship.storage import jobs
from toship.storage.database import Database
from toship.storage.tables import LastModel

log = logging.getLogger(__name__)

_TRAINED_KEPT = 2  # each holds a whole copy of its base


def worker_name(pid: int | None = None) -> str:
    return f"{socket.gethostname()}:{pid or os.getpid()}"


class Worker:
    def __init__(self, database: Database, settings: Settings, queues: Sequence[str], pid: int | None = None) -> None:
        self.database, self.settings, self.queues = database, settings, queues
        self.name = worker_name(pid)
        self.device: str | None = None
        self.offers: dict[str, Offer] = {}
        self._scorers: dict[str, LearnedScorer] = {}
        if "gpu" in queues and has_neural_extra():
            self.offers |= {name: Offer() for name, metric in LEARNED_METRICS.items() if metric.queue == "gpu"}
        if "gpu" in queues and can_train():  # it stays untried, as it stands for many models
            self.offers[TRAINED.name] = Offer()
        self._trained: LRUCache[str, LearnedScorer] = LRUCache(_TRAINED_KEPT)
        if JUDGE.queue in queues:  # it has no model to load, so its signature is known at once
            self._scorers[JUDGE.name] = judge = JUDGE.load_configured(settings)
            self.offers[JUDGE.name] = Offer(card=judge.card, daily_tokens=settings.judge_daily_tokens)
        self._remembered: set[str] = set()
        self._announcing = threading.Lock()  # or an older word could be written over a newer one

    def announce(self) -> None:
        with self._announcing, self.database.write() as session:
            offers = {name: offer.model_dump(mode="json") for name, offer in self.offers.items()}
            jobs.announce(session, self.name, self.queues, offers, self.settings.lease_seconds, self.device)

    def retire(self) -> None:
        with self.database.write() as session:
            jobs.retire(session, self.name)

    def is_untried(self, metric: str) -> bool:
        return self.offers.get(metric) == Offer()

    def scorer(self, metric: str) -> LearnedScorer | None:
        """Loads the model on first use and keeps it. None if that failed; a restart tries again."""
        if self.is_untried(metric):
            self.find_device()
            self.offers[metric] = self._load(metric)
            self.announce()
        if metric in self._scorers.keys() - self._remembered:
            with self.database.write() as session:
                session.merge(LastModel(metric=metric, offer=self.offers[metric].model_dump(mode="json")))
            self._remembered.add(metric)
        return self._scorers.get(metric)

    def trained_scorer(self, signature: str, read_weights: Callable[[str], bytes]) -> LearnedScorer | None:
        """None if this worker lacks the libraries."""
        if TRAINED.name in self.offers and signature not in self._trained:
            self.find_device()
            self._trained[signature] = TRAINED.load_weights(read_weights(signature), self.settings)
        return self._trained.get(signature)

    def find_device(self) -> str:
        """This imports torch, so a local worker does it only when it is first needed."""
        self.device = self.device or describe_device(self.settings.device)
        return self.device

    def _load(self, name: str) -> Offer:
        metric = LEARNED_METRICS[name]
        try:
            self._scorers[name] = metric.load_configured(self.settings)
        except Unavailable as error:
            log.warning("%s is unavailable: %s", metric.label, error, exc_info=error.__cause__)
            return Offer(
                reason=f"{error} The model is set by TOSHIP_{metric.setting.upper()}; restart the worker to retry."
            )
        return Offer(card=self._scorers[name].card)
