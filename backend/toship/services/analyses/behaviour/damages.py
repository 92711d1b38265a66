"""Which damage to a good translation does each metric notice?"""

from dataclasses import replace

import numpy as np

from toship.arrays import Floats, Progress
from toship.behaviour.damages import DAMAGES, Damaged, damage
from toship.errors import InvalidInput, NotFound, quoted
from toship.metrics import METRICS
from toship.metrics.base import Corpus
from toship.notices import distinct
from toship.results.damages import DamageResult, Damages, MetricDamages, Miss
from toship.services.analyses.rankings.ranking import fetch_rankings
from toship.services.analyses.sources.evidence import Evidence, gather
from toship.services.analyses.sources.metric_scores import chosen_metrics, find_source, start
from toship.services.analyses.sources.queries import DamagesQuery
from toship.services.engine.inputs import Inputs
from toship.services.engine.offers import Offers
from toship.services.engine.scoring import StatisticsSpec
from toship.services.engine.specs import AnalysisSpec
from toship.services.engine.work import Task, Work
from toship.stats.behaviour import rate_interval
from toship.stats.resampling import SEED
from toship.stats.significance import Procedure
from toship.storage.tables import Output, System

_MISSES = 5
_TIE = 1e-4  # on scales of 100, above the rounding of a learned metric


class DamagesSpec(AnalysisSpec):
    kind = "damages"

    scoring: StatisticsSpec  # of the good translation

    def analyse(self, inputs: Inputs, progress: Progress) -> MetricDamages:
        scoring, metric = self.scoring, METRICS[self.scoring.metric]
        good, corpus = inputs.lines(scoring.output), scoring.corpus(inputs)
        found: dict[str, DamageResult] = {}

        def scores(lines: dict[int, str]) -> Floats:
            if not lines:
                return np.zeros(0)
            source, *references = ([text[row] for row in lines] for text in (corpus.source, *corpus.references))
            statistics = scoring.statistics(
                inputs,
                list(lines.values()),
                Corpus(source, references),
                lambda share: progress((len(found) + share) / len(DAMAGES)),
            )
            return metric.segment_score(statistics)

        for name, damaged in damage(good, corpus.source, scoring.setup.target_lang).items():
            before, after = scores({row: good[row] for row in damaged.lines}), scores(damaged.lines)
            found[name] = _result(damaged, good, before, after, metric.higher_is_better)
        return MetricDamages(damages=found)

    def suits_a_worker(self, offers: Offers) -> bool:
        return self.scoring.suits_a_worker(offers)


def _result(damaged: Damaged, good: list[str], before: Floats, after: Floats, higher_is_better: bool) -> DamageResult:
    losses, rows = (before - after) * (1 if higher_is_better else -1), list(damaged.lines)
    concordant = int((losses > _TIE).sum())
    low, high = rate_interval(concordant, len(rows)) if rows else (0, 0)
    return DamageResult(
        segments=len(rows),
        inapplicable=damaged.inapplicable,
        concordant=concordant,
        ties=int((np.abs(losses) <= _TIE).sum()),
        tau=2 * concordant / len(rows) - 1 if rows else None,
        ci=(2 * low - 1, 2 * high - 1) if rows else None,
        misses=[
            Miss(
                line=rows[n] + 1,
                good=good[rows[n]],
                damaged=damaged.lines[rows[n]],
                good_score=before[n],
                damaged_score=after[n],
            )
            for n in np.argsort(losses, kind="stable")[:_MISSES]
            if losses[n] <= _TIE
        ],
    )


def _good_translation(work: Work, evidence: Evidence, system: str | None) -> tuple[Output, list[str]] | None:
    """With the references to score it against. None while the best system is not yet known."""
    version, outputs = evidence.version, {each.system.name: each for each in evidence.outputs}
    references = list(version.references)
    if system is None and len(references) > 1:
        second = references.pop(1)
        # Never stored: it only lets a reference be planned as an output is.
        posing = Output(
            system=System(name=f"reference {second}"), hash=version.references[second], source_hash=version.source_hash
        )
        return posing, references
    if not outputs or system not in (None, *outputs):
        whose = "a second reference or an output" if system is None else f"an output of {quoted(system)}"
        raise NotFound(f"There is no translation to damage: {quoted(evidence.name)} lacks {whose}.")
    if system is None and len(outputs) > 1:
        source = find_source(evidence, "chrf" if references else "comet-qe")
        (ranked,) = fetch_rankings(work, [(evidence, source)], Procedure())
        if source.info.state == "pending":
            return None
        if ranked is None:
            raise InvalidInput(f"The best system is not known, so name a `system`. {source.info.reason}")
        system = ranked.systems[0].name
    return outputs[system or next(iter(outputs))], references


def plan_damages(work: Work, test_set: str, query: DamagesQuery) -> Damages | None:
    (evidence,) = gather(work.session, work.project, [test_set])
    usual = [metric for metric in chosen_metrics([evidence], ()) if metric in METRICS]
    metrics = chosen_metrics([evidence], query.metrics or usual + ["ter"] * bool(evidence.version.references))
    if (chosen := _good_translation(work, evidence, query.system)) is None:
        return None
    good, references = chosen
    sources = [find_source(replace(evidence, outputs=[good]), metric, references=references) for metric in metrics]
    for source in sources:
        if source.info.name not in METRICS:
            source.set_state("unavailable", "It is computed elsewhere, so it cannot score damaged text here.")
        label = f"Damaging {good.system.name} on {test_set} for {source.info.label}"
        source.tasks = [
            Task(DamagesSpec(scoring=task.spec), label, task.queue) if isinstance(task.spec, StatisticsSpec) else task
            for task in source.tasks
        ]
    tasks = {source.info.name: source.tasks for source in sources}
    start(work, sources)
    ready = [source.info.name for source in sources if source.ready]
    outcomes = work.fetch([task for metric in ready for task in tasks[metric]])
    return Damages(
        test_set=test_set,
        good=good.system.name,
        references=references,
        metrics={
            m: MetricDamages.model_validate_json(own.data).damages for m, own in zip(ready, outcomes, strict=True)
        },
        states=[source.info for source in sources],
        seed=SEED,
        warnings=distinct(warning for source in sources for warning in source.warnings),
    )
