"""What the plots share."""

from typing import Any

from matplotlib.axes import Axes

GUIDE: dict[str, Any] = {"color": "0.45", "linewidth": 0.9, "zorder": 0.9}


def get_axes(ax: Axes | None, size: tuple[float, float] = (4.8, 4)) -> Axes:
    """Return `ax`, or the axes of a new figure."""
    if ax is None:
        from matplotlib import pyplot

        _, ax = pyplot.subplots(figsize=size, layout="constrained")
    return ax


def with_unit(text: str, unit: str) -> str:
    """Return an axis label in which a user's dollar signs are not read as TeX."""
    return (f"{text} ({unit})" if unit else text).replace("$", r"\$")


def dots(n_points: int) -> dict[str, Any]:
    """Return a marker style that gets lighter as the points get crowded."""
    crowding = max(n_points / 100, 1)
    return {"s": 24 / crowding**0.35, "alpha": 0.8 / crowding**0.2, "linewidths": 0}


def finish(ax: Axes, xlabel: str, ylabel: str) -> Axes:
    """Label the axes, and add a legend if any series has a name."""
    ax.set(xlabel=xlabel, ylabel=ylabel)
    ax.spines[["top", "right"]].set_visible(False)
    if ax.get_legend_handles_labels()[0]:
        for text in ax.legend(fontsize="small").get_texts():
            text.set_parse_math(False)
    return ax
