"""Ship or not: the decision on each language pair, and all that it rests on."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from toship.notices import Notice
from toship.results.comparison import Contrast
from toship.results.policies import Policy
from toship.results.suites import SuiteComparison
from toship.stats.resampling import Interval, Unit
from toship.stats.verdict import Decision, Measurement, Size


class Immutable(BaseModel):
    """Each step of a verdict makes new values, and changes none that it was handed."""

    model_config = ConfigDict(frozen=True)


class Agreement(Immutable):
    """How often the project's human scores confirm a difference of this size in this metric."""

    share: float
    ci: Interval
    pairs: int


class Signal(Immutable):
    """One policy metric on one test set. With no `delta`, `reason` says why it is unavailable."""

    test_set: str
    metric: str
    label: str
    signature: str | None
    higher_is_better: bool
    baseline: float | None = None
    candidate: float | None = None
    delta: float | None = None
    ci: Interval | None = None
    p_value: float | None = None
    p_adjusted: float | None = None
    unit: Unit | None = None
    units: int = 0
    min_effect: float | None
    clear_effect: float | None
    size: Size | None = None
    counted: bool = False
    reason: str = ""
    agreement: Agreement | None = None

    @property
    def gain(self) -> float:
        return (self.delta or 0) * (1 if self.higher_is_better else -1)

    @property
    def measurement(self) -> Measurement:
        return Measurement(self.gain, self.p_adjusted, self.min_effect, self.clear_effect)


class Check(Immutable):
    """The decision on a part of the evidence."""

    kind: Literal["reference", "domain", "authentic"]
    name: str
    decision: Decision
    holds: bool


class HumanResult(Contrast):
    test_set: str


class PairVerdict(Immutable):
    language_pair: str
    decision: Decision
    reason: str
    remedies: list[str] = Field(description="What would settle an inconclusive row")
    segments_needed: int | None
    signals: list[Signal]
    authentic_share: float | None = Field(description="Of segments first written in the source language, if known")
    human: list[HumanResult]
    checks: list[Check]
    warnings: list[Notice]


class TestSetInputs(Immutable):
    """Hashes of all that the verdict rests on; those of systems are by name."""

    test_set: str
    version: int
    source: str | None
    references: dict[str, str]
    documents: str | None
    outputs: dict[str, str]
    judgements: dict[str, dict[str, str]]
    scores: dict[str, dict[str, str]]
    lower_is_better: list[str] = Field(default=[], description="Of the imported metrics")


class Verdict(Immutable):
    baseline: str
    candidate: str
    decision: Decision
    summary: str
    language_pairs: list[PairVerdict]
    unavailable: dict[str, str] = Field(description="Policy metrics that gave no signal at all, with the reason")
    suites: list[SuiteComparison] = Field(default=[], description="Those that the baseline has translated")
    policy: Policy
    seed: int
    resamples: int
    inputs: list[TestSetInputs]
