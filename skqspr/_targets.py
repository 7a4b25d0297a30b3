"""Telling a slip in the measured values from a property that really varies widely."""

import warnings
from typing import Any

import numpy as np

from ._errors import list_rows
from ._types import Array, Floats

# A wild value is this many times as far from the median as any ordinary one.
_LEAST_JUMP = 20
_MOST_WILD_SHARE = 0.05
_FEWEST_ROWS = 8


def wild_rows(y: Floats) -> Array:
    """Mark the few values that are isolated from the rest, on a log scale too.

    >>> wild_rows(np.array([*range(100, 900, 50), 1e9])).nonzero()[0].tolist()
    [16]
    >>> bool(wild_rows(10.0 ** np.arange(-12, 12, 2)).any())
    False
    """
    distances = np.abs(y - np.median(y))
    ranked = np.sort(distances[distances > 0])[::-1]
    if len(ranked) < _FEWEST_ROWS:
        return np.zeros(len(y), bool)
    # Values that span many orders of magnitude leave wide gaps by chance.
    low, high = np.quantile(np.log(np.abs(y[y != 0])), [0.2, 0.8])
    top = np.log(ranked[: max(int(_MOST_WILD_SHARE * len(ranked)), 2) + 1])
    jumps = np.flatnonzero(-np.diff(top) > max(np.log(_LEAST_JUMP), high - low))
    return distances >= (ranked[jumps[-1]] if len(jumps) else np.inf)


def wild_reasons(y: Floats) -> dict[int, str]:
    """Say of each wild row, by position, how far out it is."""
    is_wild = wild_rows(y)
    others = f"{y[~is_wild].min():.4g} to {y[~is_wild].max():.4g}"
    return {
        row: f"The target {y[row]:g} is far from all the others ({others})."
        for row in np.flatnonzero(is_wild).tolist()
    }


class WildValueWarning(UserWarning):
    """A target is so far from all the others that it is most likely a slip."""

    @classmethod
    def check(cls, y: Floats, X: Any) -> None:
        """Warn of the wild rows of `X`."""
        if reasons := wild_reasons(y):
            advice = "Intervals and the domain leave these rows out; check them:"
            warnings.warn(f"{advice}\n{list_rows(reasons, X)}", cls, stacklevel=4)
