"""The annotators of a test set and their marked errors, as tables."""

from toship.charts import numbers
from toship.exports.human import human_tables
from toship.exports.sheets import Cell, Sheet, ShownNumber
from toship.results.campaign import Campaign


def campaign_tables(campaign: Campaign) -> list[Sheet]:
    people: list[list[Cell]] = [
        [
            a.name,
            a.judgements,
            *map(ShownNumber.of, (a.mean, a.spread, a.agreement)),
            a.controls,
            ShownNumber.of(a.damaged_mean),
            ShownNumber.of(a.control_p_value, numbers.p_value),
            ", ".join(a.doubts),
        ]
        for a in campaign.annotators
    ]
    header = ["Annotator", "Judgements", "Mean", "Spread", "Agreement", "Damaged items", "Their mean", "p", "Fails"]
    alphas = {"raw scores": campaign.agreement.alpha_raw, "z": campaign.agreement.alpha_z} if campaign.agreement else {}
    notes = [f"Krippendorff's alpha on {scale}: {alpha:.3f}" for scale, alpha in alphas.items() if alpha is not None]
    errors: list[list[Cell]] = [
        [e.system, e.category, e.severity, e.count, ShownNumber.of(e.per_100)] for e in campaign.errors
    ]
    return [
        human_tables(campaign.ranking)[0],
        Sheet("Annotators", header, people, notes),
        Sheet("Marked errors", ["System", "Category", "Severity", "Errors", "Per 100 judgements"], errors),
    ]
