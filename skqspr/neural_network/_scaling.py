"""Preparing one network's training rows: weights, duplicates and scaling."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


class Rows(NamedTuple):
    """A table with its targets and weights."""

    X: Array
    y: Array
    weight: Array

    def take(self, rows: Array) -> "Rows":
        return Rows(self.X[rows], self.y[rows], self.weight[rows])


def check_weights(sample_weight: Any, n_rows: int) -> Array:
    """Return one finite, non-negative weight for each row."""
    weight = np.asarray(1.0 if sample_weight is None else sample_weight, np.float64)
    if weight.shape not in ((), (n_rows,)):
        raise ValueError(f"sample_weight has shape {weight.shape}, not ({n_rows},).")
    weight = np.broadcast_to(weight, n_rows)
    if len(bad := np.flatnonzero(~np.isfinite(weight) | (weight < 0))):
        raise ValueError(
            f"sample_weight must be finite and not negative; row {bad[0]} has "
            f"{weight[bad[0]]}."
        )
    if not weight.any():
        raise ValueError("Every sample_weight is zero.")
    return weight


def merge_copies(rows: Rows) -> Rows:
    """Merge and sort identical rows, so that a weight of 2 equals a repeated row."""
    rows = rows.take(rows.weight > 0)
    table = np.ascontiguousarray(np.column_stack([rows.y, rows.X]))
    keys = table.view(f"V{table[0].nbytes}").ravel()
    _, first, copy_of = np.unique(keys, return_index=True, return_inverse=True)
    return Rows(rows.X[first], rows.y[first], np.bincount(copy_of, rows.weight))


def mean_and_scale(values: Array, weight: Array | None = None) -> tuple[Array, Array]:
    """Return each column's mean and deviation. Rounding noise has deviation 0."""
    size = np.abs(values).max(axis=0)
    unit = values / np.where(size > 0, size, 1)  # Squares of huge values overflow.
    mean = np.average(unit, axis=0, weights=weight)
    scale = np.sqrt(np.average((unit - mean) ** 2, axis=0, weights=weight))
    return mean * size, np.where(scale > 1e-12, scale * size, 0.0)


def standardize(values: Array, mean: Array, scale: Array) -> Array:
    """Centre and scale. A column that was constant in training stays 0."""
    centred = values - mean
    centred /= np.where(scale > 0, scale, np.inf)
    return centred
