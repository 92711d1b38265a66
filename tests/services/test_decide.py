"""The last step of a verdict, on findings that are written out here."""

import copy
from dataclasses import replace

import pytest
from pydantic import ValidationError

from toship.results.backtest import Record
from toship.results.comparison import HumanResult, RawPoints
from toship.results.policies import Policy, PolicySignal
from toship.results.verdict import BrokenLines, Signal
from toship.services.analyses.verdict.decide import decide
from toship.services.analyses.verdict.findings import Findings, PairFindings, PartFindings


def signal(delta, p_value, **more):
    described = {"test_set": "t", "metric": "chrf", "label": "chrF", "signature": None, "higher_is_better": True}
    return Signal(**described | more, delta=delta, p_value=p_value, min_effect=0.5, clear_effect=1)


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


def raters(delta, p_value, low=-9, **more):
    fields = {"test": "randomization", "unit": "document", "units": 20, "approximate": False, "reason": None}
    fields |= {"label": "Human ESA", "higher_is_better": True, "baseline": 80, "candidate": 80 + delta, "test_set": "t"}
    raw = RawPoints(baseline=80, candidate=80 + delta, delta=delta, ci=(low, 9))
    return HumanResult(**fields | more, delta=delta, ci=raw.ci, p_value=p_value, protocol="esa", raw=raw)


GAIN, LOSS, TIE = signal(2, 0.001), signal(-2, 0.001), signal(0.1, 0.9)
UNCLEAR = raters(0.2, 0.9)  # a second test, which halves the level for the first


@pytest.mark.parametrize(
    ("signals", "humans", "rules", "decision", "highlight"),
    [
        ([GAIN], [raters(-3, 0.01)], {}, "worse", "raters prefer old while chrF prefers new, and the raters decide"),
        ([LOSS], [raters(3, 0.01)], {}, "better", "raters prefer new while chrF prefers old, and the raters decide"),
        ([GAIN], [raters(3, 0.01)], {}, "better", None),
        ([LOSS], [raters(3, 0.3)], {}, "worse", None),
        ([signal(-2, 0.3)], [raters(3, 0.01)], {}, "better", None),
        ([], [raters(3, 0.01)], {}, "better", None),
        ([], [raters(3, 0.3)], {}, "inconclusive", None),
        ([TIE], [raters(3, 0.01), raters(-3, 0.01)], {}, "ambiguous", "raters prefer old"),
        # Significant only before the correction.
        ([GAIN], [raters(-3, 0.04), UNCLEAR], {}, "ambiguous", "raters lean to old while chrF prefers new"),
        ([TIE], [raters(-3, 0.04), UNCLEAR], {}, "ambiguous", "raters lean to old"),
        ([LOSS], [raters(3, 0.04), UNCLEAR], {}, "ambiguous", "raters lean to new while chrF prefers old"),
        ([TIE], [raters(3, 0.04), UNCLEAR], {}, "no_difference", None),
        ([GAIN], [raters(-3, 0.04), UNCLEAR], {"correction": "none"}, "worse", "and the raters decide"),
        # Raters speak only for the test set that they rated.
        (
            [signal(-2, 0.001, test_set="u")],
            [raters(3, 0.01)],
            {},
            "ambiguous",
            "raters prefer new while chrF prefers old",
        ),
        ([GAIN], [raters(-3, 0.01)], {"humans": "show"}, "better", "but these ratings have no vote"),
        ([GAIN], [raters(-3, 0.01, no_vote="Outdated.")], {}, "better", "but these ratings have no vote"),
        ([LOSS], [raters(0, 0.9, low=-0.9)], {"human_margin": 1}, "no_difference", "rule out a loss of 1 points"),
        ([LOSS], [raters(0, 0.9, low=-1.1)], {"human_margin": 1}, "worse", None),
        ([LOSS], [raters(0, 0.9, low=-0.9)], {"human_margin": 1, "humans": "show"}, "worse", None),
        ([GAIN], [raters(0, 0.9, low=-0.9)], {"human_margin": 1}, "better", None),
        ([signal(2, 0.001, role="guard")], [], {}, "no_difference", None),
        ([signal(-2, 0.001, role="guard")], [], {}, "worse", None),
    ],
)
def test_raters_outrank_metrics_and_a_conflict_is_in_the_headline(signals, humans, rules, decision, highlight):
    verdict = decide(findings(PairFindings("de-en", tuple(signals), humans=tuple(humans)), **rules))
    assert verdict.decision == decision
    assert [highlight in each and each in verdict.summary for each in verdict.highlights] == (
        [True] if highlight else []
    )


def test_human_results_are_corrected_among_themselves_across_language_pairs():
    pairs = [PairFindings(name, (GAIN,), humans=(raters(1, p),)) for name, p in (("de-en", 0.02), ("fr-en", 0.5))]
    assert [pair.human[0].p_adjusted for pair in decide(findings(*pairs)).language_pairs] == [0.04, 0.5]


@pytest.mark.parametrize(
    ("metric", "counts", "p_value", "rules", "decision", "is_told"),
    [
        (GAIN, (1, 9), 0.01, {}, "ambiguous", True),
        (TIE, (1, 9), 0.01, {}, "ambiguous", True),
        (LOSS, (1, 9), 0.01, {}, "worse", True),
        (GAIN, (1, 9), 0.01, {"stop_on_broken_lines": False}, "better", True),
        (GAIN, (1, 9), 0.2, {}, "better", False),
        (GAIN, (9, 1), 0.01, {}, "better", False),
    ],
)
def test_more_broken_lines_stop_a_pass(metric, counts, p_value, rules, decision, is_told):
    broken = BrokenLines(
        baseline={"empty": counts[0]}, candidate={"refusal": counts[1]}, p_value=p_value, by_test_set={}
    )
    verdict = decide(replace(findings(PairFindings("de-en", (metric,)), **rules), broken_lines=broken))
    assert (verdict.decision, "9 lines that no user would accept" in verdict.summary) == (decision, is_told)


def test_a_verdict_on_string_metrics_alone_says_so_with_the_best_record_at_hand():
    by_chrf = PairFindings("de-en", (GAIN,))
    by_comet = PairFindings("fr-en", (GAIN, signal(1, 0.5, metric="comet", label="COMET")))
    by_raters = PairFindings("ja-en", (GAIN,), humans=(raters(3, 0.001),))
    assert "12 of the 117" in decide(findings(by_chrf)).caveat
    own = decide(replace(findings(by_chrf, by_comet, by_raters), record=Record(separated=40, contradicted=7))).caveat
    assert "chrF alone on de-en," in own and "7 of the 40" in own
    assert decide(findings(by_comet, by_raters)).caveat is None


def test_a_pair_that_lacks_evidence_claims_no_robustness():
    lacking = replace(PAIRS[0], gaps=("Upload the output.",))
    assert decide(findings(lacking)).language_pairs[0].checks == []
