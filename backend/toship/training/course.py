"""One run of training: what it is given, what it leaves, and how it keeps its place."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from toship.metrics.learned import ModelCard
from toship.results.trained_metrics import RECIPE_LABELS, Findings, Pretraining, Recipe, TrainingStatus
from toship.training.split import Split

_POINTS = 40  # of each stage's curve of loss
_FEWEST_STEPS = 4  # in one point, since single steps swing too far to show a trend


@dataclass(frozen=True)
class Assignment:
    name: str
    split: Split
    traffic: Sequence[str]  # as it was uploaded, so it may hold text that is held out
    recipes: Sequence[Recipe]
    seed: int
    data: str  # a hash of the ratings and the text, for the signature


@dataclass(frozen=True)
class Trained:
    weights: bytes
    card: ModelCard
    findings: Findings


def recipes_for(pretraining: Collection[Pretraining]) -> list[Recipe]:
    """Training without any step is always among them, since a step has to earn its place."""
    return [recipe for recipe in RECIPE_LABELS if {"none", *pretraining}.issuperset(recipe.split("+"))]


class Journal(Protocol):
    """Where a course keeps what another worker would need to go on with it."""

    def recall(self, key: str) -> bytes | None: ...

    def remember(self, key: str, checkpoint: bytes) -> None: ...

    def show(self, share: float, status: TrainingStatus) -> None:
        """Called between steps. It raises if the course is to stop, and may do other work before it returns."""


class Course:
    def __init__(self, journal: Journal, base: str, efforts: Mapping[str, float]) -> None:
        """`efforts` has each stage that may come, in order, with its rough cost."""
        self._journal, self._base, self._efforts = journal, base, efforts
        self._losses: dict[str, list[float]] = {}

    def recall(self, stage: str) -> bytes | None:
        """A stage's latest checkpoint. The base's revision is in the key, since the next worker may have another."""
        return self._journal.recall(f"{self._base} {stage}")

    def remember(self, stage: str, checkpoint: bytes) -> None:
        self._journal.remember(f"{self._base} {stage}", checkpoint)

    def advance(self, stage: str, share: float, losses: Sequence[float] = ()) -> None:
        """Tells how much of a stage is done. Earlier stages count as done, whether they ran or not."""
        if losses:
            runs = np.array_split(losses, min(_POINTS, math.ceil(len(losses) / _FEWEST_STEPS)))
            self._losses[stage] = [round(float(run.mean()), 4) for run in runs]
        before = sum(list(self._efforts.values())[: list(self._efforts).index(stage)])
        done = (before + share * self._efforts[stage]) / sum(self._efforts.values())
        self._journal.show(done, TrainingStatus(stage=stage, losses=self._losses))
