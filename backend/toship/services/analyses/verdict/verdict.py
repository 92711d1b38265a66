"""Ship or not: a candidate against a baseline, across all the baseline's language pairs."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from toship.errors import InvalidInput, NotFound, listed, quoted
from toship.languages import pair_name, pairs_match
from toship.notices import Notice, distinct, notice
from toship.results.human import HumanRanking
from toship.results.policies import Policy
from toship.results.verdict import Check, HumanResult, PairVerdict, Signal, Verdict
from toship.services.analyses.behaviour.suites import compare_on_suites
from toship.services.analyses.meta.thresholds import agreement_on, curves_for_verdict
from toship.services.analyses.rankings.comparison import contrast_of
from toship.services.analyses.rankings.human import human_task
from toship.services.analyses.rankings.ranking import fetch_rankings
from toship.services.analyses.sources.checks import plan_checks
from toship.services.analyses.sources.evidence import Evidence, gather
from toship.services.analyses.sources.human_scores import human_scores_or_warning
from toship.services.analyses.sources.queries import HumanScale, VerdictQuery
from toship.services.analyses.verdict import sentences as verdict_words
from toship.services.analyses.verdict.signals import Cut, Probe, judge, probes_of, reading_of
from toship.services.engine.work import Work
from toship.stats import verdict as rules
from toship.stats.significance import RANDOMIZATIONS, Procedure, holm
from toship.storage import catalogue
from toship.storage.blobs import Blobs
from toship.storage.policies import find_policy

_LOW_AUTHENTIC_SHARE = 0.5
_OUTDATED = ("scores-predate-output", "source-changed", "reference-changed")


@dataclass
class _Row:
    pair: str
    test_sets: list[Evidence]
    probes: dict[Cut, list[Probe]] = field(default_factory=dict)
    faults: list[Notice] = field(default_factory=list)  # of the two outputs

    @property
    def whole(self) -> list[Probe]:
        return self.probes[Cut()]


def plan_verdict(work: Work, query: VerdictQuery) -> Verdict | None:
    """None while anything is being computed: a decision on part of the evidence could be the opposite one."""
    both = query.baseline, query.candidate
    for name in both:
        catalogue.system(work.session, work.project, name)
    if query.baseline == query.candidate:
        raise InvalidInput(f"The baseline and the candidate are both {quoted(query.baseline)}.")
    policy = find_policy(work.session, work.project)
    rows = _rows(gather(work.session, work.project, query.test_sets), policy, both)
    if not rows:
        raise NotFound(f"{quoted(query.baseline)} has no output or scores on any chosen test set whose role is `gate`.")

    tests = sum(not probe.lacking and probe.source.ready for row in rows for probe in row.whole)
    needed = math.ceil(10 * tests / policy.alpha) if policy.correction == "holm" else 0
    procedure = Procedure(at_least=needed if needed > RANDOMIZATIONS else 0)
    probes = [probe for row in rows for own in row.probes.values() for probe in own if not probe.lacking]
    rankings = fetch_rankings(work, [(probe.evidence, probe.source) for probe in probes], procedure)
    for probe, ranked in zip(probes, rankings, strict=True):
        if ranked:
            info = probe.source.info
            probe.contrast = contrast_of(ranked.systems, ranked.pairs, both, info.label, info.higher_is_better)
    humans = _human_results(work, [evidence for row in rows for evidence in row.test_sets], both)
    for row in rows:
        row.faults = [warning for evidence in row.test_sets for warning in plan_checks(work, evidence, both)]
    measured = sorted({probe.rule.metric for probe in probes if probe.source.info.state in ("ready", "pending")})
    everything = gather(work.session, work.project)
    curves = curves_for_verdict(work, everything, measured)
    # Narrowing the test sets must not drop the suites of their language pairs.
    spoken = [(each.version.source_lang, each.version.target_lang) for row in rows for each in row.test_sets]
    beside = [
        each
        for each in everything
        if not query.test_sets
        or each.name in query.test_sets
        or any(pairs_match((each.version.source_lang, each.version.target_lang), pair) for pair in spoken)
    ]
    suites = compare_on_suites(work, beside, both, policy)
    if work.is_waiting:
        return None

    signals = {row.pair: [probe.signal() for probe in row.whole] for row in rows}
    every = [signal for own in signals.values() for signal in own]
    _judge_together(every, policy)
    for signal in every:
        signal.agreement = agreement_on(signal, curves.get(signal.metric))
    blobs = Blobs(work.session, work.project.id)
    pairs = [_pair_verdict(blobs, row, signals, humans, policy, both) for row in rows]
    decision = by_metrics = rules.decide_overall([pair.decision for pair in pairs])
    if policy.block_on_regressions:
        regressed, untested = any(each.regressions for each in suites), any(each.missing for each in suites)
        decision = rules.with_blocking_suites(decision, regressed=regressed, untested=untested)
    summary = verdict_words.summary(by_metrics, pairs, *both)
    test_sets = [each for row in rows for each in row.test_sets]
    test_sets += [each for each in beside if each.name in {suite.suite for suite in suites}]
    return Verdict(
        baseline=query.baseline,
        candidate=query.candidate,
        decision=decision,
        summary=verdict_words.with_suites(summary, by_metrics, decision, suites),
        suites=suites,
        language_pairs=pairs,
        unavailable=_unavailable(policy, every),
        policy=policy,
        seed=procedure.seed,
        resamples=procedure.resamples(1),
        inputs=[evidence.inputs(both) for evidence in test_sets],
    )


def _rows(every: Sequence[Evidence], policy: Policy, both: tuple[str, str]) -> list[_Row]:
    by_pair = defaultdict(list)
    for evidence in every:
        if evidence.version.role == "gate" and both[0] in evidence.scored:
            by_pair[pair_name(evidence.version.source_lang, evidence.version.target_lang)].append(evidence)
    rows = [_Row(pair, test_sets) for pair, test_sets in sorted(by_pair.items())]
    for row in rows:
        for cut in (Cut(), *_cuts(row.test_sets)):
            kept = filter(cut.covers, row.test_sets)
            probes = [probe for each in kept for probe in probes_of(each, policy.signals, both, cut)]
            # Imported scores are the same on every reference, which would show a robustness that was not tested.
            if not cut.reference or any(probe.reads_references for probe in probes):
                row.probes[cut] = probes
    return rows


def _cuts(test_sets: Sequence[Evidence]) -> list[Cut]:
    versions = [each.version for each in test_sets]
    references = sorted({name for each in versions if len(each.references) > 1 for name in each.references})
    domains = sorted({domain for each in versions for domain in each.domains})
    mixed = any(each.authentic not in (None, each.segments) for each in versions)
    return [
        *(Cut(reference=name) for name in references),
        *(Cut(domain=domain) for domain in domains if len(domains) > 1),
        *[Cut(authentic=True)] * mixed,
    ]


def _human_results(work: Work, test_sets: Sequence[Evidence], both: tuple[str, str]) -> dict[str, HumanResult]:
    rated = []
    for evidence in test_sets:
        scores, _ = human_scores_or_warning(evidence, HumanScale())
        if scores and scores.rows.keys() >= set(both):
            rated.append((evidence.name, human_task(evidence, scores)))
    found = {}
    for (name, _), outcome in zip(rated, work.fetch([task for _, task in rated]), strict=True):
        if outcome.state == "ready":
            ranked = HumanRanking.model_validate_json(outcome.data)
            if contrast := contrast_of(ranked.systems, ranked.pairs, both, ranked.label, True):
                found[name] = HumanResult(**dict(contrast), test_set=name)
    return found


def _judge_together(signals: Sequence[Signal], policy: Policy, other_p_values: Sequence[float] = ()) -> None:
    tested = [(signal, signal.p_value) for signal in signals if signal.p_value is not None]
    p_values = [*(p for _, p in tested), *other_p_values]
    for (signal, _), p in zip(tested, holm(p_values) if policy.correction == "holm" else p_values, strict=False):
        signal.p_adjusted = p
    for signal in signals:
        if signal.delta is not None:
            judge(signal, policy.alpha)


def _misses_segments(blobs: Blobs, probe: Probe, both: tuple[str, str]) -> bool:
    """Whether the candidate lacks imported scores that the baseline has."""
    sets = {each.system.name: each for each in probe.evidence.scores.get(probe.rule.metric, ())}
    baseline, candidate = map(sets.get, both)
    if not (baseline and candidate):
        return bool(baseline)
    if candidate.segment_ids == "line" and candidate.rows == probe.evidence.version.segments:
        return False
    return not set(blobs.columns(candidate.hash)["segment"]).issuperset(blobs.columns(baseline.hash)["segment"])


def _gaps(blobs: Blobs, row: _Row, signals: Sequence[Signal], policy: Policy, both: tuple[str, str]) -> list[str]:
    """Evidence whose absence forbids a pass, each as what to do about it."""
    gaps = []
    for evidence in row.test_sets:
        if {output.system.name for output in evidence.outputs} & set(both) == {both[0]}:
            gaps.append(f"Upload the output of {both[1]} on {evidence.name}.")
    for probe in row.whole:
        if _misses_segments(blobs, probe, both):
            gaps.append(f"Upload the missing {probe.rule.metric} scores of {both[1]} on {probe.evidence.name}.")
        # Scores of a replaced output, or outputs of a replaced source, are no evidence on what is there now.
        gaps += [f"{each.message} Upload them anew." for each in probe.source.warnings if each.code in _OUTDATED]
        if probe.source.info.state == "failed":
            gaps.append(f"Retry the work that did not finish. {probe.source.info.reason}")
    for rule in policy.signals:
        own = [signal for signal in signals if signal.metric == rule.metric]
        if rule.required and not (own and all(reading_of(signal).can_count for signal in own)):
            why = next((s.reason for s in own if not reading_of(s).can_count), "No test set of this pair has it.")
            gaps.append(f"Provide {rule.metric}, which the policy requires. {why}")
    return list(dict.fromkeys(gaps))


def _decide(signals: Sequence[Signal], policy: Policy, gaps: Sequence[str]) -> rules.Decision:
    readings = [reading_of(signal) for signal in signals if signal.delta is not None]
    return rules.decide_pair(readings, policy.alpha, lacks_evidence=bool(gaps))


def _pair_verdict(
    blobs: Blobs,
    row: _Row,
    every: dict[str, list[Signal]],
    humans: dict[str, HumanResult],
    policy: Policy,
    both: tuple[str, str],
) -> PairVerdict:
    signals = every[row.pair]
    gaps = _gaps(blobs, row, signals, policy, both)
    decision = _decide(signals, policy, gaps)
    others = [s.p_value for pair, own in every.items() if pair != row.pair for s in own if s.p_value is not None]

    checks = []
    for cut, probes in row.probes.items():
        if cut != Cut():
            part = [probe.signal() for probe in probes]
            _judge_together(part, policy, others)
            found = _decide(part, policy, gaps)
            name = cut.reference or cut.domain or "authentic segments"
            kind = "reference" if cut.reference else "domain" if cut.domain else "authentic"
            checks.append(Check(kind=kind, name=name, decision=found, holds=found == decision))

    remedies: list[str] = []
    needed = None
    if decision == "inconclusive":
        tests = len(others) + sum(signal.p_value is not None for signal in signals)
        alpha = policy.alpha / max(1, tests if policy.correction == "holm" else 1)
        sizes = {each.name: each.version.segments for each in row.test_sets}
        remedies, needed = verdict_words.remedies(signals, gaps, sizes, alpha)
    share = _authentic_share(row.test_sets)
    return PairVerdict(
        language_pair=row.pair,
        decision=decision,
        reason=verdict_words.pair_reason(decision, signals, bool(gaps)),
        remedies=remedies,
        segments_needed=needed,
        signals=signals,
        authentic_share=share,
        human=[humans[each.name] for each in row.test_sets if each.name in humans],
        checks=checks,
        warnings=_warnings(row, share, both) + verdict_words.unconfirmed_losses(decision, signals),
    )


def _authentic_share(test_sets: Sequence[Evidence]) -> float | None:
    known = [each.version for each in test_sets if each.version.authentic is not None]
    return sum(each.authentic or 0 for each in known) / sum(each.segments for each in known) if known else None


def _warnings(row: _Row, authentic_share: float | None, both: tuple[str, str]) -> list[Notice]:
    warnings = [*row.faults, *(warning for probe in row.whole for warning in probe.source.warnings)]
    for each in row.test_sets:
        warnings += each.predating_warnings([s for s in each.judgements if s.system.name in both], "human scores")
    if authentic_share is not None and authentic_share < _LOW_AUTHENTIC_SHARE:
        message = (
            f"Only {authentic_share:.0%} of {listed(each.name for each in row.test_sets)} was first written in the "
            "source language. Translated sources are easier, and can favour the wrong system."
        )
        warnings.append(notice("low-authentic-share", message))
    return distinct(warnings)


def _unavailable(policy: Policy, signals: Sequence[Signal]) -> dict[str, str]:
    found = {}
    for rule in policy.signals:
        own = [signal for signal in signals if signal.metric == rule.metric]
        if not any(signal.delta is not None for signal in own):
            kind = "" if rule.applies_to == "all" else f" {rule.applies_to.replace('-', ' ')}"
            found[rule.metric] = own[0].reason if own else f"No test set{kind} gives the baseline a score of it."
    return found
