"""How a test set was rated, and whether the ratings deserve trust."""

from typing import Literal

from pydantic import BaseModel, Field

from toship.notices import Notice
from toship.results.human import HumanRanking

Doubt = Literal["control", "agreement", "spread"]


class Annotator(BaseModel):
    name: str
    judgements: int
    mean: float
    spread: float | None = Field(description="Sample standard deviation")
    shared: int = Field(description="Items that another annotator rated too")
    agreement: float | None = Field(description="Pearson with the others' mean on those, from 10 items")
    controls: int = Field(description="Damaged translations that they were shown")
    damaged_mean: float | None
    control_p_value: float | None = Field(description="That they score damaged translations no lower, from 5 items")
    doubts: list[Doubt] = Field(default=[], description="The checks that they fail")


class RaterAgreement(BaseModel):
    items: int = Field(description="Translations that two or more annotators rated")
    alpha_raw: float | None
    alpha_z: float | None
    reason: str | None


class ControlItems(BaseModel):
    kind: str = Field(description="`ordinary`, `damaged` or `reference`")
    judgements: int
    mean: float


class ErrorCount(BaseModel):
    system: str
    category: str
    severity: str
    count: int
    per_100: float = Field(description="Per 100 judgements of the system")


class Annotation(BaseModel):
    scale: str = Field(default="raw", description="Of the means here: `raw`, or `z` where a file gave only that")
    annotators: list[Annotator] = []
    agreement: RaterAgreement | None = None
    controls: list[ControlItems] = []
    errors: list[ErrorCount] = []


class Campaign(Annotation):
    test_set: str
    segments: int = Field(description="Of the test set where ids are lines, otherwise those rated for any system")
    segment_ids: str | None
    ranking: HumanRanking
    warnings: list[Notice]
