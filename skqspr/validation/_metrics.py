"""Scores of predictions against measured values."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import rankdata
from sklearn.metrics import mean_absolute_error as mean_absolute_error
from sklearn.metrics import r2_score as r2_score
from sklearn.utils import check_array, check_consistent_length, column_or_1d

from skqspr._types import Floats


def as_values(values: ArrayLike, name: str) -> Floats:
    """Return one column of finite numbers as a flat array."""
    table = check_array(values, ensure_2d=False, dtype=np.float64, input_name=name)
    return column_or_1d(table)


def as_pair(y_true: ArrayLike, y_pred: ArrayLike) -> tuple[Floats, Floats]:
    """Return measured and predicted values as flat, finite arrays of one length.

    >>> as_pair([1, 2], [[3], [4]])
    (array([1., 2.]), array([3., 4.]))
    """
    pair = as_values(y_true, "y_true"), as_values(y_pred, "y_pred")
    check_consistent_length(*pair)
    return pair


def ratio(numerator: Any, denominator: Any) -> float:
    """Divide; a score whose denominator is 0 is undefined, so NaN."""
    return float(numerator / denominator) if denominator else np.nan


def centre(values: Floats) -> Floats:
    """Subtract the mean, leaving exact zeros if the values are all equal."""
    shifted = values - values[0]
    return shifted - shifted.mean()


def pearson(a: Floats, b: Floats) -> float:
    a, b = centre(a), centre(b)
    return ratio(a @ b, np.sqrt(a @ a) * np.sqrt(b @ b))


def spearman_correlation(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """Return the correlation of the ranks; NaN if either side is constant.

    Examples
    --------
    >>> round(spearman_correlation([1, 2, 3, 4], [10, 30, 20, 900]), 3)
    0.8
    """
    return pearson(*map(rankdata, as_pair(y_true, y_pred)))


def mae_over_range(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """Return the mean absolute error as a share of the range of `y_true`.

    Examples
    --------
    >>> mae_over_range([0, 100], [10, 70])
    0.2
    """
    true, predicted = as_pair(y_true, y_pred)
    return ratio(np.abs(true - predicted).mean(), np.ptp(true))


def share_within_range(
    y_true: ArrayLike, y_pred: ArrayLike, *, fraction: float = 0.1
) -> float:
    """Return the share of errors of at most `fraction` of the range of `y_true`.

    Examples
    --------
    >>> share_within_range([0, 100], [5, 70])
    0.5
    """
    true, predicted = as_pair(y_true, y_pred)
    return float(np.mean(np.abs(true - predicted) <= fraction * np.ptp(true)))


def regression_scores(y_true: ArrayLike, y_pred: ArrayLike) -> dict[str, float]:
    """Return `r2`, `mae`, `spearman`, `mae_over_range` and `within_10_percent`.

    Examples
    --------
    >>> scores = regression_scores([0, 50, 100], [5, 45, 80])
    >>> scores["mae"], scores["mae_over_range"], scores["r2"]
    (10.0, 0.1, 0.91)
    """
    pair = as_pair(y_true, y_pred)
    return {
        "r2": float(r2_score(*pair)),
        "mae": float(mean_absolute_error(*pair)),
        "spearman": spearman_correlation(*pair),
        "mae_over_range": mae_over_range(*pair),
        "within_10_percent": share_within_range(*pair),
    }


def classification_scores(
    y_true: ArrayLike, probabilities: ArrayLike, classes: ArrayLike
) -> dict[str, float]:
    """Return `accuracy`, `balanced_accuracy` and `brier`, from a column for each class.

    The Brier score is the squared error of the probabilities, summed over the classes
    and halved: 0 is perfect, and an even guess between two classes scores 0.25.

    Examples
    --------
    >>> chances = [[1, 0], [0.2, 0.8], [0.4, 0.6]]
    >>> classification_scores(["a", "a", "b"], chances, ["a", "b"])
    {'accuracy': 0.666..., 'balanced_accuracy': 0.75, 'brier': 0.266...}
    """
    chances = check_array(probabilities, input_name="probabilities")
    check_consistent_length(y_true, chances)
    is_true = column_or_1d(y_true)[:, None] == np.asarray(classes)
    is_right = is_true[np.arange(len(chances)), chances.argmax(axis=1)]
    _, members = np.unique(column_or_1d(y_true), return_inverse=True)
    # A class that the model does not know has probability 0.
    squares = ((chances - is_true) ** 2).sum(axis=1) + ~is_true.any(axis=1)
    return {
        "accuracy": float(is_right.mean()),
        "balanced_accuracy": float(
            np.mean(np.bincount(members, is_right) / np.bincount(members))
        ),
        "brier": float(squares.mean() / 2),
    }
