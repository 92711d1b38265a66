"""Figures for: can these human scores be trusted?"""

from collections import Counter, defaultdict
from collections.abc import Sequence

from toship.charts import numbers, style
from toship.charts.style import Figure, escape
from toship.results.campaign import Annotator, ErrorCount
from toship.results.human import RatedSystem

_MOST_CATEGORIES = 8


def annotator_habits(annotators: Sequence[Annotator], scale: str) -> Figure:
    traces = []
    for doubtful, name, marker in (
        (False, "Annotator", {"color": style.BETTER, "opacity": 0.7}),
        (True, "Fails a check", {"color": style.WORSE, "symbol": "x"}),
    ):
        if own := [each for each in annotators if bool(each.doubts) == doubtful]:
            texts = [f"<b>{escape(each.name)}</b><br>{each.judgements:,} judgements" for each in own]
            points = [(each.mean, each.spread or 0) for each in own]
            traces.append(style.dots(points, texts, name=name, marker={"size": 9, **marker}))
    return style.figure(
        traces,
        340,
        showlegend=len(traces) > 1,
        xaxis=style.axis(f"Mean score ({scale})"),
        yaxis=style.axis("Standard deviation", rangemode="tozero"),
    )


def raw_against_z(systems: Sequence[RatedSystem]) -> Figure:
    texts = [
        f"<b>{escape(s.name)}</b><br>raw {numbers.significant(s.raw)}, z {numbers.significant(s.z)}" for s in systems
    ]
    points = [(each.raw or 0, each.z or 0) for each in systems]
    trace = style.dots(points, texts, marker={"size": 10, "color": style.BETTER})
    return style.figure([trace], 340, xaxis=style.axis("Raw score"), yaxis=style.axis("z-score"))


def error_rates(errors: Sequence[ErrorCount], systems: Sequence[str]) -> Figure:
    """Each system's errors by category where annotators gave one, and otherwise by severity."""
    categorised = len({each.category for each in errors}) > 2

    def column(each: ErrorCount) -> str:
        return (each.category or "Other") if categorised else f"{each.severity} {each.category or 'error'}".capitalize()

    totals: Counter[str] = Counter()
    for each in errors:
        totals[column(each)] += each.count
    shown = [name for name, _ in totals.most_common(_MOST_CATEGORIES)]
    rates: dict[tuple[str, str], float] = defaultdict(float)
    for each in errors:
        rates[each.system, column(each) if column(each) in shown else "All others"] += each.per_100
    if len(totals) > len(shown):
        shown.append("All others")
    values = [[rates[system, name] for name in shown] for system in systems]
    return style.heatmap(systems, shown, values, [[numbers.fixed(rate) for rate in row] for row in values])
