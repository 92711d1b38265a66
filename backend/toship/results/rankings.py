"""Scores, tests and rankings: the parts that many answers are made of."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from toship.notices import Notice
from toship.stats.resampling import Interval, Unit
from toship.stats.significance import ALPHA

State = Literal["ready", "pending", "failed", "unavailable"]
Basis = Literal["z", "raw"]


class MetricInfo(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str
    label: str
    signature: str | None
    higher_is_better: bool
    state: State
    reason: str | None = Field(default=None, description="Why it has failed or is unavailable")


class Score(BaseModel):
    value: float
    ci: Interval | None
    rank: tuple[int, int] | None
    cluster: int | None
    reason: str | None = Field(default=None, description="Why there is no interval or rank")


class RankedSystem(Score):
    name: str


class Tested(BaseModel):
    delta: float
    ci: Interval | None
    p_value: float | None
    test: str | None
    unit: Unit | None
    units: int
    approximate: bool = Field(description="It is a bootstrap interval on fewer than 50 units, so too narrow")
    reason: str | None = Field(description="Why there is no p-value")

    @property
    def significant(self) -> bool:
        return self.p_value is not None and self.p_value < ALPHA and self.delta != 0


class Duel(Tested):
    """The test of two systems. `delta` is the better one's score minus the worse one's: negative if lower is better."""

    better: str
    worse: str


class Method(BaseModel):
    test: str | None
    unit: Unit | None
    resamples: int | None
    tail_resamples: int | None = Field(default=None, description="Of importance sampling, for p-values under 0.005")
    correction: str
    alpha: float
    seed: int


class Ranking(BaseModel):
    """Systems, best first, by one metric or by humans."""

    systems: list[RankedSystem]
    pairs: list[Duel]
    method: Method
    warnings: list[Notice]
    untested: str | None = None  # why no test was run at all
