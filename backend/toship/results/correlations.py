"""Outlier systems, and metrics' correlations with humans."""

from pydantic import BaseModel, Field

from toship.notices import Notice
from toship.results.pools import LeftOut
from toship.results.rankings import Basis, MetricInfo
from toship.stats.correlation import Williams


class RatedPoint(BaseModel):
    name: str
    human: float
    robust_z: float | None
    outlier: bool
    scores: dict[str, float]


class Fit(BaseModel):
    """human = slope × metric + intercept"""

    slope: float
    intercept: float


class TopN(BaseModel):
    n: int
    pearson: float | None


class Window(BaseModel):
    """A run of systems in the humans' order."""

    size: int
    best: str
    worst: str
    pearson: float | None


class MetricContest(BaseModel):
    """Williams' test that the first metric's Pearson is the higher."""

    first: str
    second: str
    systems: int
    all_systems: Williams
    without_outliers: Williams


class MetricCorrelation(BaseModel):
    systems: int
    pearson: float | None
    spearman: float | None
    kendall: float | None
    fit: Fit | None
    reason: str | None
    pearson_without_outliers: float | None
    spearman_without_outliers: float | None
    kendall_without_outliers: float | None
    fit_without_outliers: Fit | None
    reason_without_outliers: str | None
    top_n: list[TopN]
    windows: list[Window]


class CorrelationTable(BaseModel):
    systems: list[RatedPoint]
    metrics: dict[str, MetricCorrelation]
    williams: list[MetricContest] = []
    reason: str | None = Field(description="Why no system has a robust z")


class Correlations(CorrelationTable):
    test_set: str
    protocol: str | None
    basis: Basis | None
    cutoff: float
    states: list[MetricInfo]
    left_out: list[LeftOut] = []
    warnings: list[Notice]


class ProjectCorrelations(BaseModel):
    total: int
    test_sets: list[Correlations]
