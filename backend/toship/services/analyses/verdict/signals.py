"""A verdict's signals: each policy metric on each test set, on all of it or on a slice."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from toship.charts import numbers
from toship.metrics import METRICS
from toship.metrics.thresholds import known_thresholds
from toship.results.comparison import Contrast
from toship.results.policies import PolicySignal
from toship.results.verdict import Signal
from toship.services.analyses.sources.evidence import Evidence
from toship.services.analyses.sources.metric_scores import MetricSource, find_source
from toship.stats.verdict import Measurement


@dataclass(frozen=True)
class Cut:
    """A part of the evidence. The default is all of it."""

    reference: str | None = None
    domain: str | None = None
    authentic: bool = False

    def covers(self, evidence: Evidence) -> bool:
        version = evidence.version
        return self.domain in (None, *version.domains) and not (self.authentic and version.authentic is None)


@dataclass
class Probe:
    """A signal while it is planned."""

    evidence: Evidence
    rule: PolicySignal
    source: MetricSource
    lacking: list[str] = field(default_factory=list)  # systems without the output or the scores
    contrast: Contrast | None = None

    @property
    def reads_references(self) -> bool:
        return self.source.ready and self.rule.metric in METRICS and METRICS[self.rule.metric].needs_reference

    def signal(self) -> Signal:
        info, rule = self.source.info, self.rule
        if rule.min_effect is None:
            least, clear = known_thresholds(info.name, info.signature)
        else:
            least, clear = rule.min_effect, 2 * rule.min_effect if rule.clear_effect is None else rule.clear_effect
        shared = info.model_dump(include={"label", "signature", "higher_is_better"})
        signal = Signal(test_set=self.evidence.name, metric=info.name, min_effect=least, clear_effect=clear, **shared)
        if self.contrast:
            measured = {"baseline", "candidate", "delta", "ci", "p_value", "unit", "units"}
            return signal.model_copy(update=self.contrast.model_dump(include=measured))
        what = "output" if info.name in METRICS else "scores"
        missing = f"{' and '.join(self.lacking)} lacks its {what}." if self.lacking else "No segment is in this part."
        signal.reason = info.reason or ("It is being computed." if info.state == "pending" else missing)
        return signal


def probes_of(evidence: Evidence, rules: Sequence[PolicySignal], both: tuple[str, str], cut: Cut) -> list[Probe]:
    probes = []
    for rule in rules:
        if not _applies(rule, evidence, both[0]):
            continue
        references = [cut.reference] if cut.reference in evidence.version.references else None
        source = find_source(
            evidence, rule.metric, references=references, domain=cut.domain, authentic=cut.authentic, systems=both
        )
        uploads = evidence.outputs if rule.metric in METRICS else evidence.scores[rule.metric]
        lacking = [name for name in both if name not in {upload.system.name for upload in uploads}]
        probes.append(Probe(evidence, rule, source, lacking))
    return probes


def _applies(rule: PolicySignal, evidence: Evidence, baseline: str) -> bool:
    has_references = bool(evidence.version.references)
    if rule.applies_to != "all" and has_references != (rule.applies_to == "with-references"):
        return False
    if rule.metric not in METRICS:
        return any(each.system.name == baseline for each in evidence.scores.get(rule.metric, ()))
    has_output = any(output.system.name == baseline for output in evidence.outputs)
    return has_output and (has_references or not METRICS[rule.metric].needs_reference)


def reading_of(signal: Signal) -> Measurement:
    return Measurement(signal.gain, signal.p_adjusted, signal.min_effect, signal.clear_effect)


def judge(signal: Signal, alpha: float) -> None:
    """Says, once its p-value is adjusted, whether a measured signal counts and why."""
    reading = reading_of(signal)
    signal.size, signal.counted = reading.size, reading.counts(alpha)
    change = "gain" if signal.gain > 0 else "loss"
    if signal.counted:
        doubt = f", but a small one (under {signal.clear_effect:g})" if reading.size == "questionable" else ""
        signal.reason = f"Counts: a significant {change}{doubt}."
    elif signal.p_value is None or signal.p_adjusted is None:
        signal.reason = "It cannot be tested."
    elif signal.min_effect is None:
        signal.reason = "This metric or model has no known thresholds. Set them in the policy."
    elif reading.size == "negligible" or not signal.gain:
        signal.reason = f"Too small to matter: under {signal.min_effect:g}." if signal.gain else "No difference."
    elif signal.p_value < alpha:
        signal.reason = f"Could be chance among this many tests: corrected {numbers.p_statement(signal.p_adjusted)}."
    else:
        signal.reason = "Could be chance."
