"""A whole course: each recipe in turn, the choice among them, and only then the report."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from toship.arrays import Floats
from toship.errors import InvalidInput
from toship.metrics.base import Corpus, Setup
from toship.metrics.chrf import Chrf
from toship.metrics.learned import ModelChoice
from toship.metrics.neural.bases import load_base
from toship.metrics.neural.regressor import BASE_SCORE, Regressor, Weights
from toship.metrics.neural.runtime import runtime_for
from toship.metrics.neural.trained import card_of, origin_of, pack
from toship.results.trained_metrics import RECIPE_LABELS, Findings, Recipe, RecipeOutcome
from toship.training.course import Assignment, Course, Journal, Trained
from toship.training.neural import regression
from toship.training.neural.loop import Trainer
from toship.training.neural.pretraining import NEIGHBOURS, Cost, Pretrainer
from toship.training.report import pair_accuracy, run_slices, run_trial
from toship.training.segments import Segment, count_translations, own_sentences
from toship.training.split import KnownText

_TAPT_PASSES = 3
_MOST_TRAFFIC = 100_000  # sentences
_NEIGHBOURS_STAGE = "kNN-TAPT: finding the nearest traffic"
_BASE_STAGE = "Scoring the held-out documents with the base"
_TRAINING_EFFORT = 3  # of a sentence, where only reading it is 1


@dataclass(frozen=True)
class _Candidate:
    """What one recipe led to."""

    pretrained: Weights
    cost: Cost
    fitted: regression.Fitted


def _pretraining_stage(recipe: Recipe) -> str:
    return f"{RECIPE_LABELS[recipe]}: masked-language training"


def _measuring_stage(recipe: Recipe) -> str:
    return f"{RECIPE_LABELS[recipe]}: measuring the masked loss"


def _scoring_stage(recipe: Recipe) -> str:
    return f"{RECIPE_LABELS[recipe]}: scoring the held-out documents"


def _usable_traffic(assignment: Assignment) -> list[str]:
    """Test sets are often drawn from traffic, so what the choice or the report rests on is taken out."""
    if not any(recipe in ("dapt", "knn-tapt") for recipe in assignment.recipes):
        return []
    split, lines = assignment.split, [line for line in dict.fromkeys(assignment.traffic) if line.strip()]
    kept_back = KnownText([*split.choosing, *split.held_out, *split.elsewhere])
    sample = random.Random(assignment.seed).sample(lines, min(_MOST_TRAFFIC, len(lines)))
    if not (usable := [line for line in sample if not kept_back.is_in(line)]):
        raise InvalidInput("The traffic samples hold nothing but text that is held out. Upload other traffic.")
    return usable


def _efforts(assignment: Assignment, traffic: int) -> dict[str, float]:
    """Each stage that may come, with the number of sentences that it reads."""
    split = assignment.split
    own = _TAPT_PASSES * len(own_sentences(split.training))
    masked = {
        "dapt": traffic,
        "tapt": own,
        "dapt+tapt": own,
        "knn-tapt": own + min(NEIGHBOURS * own, _TAPT_PASSES * traffic),
    }
    training, choosing, held_out = map(count_translations, (split.training, split.choosing, split.held_out))
    efforts: dict[str, float] = {}
    for recipe in assignment.recipes:
        label = RECIPE_LABELS[recipe]
        efforts |= {_NEIGHBOURS_STAGE: traffic} if recipe == "knn-tapt" else {}
        efforts[_pretraining_stage(recipe)] = _TRAINING_EFFORT * masked.get(recipe, 0)
        efforts |= {regression.head_stage(label): training, regression.choosing_stage(label, 0): choosing}
        for epoch in range(1, regression.MOST_EPOCHS + 1):
            efforts[regression.epoch_stage(label, epoch)] = _TRAINING_EFFORT * training
            efforts[regression.choosing_stage(label, epoch)] = choosing
    efforts |= {_measuring_stage(recipe): len(split.held_out) for recipe in assignment.recipes}
    efforts |= {_scoring_stage(recipe): held_out for recipe in assignment.recipes}
    return efforts | {_BASE_STAGE: held_out + count_translations(split.elsewhere)}


def _try_recipes(
    trainer: Trainer, pretrainer: Pretrainer | None, assignment: Assignment, traffic: Sequence[str]
) -> dict[Recipe, _Candidate]:
    regressor, own = trainer.regressor, own_sentences(assignment.split.training)
    untrained = regressor.weights()
    candidates: dict[Recipe, _Candidate] = {}
    for recipe in assignment.recipes:
        earlier = candidates["dapt"] if recipe == "dapt+tapt" else None
        regressor.set_weights(earlier.pretrained if earlier else untrained)
        cost = earlier.cost if earlier else Cost()
        if pretrainer and recipe != "none":
            text, passes = (traffic, 1) if recipe == "dapt" else (own, _TAPT_PASSES)
            if recipe == "knn-tapt":
                nearest = pretrainer.nearest(own, traffic, partial(trainer.course.advance, _NEIGHBOURS_STAGE))
                text = list(dict.fromkeys([*own, *nearest]))
            cost += pretrainer.train(_pretraining_stage(recipe), text, passes)
        pretrained = regressor.weights()
        candidates[recipe] = _Candidate(
            pretrained, cost, regression.fit(trainer, assignment.split, RECIPE_LABELS[recipe])
        )
    return candidates


def _chrf(segments: Sequence[Segment]) -> Floats:
    chrf, scores = Chrf(), []
    for each in filter(lambda each: each.translations, segments):
        count = len(each.translations)
        corpus = Corpus([each.source] * count, [[reference] * count for reference in each.references])
        statistics = chrf.statistics(
            [own.text for own in each.translations], corpus, Setup("und", "und", len(each.references))
        )
        scores.append(chrf.segment_score(statistics))
    return np.concatenate(scores)


def _masked_losses(
    trainer: Trainer, pretrainer: Pretrainer, candidates: Mapping[Recipe, _Candidate], held_out: Sequence[Segment]
) -> dict[Recipe, float]:
    """After each recipe's pretraining. That of `none` is the loss before any."""
    losses = {}
    for recipe, candidate in candidates.items():
        trainer.regressor.set_weights(candidate.pretrained)
        progress = partial(trainer.course.advance, _measuring_stage(recipe))
        losses[recipe] = pretrainer.masked_loss(own_sentences(held_out), progress)
    return losses


def _report(
    trainer: Trainer,
    pretrainer: Pretrainer | None,
    assignment: Assignment,
    candidates: Mapping[Recipe, _Candidate],
    chosen: Recipe,
) -> Findings:
    """The first and only use of the held-out documents."""
    name, split = assignment.name, assignment.split
    every, held_out = [*split.held_out, *split.elsewhere], slice(count_translations(split.held_out))

    def score(weights: Weights, segments: Sequence[Segment], stage: str, column: int | None = None) -> Floats:
        trainer.regressor.set_weights(weights)
        return regression.score_segments(trainer, segments, partial(trainer.course.advance, stage), column)

    masked_losses = _masked_losses(trainer, pretrainer, candidates, split.held_out) if pretrainer else {}
    by_recipe = {
        recipe: score(each.fitted.weights, every if recipe == chosen else split.held_out, _scoring_stage(recipe))
        for recipe, each in candidates.items()
    }
    outcomes = [
        RecipeOutcome(
            recipe=recipe,
            chosen=recipe == chosen,
            masked_loss_before=masked_losses.get("none"),
            masked_loss_after=masked_losses.get(recipe),
            pretraining_steps=each.cost.steps,
            pretraining_sentences=len(each.cost.sentences),
            pretraining_tokens=each.cost.tokens,
            epochs=each.fitted.epochs,
            regression_steps=each.fitted.steps,
            choosing_accuracy=each.fitted.choosing_accuracy,
            held_out_accuracy=pair_accuracy(split.held_out, by_recipe[recipe][held_out]),
        )
        for recipe, each in candidates.items()
    ]
    base = score(candidates["none"].pretrained, every, _BASE_STAGE, BASE_SCORE)
    scores = {name: by_recipe[chosen], "base": base, "chrf": _chrf(every)}
    trial = run_trial(name, split.held_out, {metric: own[held_out] for metric, own in scores.items()})
    return Findings(**dict(trial), slices=run_slices(name, split, scores), recipes=outcomes)


def train(assignment: Assignment, choice: ModelChoice, journal: Journal) -> Trained:
    traffic = _usable_traffic(assignment)
    base, runtime = load_base(choice.model), runtime_for(choice)
    course = Course(journal, base.checkpoint.revision, _efforts(assignment, len(traffic)))
    trainer = Trainer(Regressor(base, runtime.device, assignment.seed), runtime, course, assignment.seed)
    pretrainer = Pretrainer(trainer) if len(assignment.recipes) > 1 else None
    candidates = _try_recipes(trainer, pretrainer, assignment, traffic)
    # Of equals the first is taken, which is the cheaper.
    chosen = max(candidates, key=lambda recipe: candidates[recipe].fitted.choosing_accuracy or 0)
    findings = _report(trainer, pretrainer, assignment, candidates, chosen)
    weights, origin = candidates[chosen].fitted.weights, origin_of(assignment.name, base, assignment.data)
    return Trained(pack(weights, origin), card_of(weights, origin, base), findings)
