"""The last step of a verdict, on findings that are written out here."""

import copy

import pytest
from pydantic import ValidationError

from toship.results.policies import Policy, PolicySignal
from toship.results.verdict import Signal
from toship.services.analyses.verdict.decide import decide
from toship.services.analyses.verdict.findings import Findings, PairFindings, PartFindings


def signal(delta, p_value):
    described = {"test_set": "t", "metric": "chrf", "label": "chrF", "signature": None, "higher_is_better": True}
    return Signal(**described, delta=delta, p_value=p_value, min_effect=0.5, clear_effect=1)


def findings(*pairs, **rules):
    policy = Policy(version=1, signals=[PolicySignal(metric="chrf")], **rules)
    return Findings("old", "new", policy, pairs, suites=(), inputs=(), seed=1, resamples=10_000)


PAIRS = (
    PairFindings("de-en", (signal(2, 0.01),), parts=(PartFindings("domain", "news", (signal(2, 0.3),)),)),
    PairFindings("fr-en", (signal(-0.7, 0.03),)),
    PairFindings("ja-en", (signal(0.1, 0.8),)),
)


def test_p_values_are_corrected_over_all_language_pairs():
    verdict = decide(findings(*PAIRS))
    # Holm: 3 × 0.01, 2 × 0.03 and 0.8.
    assert [pair.signals[0].p_adjusted for pair in verdict.language_pairs] == pytest.approx([0.03, 0.06, 0.8])
    assert [pair.decision for pair in verdict.language_pairs] == ["better", "no_difference", "no_difference"]
    assert [(check.decision, check.holds) for check in verdict.language_pairs[0].checks] == [("no_difference", False)]
    assert (verdict.decision, decide(findings(*PAIRS, correction="none")).decision) == ("better", "ambiguous")


def test_a_gap_keeps_a_gain_from_passing():
    verdict = decide(findings(PairFindings("de-en", (signal(2, 0.001),), gaps=("Upload it.",))))
    assert (verdict.decision, verdict.language_pairs[0].remedies) == ("inconclusive", ["Upload it."])


def test_deciding_changes_nothing_that_it_is_given():
    given = findings(*PAIRS)
    before = copy.deepcopy(given)
    assert decide(given) == decide(given) and given == before
    with pytest.raises(ValidationError, match="frozen"):
        given.language_pairs[0].signals[0].counted = True
