"""Where a metric's scores on a test set come from: stored statistics, or an upload."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np
from pydantic import BaseModel

from toship import metrics
from toship.arrays import Floats, Ints, ScoreFunction, mean_score, mean_statistics
from toship.errors import InvalidInput, listed, quoted
from toship.metrics import LEARNED_METRICS, METRICS
from toship.notices import Notice, notice
from toship.results.rankings import MetricInfo, State
from toship.services.analyses.sources.evidence import Evidence
from toship.services.analyses.sources.selection import LineSelection
from toship.services.engine.inputs import Inputs
from toship.services.engine.scoring import loading_task, statistics_tasks
from toship.services.engine.work import Task, Work
from toship.stats.human import segment_means
from toship.stats.significance import Comparisons, Procedure, compare_systems, compare_values
from toship.storage.tables import Output


class MetricScores(BaseModel):
    """By system: keys of a built-in metric's statistics, or an imported one's means and hashes of rows."""

    metric: str
    higher_is_better: bool
    statistics: dict[str, str] = {}
    means: dict[str, float] = {}
    rows: dict[str, str] = {}
    per_system: bool = False
    segments: LineSelection = LineSelection()

    @property
    def systems(self) -> list[str]:
        return list(self.statistics or self.means)

    @property
    def sign(self) -> int:
        return 1 if self.higher_is_better else -1

    @property
    def by_segment(self) -> bool:
        return bool(self.statistics or self.rows) and not self.per_system

    @property
    def score(self) -> ScoreFunction:
        return METRICS[self.metric].score if self.statistics else mean_score

    @property
    def segment_score(self) -> ScoreFunction:
        return METRICS[self.metric].segment_score if self.statistics else mean_score

    def load(self, inputs: Inputs) -> dict[str, Floats]:
        """Statistics for all segments, NaN where a system has no score."""
        if self.statistics:
            return dict(zip(self.statistics, inputs.statistics(self.statistics.values()), strict=True))
        tables = inputs.columns(self.rows.values())
        positions, height = self.segments.positions(table["segment"] for table in tables)
        return {
            system: mean_statistics(segment_means(np.array(table["score"]), rows, height))
            for system, table, rows in zip(self.rows, tables, positions, strict=True)
        }

    def load_selected(self, inputs: Inputs) -> tuple[dict[str, Floats], Ints | None]:
        """Statistics for the chosen segments, of the systems that have any, and those segments' documents."""
        selected = self.segments.select(inputs)
        chosen = {system: rows[selected.rows] for system, rows in self.load(inputs).items()}
        return {system: rows for system, rows in chosen.items() if not np.isnan(rows[:, 0]).all()}, selected.documents

    def gains_by_segment(self, inputs: Inputs) -> dict[str, Floats]:
        """Each segment's own score, negated where lower is better, and NaN where a system has none."""
        return {system: self.sign * self.segment_score(rows) for system, rows in self.load(inputs).items()}

    def totals(self, inputs: Inputs) -> dict[str, float]:
        """Each system's score on the whole test set."""
        if not self.statistics:
            return self.means
        return {system: float(self.score(rows.sum(axis=0))) for system, rows in self.load(inputs).items()}

    def differences(self, inputs: Inputs, *, tested: bool) -> Comparisons:
        """As for humans, two systems that were scored on different segments differ by those they share."""
        if not self.by_segment:
            return compare_values(self.means, "")
        procedure = Procedure("randomization" if tested else None, intervals=False)
        statistics, documents = self.load_selected(inputs)
        return compare_systems(statistics, self.score, documents, procedure)


@dataclass
class MetricSource:
    """A metric on one test set, while a request is planned."""

    info: MetricInfo
    scores: MetricScores
    tasks: list[Task] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)
    cannot_start: str | None = None  # why only stored statistics can be used

    @property
    def ready(self) -> bool:
        return self.info.state == "ready"

    def set_state(self, state: State, reason: str | None = None) -> None:
        self.info.state, self.info.reason = state, reason


def label_of(evidence: Sequence[Evidence], metric: str) -> str:
    return evidence[0].offers.label(metric) if evidence else metric


def default_metrics(evidence: Sequence[Evidence]) -> list[str]:
    with_text = [each for each in evidence if each.version.segments]
    built_in = [
        metric
        for has_references in sorted({bool(each.version.references) for each in with_text}, reverse=True)
        for metric in metrics.default_metrics(has_references)
        if evidence[0].offers.is_worth_asking(metric)
    ]
    imported = {metric for each in evidence for metric in each.scores}
    # The first metric orders a leaderboard, so the families known to agree best with humans lead.
    order = sorted(imported, key=lambda m: ("comet" not in m.lower(), not m.lower().startswith("chrf"), m.lower(), m))
    return [*built_in, *order]


def offered_metrics(evidence: Sequence[Evidence]) -> list[str]:
    """The default ones, then those that are computed on request."""
    has_text = any(each.version.segments for each in evidence)
    has_references = any(each.version.references for each in evidence)
    extra = (name for name, metric in METRICS.items() if (has_references if metric.needs_reference else has_text))
    return list(dict.fromkeys([*default_metrics(evidence), *extra]))


def chosen_metrics(evidence: Sequence[Evidence], asked: Sequence[str]) -> list[str]:
    imported = {metric for each in evidence for metric in each.scores}
    for name in asked:
        if name not in imported and name not in METRICS:
            known = listed([*METRICS, *sorted(imported)], 50)
            raise InvalidInput(f"There is no metric {quoted(name)}. Names are case-sensitive. Known here: {known}.")
    return list(asked) or default_metrics(evidence)


def find_source(
    evidence: Evidence,
    metric: str,
    *,
    references: Collection[str] | None = None,
    domain: str | None = None,
    authentic: bool = False,
    systems: Collection[str] | None = None,
) -> MetricSource:
    """Its state is final only after `start`."""
    segments = LineSelection.of(evidence.version, domain, authentic=authentic)
    chosen = evidence.references(references)
    if metric in evidence.scores:
        source = _imported(evidence, metric, segments, systems)
        if len(chosen) < len(evidence.version.references):
            message = f"{metric} was computed elsewhere, so the choice of references does not apply to it."
            source.warnings.append(notice("references-ignored", message))
        return source
    built_in = METRICS.get(metric)
    better = built_in.higher_is_better if built_in else True
    label = evidence.offers.label(metric)
    source = MetricSource(
        MetricInfo(name=metric, label=label, signature=None, higher_is_better=better, state="ready"),
        MetricScores(metric=metric, higher_is_better=better, segments=segments),
    )
    if built_in is None:
        source.set_state("unavailable", "No scores have been uploaded.")
    elif built_in.needs_reference and not chosen:
        source.set_state("unavailable", "The test set has no reference.")
    else:
        outputs = [each for each in evidence.outputs if systems is None or each.system.name in systems]
        _plan_statistics(source, evidence, chosen, outputs)
    return source


def _plan_statistics(source: MetricSource, evidence: Evidence, references: list[str], outputs: list[Output]) -> None:
    metric, card = source.info.name, None
    source.warnings += evidence.other_source_warnings(outputs)
    if metric in LEARNED_METRICS:
        found = evidence.offers.of(metric)
        if found.is_untried:
            source.tasks = [loading_task(metric)] if outputs else []
            source.scores.statistics = {output.system.name: "" for output in outputs}
            return
        if (card := found.card) is None:
            source.set_state("unavailable", found.reason)
            return
        source.cannot_start = found.reason
        if lacking := card.uncovered(evidence.version.source_lang, evidence.version.target_lang):
            message = f"The model of {card.label} was not trained on {' or '.join(lacking)}"
            if card.only_its_languages:
                source.set_state("unavailable", f"{message}.")
                return
            source.warnings.append(notice("language-not-covered", f"{message}: do not rely on it for {evidence.name}."))
        elif card.languages is None:
            message = f"It is not known which languages the model of {card.label} covers."
            source.warnings.append(notice("language-coverage-unknown", message))
    source.info.signature, tasks = statistics_tasks(evidence.version, metric, card, references, outputs)
    source.tasks = list(tasks.values())
    source.scores.statistics = {system: task.key for system, task in tasks.items()}


def _imported(
    evidence: Evidence, metric: str, segments: LineSelection, systems: Collection[str] | None
) -> MetricSource:
    every = evidence.scores[metric]
    sets = [each for each in every if systems is None or each.system.name in systems]
    ids, better = every[0].segment_ids, every[0].higher_is_better
    signature = f"imported|level:{'system' if ids == 'none' else 'segment'}"
    source = MetricSource(
        MetricInfo(name=metric, label=metric, signature=signature, higher_is_better=better, state="ready"),
        MetricScores(
            metric=metric,
            higher_is_better=better,
            means={each.system.name: each.mean for each in sets},
            rows={each.system.name: each.hash for each in sets},
            per_system=ids == "none",
            segments=segments if ids == "line" else LineSelection(),
        ),
        warnings=evidence.predating_warnings(sets, f"{metric} scores"),
    )
    full = segments.count if ids == "line" else max(each.rows for each in every)
    if partial := [each.system.name for each in sets if each.rows < full]:
        message = (
            f"On {evidence.name}, {metric} covers only some segments of {listed(partial)}. Differences rest on shared "
            "segments, but means and correlations do not, and can mislead."
        )
        source.warnings.append(notice("partial-coverage", message))
    if (segments.domain or segments.written_in) and ids != "line":
        source.set_state("unavailable", "Its scores are not tied to lines, so they cannot be split.")
    return source


def start(work: Work, sources: Sequence[MetricSource]) -> None:
    """Asks for the statistics that the sources lack, and sets their states."""
    for source in sources:
        if source.cannot_start and source.tasks:
            if not work.has(source.tasks):
                source.set_state("unavailable", source.cannot_start)
            source.tasks = []
    outcomes = iter(work.require([task for source in sources for task in source.tasks]))
    for source in sources:
        mine = [next(outcomes) for _ in source.tasks]
        if failed := next((outcome for outcome in mine if outcome.state == "failed"), None):
            source.set_state("failed", failed.reason)
        elif any(outcome.state == "pending" for outcome in mine):
            source.set_state("pending")
