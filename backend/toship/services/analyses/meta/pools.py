"""The system pairs that metrics are judged on: those with human scores and the scores of every chosen metric."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from pydantic import BaseModel

from toship.errors import InvalidInput, counted, listed, quoted
from toship.notices import Notice, distinct, notice
from toship.results.pools import CoveringMetric, Direction, Pooled
from toship.results.rankings import MetricInfo
from toship.services.analyses.meta.pair_groups import direction_of, in_scenario, language_scenarios
from toship.services.analyses.sources.evidence import Evidence
from toship.services.analyses.sources.human_scores import HumanScores, human_scores_or_warning
from toship.services.analyses.sources.metric_scores import (
    MetricScores,
    MetricSource,
    chosen_metrics,
    find_source,
    label_of,
    offered_metrics,
    start,
)
from toship.services.analyses.sources.queries import AccuracyQuery, Scenario
from toship.services.engine.inputs import Inputs
from toship.services.engine.work import Work
from toship.stats.accuracy import SystemPair


class PooledTestSet(BaseModel):
    """One test set's part of a pool."""

    test_set: str
    direction: Direction
    languages: list[Scenario]
    systems: list[str]
    families: dict[str, str]
    scenario: Scenario | None
    human: HumanScores
    metrics: list[MetricScores]

    def is_incremental(self, first: str, second: str) -> bool:
        return first in self.families and self.families[first] == self.families.get(second)

    def includes(self, first: str, second: str) -> bool:
        return in_scenario(self.scenario, self.languages, self.is_incremental(first, second))

    def pairs(self, inputs: Inputs, *, tested: bool) -> Iterator[SystemPair]:
        rated = self.human.load(inputs)
        metrics = [(scores, scores.differences(inputs, tested=tested)) for scores in self.metrics]
        # In one domain, a system may have no judgement or no score.
        means = {
            system: scores
            for system, scores in rated.means[self.human.basis].items()
            if system in self.systems and all(system in found.estimates for _, found in metrics)
        }
        for both, human in self.human.compare(means, rated.documents, intervals=False).differences.items():
            if self.includes(*both):
                own = [(scores, found.differences[both]) for scores, found in metrics]
                gains = {scores.metric: scores.sign * found.delta + 0.0 for scores, found in own}
                p_values = {scores.metric: found.p_value for scores, found in own if found.p_value is not None}
                first, second = both
                yield SystemPair(
                    self.test_set,
                    first,
                    second,
                    human.delta,
                    human.p_value,
                    gains,
                    p_values,
                    self.is_incremental(*both),
                )


@dataclass(frozen=True)
class RatedTestSet:
    """A test set with human scores, while a request is planned."""

    evidence: Evidence
    human: HumanScores
    sources: dict[str, MetricSource]
    families: dict[str, str]
    scenario: Scenario | None

    def covered(self, metric: str) -> frozenset[str]:
        source = self.sources[metric]
        return frozenset(() if source.info.state in ("failed", "unavailable") else source.scores.systems)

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

    rated: list[RatedTestSet]
    asked: list[str]
    labels: dict[str, str]  # of all that are offered
    warnings: list[Notice]

    def coverage(self, metric: str) -> int:
        return sum(each.pairs(each.covered(metric)) for each in self.rated)

    def info(self, metric: str, *, chosen: bool) -> CoveringMetric:
        sources, pairs = [each.sources[metric] for each in self.rated], self.coverage(metric)
        signatures = sorted(filter(None, {source.info.signature for source in sources}))
        info = _pooled_info(metric, self.labels[metric], sources, pairs)
        return CoveringMetric(**dict(info), pairs=pairs, chosen=chosen, signatures=signatures)

    def campaigns(self, metrics: Sequence[str]) -> list[PooledTestSet]:
        found = []
        for each in self.rated if metrics else ():
            systems = frozenset.intersection(*map(each.covered, metrics))
            if each.pairs(systems):
                campaign = PooledTestSet(
                    test_set=each.evidence.name,
                    direction=direction_of(each.evidence.version),
                    languages=language_scenarios(each.evidence.version),
                    systems=sorted(systems),
                    families=each.families,
                    scenario=each.scenario,
                    human=each.human,
                    metrics=[each.sources[metric].scores for metric in metrics],
                )
                found.append(campaign)
        return found

    def left_out(self, metrics: Sequence[str]) -> int:
        count = 0
        for each in self.rated if metrics else ():
            covered = set(map(each.covered, metrics))
            partly = {frozenset(pair) for names in covered for pair in combinations(names, 2)}
            count += sum(map(each.pairs, partly)) - each.pairs(frozenset.intersection(*covered))
        return count

    def warnings_on(self, metrics: Sequence[str]) -> list[Notice]:
        own = (warning for each in self.rated for metric in metrics for warning in each.sources[metric].warnings)
        turned = [
            notice("direction-differs", f"{metric} is stored as higher-is-better on some test sets and not on others.")
            for metric in metrics
            if len({each.sources[metric].info.higher_is_better for each in self.rated if each.covered(metric)}) > 1
        ]
        return distinct([*turned, *self.warnings, *own])


def find_candidates(every: Sequence[Evidence], query: AccuracyQuery) -> Candidates:
    asked = chosen_metrics(every, query.metrics)
    labels = {metric: label_of(every, metric) for metric in (*asked, *offered_metrics(every))}
    domains = sorted({domain for evidence in every for domain in evidence.version.domains})
    if query.domain is not None and query.domain not in domains:
        raise InvalidInput(f"No test set has the domain {quoted(query.domain)}. Known here: {listed(domains)}.")
    found = Candidates([], asked, labels, [])
    for evidence in every:
        languages, own = language_scenarios(evidence.version), evidence.version.domains
        fits = any(in_scenario(query.scenario, languages, incremental) for incremental in (True, False))
        if not fits or query.domain not in (None, *own):
            continue
        # A test set of one domain needs no splitting, so it counts even if its scores are not tied to lines.
        domain = query.domain if len(own) > 1 else None
        human, warnings = human_scores_or_warning(evidence, query, test=query.test, domain=domain)
        found.warnings.extend(warnings)
        if human:
            sources = {metric: find_source(evidence, metric, domain=domain, systems=human.rows) for metric in labels}
            families = {each.system.name: each.system.family for each in evidence.judgements if each.system.family}
            found.rated.append(RatedTestSet(evidence, human, sources, families, query.scenario))
    return found


@dataclass(frozen=True)
class Pool:
    campaigns: list[PooledTestSet]
    metrics: list[str]
    described: Pooled

    def note_unrated(self, judged: int) -> None:
        """Who was rated and scored in a domain shows only once a worker has read the rows."""
        planned = sum(each.includes(*pair) for each in self.campaigns for pair in combinations(each.systems, 2))
        if lost := planned - judged:
            self.described.pairs_left_out += lost
            message = (
                f"Left out for lack of human scores, or of some metric's, in this domain: {counted(lost, 'pair')}."
            )
            self.described.warnings.append(notice("pairs-left-out", message))


def plan_pool(work: Work, candidates: Candidates, *, named: bool) -> Pool | None:
    """Of the metrics that the request named, or else of those with the widest coverage. None while all are pending."""
    coverage = {metric: candidates.coverage(metric) for metric in candidates.asked}
    chosen = [metric for metric, pairs in coverage.items() if named or pairs == max(coverage.values())]
    start(work, [each.sources[metric] for each in candidates.rated for metric in chosen])
    infos = {metric: candidates.info(metric, chosen=metric in chosen) for metric in candidates.labels}
    # A metric that is slow, failed or unavailable holds the others up no more here than on a leaderboard.
    usable = [metric for metric in chosen if infos[metric].state == "ready"]
    if not usable and any(infos[metric].state == "pending" for metric in chosen):
        return None
    campaigns, left_out = candidates.campaigns(usable), candidates.left_out(usable)
    warnings = candidates.warnings_on(usable)
    if left_out:
        message = (
            f"All metrics are judged on the same pairs, which leaves out {left_out:,} that only some of them cover."
        )
        warnings.append(notice("pairs-left-out", message))
    scales = sorted({campaign.human.label for campaign in campaigns})
    described = Pooled(metrics=list(infos.values()), human_scales=scales, pairs_left_out=left_out, warnings=warnings)
    return Pool(campaigns, usable, described)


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
        if found := next((info for info in infos if info.state == state), None):
            return pooled.model_copy(update={"state": found.state, "reason": found.reason})
    if not pairs:
        reasons = (source.info.reason for source in sources if source.info.reason)
        pooled.state, pooled.reason = "unavailable", next(reasons, "It covers no pair of systems that humans rated.")
    return pooled
