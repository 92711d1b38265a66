"""The last step of a verdict: applies the policy to the findings. It reads nothing else, and changes nothing."""

from collections.abc import Iterator, Sequence

from toship.results.policies import Policy
from toship.results.verdict import Check, PairVerdict, Signal, Verdict
from toship.services.analyses.verdict import sentences
from toship.services.analyses.verdict.findings import Findings, PairFindings
from toship.stats.significance import holm
from toship.stats.verdict import Decision, decide_overall, decide_pair, with_blocking_suites


def decide(findings: Findings) -> Verdict:
    policy, suites = findings.policy, findings.suites
    pairs = [_decide_pair(pair, _p_values_beside(pair, findings), policy) for pair in findings.language_pairs]
    decision = by_metrics = decide_overall([pair.decision for pair in pairs])
    if policy.block_on_regressions:
        regressed, untested = any(each.regressions for each in suites), any(each.missing for each in suites)
        decision = with_blocking_suites(by_metrics, regressed=regressed, untested=untested)
    summary = sentences.summary(by_metrics, pairs, findings.baseline, findings.candidate)
    return Verdict(
        baseline=findings.baseline,
        candidate=findings.candidate,
        decision=decision,
        summary=sentences.with_suites(summary, by_metrics, decision, suites),
        suites=suites,
        language_pairs=pairs,
        unavailable=_unavailable(policy, [signal for pair in pairs for signal in pair.signals]),
        policy=policy,
        seed=findings.seed,
        resamples=findings.resamples,
        inputs=findings.inputs,
    )


def _p_values_beside(pair: PairFindings, findings: Findings) -> list[float]:
    """The p-values of the other language pairs, with which this one's are corrected."""
    others = (signal for other in findings.language_pairs if other is not pair for signal in other.signals)
    return [signal.p_value for signal in others if signal.p_value is not None]


def _decide_pair(pair: PairFindings, other_p_values: Sequence[float], policy: Policy) -> PairVerdict:
    signals = _judge_together(pair.signals, other_p_values, policy)
    gaps = list(dict.fromkeys([*pair.gaps, *_unmet_requirements(signals, policy)]))
    decision = _decision_on(signals, gaps, policy)

    checks = []
    for part in pair.parts:
        on_part = _decision_on(_judge_together(part.signals, other_p_values, policy), gaps, policy)
        checks.append(Check(kind=part.kind, name=part.name, decision=on_part, holds=on_part == decision))

    remedies: list[str] = []
    segments_needed = None
    if decision == "inconclusive":
        tests = len(other_p_values) + sum(signal.p_value is not None for signal in signals)
        alpha = policy.alpha / max(1, tests) if policy.correction == "holm" else policy.alpha
        remedies, segments_needed = sentences.remedies(signals, gaps, pair.segments, alpha)

    return PairVerdict(
        language_pair=pair.language_pair,
        decision=decision,
        reason=sentences.pair_reason(decision, signals, bool(gaps)),
        remedies=remedies,
        segments_needed=segments_needed,
        signals=signals,
        authentic_share=pair.authentic_share,
        human=pair.humans,
        checks=checks,
        warnings=[*pair.warnings, *sentences.unconfirmed_losses(decision, signals)],
    )


def _judge_together(signals: Sequence[Signal], other_p_values: Sequence[float], policy: Policy) -> list[Signal]:
    """Corrects the signals' p-values together with the others, and says of each signal whether it counts."""
    p_values = [*(signal.p_value for signal in signals if signal.p_value is not None), *other_p_values]
    adjusted = iter(holm(p_values) if policy.correction == "holm" else p_values)
    return [_judged(signal, None if signal.p_value is None else next(adjusted), policy.alpha) for signal in signals]


def _judged(signal: Signal, p_adjusted: float | None, alpha: float) -> Signal:
    if signal.delta is None:
        return signal
    corrected = signal.model_copy(update={"p_adjusted": p_adjusted})
    measurement = corrected.measurement
    return corrected.model_copy(
        update={
            "size": measurement.size,
            "counted": measurement.counts(alpha),
            "reason": sentences.signal_reason(corrected, alpha),
        }
    )


def _unmet_requirements(signals: Sequence[Signal], policy: Policy) -> Iterator[str]:
    for rule in policy.signals:
        own = [signal for signal in signals if signal.metric == rule.metric]
        unusable = [signal.reason for signal in own if not signal.measurement.can_count]
        if rule.required and (unusable or not own):
            why = unusable[0] if unusable else "No test set of this pair has it."
            yield f"Provide {rule.metric}, which the policy requires. {why}"


def _decision_on(signals: Sequence[Signal], gaps: Sequence[str], policy: Policy) -> Decision:
    measurements = [signal.measurement for signal in signals if signal.delta is not None]
    return decide_pair(measurements, policy.alpha, lacks_evidence=bool(gaps))


def _unavailable(policy: Policy, signals: Sequence[Signal]) -> dict[str, str]:
    """The policy's metrics that gave no signal at all, with the reason."""
    reasons = {}
    for rule in policy.signals:
        own = [signal for signal in signals if signal.metric == rule.metric]
        if not any(signal.delta is not None for signal in own):
            kind = "" if rule.applies_to == "all" else f" {rule.applies_to.replace('-', ' ')}"
            reasons[rule.metric] = own[0].reason if own else f"No test set{kind} gives the baseline a score of it."
    return reasons
