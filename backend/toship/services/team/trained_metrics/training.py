"""The job that trains a metric."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from importlib import import_module

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from toship.arrays import Progress
from toship.metrics.learned import ModelChoice
from toship.metrics.trained import TRAINED, translation_key
from toship.results.trained_metrics import Pretraining, TrainingStatus
from toship.services.engine.code import fingerprint, own_part
from toship.services.engine.inputs import Inputs, ResultGone
from toship.services.engine.offers import Offers
from toship.services.engine.specs import Declined, Spec
from toship.services.team.trained_metrics.rated_text import RatedText, load_split
from toship.storage import jobs
from toship.storage.tables import Project
from toship.storage.trained_metrics import StoredMetric, TrainingCheckpoint
from toship.training.course import Assignment, Journal, Trained, recipes_for
from toship.training.split import Split

_RECIPES = "toship.training.neural.recipes"  # imported by name, since it needs torch
_STATUS_SECONDS = 2


class TrainingSpec(Spec):
    """It stores no result: the weights and the report go to the metric's own row, which is never pruned."""

    kind = jobs.TRAINING

    metric_id: int
    name: str
    data: str  # a hash of all that the weights rest on
    texts: list[RatedText]
    traffic: list[str]
    pretraining: list[Pretraining]
    seed: int

    def compute(self, inputs: Inputs, progress: Progress) -> None:
        worker, journal = inputs.worker, _StoredJournal(inputs, self.metric_id, progress)
        if TRAINED.name not in worker.offers:
            raise Declined
        journal.show(0, TrainingStatus(stage="Loading the base"))
        worker.find_device()
        split = load_split(inputs, self.texts)
        traffic = [line for key in self.traffic for line in inputs.lines(key)]
        assignment = Assignment(self.name, split, traffic, recipes_for(self.pretraining), self.seed, self.data)
        train: Callable[[Assignment, ModelChoice, Journal], Trained] = import_module(_RECIPES).train
        journal.finish(train(assignment, TRAINED.choice(worker.settings), journal), split)

    def suits_a_worker(self, offers: Offers) -> bool:
        return True  # if no worker can train now, it waits for one


class _StoredJournal:
    """Keeps a course in the database, where any worker finds it."""

    def __init__(self, inputs: Inputs, metric_id: int, progress: Progress) -> None:
        self._inputs, self._metric_id, self._progress = inputs, metric_id, progress
        self._code = own_part(fingerprint(_RECIPES))  # after an upgrade, training starts afresh
        self._status, self._shown_at = TrainingStatus(), -float("inf")

    @contextmanager
    def _writing(self) -> Iterator[tuple[Session, StoredMetric]]:
        with self._inputs.database.write() as session:
            session.execute(select(Project.id).filter_by(id=self._inputs.project_id).with_for_update())
            stored = session.get(StoredMetric, self._metric_id)
            if stored is None or stored.signature:  # deleted, or finished by a worker that was thought dead
                raise ResultGone
            yield session, stored

    def recall(self, key: str) -> bytes | None:
        with self._inputs.database.read() as session:
            checkpoint = session.get(TrainingCheckpoint, (self._metric_id, f"{self._code} {key}"))
            return checkpoint.data if checkpoint else None

    def remember(self, key: str, checkpoint: bytes) -> None:
        with self._writing() as (session, _):
            session.merge(TrainingCheckpoint(metric_id=self._metric_id, key=f"{self._code} {key}", data=checkpoint))

    def show(self, share: float, status: TrainingStatus) -> None:
        self._progress(share)
        self._status = status
        if time.monotonic() - self._shown_at >= _STATUS_SECONDS:
            with self._writing() as (_, stored):
                stored.status = status.model_dump()
            self._shown_at = time.monotonic()

    def finish(self, trained: Trained, split: Split) -> None:
        used = (*split.training, *split.choosing)
        with self._writing() as (session, stored):
            stored.weights, stored.card, stored.signature = (
                trained.weights,
                asdict(trained.card),
                trained.card.signature,
            )
            stored.findings, stored.conclusion = trained.findings.model_dump(mode="json"), trained.findings.conclusion
            stored.seen = sorted({translation_key(each.source, own.text) for each in used for own in each.translations})
            stored.status = TrainingStatus(losses=self._status.losses).model_dump()
            session.execute(delete(TrainingCheckpoint).filter_by(metric_id=self._metric_id))
            session.get_one(Project, self._inputs.project_id).revision += 1
