"""Centring and scaling columns, and deciding which of them are constant."""

import numpy as np

from ._types import Array

# Variation below this share of a column's size is rounding.
_ROUNDING = 1e-12


def mean_and_scale(values: Array, weight: Array | None = None) -> tuple[Array, Array]:
    """Return each column's mean and deviation. Rounding noise has deviation 0."""
    size = np.abs(values).max(axis=0)
    unit = values / np.where(size > 0, size, 1)  # Squares of huge values overflow.
    mean = np.average(unit, axis=0, weights=weight)
    scale = np.sqrt(np.average((unit - mean) ** 2, axis=0, weights=weight))
    return mean * size, np.where(scale > _ROUNDING, scale * size, 0.0)


def standardize(values: Array, mean: Array, scale: Array) -> Array:
    """Centre and scale. A column that was constant in training stays 0."""
    centred = values - mean
    centred /= np.where(scale > 0, scale, np.inf)
    return centred


def fill_gaps(values: Array) -> Array:
    """Put each column's mean in place of its missing and infinite values."""
    is_known = np.isfinite(values)
    if is_known.all():
        return values
    means = np.where(is_known, values, 0).sum(axis=0) / is_known.sum(axis=0).clip(1)
    return np.where(is_known, values, means)
