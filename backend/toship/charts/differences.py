"""Figures for: what does a significance test buy?"""

from collections.abc import Mapping, Sequence

from toship.charts import numbers, style
from toship.charts.pools import PairLink, describe_pair, jitter
from toship.charts.style import Figure, escape
from toship.results.differences import MetricDifferences
from toship.results.pools import JudgedPair
from toship.stats.differences import Share, Worth, bin_of, human_verdict, oriented_gain

_VERDICTS = {
    "agrees": ("Humans agree", style.BETTER, "circle"),
    "tie": ("Humans see a tie", style.NEUTRAL, "circle-open"),
    "disagrees": ("Humans disagree", style.WORSE, "x"),
    "untested": ("Human scores allow no test", style.NEUTRAL, "circle"),
}


def _counted(share: Share) -> str:
    return f"{numbers.percent(share.share)} ({share.count:,} of {share.total:,})"


def worth_of_tests(ranked: Sequence[tuple[str, Worth]], links: Sequence[str]) -> Figure:
    kinds = (
        ("All pairs", [own.accuracy for _, own in ranked], style.NEUTRAL, "circle-open"),
        (
            "Pairs that its test separates",
            [own.accuracy_where_significant for _, own in ranked],
            style.BETTER,
            "circle",
        ),
    )
    traces = []
    for name, shares, colour, symbol in kinds:
        rows = [row for row, share in enumerate(shares) if share.share is not None]
        trace = style.linked(
            [(shares[row].share or 0, row) for row in rows],
            [f"<b>{escape(ranked[row][0])}</b><br>{name}: {_counted(shares[row])}" for row in rows],
            [links[row] for row in rows],
            name=name,
            marker={"size": 11, "color": colour, "symbol": symbol},
        )
        traces.append(trace)
    steps = [
        {"type": "line", "x0": own.accuracy.share, "x1": after, "y0": row, "y1": row, "layer": "below"}
        for row, (_, own) in enumerate(ranked)
        if (after := own.accuracy_where_significant.share) is not None
    ]
    lowest = min(x for trace in traces for x in trace["x"])
    return style.figure(
        traces,
        style.ROW_HEIGHT * len(ranked) + 110,
        showlegend=True,
        xaxis=style.axis("Pairs ordered as by humans", tickformat=".0%", range=[min(0.48, lowest - 0.03), 1.02]),
        yaxis=style.name_axis([label for label, _ in ranked], most=22),
        shapes=[step | {"line": {"color": style.NEUTRAL, "width": 2}} for step in steps],
    )


def difference_bins(
    differences: MetricDifferences, pairs: Sequence[JudgedPair], metric: str, label: str, scale: str, link: PairLink
) -> Figure:
    edges = [each.low for each in differences.sizes]
    filled = [index for index, each in enumerate(differences.bins) if any(each.verdicts.values())]
    plain = [(pair, pair.plain()) for pair in pairs]
    traces = []
    for verdict, (name, colour, symbol) in _VERDICTS.items():
        if own := [(pair, facts) for pair, facts in plain if human_verdict(facts, metric) == verdict]:
            trace = style.linked(
                [
                    (filled.index(bin_of(facts, metric, edges)) + 0.7 * jitter(pair), oriented_gain(facts, metric))
                    for pair, facts in own
                ],
                [describe_pair(pair, metric, label) for pair, _ in own],
                [link(pair) for pair, _ in own],
                name=name,
                marker={"size": 7, "opacity": 0.7, "color": colour, "symbol": symbol},
            )
            traces.append(trace)
    names = [numbers.span(differences.bins[index].low, differences.bins[index].high) for index in filled]
    return style.figure(
        traces,
        440,
        min_width=90 * len(names),
        showlegend=True,
        xaxis=style.name_axis(names, downwards=False, title=f"Difference in {escape(label)}"),
        yaxis=style.axis(f"Human lead of its winner ({escape(scale)})", zeroline=True, zerolinecolor=style.INK),
    )


def significant_by_size(differences: MetricDifferences, label: str, link: str) -> Figure:
    sides = (
        (
            f"By the test of {escape(label)}",
            [each.significant_by_metric for each in differences.sizes],
            style.BETTER,
            "solid",
        ),
        ("By humans", [each.significant_by_humans for each in differences.sizes], style.WORSE, "dash"),
    )
    traces = []
    for name, shares, colour, dash in sides:
        known = [(index, share) for index, share in enumerate(shares) if share.share is not None]
        trace = style.linked(
            [(index, share.share or 0) for index, share in known],
            [f"{name}: {_counted(share)}" for _, share in known],
            [link] * len(known),
            name=name,
            mode="lines+markers",
            marker={"size": 9, "color": colour},
            line={"color": colour, "dash": dash},
        )
        traces.append(trace)
    names = [numbers.span(each.low, each.high) for each in differences.sizes]
    return style.figure(
        traces,
        320,
        min_width=80 * len(names),
        showlegend=True,
        xaxis=style.name_axis(names, downwards=False, title=f"Difference in {escape(label)}"),
        yaxis=style.axis("Significant pairs", tickformat=".0%", range=[-0.04, 1.04]),
    )


def shared_errors(errors: Mapping[str, Mapping[str, int]], labels: Mapping[str, str], links: Sequence[str]) -> Figure:
    """`labels` gives the order. Colour is the share of the row's errors that the column avoids."""
    return style.heatmap(
        list(labels.values()),
        list(labels.values()),
        [[0 if a == b else errors[a][b] / max(1, errors[a][a]) for b in labels] for a in labels],
        [[f"<b>{errors[a][b]:,}</b>" if a == b else f"{errors[a][b]:,}" for b in labels] for a in labels],
        colours=(style.SURFACE, style.BETTER_SOFT),
        zmin=0,
        zmax=1,
        customdata=[[link] * len(labels) for link in links],
    )
