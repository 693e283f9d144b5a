"""Draw probabilities as curves or bars."""

from collections.abc import Mapping
from pathlib import Path
from textwrap import fill, shorten

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from decklore.errors import InputError
from decklore.odds import Answer
from decklore.site.figures import SUFFIXES, style, write_picture

_MAX_CURVES = 10
_MAX_LABELS = 15


@style()
def draw_odds(
    path: Path, title: str, axis: str, curves: Mapping[str, Mapping[int, Answer]], *, bars: bool
) -> None:
    """Save a chart of labelled curves along `axis`. Simulated points get their intervals."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"cannot draw into {path}: end its name in .png, .svg or .pdf.")
    if len(curves) > _MAX_CURVES:
        raise InputError(f"a chart has room for {_MAX_CURVES} curves, not {len(curves)}.")
    figure = Figure(figsize=(7.5, 4.5), dpi=150, layout="constrained")
    axes = figure.subplots()
    for label, points in curves.items():
        _draw_points(axes, label, points, bars, labelled=len(curves) == 1)
    simulated = any(answer.interval for points in curves.values() for answer in points.values())
    axes.set_title(fill(shorten(title, 220), 75), loc="left", fontsize=11)
    axes.set_xlabel(axis)
    axes.set_ylabel("chance (simulated, with 95% intervals)" if simulated else "chance")
    axes.xaxis.set_major_locator(MaxNLocator(_MAX_LABELS, integer=True, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set_ylim(0, min(1.08, 1.12 * axes.dataLim.y1) or 1)
    if not axis:
        axes.set(xticks=[], xlim=(-1.5, 1.5), ylim=(0, 1.08))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.3)
    axes.set_axisbelow(True)
    if len(curves) > 1:
        figure.legend(loc="outside right center", frameon=False)
    write_picture(figure, path)


def _draw_points(
    axes: Axes, label: str, points: Mapping[int, Answer], bars: bool, labelled: bool
) -> None:
    chances = [answer.probability for answer in points.values()]
    if bars:
        axes.bar(list(points), chances)
    else:
        axes.plot(list(points), chances, marker="o", markersize=4, label=label)
    for point, answer in points.items():
        if answer.interval:
            axes.vlines(point, *answer.interval, color="black", linewidth=1)
        if labelled and len(points) <= _MAX_LABELS:
            axes.annotate(
                _percent(answer.probability),
                (point, answer.probability),
                xytext=(0, 6),
                textcoords="offset points",
                ha="center",
                fontsize=8,
            )


def _percent(chance: float) -> str:
    if 0 < chance < 0.001:
        return "<0.1%"
    return ">99.9%" if 0.999 < chance < 1 else f"{chance:.1%}"
