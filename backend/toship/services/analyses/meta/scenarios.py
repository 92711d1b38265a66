"""Pairwise accuracy in each scenario and domain."""

from toship.arrays import Progress
from toship.exports.scenarios import scenarios_tables
from toship.results.scenarios import ScenarioAccuracy, Scenarios, ScenarioTable
from toship.services.analyses.declaration import Analysis
from toship.services.analyses.meta.accuracy import AccuracySpec, accuracy_columns, stored_table
from toship.services.analyses.meta.candidates import find_candidates
from toship.services.analyses.meta.pair_groups import SCENARIO_TITLES, in_scenario
from toship.services.analyses.meta.pooled_test_set import PooledTestSet
from toship.services.analyses.meta.pools import plan_pool
from toship.services.analyses.meta.queries import AccuracyQuery, Scenario, ScenariosQuery
from toship.services.analyses.sources.evidence import gather
from toship.services.engine.inputs import Inputs
from toship.services.engine.specs import AnalysisSpec
from toship.services.engine.work import Task, Work
from toship.stats import accuracy
from toship.stats.accuracy import Resample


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
        scenarios = [ScenarioAccuracy(label="All", scenario=None, domain=None, columns=whole.columns)]
        for scenario, label in SCENARIO_TITLES.items():
            own = [pair for pair in pairs if in_scenario(scenario, self.languages[pair.test_set], pair.incremental)]
            # Where no family is known, nothing shows that the systems are independent.
            if own and (scenario != "independent" or len(own) < len(pairs)):
                columns = accuracy_columns(
                    accuracy.accuracy_table(own, self.metrics, self.resample, whole.seed), self.metrics
                )
                scenarios.append(ScenarioAccuracy(label=label, scenario=scenario, domain=None, columns=columns))
        for domain, key in self.domains.items():
            if (table := stored_table(inputs, key)).system_pairs:
                label = f"Domain {domain}"
                scenarios.append(ScenarioAccuracy(label=label, scenario=None, domain=domain, columns=table.columns))
        return ScenarioTable(scenarios=scenarios)


def plan_scenarios(work: Work, query: ScenariosQuery) -> Scenarios | None:
    every = gather(work.session, work.project, query.test_sets)
    whole = AccuracyQuery.like(query)
    pool = plan_pool(work, find_candidates(every, whole), named=bool(query.metrics))
    if pool is None or not pool.test_sets:
        return Scenarios(**dict(pool.described), scenarios=[]) if pool else None

    def task(test_sets: list[PooledTestSet]) -> Task:
        return AccuracySpec(test_sets=test_sets, metrics=pool.metrics, resample=query.resample).task()

    domains = {}
    for domain in sorted({domain for evidence in every for domain in evidence.version.domains}):
        part = find_candidates(every, whole.model_copy(update={"domain": domain}))
        if test_sets := part.pooled_test_sets(pool.metrics):
            domains[domain] = task(test_sets)
    first = task(pool.test_sets)
    ready = [outcome.ready_or_refuse() for outcome in work.require([first, *domains.values()])]
    if not all(ready):
        return None
    spec = ScenariosSpec(
        whole=first.key,
        domains={domain: own.key for domain, own in domains.items()},
        languages={pooled.test_set: pooled.languages for pooled in pool.test_sets},
        metrics=pool.metrics,
        resample=query.resample,
    )
    (outcome,) = work.fetch([Task(spec, "Accuracy by scenario")])
    if not outcome.ready_or_refuse():
        return None
    return Scenarios(**dict(pool.described), **dict(ScenarioTable.model_validate_json(outcome.data)))


SCENARIOS = Analysis(
    description="The accuracy table for each scenario and domain.",
    path="/scenarios",
    query=ScenariosQuery,
    plan=plan_scenarios,
    result=Scenarios,
    tables=scenarios_tables,
)
