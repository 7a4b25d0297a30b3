"""Leverage: how far a row lies from the centre of the training rows."""

from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_array, check_scalar

from skqspr._scaling import mean_and_scale
from skqspr._types import Floats

# A principal axis this much shorter than the first is rounding.
_SHORTEST_AXIS = 1e-10
_OFF_THE_SPAN = 1e-6


def leverage(
    X_train: ArrayLike, X: ArrayLike | None = None, *, max_components: int | None = None
) -> Floats:
    """Return the hat values of a linear fit with an intercept.

    Constant, duplicate and dependent columns change nothing, nor does the scale of a
    column. The training rows' values sum to the rank of the fit, so the usual warning
    limit h* is three times their mean.

    Parameters
    ----------
    X_train : array-like of shape (n_train, n_features)
    X : array-like of shape (n_samples, n_features), optional
        The rows to judge; by default the training rows. A row that moves in a
        direction in which the training rows never vary has infinite leverage.
    max_components : int, optional
        Look only at so many principal components of the standardized columns. On a
        table about as wide as it is tall, every row's full leverage is near 1.

    Examples
    --------
    >>> train = [[0, 0], [1, 2], [2, 4]]
    >>> leverage(train).round(3).tolist()
    [0.833, 0.333, 0.833]
    >>> leverage(train, [[5, 10], [1, 0]]).round(3).tolist()
    [8.333, inf]
    """
    train = check_array(X_train, dtype=np.float64, input_name="X_train")
    rows = train if X is None else check_array(X, dtype=np.float64, input_name="X")
    if rows.shape[1] != train.shape[1]:
        raise ValueError(f"X has {rows.shape[1]} columns, X_train {train.shape[1]}.")
    if max_components is not None:
        check_scalar(max_components, "max_components", Integral, min_val=1)
    mean, scale = mean_and_scale(train)
    size = np.abs(train).max(axis=0)
    size[size == 0] = 1
    spread = np.where(scale > 0, scale, size)  # A constant column counts if it moves.
    train, rows = (train - mean) / spread * (scale > 0), (rows - mean) / spread
    _, lengths, axes = np.linalg.svd(np.linalg.qr(train, mode="r"), full_matrices=False)
    # A column's rounding error grows by as much as standardizing stretches it.
    noise = 10 * np.finfo(float).eps * np.sqrt(len(train)) * (size / spread).max()
    rank = np.count_nonzero(lengths > max(_SHORTEST_AXIS * lengths[0], noise))
    axes, lengths = axes[:rank][:max_components], lengths[:rank][:max_components]
    scores = rows @ axes.T
    values = 1 / len(train) + ((scores / lengths) ** 2).sum(axis=1)
    if X is not None and max_components is None:
        off = np.linalg.norm(rows - scores @ axes, axis=1)
        values[off > noise + _OFF_THE_SPAN * (1 + np.linalg.norm(rows, axis=1))] = (
            np.inf
        )
    return values
