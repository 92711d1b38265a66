"""Text -> statistics per segment -> score."""

from functools import partial

from toship.metrics.base import Metric
from toship.metrics.bleu import Bleu, SpBleu
from toship.metrics.character import CharacTer
from toship.metrics.chrf import Chrf, ChrfPlusPlus
from toship.metrics.judge import JudgeMetric
from toship.metrics.learned import LearnedMetric
from toship.metrics.string_metric import StringMetric
from toship.metrics.ter import Ter
from toship.metrics.trained import TRAINED

STRING_METRICS: dict[str, StringMetric] = {
    metric.name: metric for metric in (Chrf(), Bleu(), ChrfPlusPlus(), Ter(), CharacTer(), SpBleu())
}

JUDGE = JudgeMetric("judge", "Judge", "judge", "judge_model", needs_reference=False)
_METRICX = partial(
    LearnedMetric,
    module="metricx",
    setting="metricx_model",
    tokenizer_setting="metricx_tokenizer",
    higher_is_better=False,
)

# A label's brackets say where the code or the model is not the metric's authors' own.
LEARNED_METRICS: dict[str, LearnedMetric] = {
    metric.name: metric
    for metric in (
        LearnedMetric("comet", "COMET", "comet", "comet_model"),
        LearnedMetric("comet-qe", "COMET-QE", "comet", "comet_qe_model", needs_reference=False),
        _METRICX("metricx", "MetricX"),
        _METRICX("metricx-qe", "MetricX-QE", needs_reference=False),
        JUDGE,
        LearnedMetric("bertscore", "BERTScore (toship)", "bertscore", "encoder_model"),
        LearnedMetric("yisi-1", "YiSi-1 (toship)", "yisi", "encoder_model"),
        LearnedMetric("yisi-2", "YiSi-2 (toship)", "yisi", "encoder_model", needs_reference=False),
        LearnedMetric("bleurt", "BLEURT (PyTorch port)", "bleurt", "bleurt_model"),
        LearnedMetric("prism", "Prism (M2M-100)", "prism", "prism_model"),
        LearnedMetric("prism-src", "Prism-src (M2M-100)", "prism", "prism_model", needs_reference=False),
    )
}

METRICS: dict[str, Metric] = {**STRING_METRICS, **LEARNED_METRICS}
# What a job can name as its metric, when that has a model. No request can name `trained`.
MODEL_METRICS: dict[str, LearnedMetric] = {**LEARNED_METRICS, TRAINED.name: TRAINED}


# The first release let users import scores under any other name, so no name can be added here. In a project that
# has imported scores under a later one, the name means those.
RESERVED_NAMES = frozenset(
    {"chrf", "bleu", "chrf++", "ter", "character"}
    | {"comet", "comet-qe", "bertscore", "yisi-1", "yisi-2", "bleurt", "prism", "prism-src"}
)


def default_metrics(has_references: bool) -> tuple[str, ...]:
    """Computed on upload where they can run, and shown unless a request names others. The primary one is first."""
    return ("comet", "chrf", "bleu") if has_references else ("comet-qe",)
