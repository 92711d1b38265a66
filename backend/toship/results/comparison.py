"""A candidate against a baseline on one test set."""

from pydantic import BaseModel, ConfigDict, Field

from toship.notices import Notice
from toship.results.leaderboard import LeaderboardMetric
from toship.results.rankings import Tested


class Contrast(Tested):
    """Two systems by one measure. `delta` is the candidate minus the baseline, over the segments that both have."""

    model_config = ConfigDict(frozen=True)

    label: str
    higher_is_better: bool
    baseline: float
    candidate: float

    @property
    def gain(self) -> float:
        return self.delta if self.higher_is_better else -self.delta


class Comparison(BaseModel):
    test_set: str
    baseline: str
    candidate: str
    segments: int
    metrics: dict[str, Contrast]
    states: list[LeaderboardMetric] = Field(description="Of every metric asked for, also those without a result")
    human: Contrast | None
    warnings: list[Notice]
