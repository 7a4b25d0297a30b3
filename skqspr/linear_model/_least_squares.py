"""Ordinary least squares with its statistics, at any scale of the columns."""

from typing import NamedTuple

import numpy as np

from .._scaling import mean_and_scale, standardize
from .._types import Floats


def unit_columns(X: Floats) -> tuple[Floats, Floats, Floats]:
    """Return centred columns of length one, their means and their former lengths.

    A column that is constant up to rounding becomes zero, with a length of one.
    """
    mean, scale = mean_and_scale(X)
    unit = standardize(X, mean, scale)
    unit -= unit.mean(axis=0)  # What rounding left of a large offset.
    length = np.where(scale > 0, np.sqrt(np.einsum("ij,ij->j", unit, unit)), 1.0)
    unit /= length
    return unit, mean, np.where(scale > 0, length * scale, 1.0)


class Fit(NamedTuple):
    """A linear equation and its quality."""

    coef: Floats
    intercept: float
    coef_errors: Floats
    intercept_error: float
    rss: float
    r2: float
    q2: float
    s: float


def least_squares(X: Floats, y: Floats) -> Fit:
    """Fit `y` on independent columns and an intercept, by QR."""
    n, k = X.shape
    unit, mean, length = unit_columns(np.column_stack([X, y]))
    q, r = np.linalg.qr(unit[:, :k])
    inverse = np.linalg.inv(r)
    projection = q.T @ unit[:, k]
    residuals = unit[:, k] - q @ projection
    share = residuals @ residuals
    coef = inverse @ projection * length[k] / length[:k]
    s = np.sqrt(share / (n - k - 1)) * length[k]
    # A row of leverage one cannot be predicted from the others.
    room = 1 - 1 / n - np.square(q).sum(axis=1)
    press = np.square(residuals / room).sum() if room.min() > 1e-14 else np.nan
    offset = np.square(mean[:k] / length[:k] @ inverse).sum()
    scale = float(length[k])
    return Fit(
        coef=coef,
        intercept=float(mean[k] - mean[:k] @ coef),
        coef_errors=s * np.linalg.norm(inverse, axis=1) / length[:k],
        intercept_error=float(s * np.sqrt(1 / n + offset)),
        rss=float(share) * scale * scale,
        r2=float(1 - share),
        q2=float(1 - press),
        s=float(s),
    )
