"""Do human scores that claim to be by line really belong to those lines?"""

from pydantic import BaseModel

from toship.arrays import Progress
from toship.notices import Notice, notice
from toship.services.analyses.sources.evidence import Evidence
from toship.services.analyses.sources.human_scores import HumanScores
from toship.services.analyses.sources.metric_scores import MetricScores
from toship.services.analyses.sources.metric_sources import find_source, start
from toship.services.engine.inputs import Inputs
from toship.services.engine.specs import AnalysisSpec
from toship.services.engine.work import Task, Work
from toship.stats.annotators import correlation_by_line
from toship.warning_codes import WarningCode

# chrF reaches 0.1 to 0.3 with real ratings of the right lines, and about 0 with those of others.
_NONE = 0.05
_CLEARLY_BETTER = 0.08


class _Finding(BaseModel):
    message: str | None = None


class LineIdsSpec(AnalysisSpec):
    kind = "line-ids"

    human: HumanScores
    metrics: list[MetricScores]

    def analyse(self, inputs: Inputs, progress: Progress) -> _Finding:
        rated = self.human.load(inputs).means[self.human.basis]
        best: dict[int, float] = {}
        for scores in self.metrics:
            by_line = scores.gains_by_segment(inputs)
            systems = sorted(rated.keys() & by_line.keys())
            for offset in (0, 1, -1) if systems else ():
                pearson = correlation_by_line([rated[s] for s in systems], [by_line[s] for s in systems], offset)
                if pearson is not None:
                    best[offset] = max(pearson, best.get(offset, -1))
        if 0 not in best:
            return _Finding()
        offset = max(best, key=best.__getitem__)
        if best[offset] > max(best[0], _NONE) + _CLEARLY_BETTER:
            return _Finding(
                message=f"fit the metrics better one line further {'down' if offset > 0 else 'up'} "
                f"(r = {best[offset]:.2f} against {best[0]:.2f}). Is `segment_ids` `line` or `line0` as it should be?"
            )
        if best[0] < _NONE:
            return _Finding(
                message=f"correlate with no metric line by line (r = {best[0]:z.2f} at best). If their ids are not "
                "line numbers, send them again with `segment_ids=opaque` and `replace=true`."
            )
        return _Finding()


def plan_line_ids(work: Work, evidence: Evidence, human: HumanScores | None) -> list[Notice]:
    if human is None or not human.segments.count:
        return []
    # No learned metric: human scores must not wait for a GPU.
    sources = [find_source(evidence, metric, systems=human.rows) for metric in ("chrf", *sorted(evidence.scores))]
    sources = [s for s in sources if s.ready and s.scores.by_segment and s.scores.segments.count]
    sources = start(work, sources)
    if not sources or not all(source.ready for source in sources):
        return []
    whole = human.model_copy(update={"segments": sources[0].scores.segments, "test": "signed-rank"})
    spec = LineIdsSpec(human=whole, metrics=[source.scores for source in sources])
    (outcome,) = work.fetch([Task(spec, f"Checking the human scores on {evidence.name}")])
    message = _Finding.model_validate_json(outcome.data).message if outcome.state == "ready" else None
    return (
        [notice(WarningCode.IDS_MAY_NOT_BE_LINES, f"The human scores on {evidence.name} {message}")] if message else []
    )
