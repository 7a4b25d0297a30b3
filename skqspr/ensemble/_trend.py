"""A linear trend, which gives trees and kernels one direction across their columns."""

import numpy as np

from skqspr._types import Array, Floats

from ._rows import N_FOLDS, Rows

_PENALTY_PER_COLUMN = 0.6


def fit_trend(rows: Rows, repeats: Array) -> tuple[Floats, float]:
    """Return a ridge regression's slopes and intercept."""
    X, y, weight, _ = rows
    mean, level = weight @ X / weight.sum(), np.average(y, weights=weight)
    rooted = (X - mean) * np.sqrt(weight)[:, None]
    gram = rooted.T @ rooted + np.diag(_PENALTY_PER_COLUMN * X.shape[1] / repeats)
    coef = np.linalg.solve(gram, np.sqrt(weight) * (y - level) @ rooted)
    return coef, level - mean @ coef


def held_out_trend(rows: Rows, repeats: Array) -> Floats:
    """Return each row's trend as fitted without its fold, so it is not overrated.

    Leaving out single rows would not do: near copies would differ by their targets.
    """
    trend = np.zeros(len(rows.y))
    for fold in range(N_FOLDS):
        if not (test := rows.fold % N_FOLDS == fold).all():
            coef, intercept = fit_trend(rows.take(~test), repeats)
            trend[test] = rows.X[test] @ coef + intercept
    return trend
