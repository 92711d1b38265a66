"""What the pages of a verdict and of a review, and a review's report, show alike."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from toship.charts.style import Figure
from toship.charts.verdict import forest
from toship.results.suites import SuiteComparison
from toship.results.verdict import PairVerdict, Signal, Verdict
from toship.warning_codes import WarningCode
from toship.web.pages.contexts import Headline, PageContext
from toship.web.urls import page_url
from toship.wording import joined

_TONES = {"better": "better", "worse": "worse", "ambiguous": "mixed", "inconclusive": "mixed"}


_WORST_FIRST = ("worse", "ambiguous", "inconclusive", "better", "no_difference")


@dataclass(frozen=True)
class VerdictLinks:
    """Leads from a verdict to its segments and suites. Those of a review show what the review saw."""

    project: str | None  # None in a report, which has no links
    verdict: Verdict
    review: int | None = None

    def segments(self, signal: Signal) -> str:
        has_text = any(each.test_set == signal.test_set and len(each.outputs) == 2 for each in self.verdict.inputs)
        if not (self.project and has_text):
            return ""
        systems = {"baseline": self.verdict.baseline, "candidate": self.verdict.candidate}
        return page_url(
            self.project, "segments", test_set=signal.test_set, **systems, metric=signal.metric, review=self.review
        )

    def suite(self, suite: SuiteComparison) -> str:
        if not self.project:
            return ""
        systems = {"baseline": suite.baseline, "system": suite.candidate}
        return page_url(self.project, "suites", suite=suite.suite, **systems, review=self.review)


@dataclass(frozen=True, kw_only=True)
class VerdictView(PageContext):
    """What `verdict_parts.html` shows of a verdict, whether it is live, in a review or in a report."""

    verdict: Verdict | None = None
    pairs: Sequence[PairVerdict] = ()  # worst first
    forests: Sequence[Figure] = ()
    links: VerdictLinks | None = None


View = TypeVar("View", bound=VerdictView)


def with_verdict(context: View, links: VerdictLinks) -> View:
    """Fills a context in with the verdict that the links belong to."""
    verdict = links.verdict
    pairs = sorted(verdict.language_pairs, key=lambda pair: _WORST_FIRST.index(pair.decision))
    rows = defaultdict(list)
    for pair in pairs:
        for signal in (each for each in pair.signals if each.delta is not None):
            is_alone = sum(each.metric == signal.metric for each in pair.signals) == 1
            rows[signal.metric, signal.higher_is_better].append(
                (pair.language_pair if is_alone else signal.test_set, signal)
            )
    measured = [signal for own in rows.values() for _, signal in own]
    forests = [forest(own, links.segments) for own in rows.values()]
    return replace(
        context,
        headline=_headline(verdict, pairs, measured),
        verdict=verdict,
        pairs=pairs,
        forests=forests,
        links=links,
    )


def _headline(verdict: Verdict, pairs: Sequence[PairVerdict], measured: Sequence[Signal]) -> Headline:
    voting = (signal.label for signal in measured if signal.p_value is not None and signal.min_effect is not None)
    used = joined(list(dict.fromkeys(voting)))
    detail = f"Judged by {used}." if used else ""

    humans = [each for pair in pairs for each in pair.human]
    objections = [
        pair.language_pair
        for pair in pairs
        if pair.decision != "worse" and any(each.significant and each.gain < 0 for each in pair.human)
    ]
    if objections:
        detail += f" Humans, who have no vote here, prefer {verdict.baseline} on {', '.join(objections)}."
    elif humans and not any(each.significant for each in humans):
        detail += " Where humans rated both, they show no clear difference."

    doubts = [
        pair.language_pair for pair in pairs if any(each.code == WarningCode.UNCONFIRMED_LOSS for each in pair.warnings)
    ]
    if doubts:
        detail += f" Look at {joined(doubts)} first: it has a large loss that could not be confirmed."

    tone = _TONES.get(verdict.decision, "neutral")
    if tone != "worse" and any(suite.regressions for suite in verdict.suites):
        tone = "mixed"
    return Headline(verdict.summary, detail, tone)
