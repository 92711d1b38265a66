"""From what difference on humans confirm a metric."""

from pydantic import BaseModel

from toship.notices import Notice
from toship.results.pools import CoveringMetric
from toship.stats.agreement_curve import Point, Threshold


class AgreementCurve(BaseModel):
    pairs: int
    thresholds: list[Threshold]
    points: list[Point]
    reason: str | None


class AgreementCurves(BaseModel):
    curves: dict[str, AgreementCurve]


class Thresholds(AgreementCurves):
    metrics: list[CoveringMetric]
    human_scales: list[str]
    warnings: list[Notice]
