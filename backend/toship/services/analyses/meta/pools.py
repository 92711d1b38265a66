"""The system pairs that metrics are judged on: those with human scores and the scores of every chosen metric."""

from dataclasses import dataclass
from itertools import combinations

from toship.notices import notice
from toship.results.pools import Pooled
from toship.services.analyses.meta.candidates import Candidates
from toship.services.analyses.meta.coverage import as_warnings, metric_left_out
from toship.services.analyses.meta.pooled_test_set import PooledTestSet
from toship.services.engine.work import Work
from toship.warning_codes import WarningCode
from toship.wording import counted


@dataclass(frozen=True)
class Pool:
    """The test sets and the metrics that take part, and how an answer describes them."""

    test_sets: list[PooledTestSet]
    metrics: list[str]
    described: Pooled

    def described_after(self, judged_pairs: int) -> Pooled:
        """Adds the pairs that a worker left out: only the rows show who was rated and scored in a domain."""
        planned = sum(each.includes(*pair) for each in self.test_sets for pair in combinations(each.systems, 2))
        if not (lost := planned - judged_pairs):
            return self.described
        message = f"Left out for lack of human scores, or of some metric's, on these segments: {counted(lost, 'pair')}."
        warnings = [*self.described.warnings, notice(WarningCode.PAIRS_LEFT_OUT, message)]
        return self.described.model_copy(
            update={"pairs_left_out": self.described.pairs_left_out + lost, "warnings": warnings}
        )


def plan_pool(work: Work, candidates: Candidates, *, named: bool) -> Pool | None:
    """Pools the metrics that the request named, or else those that cover enough pairs. None while all are pending."""
    chosen = list(candidates.asked) if named else candidates.default_metrics()
    candidates = candidates.started(work, chosen)
    infos = {metric: candidates.info(metric, chosen=metric in chosen) for metric in candidates.labels}
    # A metric that is slow, failed or unavailable holds the others up no more here than on a leaderboard.
    usable = [metric for metric in chosen if infos[metric].state == "ready"]
    if not usable and any(infos[metric].state == "pending" for metric in chosen):
        return None
    test_sets, lost = candidates.pooled_test_sets(usable), candidates.pairs_left_out(usable)
    left_out = [
        metric_left_out(infos[metric].label, infos[metric].pairs, candidates.scored_pairs)
        for metric in candidates.asked
        if metric not in chosen and infos[metric].pairs
    ]
    left_out += candidates.systems_left_out(usable)
    warnings = [*as_warnings(left_out), *candidates.warnings_on(usable)]
    if lost:
        message = f"All metrics are judged on the same pairs, which leaves out {lost:,} that only some of them cover."
        warnings.append(notice(WarningCode.PAIRS_LEFT_OUT, message))
    scales = sorted({pooled.human.label for pooled in test_sets})
    campaigns: dict[str, list[str]] = {}
    for pooled in test_sets:
        campaigns.setdefault(pooled.test_set, []).extend(pooled.human.campaigns)
    described = Pooled(
        metrics=list(infos.values()),
        human_scales=scales,
        campaigns=campaigns,
        pairs_left_out=lost,
        left_out=left_out,
        warnings=warnings,
    )
    return Pool(test_sets, usable, described)
