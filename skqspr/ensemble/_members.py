"""The members of the consensus. Each takes standardized columns and target."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import RidgeCV
from sklearn.svm import SVR
from sklearn.utils import check_random_state

from skqspr._base import Estimator

Array = NDArray[Any]

_TRIMMED = 0.3
_MOST_KERNEL_ROWS = 3000


class RankBlend(Estimator):
    """Average each column with its rank, so that dense ranges are spread out.

    Unlike `QuantileTransformer` it is continuous at ties, where a rounding error
    would otherwise move a row across the whole tie.
    """

    def fit(self, X: Array) -> Self:
        levels = np.linspace(0, 1, 65)
        self.knots_, self.ranks_ = [], []
        for column in np.quantile(X, levels, axis=0).T.round(4):
            knots, tie = np.unique(column, return_inverse=True)
            ranks = np.bincount(tie, levels) / np.bincount(tie)
            self.knots_.append(knots)
            self.ranks_.append((ranks - 0.5) / max(ranks[tie].std(), 0.1))
        return self

    def transform(self, X: Array) -> Array:
        ranks = list(map(np.interp, X.T, self.knots_, self.ranks_))
        return (X + np.transpose(ranks)) / 2


class TrimmedTrees(Estimator):
    """Extra trees under a trimmed mean, half of them on top of a linear trend."""

    def __init__(
        self, n_trees: int = 100, random_state: Any = None, n_jobs: int | None = None
    ) -> None:
        self.n_trees = n_trees
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Array, y: Array) -> Self:
        rng = check_random_state(self.random_state)
        self.trend_ = RidgeCV([30, 100, 300, 1000]).fit(X, y)
        self.forests_ = [
            ExtraTreesRegressor(
                self.n_trees // 2,
                max_features=max(0.25, min(8 / X.shape[1], 1.0)),
                random_state=rng.randint(2**31),
                n_jobs=self.n_jobs,
            ).fit(table, y - base)
            for table, base in self._inputs(X)
        ]
        return self

    def _inputs(self, X: Array) -> list[tuple[Array, Array]]:
        trend = self.trend_.predict(X)
        both = np.column_stack([X, trend]).astype(np.float32)
        return [(both[:, :-1], np.zeros(len(X))), (both, 0.6 * trend)]

    def predict(self, X: Array) -> Array:
        means = []
        for forest, (table, base) in zip(self.forests_, self._inputs(X), strict=True):
            votes = np.sort(
                [t.predict(table, check_input=False) for t in forest], axis=0
            )
            cut = int(_TRIMMED * len(votes))
            means.append(base + votes[cut : len(votes) - cut].mean(axis=0))
        return np.mean(means, axis=0)


class LaplacianSVR(Estimator):
    """Support vectors under a Laplacian kernel with a weight for each column.

    A long table is sampled, since the cost grows with the square of the rows.
    """

    def __init__(self, random_state: Any = None) -> None:
        self.random_state = random_state

    def fit(self, X: Array, y: Array, weights: Array) -> Self:
        rows = check_random_state(self.random_state).permutation(len(X))
        rows = rows[:_MOST_KERNEL_ROWS]
        distances = pdist(X[rows] * weights, "cityblock")
        length = distances.mean() or 1.0
        kernel = np.exp(-squareform(distances) / length)
        machine = SVR(kernel="precomputed", C=4, epsilon=0.02).fit(kernel, y[rows])
        self.weights_ = weights / length
        self.vectors_ = X[rows[machine.support_]] * self.weights_
        self.coef_, self.intercept_ = machine.dual_coef_[0], machine.intercept_[0]
        return self

    def predict(self, X: Array) -> Array:
        distances = cdist(X * self.weights_, self.vectors_, "cityblock")
        return np.exp(-distances) @ self.coef_ + self.intercept_
