"""Parts that the figures of ranked systems share."""

from collections.abc import Sequence
from typing import Any

from toship.charts import numbers, style
from toship.charts.style import escape
from toship.results.rankings import RankedSystem


def is_unbeaten(system: RankedSystem) -> bool:
    return system.rank is not None and system.rank[0] == 1


def describe_system(system: RankedSystem, places: int) -> str:
    text = f"<b>{escape(system.name)}</b><br>{numbers.fixed(system.value, places)}"
    if system.ci:
        text += f" ({numbers.fixed(system.ci[0], places)} to {numbers.fixed(system.ci[1], places)})"
    return text + (f"<br>rank {numbers.rank_range(system.rank)}" if system.rank else "")


def rule(along: str, at: float, axes: str = "", dash: str = "solid") -> dict[str, Any]:
    across = "x" if along == "y" else "y"
    return {
        "type": "line",
        f"{along}ref": f"{along}{axes}",
        f"{along}0": at,
        f"{along}1": at,
        f"{across}ref": f"{across}{axes} domain",
        f"{across}0": 0,
        f"{across}1": 1,
        "line": {"color": style.NEUTRAL, "width": 1, "dash": dash},
        "layer": "below",
    }


def blank_grid(rows: int, columns: int) -> dict[str, list[list[Any]]]:
    blanks = {"z": None, "text": "", "hovertext": "", "customdata": ""}
    return {name: [[blank] * columns for _ in range(rows)] for name, blank in blanks.items()}


def grid_heatmap(grid: dict[str, list[list[Any]]], colours: Sequence[str], low: int) -> dict[str, Any]:
    return {
        "type": "heatmap",
        **grid,
        "colorscale": [[step / (len(colours) - 1), colour] for step, colour in enumerate(colours)],
        "zmin": low,
        "zmax": 1,
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        "texttemplate": "%{text}",
        "textfont": {"size": 12, "color": style.INK},
        "hoverinfo": "text",
        "hoverongaps": False,
    }
