"""Parts that the figures of differences with intervals share."""

from collections.abc import Sequence
from typing import Any

from toship.charts import style


def delta_dots(rows: Sequence[int], values: Sequence[Any], colour: str, **more: Any) -> dict[str, Any]:
    """Dots with error bars, one on each row. Each of `values` has a `delta` and a `ci`."""
    deltas = [each.delta for each in values]
    bars = style.error_bars(deltas, [each.ci for each in values], colour)
    marker = {"size": 10, "color": colour}
    return {
        "type": "scatter",
        "mode": "markers",
        "x": deltas,
        "y": list(rows),
        "marker": marker,
        "error_x": bars,
        **more,
    }


def centred_axis(title: str, values: Sequence[Any], least: float, higher_is_better: bool) -> dict[str, Any]:
    reach = 1.12 * max(least, *(abs(end) for each in values for end in (each.delta, *(each.ci or ())))) or 1
    span = [-reach, reach] if higher_is_better else [reach, -reach]
    return style.axis(
        f"← worse   {title}   better →", range=span, zeroline=True, zerolinecolor=style.NEUTRAL, showgrid=False
    )
