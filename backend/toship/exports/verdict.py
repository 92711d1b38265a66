"""A verdict as a table, with notes on all that stands beside its signals."""

from toship.charts import numbers
from toship.exports.cells import with_interval
from toship.exports.sheets import Cell, Sheet, ShownNumber
from toship.results.verdict import Signal, Verdict


def _signal(signal: Signal) -> list[Cell]:
    p_values = (ShownNumber.of(p, numbers.p_value) for p in (signal.p_value, signal.p_adjusted))
    return [
        signal.test_set,
        signal.label,
        *with_interval(signal.delta, signal.ci, numbers.signed),
        *p_values,
        signal.reason,
    ]


def verdict_tables(verdict: Verdict) -> list[Sheet]:
    rows: list[list[Cell]] = []
    notes = [f"{metric} was not used. {reason}" for metric, reason in verdict.unavailable.items()]
    signatures = []
    for pair in verdict.language_pairs:
        decision = pair.decision.replace("_", " ")
        signals = [signal for signal in pair.signals if signal.metric not in verdict.unavailable]
        rows += [[pair.language_pair, decision, *_signal(signal)] for signal in signals]
        if not signals:
            rows.append([pair.language_pair, decision, *[None] * 7, pair.reason])
        differing = [f"{c.kind} {c.name}: {c.decision.replace('_', ' ')}" for c in pair.checks if not c.holds]
        humans = [
            f"Humans: {numbers.signed(h.delta)}, {numbers.p_statement(h.p_value)}." for h in pair.human if h.p_value
        ]
        told = [*pair.remedies, *humans, *(f"On {each}." for each in differing), *(w.message for w in pair.warnings)]
        if told:
            notes.append(f"{pair.language_pair}: {' '.join(told)}")
        signatures += [f"{signal.label}: {signal.signature}" for signal in signals if signal.signature]
    for suite in verdict.suites:
        notes += dict.fromkeys(filter(None, [suite.missing, *(warning.message for warning in suite.warnings)]))
        notes += (
            f"Regression on {suite.suite}: {test.name} ({test.capability}) fails {test.candidate_failures} of "
            f"{test.cases} cases, up from {test.baseline_failures}; {numbers.p_statement(test.p_adjusted)}."
            for test in suite.regressions
        )
    policy = verdict.policy
    method = (
        f"Policy version {policy.version}: alpha {policy.alpha:g}, correction {policy.correction}; seed {verdict.seed}."
    )
    header = ["Pair", "Decision", "Test set", "Metric", "Δ", "Low", "High", "p", "Corrected p", "Why"]
    return [Sheet(verdict.summary, header, rows, [*notes, *dict.fromkeys(signatures), method])]
