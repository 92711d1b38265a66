"""How often does each metric order two systems as the humans do?"""

from collections.abc import Sequence
from dataclasses import asdict

from toship.arrays import Progress
from toship.exports.accuracy import accuracy_tables
from toship.results.accuracy import Accuracy, AccuracyColumn, AccuracyTable, MetricAccuracy
from toship.results.pools import JudgedPair
from toship.services.analyses.declaration import Analysis, Place
from toship.services.analyses.meta.candidates import find_candidates
from toship.services.analyses.meta.pooled_test_set import PooledTestSet
from toship.services.analyses.meta.pools import plan_pool
from toship.services.analyses.meta.queries import AccuracyQuery
from toship.services.analyses.meta.recommendation import recommend
from toship.services.analyses.sources.evidence import gather
from toship.services.engine.inputs import Inputs
from toship.services.engine.specs import AnalysisSpec
from toship.services.engine.work import Task, Work
from toship.stats import accuracy
from toship.stats.accuracy import Resample, SystemPair
from toship.stats.resampling import SEED

_NO_PAIRS = MetricAccuracy(accuracy=None, ci=None, top_cluster=False, reason="No pair of systems is in this column.")


def accuracy_columns(table: accuracy.AccuracyColumns, metrics: Sequence[str]) -> dict[str, AccuracyColumn]:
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
    """Judges the metrics on a pool. The result lists the pairs, which other analyses start from."""

    kind = "accuracy"

    test_sets: list[PooledTestSet]
    metrics: list[str]
    resample: Resample | None
    tested: bool = False  # whether the metrics' own differences are tested too
    seed: int = SEED

    def analyse(self, inputs: Inputs, progress: Progress) -> AccuracyTable:
        pairs: list[SystemPair] = []
        for done, pooled in enumerate(self.test_sets, 1):
            pairs += pooled.pairs(inputs, tested=self.tested)
            progress(done / len(self.test_sets))
        return self._tabulate(pairs)

    def _tabulate(self, pairs: Sequence[SystemPair]) -> AccuracyTable:
        table = accuracy.accuracy_table(pairs, self.metrics, self.resample, self.seed)
        directions = {pooled.test_set: pooled.direction for pooled in self.test_sets}
        judged = [JudgedPair(**vars(pair), direction=directions[pair.test_set]) for pair in pairs]
        columns = accuracy_columns(table, self.metrics)
        return AccuracyTable(columns=columns, resample=table.resample, seed=self.seed, system_pairs=judged)

    def task(self) -> Task:
        return Task(self, "Testing each metric's differences" if self.tested else "Pairwise accuracy")

    def fetch(self, work: Work) -> AccuracyTable | None:
        if not self.test_sets:
            return self._tabulate([])
        (outcome,) = work.fetch([self.task()])
        return AccuracyTable.model_validate_json(outcome.data) if outcome.ready_or_refuse() else None


def stored_table(inputs: Inputs, key: str) -> AccuracyTable:
    return AccuracyTable.model_validate_json(inputs.result(key))


def plan_accuracy(work: Work, query: AccuracyQuery) -> Accuracy | None:
    candidates = find_candidates(gather(work.session, work.project, query.test_sets), query)
    pool = plan_pool(work, candidates, named=bool(query.metrics))
    table = pool and AccuracySpec(test_sets=pool.test_sets, metrics=pool.metrics, resample=query.resample).fetch(work)
    if not pool or not table:
        return None
    described = pool.described_after(len(table.system_pairs))
    return Accuracy(**dict(table), **dict(described), recommendation=recommend(table.columns, candidates.labels))


ACCURACY = Analysis(
    description="How often each metric orders two systems as humans do.",
    path="/accuracy",
    query=AccuracyQuery,
    plan=plan_accuracy,
    result=Accuracy,
    tables=accuracy_tables,
    page=Place("/accuracy", "Metrics", "Which to trust"),
)
