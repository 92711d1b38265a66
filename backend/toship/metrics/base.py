"""What every metric provides."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from toship.arrays import Floats, Progress, mean_score, no_progress
from toship.warning_codes import WarningCode


@dataclass(frozen=True)
class Setup:
    """All that a metric's signature depends on besides the metric itself."""

    source_lang: str
    target_lang: str
    references: int = 1
    tokeniser: str | None = None  # None: picked by the target language


@dataclass(frozen=True)
class Corpus:
    """The text that outputs are scored against. `references` holds one whole translation each."""

    source: Sequence[str]
    references: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Caution:
    """A reason to doubt a system's score, and the rows of its statistics that it concerns."""

    code: WarningCode
    message: str
    rows: Sequence[int] = ()


class Metric(ABC):
    """A metric's name and its way from summed statistics to a score, which need no model."""

    name: str
    label: str
    higher_is_better = True
    needs_reference = True
    is_mean = False  # of segment scores, which the t-test requires

    @abstractmethod
    def score(self, sums: Floats) -> Floats:
        """Scores for statistics summed on the last axis; resampling passes thousands at once."""

    def segment_score(self, statistics: Floats) -> Floats:
        """Each row's own score."""
        return self.score(statistics)

    def cautions(self, statistics: Floats) -> list[Caution]:
        return []


class Imported(Metric):
    """Scores by segment that were computed elsewhere."""

    is_mean = True

    def __init__(self, name: str, higher_is_better: bool) -> None:
        self.name = self.label = name
        self.higher_is_better = higher_is_better

    def score(self, sums: Floats) -> Floats:
        return mean_score(sums)


class Scorer(ABC):
    """Turns an output into additive statistics per segment."""

    @abstractmethod
    def signature(self, setup: Setup) -> str:
        """Scores are comparable exactly when their signatures are equal."""

    @abstractmethod
    def statistics(
        self, output: Sequence[str], corpus: Corpus, setup: Setup, progress: Progress = no_progress
    ) -> Floats:
        """One row per segment."""
