"""The statistics by which QSAR reviewers judge held-out predictions."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Bunch

from skqspr._types import Floats

from ._metrics import as_pair, as_values, centre, pearson, ratio


def _explained(errors: Floats, spread: Floats) -> float:
    return 1 - ratio(np.mean(errors**2), np.mean(spread**2))


def q2_f1(y_true: ArrayLike, y_pred: ArrayLike, y_train: ArrayLike) -> float:
    """Return Q²F1: the test error against that of predicting the training mean.

    Examples
    --------
    >>> q2_f1([2, 6], [3, 5], y_train=[0, 4])
    0.875
    """
    true, predicted = as_pair(y_true, y_pred)
    return _explained(true - predicted, true - as_values(y_train, "y_train").mean())


def q2_f2(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """Return Q²F2: the test error against the variance of the test values.

    Examples
    --------
    >>> q2_f2([2, 6], [3, 5])
    0.75
    """
    true, predicted = as_pair(y_true, y_pred)
    return _explained(true - predicted, centre(true))


def q2_f3(y_true: ArrayLike, y_pred: ArrayLike, y_train: ArrayLike) -> float:
    """Return Q²F3: the test error against the variance of the training values.

    Examples
    --------
    >>> q2_f3([2, 6], [3, 5], y_train=[0, 8])
    0.9375
    """
    true, predicted = as_pair(y_true, y_pred)
    return _explained(true - predicted, centre(as_values(y_train, "y_train")))


def concordance_correlation(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """Return Lin's coefficient: a correlation that also falls with bias and slope.

    Examples
    --------
    >>> concordance_correlation([1, 3], [2, 4])
    0.666...
    """
    true, predicted = as_pair(y_true, y_pred)
    a, b, bias = centre(true), centre(predicted), true.mean() - predicted.mean()
    return ratio(2 * a @ b, a @ a + b @ b + len(a) * bias**2)


def golbraikh_tropsha(
    y_true: ArrayLike, y_pred: ArrayLike, q2: float | None = None
) -> Bunch:
    """Check held-out predictions against the Golbraikh–Tropsha conditions.

    Parameters
    ----------
    y_true, y_pred : array-like of shape (n_samples,)
    q2 : float, optional
        The cross-validated R² of the training rows. Without it, its condition is
        left out.

    Returns
    -------
    Bunch
        `r2` is the squared correlation. `k` and `r2_0` are the slope and R² of the
        line through the origin of measured on predicted; `k_prime` and `r2_0_prime`
        are the reverse. `conditions` maps each condition, in words, to whether it
        holds, and `passed` says whether all do.

    Examples
    --------
    >>> golbraikh_tropsha([1, 2, 3, 4], [1.1, 1.9, 3.2, 3.9], q2=0.9).passed
    True
    >>> doubled = golbraikh_tropsha([1, 2, 3, 4], [2, 4, 6, 8])
    >>> doubled.k, doubled.passed
    (0.5, False)
    """
    true, predicted = as_pair(y_true, y_pred)
    r2 = pearson(true, predicted) ** 2
    k, r2_0 = _through_origin(true, predicted)
    k_prime, r2_0_prime = _through_origin(predicted, true)
    conditions = {} if q2 is None else {"q² > 0.5": bool(q2 > 0.5)}
    conditions |= {
        "r² > 0.6": r2 > 0.6,
        "(r² − r₀²) / r² < 0.1 and 0.85 ≤ k ≤ 1.15, or the same of r₀′² and k′": any(
            ratio(r2 - fit, r2) < 0.1 and 0.85 <= slope <= 1.15
            for slope, fit in ((k, r2_0), (k_prime, r2_0_prime))
        ),
        "|r₀² − r₀′²| < 0.3": abs(r2_0 - r2_0_prime) < 0.3,
    }
    return Bunch(
        r2=r2,
        k=k,
        k_prime=k_prime,
        r2_0=r2_0,
        r2_0_prime=r2_0_prime,
        conditions=conditions,
        passed=all(conditions.values()),
    )


def _through_origin(y: Floats, x: Floats) -> tuple[float, float]:
    slope = ratio(x @ y, x @ x)
    return slope, _explained(y - slope * x, centre(y))
