"""Figures for: does a metric's correlation with humans hold among close systems?"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from toship.charts import numbers, style
from toship.charts.style import Figure, escape
from toship.results.correlations import Correlations, Fit, RatedPoint
from toship.stats.correlation import WINDOWS
from toship.stats.significance import ALPHA

Link = Callable[[str, str], str]  # to the comparison of a baseline and a candidate


def outlier_scatter(correlations: Correlations, metric: str, label: str, link: Link) -> Figure:
    points = [point for point in correlations.systems if metric in point.scores]
    kept = [point for point in points if not point.outlier]
    outliers = [point for point in points if point.outlier]
    correlation = correlations.metrics[metric]

    def against_the_best(own: Sequence[RatedPoint]) -> list[str]:
        rivals = [next((other for other in points if other is not point), point) for point in own]
        return [link(rival.name, point.name) for rival, point in zip(rivals, own, strict=True)]

    plain = {"name": "System", "marker": {"size": 10, "color": style.BETTER}, "customdata": against_the_best(kept)}
    traces = [_points(kept, metric, label, plain)]
    if outliers:
        middle = (min(p.scores[metric] for p in points) + max(p.scores[metric] for p in points)) / 2
        look = {
            "name": "Outlier",
            "customdata": against_the_best(outliers),
            "mode": "markers+text",
            "marker": {"size": 12, "color": style.WORSE, "symbol": "x"},
            "text": [style.label(point.name) for point in outliers],
            "textposition": ["bottom right" if p.scores[metric] < middle else "top left" for p in outliers],
        }
        traces.append(_points(outliers, metric, label, look))
    lines = [("All systems", correlation.fit, correlation.pearson, points, style.NEUTRAL, "dash")]
    if outliers:
        rest = correlation.fit_without_outliers, correlation.pearson_without_outliers
        lines.append(("Without outliers", *rest, kept, style.BETTER, "solid"))
    for name, fit, pearson, fitted, colour, dash in lines:
        if fit:
            title = f"{name}: r = {numbers.fixed(pearson, 3)}"
            traces.append(_line(fit, [p.scores[metric] for p in fitted], title, {"color": colour, "dash": dash}))
    return style.figure(
        traces,
        460,
        showlegend=True,
        xaxis=style.axis(escape(label)),
        yaxis=style.axis(f"Human score ({(correlations.protocol or '').upper()} {correlations.basis})"),
    )


def _points(points: Sequence[RatedPoint], metric: str, label: str, look: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "type": "scatter",
        "mode": "markers",
        "x": [point.scores[metric] for point in points],
        "y": [point.human for point in points],
        "hovertext": [
            f"<b>{escape(point.name)}</b><br>{escape(label)} {numbers.significant(point.scores[metric])}<br>"
            f"Humans {numbers.significant(point.human)}"
            for point in points
        ],
        "hoverinfo": "text",
        "cliponaxis": False,
        **look,
    }


def _line(fit: Fit, scores: Sequence[float], name: str, look: Mapping[str, str]) -> dict[str, Any]:
    ends = [min(scores), max(scores)]
    y = [fit.slope * end + fit.intercept for end in ends]
    line = {"width": 2, **look}
    return {"type": "scatter", "mode": "lines", "name": name, "x": ends, "y": y, "line": line, "hoverinfo": "skip"}


def among_close_systems(correlations: Correlations, metric: str, link: Link) -> Figure:
    """The top N and the windows share an axis: the rank, by humans, of the worst system that they include."""
    own = correlations.metrics[metric]
    names = [point.name for point in correlations.systems if metric in point.scores]
    lines = [("The N best", style.BETTER, "solid", [(names[0], names[top.n - 1], top.pearson) for top in own.top_n])]
    for size, colour, dash in zip(WINDOWS, (style.NEUTRAL, style.WORSE), ("dot", "dash"), strict=True):
        windows = [(each.best, each.worst, each.pearson) for each in own.windows if each.size == size]
        lines.append((f"{size} neighbours, down to rank N", colour, dash, windows))
    traces = []
    for name, colour, dash, spans in lines:
        if known := [(best, worst, r) for best, worst, r in spans if r is not None]:
            trace = style.linked(
                [(names.index(worst) + 1, r) for _, worst, r in known],
                [
                    f"<b>{escape(best)}</b> to <b>{escape(worst)}</b><br>r = {numbers.fixed(r, 3)}"
                    for best, worst, r in known
                ],
                [link(worst, best) for best, worst, _ in known],
                name=name,
                mode="lines+markers",
                marker={"size": 8, "color": colour},
                line={"color": colour, "dash": dash, "width": 3 if dash == "solid" else 1.5},
            )
            traces.append(trace)
    return style.figure(
        traces,
        360,
        showlegend=True,
        xaxis=style.axis("N: rank by human score", dtick=1 + len(names) // 30, range=[3.5, len(names) + 0.5]),
        yaxis=style.axis("Pearson’s r", range=[-1.05, 1.05], zeroline=True, zerolinecolor=style.NEUTRAL),
    )


def williams_table(correlations: Correlations, labels: Mapping[str, str], links: Sequence[str]) -> Figure:
    """`labels` gives the metrics, best first. A cell is filled where the row's correlation is the higher."""
    tests = {(each.first, each.second): each.without_outliers for each in correlations.williams}
    rows, columns = list(labels)[:-1], list(labels)[1:]

    def p_value(row: str, column: str) -> float | None:
        test = tests.get((row, column))
        return test.p_value if test and test.t is not None and test.t >= 0 else None

    cells = [[p_value(row, column) for column in columns] for row in rows]
    return style.heatmap(
        [labels[row] for row in rows],
        [labels[column] for column in columns],
        [[None if p is None else float(p < ALPHA) for p in row] for row in cells],
        [["" if p is None else escape(numbers.p_value(p)) for p in row] for row in cells],
        colours=(style.FAINT, style.BETTER_SOFT),
        zmin=0,
        zmax=1,
        customdata=[[link] * len(columns) for link in links[:-1]],
    )
