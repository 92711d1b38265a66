"""Regression on the ratings: a ridge for the head, then epochs for the adapters while the choosing split gains."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import safetensors.torch
import torch

from toship.arrays import Floats, Progress
from toship.metrics.neural.regressor import Weights
from toship.metrics.neural.scorer import Triple
from toship.metrics.neural.trained import Reader
from toship.training.neural.loop import Stage, Trainer, shuffled_steps
from toship.training.report import pair_accuracy
from toship.training.segments import Segment
from toship.training.split import Split

MOST_EPOCHS = 3

# Errors in the differences between a segment's translations count this much more, since those decide a verdict.
_WITHIN_WEIGHT = 3
_RIDGE = 0.1  # for each translation
_FARTHEST = 3  # standard deviations: one catastrophic MQM penalty must not outweigh a hundred ratings
_GROUP_TRANSLATIONS = 16
_STEP_GROUPS = 4
_LEARNING_RATE = 3e-4
_CHUNK = 64  # translations between reports of progress


class _Group(NamedTuple):
    """Translations of one segment, which share the encoding of its source and reference."""

    triples: list[Triple]
    targets: list[float]


@dataclass(frozen=True)
class Fitted:
    weights: Weights
    epochs: int
    steps: int
    choosing_accuracy: float | None


def head_stage(recipe: str) -> str:
    return f"{recipe}: fitting the head"


def epoch_stage(recipe: str, epoch: int) -> str:
    return f"{recipe}: epoch {epoch} on the ratings"


def choosing_stage(recipe: str, epoch: int) -> str:
    return f"{recipe}: scoring the choosing split after epoch {epoch}"


def _groups(segments: Iterable[Segment]) -> list[_Group]:
    groups = []
    for each in segments:
        for start in range(0, len(each.translations), _GROUP_TRANSLATIONS):
            some = each.translations[start : start + _GROUP_TRANSLATIONS]
            triples = [Triple(each.source, own.text, each.references[0]) for own in some]
            groups.append(_Group(triples, [min(max(own.target, -_FARTHEST), _FARTHEST) for own in some]))
    return groups


def _centred(values: Any, groups: Sequence[_Group]) -> Any:
    """Each row less the mean of its group."""
    return torch.cat([own - own.mean(0) for own in values.split([len(each.triples) for each in groups])])


def read_features(trainer: Trainer, triples: Sequence[Triple], progress: Progress) -> Any:
    """Equal triples get exactly equal features, so that they tie."""
    reader, distinct, rows = Reader(trainer.regressor, trainer.runtime), list(dict.fromkeys(triples)), []
    for start in range(0, len(distinct), _CHUNK):
        progress(start / len(distinct))
        rows.append(reader.read(distinct[start : start + _CHUNK])[0])
    place = {each: number for number, each in enumerate(distinct)}
    return torch.cat(rows)[[place[each] for each in triples]]


def score_segments(
    trainer: Trainer, segments: Sequence[Segment], progress: Progress, column: int | None = None
) -> Floats:
    """The model's score for each translation, or one of its features, as a mean over the references."""
    translations = [(each, own.text) for each in segments for own in each.translations]
    triples = [Triple(each.source, text, reference) for each, text in translations for reference in each.references]
    features, rows = read_features(trainer, triples, progress).unique(dim=0, return_inverse=True)
    with torch.no_grad():
        scores = trainer.regressor.predict(features) if column is None else features[:, column]
    owners = np.repeat(np.arange(len(translations)), [len(each.references) for each, _ in translations])
    means: Floats = np.bincount(owners, scores[rows].cpu().numpy()) / np.bincount(owners)
    return means


def _fit_head(trainer: Trainer, groups: Sequence[_Group], stage: str) -> None:
    """Solves for the head exactly, under the loss that the epochs go on with."""
    regressor, course = trainer.regressor, trainer.course
    if stored := course.recall(stage):
        return regressor.set_weights(safetensors.torch.load(stored))
    triples = [triple for each in groups for triple in each.triples]
    features = read_features(trainer, triples, partial(trainer.course.advance, stage)).cpu().double()
    targets = torch.tensor([target for each in groups for target in each.targets], dtype=torch.float64)
    centre, spread = features.mean(0), features.std(0).clamp(min=1e-3)
    across = (features - centre) / spread
    within = _centred(across, groups)
    gram = across.T @ across + _WITHIN_WEIGHT * within.T @ within + _RIDGE * len(targets) * torch.eye(len(centre))
    slopes = torch.linalg.solve(gram, (across + _WITHIN_WEIGHT * within).T @ targets)
    head = {"weight": slopes[None], "bias": targets.mean()[None], "centre": centre, "spread": spread}
    regressor.head.load_state_dict(head)
    return course.remember(stage, safetensors.torch.save(regressor.weights()))


def fit(trainer: Trainer, split: Split, recipe: str) -> Fitted:
    """Starts from the encoder as it is. It stops at the first epoch that orders the choosing split no better."""
    regressor, groups = trainer.regressor, _groups(split.training)
    usual = sum(len(each.triples) for each in groups) / len(groups)

    def loss(part: Sequence[_Group]) -> Any:
        triples = [triple for each in part for triple in each.triples]
        sentences = list(dict.fromkeys(sentence for each in triples for sentence in each))
        features = regressor.features(triples, dict(zip(sentences, regressor.encode(sentences), strict=True)))
        errors = regressor.predict(features) - features.new_tensor([own for each in part for own in each.targets])
        return (errors.square().sum() + _WITHIN_WEIGHT * _centred(errors, part).square().sum()) / (usual * len(part))

    def accuracy(epoch: int) -> float | None:
        stage = choosing_stage(recipe, epoch)
        scores = score_segments(trainer, split.choosing, partial(trainer.course.advance, stage))
        return pair_accuracy(split.choosing, scores)

    _fit_head(trainer, groups, head_stage(recipe))
    weights, kept, best, taken = regressor.weights(), 0, accuracy(0), 0
    for epoch in range(1, MOST_EPOCHS + 1):
        steps = shuffled_steps(groups, _STEP_GROUPS, f"{trainer.seed} {epoch}")
        trainer.run(Stage(epoch_stage(recipe, epoch), steps, loss, _LEARNING_RATE))
        taken += len(steps)
        if ((latest := accuracy(epoch)) or 0) <= (best or 0):
            break
        weights, kept, best = regressor.weights(), epoch, latest
    return Fitted(weights, kept, taken, best)
