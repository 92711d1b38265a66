"""How well each metric agrees with humans segment by segment."""

from pydantic import BaseModel, Field

from toship.results.pools import Pooled


class SoftPair(BaseModel):
    """Two systems, with the one-sided p-values of humans and of each metric that the first is better."""

    first: str
    second: str
    human: float
    metrics: dict[str, float]


class SegmentMeasures(BaseModel):
    soft_pairwise_accuracy: float
    segment_accuracy: float


class CalibratedMeasures(SegmentMeasures):
    epsilon: float = Field(description="Differences up to this count as the metric's ties")


class SegmentAgreement(BaseModel):
    test_set: str
    segments: int = Field(description="Rated for at least two systems")
    human_ties: float | None = Field(description="The segment accuracy of calling everything a tie")
    metrics: dict[str, CalibratedMeasures]
    system_pairs: list[SoftPair]
    unshared_pairs: int = Field(description="Left out, as they have no rated segment in common")


class SegmentAccuracy(Pooled):
    means: dict[str, SegmentMeasures] = Field(description="Over the test sets")
    test_sets: list[SegmentAgreement]
    permutations: int
    seed: int
