"""The rated test sets that a request covers, and the metrics that could be judged on them."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Self

from toship.errors import InvalidInput
from toship.notices import Notice, distinct, notice
from toship.results.pools import CoveringMetric, LeftOut
from toship.results.rankings import MetricInfo
from toship.services.analyses.meta.coverage import systems_left_out, widely_covering
from toship.services.analyses.meta.pair_groups import direction_of, in_scenario, language_scenarios
from toship.services.analyses.meta.pooled_test_set import PooledTestSet
from toship.services.analyses.meta.queries import AccuracyQuery, Scenario
from toship.services.analyses.meta.reference_variants import find_variants, with_pooled_variants
from toship.services.analyses.sources.evidence import Evidence
from toship.services.analyses.sources.held_out import unseen_by, unseen_warnings
from toship.services.analyses.sources.human_choice import human_scores_or_warning, scores_of
from toship.services.analyses.sources.human_scores import HumanScores
from toship.services.analyses.sources.human_translations import human_translations
from toship.services.analyses.sources.metric_choice import chosen_metrics, label_of, offered_metrics
from toship.services.analyses.sources.metric_sources import MetricSource, find_source, start
from toship.services.engine.work import Work
from toship.services.uploads.campaigns import by_campaign, by_pool
from toship.storage.tables import JudgementSet
from toship.warning_codes import WarningCode
from toship.wording import joined, listed, quoted


@dataclass(frozen=True)
class RatedTestSet:
    """A test set that has human scores, with each metric's scores on it."""

    evidence: Evidence
    human: HumanScores
    sources: Mapping[str, MetricSource]
    families: dict[str, str]
    scenario: Scenario | None
    human_translations: frozenset[str]  # rated ones that take no part

    @cached_property
    def _covered(self) -> dict[str, frozenset[str]]:
        return {
            metric: frozenset(() if source.info.state in ("failed", "unavailable") else source.scores.systems)
            for metric, source in self.sources.items()
        }

    def covered(self, metric: str) -> frozenset[str]:
        return self._covered[metric]

    def pairs(self, systems: frozenset[str]) -> int:
        """How many pairs of these systems are in the scenario."""
        every = math.comb(len(systems), 2)
        if self.scenario not in ("incremental", "independent"):
            return every
        families = Counter(self.families[name] for name in systems if name in self.families)
        related = sum(math.comb(members, 2) for members in families.values())
        return related if self.scenario == "incremental" else every - related


@dataclass(frozen=True)
class Candidates:
    """The rated test sets that a request covers, and the metrics that could be judged on them."""

    rated: Sequence[RatedTestSet]
    asked: Sequence[str]
    labels: Mapping[str, str]  # of all the metrics that are offered
    warnings: Sequence[Notice]
    unsliced: "Candidates | None" = None  # of the same request without its scenario and domain

    def started(self, work: Work, metrics: Sequence[str]) -> Self:
        """Asks for the statistics of these metrics, and gives the candidates back with the states of those."""
        sources = iter(start(work, [each.sources[metric] for each in self.rated for metric in metrics]))
        rated = [
            replace(each, sources={**each.sources, **{metric: next(sources) for metric in metrics}})
            for each in self.rated
        ]
        return replace(self, rated=rated)

    def coverage(self, metric: str) -> int:
        return sum(each.pairs(each.covered(metric)) for each in self.rated)

    @property
    def scored_pairs(self) -> int:
        """The pairs of the systems that any of the metrics has scored."""
        return sum(each.pairs(frozenset().union(*map(each.covered, self.asked))) for each in self.rated)

    def default_metrics(self) -> list[str]:
        """A slice keeps the metrics of the whole where it can, so that it agrees with the scenario table."""
        if self.unsliced and self.pooled_test_sets(
            usual := [m for m in self.unsliced.default_metrics() if m in self.asked]
        ):
            return usual
        return widely_covering({metric: self.coverage(metric) for metric in self.asked}, self.scored_pairs)

    def info(self, metric: str, *, chosen: bool) -> CoveringMetric:
        sources, pairs = [each.sources[metric] for each in self.rated], self.coverage(metric)
        signatures = sorted(filter(None, {source.info.signature for source in sources}))
        info = _pooled_info(metric, self.labels[metric], sources, pairs)
        return CoveringMetric(**dict(info), pairs=pairs, chosen=chosen, signatures=signatures)

    def pooled_test_sets(self, metrics: Sequence[str]) -> list[PooledTestSet]:
        pooled = []
        for each in self.rated if metrics else ():
            systems = frozenset.intersection(*map(each.covered, metrics))
            if each.pairs(systems):
                unseen = unseen_by(each.evidence, metrics, each.human)
                test_set = PooledTestSet(
                    test_set=each.evidence.name,
                    direction=direction_of(each.evidence.version),
                    languages=language_scenarios(each.evidence.version),
                    systems=sorted(systems),
                    families=each.families,
                    scenario=each.scenario,
                    human=each.human.only(unseen),
                    metrics=[each.sources[metric].scores.only(unseen) for metric in metrics],
                )
                pooled.append(test_set)
        return pooled

    def pairs_left_out(self, metrics: Sequence[str]) -> int:
        count = 0
        for each in self.rated if metrics else ():
            covered = set(map(each.covered, metrics))
            partly = {frozenset(pair) for names in covered for pair in combinations(names, 2)}
            count += sum(map(each.pairs, partly)) - each.pairs(frozenset.intersection(*covered))
        return count

    def systems_left_out(self, metrics: Sequence[str]) -> Iterator[LeftOut]:
        for each in self.rated if metrics else ():
            scored = {self.labels[metric]: each.covered(metric) for metric in metrics}
            yield from systems_left_out(each.evidence.name, each.human.rows, each.human_translations, scored)

    def warnings_on(self, metrics: Sequence[str]) -> list[Notice]:
        own = (warning for each in self.rated for metric in metrics for warning in each.sources[metric].warnings)
        turned = [
            notice(
                WarningCode.DIRECTION_DIFFERS,
                f"{metric} is stored as higher-is-better on some test sets and not on others.",
            )
            for metric in metrics
            if len({each.sources[metric].info.higher_is_better for each in self.rated if each.covered(metric)}) > 1
        ]
        held_out = (warning for each in self.rated for warning in unseen_warnings(each.evidence, metrics, each.human))
        return distinct([*turned, *held_out, *self.warnings, *own])


def find_candidates(test_sets: Sequence[Evidence], query: AccuracyQuery) -> Candidates:
    variants = find_variants(test_sets)
    every = [with_pooled_variants(evidence, variants) for evidence in test_sets]
    pooled = set() if query.metrics else {name for names in variants.values() for name in names}
    asked = [metric for metric in chosen_metrics(every, query.metrics) if metric not in pooled]
    labels = {metric: label_of(every, metric) for metric in (*asked, *offered_metrics(every))}
    domains = sorted({domain for evidence in every for domain in evidence.version.domains})
    if query.domain is not None and query.domain not in domains:
        raise InvalidInput(f"No test set has the domain {quoted(query.domain)}. Known here: {listed(domains)}.")
    rated = []
    warnings = [
        notice(WarningCode.POOLED_METRIC, f"{stem} stands for {joined(names)}, whichever a test set has.")
        for stem, names in variants.items()
        if stem in asked
    ]
    for evidence in every:
        languages, own = language_scenarios(evidence.version), evidence.version.domains
        fits = any(in_scenario(query.scenario, languages, incremental) for incremental in (True, False))
        if not fits or query.domain not in (None, *own):
            continue
        # A test set of one domain needs no splitting, so it counts even if its scores are not tied to lines.
        domain = query.domain if len(own) > 1 else None
        human, own_warnings = human_scores_or_warning(evidence, query, test=query.test, domain=domain)
        warnings += own_warnings
        for pool in [human, *_studies_beside(evidence, human, query, domain)] if human else ():
            excluded = frozenset(() if query.human_translations else human_translations(evidence))
            systems = pool.rows.keys() - excluded
            sources = {metric: find_source(evidence, metric, domain=domain, systems=systems) for metric in labels}
            families = {each.system.name: each.system.family for each in evidence.judgements if each.system.family}
            rated.append(RatedTestSet(evidence, pool, sources, families, query.scenario, excluded))
    whole = query.model_copy(update={"scenario": None, "domain": None})
    unsliced = None if query.metrics or whole == query else find_candidates(test_sets, whole)
    return Candidates(rated, asked, labels, warnings, unsliced)


def _studies_beside(
    evidence: Evidence, pooled: HumanScores, query: AccuracyQuery, domain: str | None
) -> list[HumanScores]:
    """The finished studies of pairs that the pool lacks, as when a new system is studied under another protocol."""
    if query.campaign is not None:
        return []
    by_pair: dict[frozenset[str], list[JudgementSet]] = defaultdict(list)
    for sets in by_campaign(each for each in evidence.judgements if each.study_outcome):
        systems = frozenset(each.system.name for each in sets)
        is_usable = len(systems) == 2 and all(map(evidence.is_current, sets))
        if is_usable and query.protocol in (None, sets[0].protocol) and not systems <= pooled.rows.keys():
            by_pair[systems] += sets
    return [
        scores_of(evidence, by_pool(sets)[0], query.basis, test=query.test, domain=domain) for sets in by_pair.values()
    ]


def _pooled_info(metric: str, label: str, sources: Sequence[MetricSource], pairs: int) -> MetricInfo:
    infos = [source.info for source in sources if source.scores.systems]
    signatures = {info.signature for info in infos}
    pooled = MetricInfo(
        name=metric,
        label=label,
        signature=signatures.pop() if len(signatures) == 1 else None,
        higher_is_better=all(info.higher_is_better for info in infos),
        state="ready",
    )
    for state in ("failed", "pending"):
        if unready := next((info for info in infos if info.state == state), None):
            return pooled.model_copy(update={"state": state, "reason": unready.reason})
    if not pairs:
        reasons = (source.info.reason for source in sources if source.info.reason)
        reason = next(reasons, "It covers no pair of systems that humans rated.")
        return pooled.model_copy(update={"state": "unavailable", "reason": reason})
    return pooled
