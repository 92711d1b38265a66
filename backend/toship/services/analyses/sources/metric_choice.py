"""Which metrics a request gets by default, and which it may ask for."""

from collections.abc import Sequence
from dataclasses import replace

from toship import metrics
from toship.errors import InvalidInput
from toship.metrics import JUDGE, METRICS
from toship.services.analyses.sources.evidence import Evidence
from toship.services.analyses.sources.metric_sources import find_source
from toship.wording import listed, quoted


def label_of(evidence: Sequence[Evidence], metric: str) -> str:
    return evidence[0].label(metric) if evidence else metric


def default_metrics(evidence: Sequence[Evidence]) -> list[str]:
    with_text = [each for each in evidence if each.version.segments]
    built_in = [
        metric
        for has_references in sorted({bool(each.version.references) for each in with_text}, reverse=True)
        for metric in metrics.default_metrics(has_references)
        if _is_worth_asking(evidence[0], metric)
    ]
    if any(is_judged(each) for each in with_text):
        built_in.append(JUDGE.name)
    imported = {metric for each in evidence for metric in each.scores}
    # The first metric orders a leaderboard, so the families known to agree best with humans lead.
    order = sorted(imported, key=lambda m: ("comet" not in m.lower(), not m.lower().startswith("chrf"), m.lower(), m))
    # Beside a trained metric, all are judged on its held-out documents alone. So it is a default only in its reviews.
    trained = [metric for each in evidence if each.reviewed for metric in each.trained]
    return [*trained, *built_in, *order]


def is_judged(evidence: Evidence) -> bool:
    """Whether the judge has scored some output. It is then shown like any metric, which costs nothing more."""
    if not (evidence.paid_results and evidence.built_in(JUDGE.name)) or evidence.reviewed is not None:
        return False
    return bool(find_source(replace(evidence, may_pay=False), JUDGE.name).scores.systems)


def offered_metrics(evidence: Sequence[Evidence]) -> list[str]:
    """The metrics that a page offers: the default ones, then those that are computed on request."""
    has_text = any(each.version.segments for each in evidence)
    has_references = any(each.version.references for each in evidence)
    extra = (name for name, metric in METRICS.items() if (has_references if metric.needs_reference else has_text))
    names = [*(evidence[0].trained if has_references else ()), *extra]
    return list(
        dict.fromkeys([*default_metrics(evidence), *(name for name in names if _is_open_to(evidence[0], name))])
    )


def chosen_metrics(evidence: Sequence[Evidence], asked: Sequence[str]) -> list[str]:
    own = {metric for each in evidence for metric in (*each.scores, *each.trained)}
    for name in asked:
        if name not in own and name not in METRICS:
            known = listed([*METRICS, *sorted(own)], 50)
            raise InvalidInput(f"There is no metric {quoted(name)}. Names are case-sensitive. Known here: {known}.")
    return list(asked) or default_metrics(evidence)


def _is_open_to(evidence: Evidence, metric: str) -> bool:
    """A review's evidence has only those learned metrics that the review used, since today's model may be another."""
    is_open = evidence.reviewed is None or metric in evidence.reviewed or not evidence.needs_model(metric)
    return is_open and evidence.built_in(metric) is not None


def _is_worth_asking(evidence: Evidence, metric: str) -> bool:
    return evidence.offers.is_worth_asking(metric) if evidence.reviewed is None else _is_open_to(evidence, metric)
