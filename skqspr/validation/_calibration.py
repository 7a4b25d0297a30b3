"""Conformal calibration: how large a model's error may be on a row."""

import math
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.utils import check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted, has_fit_parameter, validate_data

from skqspr._base import Estimator
from skqspr._checks import check_weights
from skqspr._fitting import fit_rows
from skqspr._scaling import mean_and_scale, standardize
from skqspr._types import Array, Floats, Integers

from ._groups import groups_and_splits

# The error model is noisy, so its estimate is drawn towards the typical error.
_SHRINKAGE = 0.15
_TREES, _LEAST_IN_A_LEAF, _MOST_ROWS = 96, 5, 5000


def check_enough(level: float, groups: Integers) -> None:
    """Refuse a level that so few groups cannot vouch for."""
    check_scalar(
        level, "level", Real, min_val=0, max_val=1, include_boundaries="neither"
    )
    needed = math.ceil(round(level / (1 - level), 9))
    n_groups, n_rows = len(np.unique(groups)), len(groups)
    if n_groups < needed:
        raise ValueError(
            f"Too few rows for level={level}: it needs at least {needed} different "
            f"compounds or groups, and there are {n_groups} (n_samples={n_rows}). "
            "Add rows or lower the level."
        )


def conformal_quantile(scores: Floats, groups: Integers, level: float) -> float:
    """Return the score that a new group's row stays under, with this probability.

    Copies tell no more than one row does, so each group has one vote.
    """
    sizes, order = np.bincount(groups), np.argsort(scores)
    votes = np.cumsum(1 / sizes[groups[order]]).round(6)
    return float(scores[order][votes.searchsorted(round((len(sizes) + 1) * level, 6))])


def as_arrays(learner: Any) -> Any:
    """Export a forest of scikit-learn's, so that any version can open it."""
    if type(learner).__name__ not in ("ExtraTreesRegressor", "RandomForestRegressor"):
        return learner
    from skqspr._trees import Forest

    return Forest.of(learner)


class ErrorTrees(Estimator):
    """The default error model: extra trees whose leaves average a few noisy errors."""

    def __init__(self, random_state: Any = None) -> None:
        self.random_state = random_state

    def fit(self, X: Floats, y: Floats, sample_weight: Floats | None = None) -> Self:
        from skqspr._grow import grow_forest

        seed = check_random_state(self.random_state).randint(2**31)
        rng, weight = np.random.default_rng(seed), check_weights(sample_weight, len(y))
        rows = rng.permutation(np.flatnonzero(weight))[:_MOST_ROWS]
        self.scaling_ = mean_and_scale(X[rows])
        table = standardize(X[rows], *self.scaling_)
        self.forest_, _ = grow_forest(
            table, y[rows], weight[rows], _TREES, rng, least_rows=_LEAST_IN_A_LEAF
        )
        return self

    def predict(self, X: Floats) -> Floats:
        return self.forest_.predict(standardize(X, *self.scaling_))


class Calibration(Estimator):
    """Learn from held-out errors how large an error may be, for each kind of row.

    A learner estimates the size of each error. The bound is that size times the
    conformal quantile of the errors' ratios to their own held-out sizes.

    Parameters
    ----------
    level : float, default=0.9
        The share of errors that should lie within their bound.
    error_model : regressor, default=None
        What learns the sizes; extra trees by default.
    random_state : int, RandomState or None, default=None

    Attributes
    ----------
    sizes_ : ndarray of shape (n_samples,)
        The size expected of each error, while its row was held out.
    quantile_ : float

    Notes
    -----
    MAPIE learns error sizes only with a calibration set that the model never trains on,
    and its state is not plain arrays, so it is not used.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> X = rng.random((500, 1))
    >>> bounds = Calibration(random_state=0).fit(X, rng.normal(0, X[:, 0]))
    >>> quiet, noisy = bounds.predict([[0.1], [0.9]])
    >>> bool(noisy > 2 * quiet)
    True
    """

    def __init__(
        self, level: float = 0.9, error_model: Any = None, random_state: Any = None
    ) -> None:
        self.level = level
        self.error_model = error_model
        self.random_state = random_state

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        sample_weight: Array | None = None,
        *,
        cv: Any = 5,
        widening: Floats | float = 1.0,
    ) -> Self:
        """Learn from the errors `y`. Sizes are multiplied by a known `widening`."""
        table, signed = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        labels, splits = groups_and_splits(table, groups, cv, self.random_state)
        check_enough(self.level, labels)
        errors = np.abs(signed)
        self.typical_error_ = max(float(errors.mean()), np.finfo(float).tiny)
        roots = np.sqrt(errors / self.typical_error_)  # Tames the few huge errors.
        self.sizes_ = np.empty(len(errors))
        for train, test in splits:
            self._learn(table, roots, train, labels, sample_weight)
            self.sizes_[test] = self._sizes(table[test])
        self._learn(table, roots, np.arange(len(table)), labels, sample_weight)
        self.sizes_ *= widening
        self.quantile_ = conformal_quantile(errors / self.sizes_, labels, self.level)
        return self

    def _learn(
        self, X: Floats, y: Floats, rows: Integers, groups: Integers, weight: Any
    ) -> None:
        learner = self.error_model
        if learner is None:
            learner = ErrorTrees(self.random_state)
        weight = weight if has_fit_parameter(learner, "sample_weight") else None
        facts = {"groups": groups, "sample_weight": weight}
        self.error_model_ = as_arrays(fit_rows(clone(learner), X, y, rows, **facts))

    def _sizes(self, X: Floats) -> Floats:
        roots = np.maximum(self.error_model_.predict(X), 0)
        return (roots**2 + _SHRINKAGE) * self.typical_error_

    def predict(self, X: ArrayLike) -> Floats:
        """Return the bound on each row's error, before any widening."""
        check_is_fitted(self)
        return self.quantile_ * self._sizes(validate_data(self, X, reset=False))
