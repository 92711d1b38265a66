"""A trained metric's report, as tables."""

from toship.charts import numbers
from toship.exports.cells import percent_cell, with_interval
from toship.exports.sheets import Cell, Sheet
from toship.results.trained_metrics import RECIPE_LABELS, YARDSTICKS, TrainedMetric


def _three_places(value: float) -> str:
    return numbers.fixed(value, 3)


def trained_metric_tables(metric: TrainedMetric) -> list[Sheet]:
    name = metric.name
    overall: list[list[Cell]] = [
        [
            YARDSTICKS.get(each, each),
            *with_interval(skill.pair_accuracy, skill.pair_accuracy_ci, numbers.percent),
            skill.pairs,
            *with_interval(skill.kendall, skill.kendall_ci, _three_places),
        ]
        for each, skill in metric.report.items()
    ]
    slices: list[list[Cell]] = [
        [
            each.test_set,
            each.domain or "",
            "yes" if each.trained_on else "no",
            each.documents,
            *(percent_cell(each.report[own].pair_accuracy) for own in (name, "base", "chrf")),
            each.conclusion.replace("_", " "),
        ]
        for each in metric.slices
    ]
    recipes: list[list[Cell]] = [
        [
            RECIPE_LABELS[each.recipe] + (" (chosen)" if each.chosen else ""),
            *(
                with_interval(loss, None, _three_places)[0]
                for loss in (each.masked_loss_before, each.masked_loss_after)
            ),
            percent_cell(each.choosing_accuracy),
            percent_cell(each.held_out_accuracy),
            each.pretraining_steps,
            each.pretraining_sentences,
            each.pretraining_tokens,
            each.regression_steps,
        ]
        for each in metric.recipes
    ]
    notes = [
        metric.answer,
        metric.detail,
        *filter(None, [metric.signature]),
        *(each.message for each in metric.warnings),
    ]
    overall_header = ["Metric", "Pairs ordered as by raters", "Low", "High", "Pairs", "Kendall's tau", "Low", "High"]
    slice_header = ["Test set", "Domain", "Trained on", "Documents", name, "Its base", "chrF", "Against its base"]
    recipe_header = ["Recipe", "Masked loss before", "Masked loss after", "Choosing accuracy", "Held-out accuracy"]
    recipe_header += ["Pretraining steps", "Sentences", "Tokens", "Regression steps"]
    others = Sheet("By test set and domain", slice_header, slices), Sheet("Recipes", recipe_header, recipes)
    return [
        Sheet(f"{name} on held-out documents", overall_header, overall, notes),
        *(each for each in others if each.rows),
    ]
