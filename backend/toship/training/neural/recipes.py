"""A whole course: each recipe in turn, the choice among them, and only then the report."""

import random
from collections.abc import Sequence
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
_NEIGHBOURS, _REPORT = "kNN-TAPT: finding the nearest traffic", "Writing the report"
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
        efforts |= {_NEIGHBOURS: traffic} if recipe == "knn-tapt" else {}
        efforts[_pretraining_stage(recipe)] = _TRAINING_EFFORT * masked.get(recipe, 0)
        efforts |= {regression.head_stage(label): training, regression.choosing_stage(label, 0): choosing}
        for epoch in range(1, regression.MOST_EPOCHS + 1):
            efforts[regression.epoch_stage(label, epoch)] = _TRAINING_EFFORT * training
            efforts[regression.choosing_stage(label, epoch)] = choosing
    efforts |= {_measuring_stage(recipe): held_out for recipe in assignment.recipes}
    return efforts | {_REPORT: held_out + 2 * count_translations(split.elsewhere)}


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
                nearest = pretrainer.nearest(own, traffic, partial(trainer.course.advance, _NEIGHBOURS))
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


def _report(
    trainer: Trainer,
    pretrainer: Pretrainer | None,
    assignment: Assignment,
    candidates: dict[Recipe, _Candidate],
    chosen: Recipe,
) -> Findings:
    """The first and only use of the held-out documents."""
    regressor, name, split = trainer.regressor, assignment.name, assignment.split
    masked_losses: dict[Recipe, float] = {}
    held_out_scores, outcomes = {}, []
    for recipe, candidate in candidates.items():
        progress = partial(trainer.course.advance, _measuring_stage(recipe))
        if pretrainer:
            regressor.set_weights(candidate.pretrained)
            masked_losses[recipe] = pretrainer.masked_loss(own_sentences(split.held_out), lambda _: progress(0))  # noqa: B023
        regressor.set_weights(candidate.fitted.weights)
        held_out_scores[recipe] = regression.score_segments(trainer, split.held_out, progress)
        outcome = RecipeOutcome(
            recipe=recipe,
            chosen=recipe == chosen,
            masked_loss_before=masked_losses.get("none"),
            masked_loss_after=masked_losses.get(recipe),
            pretraining_steps=candidate.cost.steps,
            pretraining_sentences=len(candidate.cost.sentences),
            pretraining_tokens=candidate.cost.tokens,
            epochs=candidate.fitted.epochs,
            regression_steps=candidate.fitted.steps,
            choosing_accuracy=candidate.fitted.choosing_accuracy,
            held_out_accuracy=pair_accuracy(split.held_out, held_out_scores[recipe]),
        )
        outcomes.append(outcome)

    own, every = held_out_scores[chosen], [*split.held_out, *split.elsewhere]
    if count_translations(split.elsewhere):
        regressor.set_weights(candidates[chosen].fitted.weights)
        others = regression.score_segments(
            trainer, split.elsewhere, lambda share: trainer.course.advance(_REPORT, share / 2)
        )
        own = np.concatenate([own, others])
    regressor.set_weights(candidates["none"].pretrained)
    base = regression.score_segments(
        trainer, every, lambda share: trainer.course.advance(_REPORT, (1 + share) / 2), BASE_SCORE
    )
    scores = {name: own, "base": base, "chrf": _chrf(every)}
    count = count_translations(split.held_out)
    trial = run_trial(name, split.held_out, {metric: each[:count] for metric, each in scores.items()})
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
