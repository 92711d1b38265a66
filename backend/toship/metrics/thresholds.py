"""The smallest and the clear difference, on the scale shown. They belong to a model, not to a metric's name."""

import re

from toship.metrics.families import is_imported
from toship.metrics.trained import is_trained

# No thresholds are published for these or for a trained metric, so significance decides until a team has its own.
BY_SIGNIFICANCE = ("metricx", "metricx-qe", "judge")
# chrF and the 2020 models: Kocmi's talk. The 2022 models: equal estimated human agreement (Kocmi et al. 2024).
_BY_MODEL = {
    "wmt20-comet-da": (1.0, 2.0),
    "wmt20-comet-qe-da": (1.0, 2.0),
    "wmt22-comet-da": (0.27, 0.53),
    "wmt22-cometkiwi-da": (0.25, 0.50),
}
# The published model scores differently from the one that the talk used, as reported to its authors.
_UNCALIBRATED = {"wmt20-comet-qe-da"}


def _model(signature: str | None) -> str:
    named = re.search(r"\|model:(?:Unbabel/)?([^|]+)", signature or "")
    return named[1] if named else ""


def known_thresholds(metric: str, signature: str | None) -> tuple[float | None, float | None]:
    if is_trained(signature) or (metric in BY_SIGNIFICANCE and not is_imported(signature)):
        return 0, None
    return (0.5, 1.0) if metric == "chrf" else _BY_MODEL.get(_model(signature), (None, None))


def are_uncalibrated(signature: str | None) -> bool:
    return _model(signature) in _UNCALIBRATED
