"""A weighted mean of trees, networks and support vectors."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from skqspr._base import Estimator
from skqspr._parallel import progress
from skqspr._scaling import mean_and_scale, standardize
from skqspr.neural_network import FCBNRegressor

from ._members import Array, LaplacianSVR, RankBlend, TrimmedTrees

_MOST_DEVIATIONS = 5
# Longer tables get fewer trees and epochs, so the cost grows slower than the rows.
_ROWS_AT_FULL_EFFORT = 3000
_LEAST_ROWS_TO_WEIGH = 50
_ROWS_AT_ONCE = 2048


class ConsensusRegressor(RegressorMixin, Estimator):
    """Our most accurate learner: a weighted mean of three kinds that err differently.

    They are extra trees, neural networks and support vectors, with one recipe for
    every table. Small versions of each are first tried on a fifth of the training
    rows; a kind's weight falls with the fourth power of its mean absolute error.

    Parameters
    ----------
    random_state : int, RandomState or None, default=None
    n_jobs : int, default=None
        How many threads grow the trees. The result does not depend on it.

    Attributes
    ----------
    trees_, networks_, kernel_ : estimator
        The members, which work on scaled values.
    weights_ : ndarray of shape (3,)
        Their weights, in that order.

    Examples
    --------
    >>> from sklearn.datasets import make_friedman1
    >>> X, y = make_friedman1(300, random_state=0)
    >>> model = ConsensusRegressor(random_state=0).fit(X[:200], y[:200])
    >>> model.score(X[200:], y[200:]) > 0.85
    True
    """

    def __init__(self, random_state: Any = None, *, n_jobs: int | None = None) -> None:
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Weigh the members on held-back rows, then fit them on all rows."""
        table, target = validate_data(
            self, X, y, dtype=np.float64, ensure_min_samples=2
        )
        target = target.astype(np.float64)
        rng = check_random_state(self.random_state)
        effort = min(1, (_ROWS_AT_FULL_EFFORT / len(table)) ** 0.5)
        with progress(total=5, label="Consensus") as bar:
            self.weights_ = self._weigh(table, target, effort, rng)
            bar.update()
            self._fit_members(table, target, effort, 1, rng)
        return self

    def _weigh(
        self, X: Array, y: Array, effort: float, rng: np.random.RandomState
    ) -> Array:
        if len(X) < _LEAST_ROWS_TO_WEIGH:
            return np.full(3, 1 / 3)
        test, train = np.split(rng.permutation(len(X)), [len(X) // 5])
        self._fit_members(X[train], y[train], effort, 0.25, rng)
        errors = np.abs(self._votes(X[test]) - y[test]).mean(axis=1)
        logs = np.log(errors + np.finfo(float).tiny)
        # A difference within the noise of so few rows does not count.
        return softmax(-4 * np.maximum(logs - logs.min() - len(test) ** -0.5, 0))

    def _fit_members(
        self, X: Array, y: Array, effort: float, size: float, rng: np.random.RandomState
    ) -> None:
        self.x_mean_, self.x_scale_ = mean_and_scale(X)
        clipped = self._clipped(X)
        self.blend_ = RankBlend().fit(clipped)
        blended = self.blend_.transform(clipped)

        # A square root evens out the errors of a target with a long upper tail.
        mean, scale = mean_and_scale(y)
        is_skewed = np.mean(standardize(y, mean, scale) ** 3) > 0.5
        self.floor_ = float(y.min() - 0.05 * scale) if is_skewed else None
        y = y if self.floor_ is None else np.sqrt(y - self.floor_)
        self.y_mean_, self.y_scale_ = mean_and_scale(y)
        y = standardize(y, self.y_mean_, self.y_scale_)

        seeds = rng.randint(2**31, size=3).tolist()
        n_trees = max(round(160 * effort * size), 12)
        self.trees_ = TrimmedTrees(n_trees, seeds[0], self.n_jobs).fit(blended, y)
        self.networks_ = FCBNRegressor(
            (128, 128, 64),
            batch_norm=False,
            learning_rate=0.01,
            max_epochs=max(round(120 * effort), 10),
            n_nets=round(4 * size),
            optimizer="adamw",
            alpha=0.1,
            loss="huber",
            random_state=seeds[1],
        ).fit(clipped, y)
        importances = self.trees_.forests_[0].feature_importances_
        self.kernel_ = LaplacianSVR(seeds[2]).fit(blended, y, np.sqrt(importances))

    def _clipped(self, X: Array) -> Array:
        scaled = standardize(X, self.x_mean_, self.x_scale_)
        return np.clip(scaled, -_MOST_DEVIATIONS, _MOST_DEVIATIONS, out=scaled)

    def _votes(self, X: Array) -> Array:
        """Return the three members' predictions, with shape (3, n_samples)."""
        votes = np.empty((3, len(X)))
        for start in range(0, len(X), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            clipped = self._clipped(X[rows])
            blended = self.blend_.transform(clipped)
            votes[0, rows] = self.trees_.predict(blended)
            votes[1, rows] = self.networks_.predict(clipped)
            votes[2, rows] = self.kernel_.predict(blended)
        votes = votes * self.y_scale_ + self.y_mean_
        return votes if self.floor_ is None else votes * np.abs(votes) + self.floor_

    def predict(self, X: ArrayLike, return_std: bool = False) -> Any:
        """Return the weighted mean and, if asked, the members' deviation from it."""
        check_is_fitted(self, "kernel_")
        votes = self._votes(validate_data(self, X, reset=False, dtype=np.float64))
        mean = self.weights_ @ votes
        if return_std:
            return mean, np.sqrt(self.weights_ @ (votes - mean) ** 2)
        return mean
