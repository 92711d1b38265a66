"""Figures for: where did it get worse?"""

from collections.abc import Sequence

from toship.charts import numbers, style
from toship.charts.deltas import centred_axis, delta_dots
from toship.charts.style import Figure
from toship.results.segments import Slice


def slice_deltas(parts: Sequence[Slice], label: str, higher_is_better: bool) -> Figure:
    described = [f"{numbers.signed(each.delta)} over {each.segments:,} segments" for each in parts]
    return style.figure(
        [delta_dots(range(len(parts)), parts, style.INK, hovertext=described, hoverinfo="text")],
        style.ROW_HEIGHT * len(parts) + 70,
        xaxis=centred_axis(f"Δ {style.label(label, 14)}", parts, 0, higher_is_better),
        yaxis=style.name_axis([each.name for each in parts], most=18),
    )
