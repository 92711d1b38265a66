"""Metrics that a team has trained, and their reports."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from toship.notices import Notice
from toship.results.catalogue import Page
from toship.results.jobs import JobInfo
from toship.stats.resampling import Interval
from toship.stats.significance import ALPHA

Pretraining = Literal["dapt", "tapt", "knn-tapt"]
Recipe = Literal["none", "dapt", "tapt", "knn-tapt", "dapt+tapt"]
Conclusion = Literal["better", "no_better", "worse", "no_skill", "too_few_documents"]

RECIPE_LABELS: dict[Recipe, str] = {
    "none": "No pretraining",
    "dapt": "DAPT",
    "tapt": "TAPT",
    "knn-tapt": "kNN-TAPT",
    "dapt+tapt": "DAPT, then TAPT",
}
CONCLUSIONS = {
    "better": "{name} is better than its base",
    "no_better": "{name} is no better than its base",
    "worse": "{name} is worse than its base",
    "no_skill": "{name} shows no skill: it is not clearly better than a coin",
    "too_few_documents": "there are too few documents to tell whether {name} is better than its base",
}
# What a report sets beside the metric, and so names that the metric cannot have.
YARDSTICKS = {"base": "Its base", "chrf": "chrF", "length": "Length alone"}


class Skill(BaseModel):
    """How well one metric agrees with the raters. Intervals are by document, and null where those are too few."""

    pair_accuracy: float | None = Field(description="Null for a metric that ties every pair, as length does")
    pair_accuracy_ci: Interval | None
    pairs: int = Field(description="Of translations of one segment, which neither the raters nor the metric tie")
    kendall: float | None = Field(description="Over all translations of a test set, averaged over the test sets")
    kendall_ci: Interval | None


class Gain(BaseModel):
    delta: float = Field(description="The trained metric's pair accuracy minus the other's")
    ci: Interval | None
    p_value: float | None = Field(description="Null where the documents are too few for a test")

    @property
    def is_significant(self) -> bool:
        return self.p_value is not None and self.p_value < ALPHA


class Trial(BaseModel):
    """The metric and its yardsticks on some documents that it has never seen."""

    conclusion: Conclusion = Field(description="Against its base")
    documents: int
    translations: int
    report: dict[str, Skill] = Field(description="Under the metric's own name, `base`, `chrf` and `length`")
    gains: dict[str, Gain] = Field(description="Over `base` and `chrf`")


class SliceTrial(Trial):
    language_pair: str
    test_set: str
    domain: str | None
    trained_on: bool = Field(description="Whether other documents of this test set and domain were trained on")


class RecipeOutcome(BaseModel):
    recipe: Recipe
    chosen: bool
    masked_loss_before: float | None = Field(description="On the held-out text")
    masked_loss_after: float | None
    pretraining_steps: int
    pretraining_sentences: int = Field(description="Distinct ones")
    pretraining_tokens: int = Field(description="Counted once for each pass")
    epochs: int = Field(description="Of the regression that were kept. With 0, only the head is fitted")
    regression_steps: int = Field(description="Of all the epochs that were tried")
    choosing_accuracy: float | None
    held_out_accuracy: float | None


class Findings(Trial):
    slices: list[SliceTrial] = Field(description="Each rated test set and domain. Empty if there is only one")
    recipes: list[RecipeOutcome]


class SplitSize(BaseModel):
    documents: int
    translations: int


class TrainingData(BaseModel):
    test_sets: list[str]
    language_pairs: list[str]
    protocol: str
    pretraining: list[Pretraining]
    seed: int
    split: dict[Literal["training", "choosing", "held_out"], SplitSize]
    held_out: dict[str, list[int]] = Field(description="The lines of the report's documents, by test set")
    warnings: list[Notice]


class TrainingStatus(BaseModel):
    stage: str = Field(default="", description="What the worker is doing, or did last")
    losses: dict[str, list[float]] = Field(default={}, description="By stage, as means over runs of steps")


class TrainedMetricSummary(BaseModel):
    name: str
    state: Literal["pending", "ready", "failed"]
    answer: str = Field(description="The conclusion in a sentence, or else the state")
    signature: str | None = Field(description="Less the number of references")
    author: str
    created_at: datetime


class TrainedMetric(TrainingStatus, TrainingData, TrainedMetricSummary):
    """The fields from `conclusion` on are empty until it is ready."""

    detail: str
    job: JobInfo | None
    conclusion: Conclusion | None = None
    documents: int = 0
    translations: int = 0
    report: dict[str, Skill] = {}
    gains: dict[str, Gain] = {}
    slices: list[SliceTrial] = []
    recipes: list[RecipeOutcome] = []


class TrainedMetricList(Page):
    trained_metrics: list[TrainedMetricSummary]
