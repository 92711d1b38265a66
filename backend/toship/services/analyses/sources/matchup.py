"""A baseline and a candidate, as a request names them."""

from typing import NamedTuple, Self

from pydantic import BaseModel

from toship.errors import InvalidInput
from toship.wording import quoted


class Matchup(NamedTuple):
    baseline: str
    candidate: str

    @classmethod
    def of(cls, baseline: str, candidate: str) -> Self:
        if baseline == candidate:
            raise InvalidInput(f"The baseline and the candidate are both {quoted(baseline)}.")
        return cls(baseline, candidate)


class MatchupQuery(BaseModel):
    baseline: str
    candidate: str

    def matchup(self) -> Matchup:
        return Matchup.of(self.baseline, self.candidate)
