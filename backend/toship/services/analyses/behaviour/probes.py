"""What the analyses share that have a metric score text of their own making."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from toship.metrics import JUDGE
from toship.services.analyses.sources.evidence import Evidence
from toship.services.analyses.sources.metric_choice import default_metrics
from toship.services.analyses.sources.metric_sources import NOT_ASKED, MetricSource, start
from toship.services.engine.offers import Offers
from toship.services.engine.scoring import StatisticsSpec
from toship.services.engine.specs import AnalysisSpec
from toship.services.engine.work import Task, Work


class ProbeSpec(AnalysisSpec):
    scoring: StatisticsSpec  # how the metric would score one stored output

    def suits_a_worker(self, offers: Offers) -> bool:
        return self.scoring.suits_a_worker(offers)


def probed_by_default(evidence: Evidence) -> list[str]:
    """The default metrics that can score any text, and cost no money."""
    return [metric for metric in default_metrics([evidence]) if evidence.built_in(metric) and metric != JUDGE.name]


def as_probe(
    evidence: Evidence, source: MetricSource, label: str, spec_for: Callable[[StatisticsSpec], ProbeSpec]
) -> MetricSource:
    """Turns a source's task of scoring one output into a probe. The source is planned as if it could be paid for."""
    if not evidence.built_in(source.info.name):
        return source.unavailable("It is computed elsewhere, so it cannot score other text here.")
    tasks = [
        Task(spec_for(task.spec), label, task.queue) if isinstance(task.spec, StatisticsSpec) else task
        for task in source.tasks
    ]
    if source.info.name == JUDGE.name and not evidence.may_pay:
        return replace(source, tasks=tasks, cannot_start=source.cannot_start or NOT_ASKED)
    return replace(source, tasks=tasks)


def fetch_probes(work: Work, probes: Sequence[MetricSource]) -> tuple[list[MetricSource], dict[str, bytes]]:
    """Gives the probes back in the state that they are in, with the results of those that are ready."""
    sources = start(work, probes)
    ready = [source for source in sources if source.ready]
    outcomes = work.fetch([task for source in ready for task in source.tasks])
    return sources, {source.info.name: outcome.data for source, outcome in zip(ready, outcomes, strict=True)}
