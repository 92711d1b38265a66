"""Metrics that a team has trained. Nothing here imports torch: the server uses this module too."""

import hashlib
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING
from unicodedata import normalize

from toship.metrics.learned import LearnedMetric, LearnedScorer, ModelChoice, has_neural_extra

if TYPE_CHECKING:
    from toship.settings import Settings

WEIGHTS_SUFFIX = ".safetensors"


@dataclass(frozen=True)
class TrainedMetric(LearnedMetric):
    """Stands for every trained metric. A signature says which one is meant."""

    def choice(self, settings: "Settings") -> ModelChoice:
        # Always in full precision, so that every worker gives the scores that the report was made from.
        base = settings.training_base or settings.comet_model
        return ModelChoice(base, device=settings.device, batch_tokens=settings.batch_tokens)

    def load_weights(self, weights: bytes, settings: "Settings") -> LearnedScorer:
        scorer: LearnedScorer = import_module(f"toship.metrics.neural.{self.module}").load(
            weights, self.choice(settings)
        )
        return scorer


TRAINED = TrainedMetric("trained", "Trained metric", "trained", "training_base")


def can_train() -> bool:
    return has_neural_extra() and find_spec("peft") is not None


def is_trained(signature: str | None) -> bool:
    return (signature or "").partition("|")[2].startswith("trained:")


def translation_key(source: str, output: str) -> str:
    """Names a translation by its letters and digits, so that it is known again under other names and after tidying.

    These keys are stored, so how they are made must never change.
    """
    letters = ("".join(filter(str.isalnum, normalize("NFKC", text).casefold())) for text in (source, output))
    return hashlib.sha256("\n".join(letters).encode()).hexdigest()[:16]
