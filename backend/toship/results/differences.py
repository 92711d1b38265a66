"""What testing a metric's differences buys."""

from pydantic import BaseModel, Field

from toship.results.pools import JudgedPair, Pooled
from toship.stats.differences import Bin, Size, Worth


class MetricDifferences(BaseModel):
    test: Worth | None = Field(description="What the metric's test buys")
    reason: str | None
    bins: list[Bin]
    sizes: list[Size]


class Differences(Pooled):
    tested_pairs: int = Field(description="Pairs that humans and every testable metric tested")
    by_metric: dict[str, MetricDifferences]
    shared_errors: dict[str, dict[str, int]] = Field(description="The row's errors that the column gets right")
    system_pairs: list[JudgedPair]
