"""Notes that the tables on pairs of systems share."""

from toship.exports.cells import notes_on
from toship.results.pools import Pooled
from toship.results.thresholds import Thresholds


def pool_notes(pool: Pooled | Thresholds) -> list[str]:
    chosen = [metric for metric in pool.metrics if metric.chosen]
    signatures = [f"{metric.label}: {signature}" for metric in chosen for signature in metric.signatures]
    return [*signatures, *notes_on([], pool.warnings)]
