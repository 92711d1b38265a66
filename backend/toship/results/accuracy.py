"""How often each metric orders two systems as humans do."""

from pydantic import BaseModel, Field

from toship.results.pools import JudgedPair, Pooled
from toship.stats.accuracy import Resample
from toship.stats.resampling import Interval


class MetricAccuracy(BaseModel):
    accuracy: float | None
    ci: Interval | None
    top_cluster: bool
    reason: str | None = None


class AccuracyColumn(BaseModel):
    pairs: int
    metrics: dict[str, MetricAccuracy]


class AccuracyTable(BaseModel):
    columns: dict[str, AccuracyColumn]
    resample: Resample
    seed: int
    system_pairs: list[JudgedPair]


class Recommendation(BaseModel):
    metrics: list[str] = Field(description="The top cluster, best first. Empty if the data single out none")
    column: str
    answer: str
    detail: str


class Accuracy(Pooled, AccuracyTable):
    recommendation: Recommendation | None
