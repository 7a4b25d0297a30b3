"""Sharing a prediction among the things that went into it."""

from collections.abc import Callable
from itertools import permutations

import numpy as np
import pandas as pd

from skqspr._types import Array, Floats, Integers

_MOST_FOR_EVERY_ORDER = 7


def _orders(n: int, most_sets: int) -> Integers:
    if n <= _MOST_FOR_EVERY_ORDER and 2**n <= most_sets:
        return np.array(list(permutations(range(n))), int)
    rng = np.random.default_rng(0)
    drawn = np.array([rng.permutation(n) for _ in range(max(most_sets // (2 * n), 1))])
    # An order and its reverse together are exact where only pairs interact.
    return np.vstack([drawn, n - 1 - drawn])


def shapley(
    value: Callable[[Array], Floats], n: int, most_sets: int, default: float = np.nan
) -> tuple[float, Floats]:
    """Return the value of none of `n` things, and what each adds on average.

    `value` takes a mask for each set of things, and is asked about `most_sets` or so.
    Where it gives NaN, the last thing added nothing; for the empty set that means
    `default`, or else the mean of the first values. The parts always sum to the whole.
    """
    turns = _orders(n, most_sets)
    masks = turns[:, None, :] < np.arange(n + 1)[:, None]
    flat = masks.reshape(len(turns) * (n + 1), n)
    keys = pd.factorize(np.array([mask.tobytes() for mask in flat], object))[0]
    values = value(flat[np.unique(keys, return_index=True)[1]])
    steps = pd.DataFrame(values[keys].reshape(-1, n + 1))
    if np.isnan(values[0]):
        steps[0] = steps.bfill(axis=1)[0].mean() if np.isnan(default) else default
    gains = np.diff(steps.ffill(axis=1).to_numpy(), axis=1)
    return float(steps.iloc[0, 0]), np.take_along_axis(gains, turns, 1).mean(axis=0)
