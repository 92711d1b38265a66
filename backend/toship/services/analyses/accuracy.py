"""How often each metric orders two systems as the humans do, over a project's test sets and by scenario."""

from collections.abc import Sequence
from dataclasses import asdict

from toship.arrays import Progress
from toship.results.meta_evaluation import (
    Accuracy,
    AccuracyColumn,
    AccuracyTable,
    JudgedPair,
    MetricAccuracy,
    ScenarioAccuracy,
    Scenarios,
    ScenarioTable,
)
from toship.services.analyses.pools import Campaign, find_candidates, plan_pool
from toship.services.analyses.queries import AccuracyQuery, Scenario, ScenariosQuery
from toship.services.analyses.recommendation import recommend
from toship.services.analyses.scenarios import SCENARIOS, in_scenario
from toship.services.evidence import gather
from toship.services.inputs import Inputs
from toship.services.specs import AnalysisSpec
from toship.services.work import Task, Work
from toship.stats import accuracy
from toship.stats.accuracy import Resample, SystemPair
from toship.stats.resampling import SEED

_NO_PAIRS = MetricAccuracy(accuracy=None, ci=None, top_cluster=False, reason="No pair of systems is in this column.")


def _columns(table: accuracy.AccuracyTable, metrics: Sequence[str]) -> dict[str, AccuracyColumn]:
    return {
        name: AccuracyColumn(
            pairs=column.pairs,
            metrics={
                metric: MetricAccuracy(**asdict(column.metrics[metric])) if column.pairs else _NO_PAIRS
                for metric in metrics
            },
        )
        for name, column in table.columns.items()
    }


class AccuracySpec(AnalysisSpec):
    """Its result lists the pairs, which other analyses start from."""

    kind = "accuracy"

    campaigns: list[Campaign]
    metrics: list[str]
    resample: Resample | None
    tested: bool = False  # whether the metrics' own differences are tested too
    seed: int = SEED

    def analyse(self, inputs: Inputs, progress: Progress) -> AccuracyTable:
        pairs: list[SystemPair] = []
        for done, campaign in enumerate(self.campaigns, 1):
            pairs += campaign.pairs(inputs, tested=self.tested)
            progress(done / len(self.campaigns))
        return self._tabulate(pairs)

    def _tabulate(self, pairs: Sequence[SystemPair]) -> AccuracyTable:
        table = accuracy.accuracy_table(pairs, self.metrics, self.resample, self.seed)
        directions = {campaign.test_set: campaign.direction for campaign in self.campaigns}
        judged = [JudgedPair(**asdict(pair), direction=directions[pair.test_set]) for pair in pairs]
        columns = _columns(table, self.metrics)
        return AccuracyTable(columns=columns, resample=table.resample, seed=self.seed, system_pairs=judged)

    def task(self) -> Task:
        return Task(self, "Testing each metric's differences" if self.tested else "Pairwise accuracy")

    def fetch(self, work: Work) -> AccuracyTable | None:
        if not self.campaigns:
            return self._tabulate([])
        (outcome,) = work.fetch([self.task()])
        return AccuracyTable.model_validate_json(outcome.data) if outcome.ready_or_refuse() else None


def stored_table(inputs: Inputs, key: str) -> AccuracyTable:
    return AccuracyTable.model_validate_json(inputs.result(key))


def plan_accuracy(work: Work, query: AccuracyQuery) -> Accuracy | None:
    candidates = find_candidates(gather(work.session, work.project, query.test_sets), query)
    pool = plan_pool(work, candidates, named=bool(query.metrics))
    table = pool and AccuracySpec(campaigns=pool.campaigns, metrics=pool.metrics, resample=query.resample).fetch(work)
    if not pool or not table:
        return None
    pool.note_unrated(len(table.system_pairs))
    return Accuracy(**dict(table), **dict(pool.described), recommendation=recommend(table.columns, candidates.labels))


class ScenariosSpec(AnalysisSpec):
    kind = "scenarios"

    whole: str  # keys of accuracy tables
    domains: dict[str, str]
    languages: dict[str, list[Scenario]]  # by test set
    metrics: list[str]
    resample: Resample | None

    def analyse(self, inputs: Inputs, progress: Progress) -> ScenarioTable:
        whole = stored_table(inputs, self.whole)
        pairs = [pair.plain() for pair in whole.system_pairs]
        found = [ScenarioAccuracy(label="All", scenario=None, domain=None, columns=whole.columns)]
        for scenario, label in SCENARIOS.items():
            own = [pair for pair in pairs if in_scenario(scenario, self.languages[pair.test_set], pair.incremental)]
            # Where no family is known, nothing shows that the systems are independent.
            if own and (scenario != "independent" or len(own) < len(pairs)):
                columns = _columns(accuracy.accuracy_table(own, self.metrics, self.resample, whole.seed), self.metrics)
                found.append(ScenarioAccuracy(label=label, scenario=scenario, domain=None, columns=columns))
        for domain, key in self.domains.items():
            if (table := stored_table(inputs, key)).system_pairs:
                label = f"Domain {domain}"
                found.append(ScenarioAccuracy(label=label, scenario=None, domain=domain, columns=table.columns))
        return ScenarioTable(scenarios=found)


def plan_scenarios(work: Work, query: ScenariosQuery) -> Scenarios | None:
    every = gather(work.session, work.project, query.test_sets)
    whole = AccuracyQuery.like(query)
    pool = plan_pool(work, find_candidates(every, whole), named=bool(query.metrics))
    if pool is None or not pool.campaigns:
        return Scenarios(**dict(pool.described), scenarios=[]) if pool else None

    def task(campaigns: list[Campaign]) -> Task:
        return AccuracySpec(campaigns=campaigns, metrics=pool.metrics, resample=query.resample).task()

    domains = {}
    for domain in sorted({domain for evidence in every for domain in evidence.version.domains}):
        part = find_candidates(every, whole.model_copy(update={"domain": domain}))
        if campaigns := part.campaigns(pool.metrics):
            domains[domain] = task(campaigns)
    first = task(pool.campaigns)
    ready = [outcome.ready_or_refuse() for outcome in work.require([first, *domains.values()])]
    if not all(ready):
        return None
    spec = ScenariosSpec(
        whole=first.key,
        domains={domain: own.key for domain, own in domains.items()},
        languages={campaign.test_set: campaign.languages for campaign in pool.campaigns},
        metrics=pool.metrics,
        resample=query.resample,
    )
    (outcome,) = work.fetch([Task(spec, "Accuracy by scenario")])
    if not outcome.ready_or_refuse():
        return None
    return Scenarios(**dict(pool.described), **dict(ScenarioTable.model_validate_json(outcome.data)))
