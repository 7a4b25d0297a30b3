"""A linear trend, which gives trees and kernels one direction across their columns."""

import numpy as np

from skqspr._types import Array, Floats

from ._rows import Rows

_PENALTY_PER_COLUMN = 0.6


def fit_trend(rows: Rows, repeats: Array) -> tuple[Floats, float, Floats]:
    """Return a ridge regression's slopes, intercept and leave-one-out answers."""
    X, y, weight, _ = rows
    mean, level = weight @ X / weight.sum(), np.average(y, weights=weight)
    rooted = (X - mean) * np.sqrt(weight)[:, None]
    penalties = np.diag(_PENALTY_PER_COLUMN * X.shape[1] / repeats)
    influence = rooted @ np.linalg.inv(rooted.T @ rooted + penalties)
    coef = np.sqrt(weight) * (y - level) @ influence
    intercept = level - mean @ coef
    leverage = np.einsum("ij,ij->i", influence, rooted)
    return coef, intercept, y - (y - X @ coef - intercept) / (1 - leverage)
