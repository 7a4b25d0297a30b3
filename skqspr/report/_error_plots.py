"""Plots of predictions against measured values.

Each draws on `ax`, or on a new figure, and returns the axes. Call one twice on the same
axes, with a `label` each time, to compare training and test rows.
"""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from skqspr.validation._metrics import as_pair

from ._axes import GUIDE, dots, finish, get_axes, with_unit


def plot_parity(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    label: str | None = None,
    unit: str = "",
    ax: Axes | None = None,
) -> Axes:
    """Plot predicted against measured values, with the line of perfect agreement.

    `label` names the series in the legend and `unit` goes on the axes.

    Examples
    --------
    >>> ax = plot_parity([1, 2, 3], [1.1, 1.9, 3.2], label="training", unit="K")
    >>> plot_parity([4], [3.5], label="test", unit="K", ax=ax).get_xlabel()
    'Measured (K)'
    """
    true, predicted = as_pair(y_true, y_pred)
    ax = get_axes(ax)
    ax.scatter(true, predicted, label=label, **dots(len(true)))
    ax.axline((true[0], true[0]), slope=1, **GUIDE)
    ends = min(ax.dataLim.min), max(ax.dataLim.max)
    ax.update_datalim(np.column_stack([ends, ends]))
    ax.autoscale_view()
    return finish(ax, with_unit("Measured", unit), with_unit("Predicted", unit))


def plot_residuals(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    label: str | None = None,
    unit: str = "",
    ax: Axes | None = None,
) -> Axes:
    """Plot measured minus predicted values against the predicted ones.

    Examples
    --------
    >>> plot_residuals([1, 2, 3], [1.1, 1.9, 3.2]).get_ylabel()
    'Measured − predicted'
    """
    true, predicted = as_pair(y_true, y_pred)
    ax = get_axes(ax)
    ax.scatter(predicted, true - predicted, label=label, **dots(len(true)))
    ax.axhline(0, **GUIDE)
    ylabel = with_unit("Measured − predicted", unit)
    return finish(ax, with_unit("Predicted", unit), ylabel)


def plot_error_by_range(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    width: float | None = None,
    *,
    label: str | None = None,
    unit: str = "",
    ax: Axes | None = None,
) -> Axes:
    """Plot the mean absolute error in each range of the measured value.

    Ranges start at multiples of `width`, by default that of an earlier series on `ax`,
    or a round number that gives about a dozen. A dot grows with its rows.

    Examples
    --------
    >>> ax = plot_error_by_range([10, 20, 160], [13, 15, 150], width=100)
    >>> ax.collections[0].get_offsets().tolist()
    [[50.0, 4.0], [150.0, 10.0]]
    """
    true, predicted = as_pair(y_true, y_pred)
    ax = get_axes(ax)
    if width is None and (earlier := ax.findobj(LineCollection)):
        width = np.ptp(earlier[0].get_segments()[0][:, 0])
    elif width is None:
        ticks = MaxNLocator(14, steps=[1, 2, 5]).tick_values(true.min(), true.max())
        width = ticks[1] - ticks[0]
    if not 0 < width < np.inf:
        raise ValueError(f"width must be a positive number; got {width}.")
    starts = np.floor(true / width + 1e-9) * width
    ranges = pd.Series(np.abs(true - predicted)).groupby(starts).agg(["mean", "size"])
    left, errors = ranges.index.to_numpy(), ranges["mean"].to_numpy()
    sizes = 6 + 110 * ranges["size"] / ranges["size"].max()
    points = ax.scatter(left + width / 2, errors, s=sizes, label=label, linewidths=0)
    ax.hlines(errors, left, left + width, colors=points.get_facecolor(), linewidth=1)
    ax.axhline(0, **GUIDE)
    ylabel = with_unit("Mean absolute error", unit)
    return finish(ax, with_unit("Measured", unit), ylabel)


def plot_reliability(
    y_true: ArrayLike,
    probabilities: ArrayLike,
    classes: ArrayLike,
    *,
    label: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot how often a class was the true one against the probability given to it.

    `probabilities` has a column for each of `classes`. All columns are pooled, or with
    two classes the second is taken, in ten ranges. A dot grows with its rows.

    Examples
    --------
    >>> ax = plot_reliability(["a", "b"], [[0.25, 0.75], [0.25, 0.75]], ["a", "b"])
    >>> ax.collections[0].get_offsets().tolist()
    [[0.75, 0.5]]
    """
    is_true = np.ravel(y_true)[:, None] == np.asarray(classes)
    shown = slice(1 if is_true.shape[1] == 2 else 0, None)
    chances = np.asarray(probabilities)[:, shown].ravel()
    table = pd.DataFrame(
        np.transpose(as_pair(chances, 1.0 * is_true[:, shown].ravel()))
    )
    ranges = table.groupby(np.minimum(10 * chances // 1, 9))
    sizes = 6 + 110 * ranges.size() / ranges.size().max()
    ax = get_axes(ax)
    means = ranges.mean()
    ax.scatter(means[0], means[1], s=sizes, label=label, linewidths=0)
    ax.plot([0, 1], [0, 1], **GUIDE)
    return finish(ax, "Predicted probability", "Share that was true")


def plot_williams(
    leverages: ArrayLike,
    residuals: ArrayLike,
    *,
    limit: float | None = None,
    scale: float | None = None,
    label: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot standardized residuals against leverage, with the usual warning limits.

    Parameters
    ----------
    leverages : array-like
        From `skqspr.validation.leverage`. Infinite ones are arrows at the right edge.
    residuals : array-like
        Measured minus predicted values.
    limit : float, optional
        The warning leverage h*. By default three times the mean of `leverages`, which
        is right for training rows; on axes that have a limit, none is added.
    scale : float, optional
        What the residuals are divided by; by default their root mean square. For test
        rows, pass that of the training rows.
    label : str, optional
    ax : Axes, optional

    Examples
    --------
    >>> from skqspr.validation import leverage
    >>> ax = plot_williams(leverage([[1], [2], [3], [9]]), [0.1, -0.2, 0.1, 0.4])
    >>> ax.get_xlabel()
    'Leverage'
    """
    is_beyond = np.isposinf(np.ravel(leverages))
    hats, errors = as_pair(np.where(is_beyond, 0, np.ravel(leverages)), residuals)
    errors = errors / (scale or np.sqrt(np.mean(errors**2)) or 1)
    ax = get_axes(ax)
    style = dots(len(hats))
    points = ax.scatter(hats[~is_beyond], errors[~is_beyond], label=label, **style)
    if is_beyond.any():
        edge, colour = np.ones(is_beyond.sum()), points.get_facecolor()[0]
        place = {"transform": ax.get_yaxis_transform(), "clip_on": False}
        ax.plot(edge, errors[is_beyond], ">", color=colour, **place)  # type: ignore[arg-type]
    if limit is not None or not any(line.get_gid() == "h*" for line in ax.lines):
        limit = 3 * hats.mean() if limit is None else limit
        ax.axvline(limit, linestyle="--", gid="h*", **GUIDE)
    for level in -3, 3:
        ax.axhline(level, linestyle="--", **GUIDE)
    return finish(ax, "Leverage", "Standardized residual")
