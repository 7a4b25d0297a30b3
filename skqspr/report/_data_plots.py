"""Plots of the compounds and of the space in which a model sees them."""

from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm, to_rgb
from matplotlib.patches import Patch, Rectangle
from matplotlib.ticker import LogLocator, NullLocator
from numpy.typing import ArrayLike
from sklearn.decomposition import PCA
from sklearn.utils import check_array

from skqspr import chem
from skqspr._types import Floats
from skqspr.descriptors import ElementCountTransformer
from skqspr.evidence._explain import largest
from skqspr.validation._metrics import as_pair

from ._axes import GUIDE, dots, finish, get_axes, with_unit

_ABSENT = "0.94"
_MEMBERSHIP = {
    (True, True): ("training and test", "#2a6f97"),
    (True, False): ("training only", "#a9d6e5"),
    (False, True): ("test only", "#f4a261"),
}


def plot_mass(
    formulas: Any,
    y: ArrayLike,
    *,
    label: str | None = None,
    target: str = "Measured",
    unit: str = "",
    ax: Axes | None = None,
) -> Axes:
    """Plot a property against molar mass.

    `formulas` may be element-to-amount mappings, such as `chem.molecule_counts` gives.
    `label` names the series in the legend; `target` and `unit` name the property.

    Examples
    --------
    >>> ax = plot_mass(["NaCl", "KBr"], [801, 734], target="Melting point", unit="°C")
    >>> ax.get_ylabel()
    'Melting point (°C)'
    """
    masses = chem.molar_masses(_counts(formulas))
    ax = get_axes(ax)
    ax.scatter(*as_pair(masses, y), label=label, **dots(len(masses)))
    return finish(ax, "Molar mass (g/mol)", with_unit(target, unit))


def plot_periodic_table(
    train_formulas: Any, test_formulas: Any = None, *, ax: Axes | None = None
) -> Axes:
    """Show which elements a table of formulas, or of element counts, covers.

    With one table, the shade is the number of rows that hold the element. With two,
    the colour says in which of them it occurs.

    Examples
    --------
    >>> ax = plot_periodic_table(["NaCl", "KBr"], ["KI"])
    >>> len(ax.patches)
    118
    """
    uses = np.count_nonzero(_counts(train_formulas), axis=0)
    ax = get_axes(ax, size=(7, 4))
    colours: list[Any]
    if test_formulas is None:
        shades = ScalarMappable(LogNorm(0.5, max(uses.max(), 10)), colormaps["YlGnBu"])
        colours = [shades.to_rgba(count) if count else _ABSENT for count in uses]
        bar = ax.figure.colorbar(
            shades,
            cax=ax.inset_axes((3, 1.1, 8, 0.3), transform=ax.transData),
            orientation="horizontal",
            ticks=LogLocator(),
            format="{x:,.0f}",
        )
        bar.ax.set_title("Rows with the element", fontsize="small")
        bar.ax.tick_params(labelsize="small")
        bar.ax.xaxis.set_minor_locator(NullLocator())
    else:
        places = zip(uses > 0, _counts(test_formulas).sum(axis=0) > 0, strict=True)
        colours = [_MEMBERSHIP.get(place, ("", _ABSENT))[1] for place in places]
        keys = [
            Patch(color=colour, label=name) for name, colour in _MEMBERSHIP.values()
        ]
        ax.legend(handles=keys, loc=(0.2, 0.76), frameon=False, fontsize="small")
    for z, (symbol, colour) in enumerate(zip(chem.SYMBOLS, colours, strict=True), 1):
        column, row = _place(z)
        ax.add_patch(Rectangle((column, row), 0.93, 0.93, color=colour, linewidth=0))
        is_dark = np.dot(to_rgb(colour), (0.3, 0.6, 0.1)) < 0.55
        ink = "white" if is_dark else "0.6" if colour == _ABSENT else "black"
        centre = column + 0.465, row + 0.5
        ax.text(*centre, symbol, ha="center", va="center", color=ink, fontsize=7)
    ax.set(xlim=(0, 18), ylim=(9.5, 0), aspect="equal")
    ax.set_axis_off()
    return ax


def plot_layer_pca(
    values: ArrayLike,
    y: ArrayLike,
    *,
    label: str | None = None,
    target: str = "Measured",
    unit: str = "",
    colorbar: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Plot the first two principal components of a matrix, coloured by a property.

    `values` has a row for each compound: descriptors, or one of the matrices of
    `FCBNRegressor.layer_outputs`. `label` is the title, and `target` and `unit` name
    the colour bar.

    Examples
    --------
    >>> values = np.random.default_rng(0).normal(size=(20, 5))
    >>> plot_layer_pca(values, values[:, 0], label="input").get_title()
    'input'
    """
    matrix = check_array(values, ensure_min_samples=2)
    scores, shares = np.zeros((len(matrix), 2)), np.zeros(2)
    if np.ptp(matrix, axis=0).any():  # A layer of dead units has no components.
        n = min(2, matrix.shape[1])
        pca = PCA(n, random_state=0)
        scores[:, :n] = pca.fit_transform(matrix)
        shares[:n] = pca.explained_variance_ratio_
    first, measured = as_pair(scores[:, 0], y)
    ax = get_axes(ax)
    points = ax.scatter(first, scores[:, 1], c=measured, **dots(len(matrix)))
    if colorbar:
        shades = ScalarMappable(points.norm, points.cmap)
        ax.figure.colorbar(shades, ax=ax, label=with_unit(target, unit))
    if label:
        ax.set_title(label, parse_math=False)
    return finish(ax, f"PC1, {shares[0]:.0%}", f"PC2, {shares[1]:.0%}")


def plot_explanation(
    contributions: pd.Series, n: int = 10, *, unit: str = "", ax: Axes | None = None
) -> Axes:
    """Plot a row of `evidence.explain` as steps from the baseline to the prediction.

    The `n` largest contributions are named, and any others are summed.

    Examples
    --------
    >>> row = pd.Series({"baseline": 190, "alcohol": 165, "carbon skeleton": -277})
    >>> [label.get_text() for label in plot_explanation(row).get_yticklabels()]
    ['baseline', 'carbon skeleton', 'alcohol', 'prediction']
    """
    if not isinstance(contributions, pd.Series):
        raise TypeError("Pass one row of the table, such as explain(...).iloc[0].")
    baseline, parts = largest(contributions.to_dict(), n)
    ends = baseline + np.cumsum([0, *parts.values()])
    sizes, places = np.diff(ends), np.arange(len(parts) + 2)
    ax = get_axes(ax, size=(7, 1.2 + 0.36 * len(places)))
    colours = np.where(sizes < 0, "#d9730d", "#2a6f97")
    bars = ax.barh(places[1:-1], sizes, 0.7, ends[:-1], color=colours)
    ax.bar_label(bars, [f"{size:+.3g}" for size in sizes], padding=3, fontsize="small")
    ax.vlines(ends, places[:-1], places[1:], **GUIDE)
    for end, place in (ends[0], 0), (ends[-1], places[-1]):
        ax.plot(end, place, "ko")
        ax.annotate(f"{end:.4g}", (end, place), (6, -3), textcoords="offset points")
    names = ["baseline", *parts, "prediction"]
    ax.set_yticks(places, [fill(name, 45) for name in names], parse_math=False)
    ax.use_sticky_edges = False
    ax.margins(0.15, 0.08)
    ax.yaxis.set_inverted(True)
    return finish(ax, with_unit("Prediction", unit), "")


def _counts(formulas: Any) -> Floats:
    return np.asarray(ElementCountTransformer().transform(formulas))


def _place(z: int) -> tuple[int, float]:
    """Return the column and row of an element, with the f block set below."""
    ends = (0, *chem.PERIOD_ENDS)
    row = sum(z > end for end in ends[1:])
    from_left, from_right = z - ends[row] - 1, ends[row + 1] - z
    if from_left < 2 and z != 2:
        return from_left, row
    if row >= 5 and from_left < 17:
        return from_left, row + 2.5
    return 17 - from_right, row
