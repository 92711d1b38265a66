"""The second step of a verdict: has workers measure what the case asks for."""

import math
from collections.abc import Iterator, Mapping, Sequence

from toship.metrics import METRICS
from toship.metrics.thresholds import known_thresholds
from toship.notices import Notice, distinct, notice
from toship.results.human import HumanRanking
from toship.results.thresholds import AgreementCurve
from toship.results.verdict import HumanResult, Signal
from toship.services.analyses.behaviour.suite_runs import run_suite
from toship.services.analyses.behaviour.suites import compare_runs
from toship.services.analyses.meta.thresholds import agreement_at, curves_for_verdict
from toship.services.analyses.rankings.comparison import contrast_of
from toship.services.analyses.rankings.human import human_task
from toship.services.analyses.rankings.ranking import RankedSource, fetch_rankings
from toship.services.analyses.sources.checks import plan_checks
from toship.services.analyses.sources.evidence import Evidence
from toship.services.analyses.sources.human_scores import human_scores_or_warning
from toship.services.analyses.sources.matchup import Matchup
from toship.services.analyses.sources.metric_sources import MetricSource, warnings_of
from toship.services.analyses.sources.queries import HumanScale
from toship.services.analyses.verdict.findings import Findings, PairFindings, PartFindings
from toship.services.analyses.verdict.gather import Case, PairEvidence, Part, Probe
from toship.services.engine.work import Work
from toship.stats.significance import RANDOMIZATIONS, Procedure
from toship.warning_codes import OUTDATED_EVIDENCE, WarningCode
from toship.wording import listed

_LOW_AUTHENTIC_SHARE = 0.5


def compute_findings(work: Work, case: Case) -> Findings | None:
    """Gives None while anything is being computed: a decision on part of the evidence could be the opposite one."""
    procedure = _procedure(case)
    measured = _measure(work, case, procedure)
    humans = _human_results(work, [each for pair in case.language_pairs for each in pair.test_sets], case.systems)
    faults = {
        each.name: plan_checks(work, each, case.systems) for pair in case.language_pairs for each in pair.test_sets
    }
    metrics = {
        probe.rule.metric
        for own in measured
        for probe, ranked in own
        if not probe.lacking and ranked.source.info.state in ("ready", "pending")
    }
    curves = curves_for_verdict(work, case.whole_project, sorted(metrics))
    runs = [run_suite(work, suite, evidence, case.systems) for suite, evidence in case.suites]
    suites = compare_runs(work, runs, case.systems, case.policy)
    if work.is_waiting:
        return None

    test_sets = [each for pair in case.language_pairs for each in pair.test_sets] + [run.evidence for run in runs]
    return Findings(
        baseline=case.systems.baseline,
        candidate=case.systems.candidate,
        policy=case.policy,
        language_pairs=tuple(
            _pair_findings(pair, own, case.systems, humans, faults, curves)
            for pair, own in zip(case.language_pairs, measured, strict=True)
        ),
        suites=tuple(suites),
        inputs=tuple(evidence.inputs(case.systems) for evidence in test_sets),
        seed=procedure.seed,
        resamples=procedure.resamples(1),
    )


def _procedure(case: Case) -> Procedure:
    """Correcting many tests takes more resamples, or no p-value could be small enough."""
    probes = [probe for pair in case.language_pairs for probe in pair.probes if probe.part is None]
    tests = sum(not probe.lacking and probe.source.ready for probe in probes)
    needed = math.ceil(10 * tests / case.policy.alpha) if case.policy.correction == "holm" else 0
    return Procedure(at_least=needed if needed > RANDOMIZATIONS else 0)


def _measure(work: Work, case: Case, procedure: Procedure) -> list[list[tuple[Probe, RankedSource]]]:
    """For each language pair, its probes with their results. All are asked for together, in few queries."""
    testable = [probe for pair in case.language_pairs for probe in pair.probes if not probe.lacking]
    ranked = iter(fetch_rankings(work, [(probe.test_set, probe.source) for probe in testable], procedure))
    return [
        [(probe, RankedSource(probe.source) if probe.lacking else next(ranked)) for probe in pair.probes]
        for pair in case.language_pairs
    ]


def _human_results(work: Work, test_sets: Sequence[Evidence], systems: Matchup) -> dict[str, HumanResult]:
    tasks = {}
    for evidence in test_sets:
        scores, _ = human_scores_or_warning(evidence, HumanScale())
        if scores and scores.rows.keys() >= set(systems):
            tasks[evidence.name] = human_task(evidence, scores)
    results = {}
    for test_set, outcome in zip(tasks, work.fetch(list(tasks.values())), strict=True):
        if outcome.state == "ready":
            ranking = HumanRanking.model_validate_json(outcome.data)
            if contrast := contrast_of(ranking, systems, ranking.label, True):
                results[test_set] = HumanResult(**dict(contrast), test_set=test_set)
    return results


def _pair_findings(
    pair: PairEvidence,
    measured: Sequence[tuple[Probe, RankedSource]],
    systems: Matchup,
    humans: Mapping[str, HumanResult],
    faults: Mapping[str, Sequence[Notice]],
    curves: Mapping[str, AgreementCurve],
) -> PairFindings:
    def signals_on(part: Part | None) -> tuple[Signal, ...]:
        return tuple(_signal(probe, ranked, systems, curves) for probe, ranked in measured if probe.part == part)

    sources = [ranked.source for probe, ranked in measured if probe.part is None]
    warnings = [warning for each in pair.test_sets for warning in faults[each.name]] + warnings_of(sources)
    for each in pair.test_sets:
        warnings += each.predating_warnings([s for s in each.judgements if s.system.name in systems], "human scores")
    share = _authentic_share(pair.test_sets)
    if share is not None and share < _LOW_AUTHENTIC_SHARE:
        message = (
            f"Only {share:.0%} of {listed(each.name for each in pair.test_sets)} was first written in the "
            "source language. Translated sources are easier, and can favour the wrong system."
        )
        warnings.append(notice(WarningCode.LOW_AUTHENTIC_SHARE, message))

    return PairFindings(
        language_pair=pair.language_pair,
        signals=signals_on(None),
        parts=tuple(PartFindings(part.kind, part.name, signals_on(part)) for part in pair.parts),
        humans=tuple(humans[each.name] for each in pair.test_sets if each.name in humans),
        gaps=(*pair.missing_uploads, *(gap for source in sources for gap in _gaps(source))),
        segments={each.name: each.version.segments for each in pair.test_sets},
        authentic_share=share,
        warnings=tuple(distinct(warnings)),
    )


def _signal(probe: Probe, ranked: RankedSource, systems: Matchup, curves: Mapping[str, AgreementCurve]) -> Signal:
    info, rule = ranked.source.info, probe.rule
    if rule.min_effect is None:
        least, clear = known_thresholds(info.name, info.signature)
    else:
        least, clear = rule.min_effect, 2 * rule.min_effect if rule.clear_effect is None else rule.clear_effect
    described = {"test_set": probe.test_set, "metric": info.name, "min_effect": least, "clear_effect": clear}
    described |= info.model_dump(include={"label", "signature", "higher_is_better"})

    if ranked.ranking and (contrast := contrast_of(ranked.ranking, systems, info.label, info.higher_is_better)):
        figures = contrast.model_dump(include={"baseline", "candidate", "delta", "ci", "p_value", "unit", "units"})
        return Signal(**described, **figures, agreement=agreement_at(contrast.delta, curves.get(info.name)))
    if probe.lacking:
        why = f"{' and '.join(probe.lacking)} lacks its {'output' if info.name in METRICS else 'scores'}."
    else:
        why = "No segment is in this part."
    return Signal(**described, reason=info.reason or why)


def _gaps(source: MetricSource) -> Iterator[str]:
    """What keeps a source from being evidence on the outputs that are there now."""
    for warning in source.warnings:
        if warning.code in OUTDATED_EVIDENCE:
            yield f"{warning.message} Upload them anew."
    if source.info.state == "failed":
        yield f"Retry the work that did not finish. {source.info.reason}"


def _authentic_share(test_sets: Sequence[Evidence]) -> float | None:
    known = [each.version for each in test_sets if each.version.authentic is not None]
    return sum(each.authentic or 0 for each in known) / sum(each.segments for each in known) if known else None
