"""Which system is best on a test set."""

from pydantic import BaseModel, Field

from toship.notices import Notice
from toship.results.human import HumanRanking
from toship.results.rankings import Duel, Method, MetricInfo, Score


class LeaderboardMetric(MetricInfo):
    method: Method | None = None


class LeaderboardSystem(BaseModel):
    name: str
    scores: dict[str, Score]


class MetricDuel(Duel):
    metric: str


class Leaderboard(BaseModel):
    test_set: str
    segments: int
    references: list[str]
    domain: str | None
    metrics: list[LeaderboardMetric]
    systems: list[LeaderboardSystem] = Field(description="Best first by the first metric")
    pairs: list[MetricDuel]
    human: HumanRanking | None
    warnings: list[Notice]
