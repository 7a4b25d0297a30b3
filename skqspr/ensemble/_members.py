"""The learners of the consensus.

Each returns a model, and held-out answers for the rows that are in a fold.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from skqspr._base import Estimator
from skqspr._grow import grow_forest
from skqspr._trees import Forest
from skqspr._types import Array, Floats
from skqspr.neural_network import FCBNRegressor

# Format 1 names these two here.
from ._columns import RankBlend as RankBlend
from ._kernel import LaplacianKernel, fit_kernel
from ._rows import Rows, Settings
from ._trend import fit_trend

LaplacianSVR = LaplacianKernel

# By whether they are robust. A plain mean of classes, each 0 or 1, needs more trees.
_TREES_PER_FOREST = {True: 32, False: 80}
_TRIMMED = {True: 0.15, False: 0.0}
# The second forest corrects this share of the trend, and sees the trend as a column.
_TREND_SHARE = 0.6
# A node tries a quarter of the columns, or this many, up to a larger share.
_COLUMNS_TRIED = 24
_LEAST_SHARE_TRIED, _MOST_SHARE_TRIED = 0.25, 0.7
_EPOCHS = 120
# Beyond these rows, trees and epochs fall with the square root of the rows.
_ROWS_AT_FULL_TREES, _ROWS_AT_FULL_EPOCHS = 15_000, 3000


class TrimmedTrees(Estimator):
    """Two forests under a trimmed mean, the second on top of a linear trend."""

    def trend(self, X: Array) -> Floats:
        return X @ self.coef_ + self.intercept_

    def predict(self, X: Array) -> Floats:
        trend = self.trend(X)
        table = np.column_stack([X, trend]).astype(np.float32)
        total = _TREND_SHARE * trend
        for forest in self.forests_:
            votes = np.sort(forest.votes(table), axis=0)
            cut = int(self.trimmed_ * len(votes))
            total += votes[cut : len(votes) - cut].mean(axis=0)
        return total / 2

    def _migrate(self, state: dict[str, Any], version: int) -> dict[str, Any]:
        return {
            "coef_": state["trend_"].coef_,
            "intercept_": state["trend_"].intercept_,
            "forests_": [Forest.of(forest) for forest in state["forests_"]],
            "trimmed_": 0.3,
        }


def _fit_trees(rows: Rows, how: Settings) -> TrimmedTrees:
    X, y, weight, _ = rows
    model, width, repeats = TrimmedTrees(), X.shape[1], how.repeats
    model.coef_, model.intercept_ = fit_trend(rows, repeats)
    trend = model.trend(X)
    effort = how.effort * min(_ROWS_AT_FULL_TREES / len(y), 1) ** 0.5
    grow = partial(
        grow_forest,
        weight=weight,
        n_trees=max(round(_TREES_PER_FOREST[how.is_robust] * effort), 1),
        rng=how.rng,
        tried=np.clip(_COLUMNS_TRIED / width, _LEAST_SHARE_TRIED, _MOST_SHARE_TRIED),
    )
    both = np.column_stack([X, trend.astype(X.dtype)])
    model.forests_ = [
        grow(X, y, repeats=repeats)[0],
        grow(both, y - _TREND_SHARE * trend, repeats=np.append(repeats, 1))[0],
    ]
    model.trimmed_ = _TRIMMED[how.is_robust]
    return model


def _fit_networks(rows: Rows, how: Settings, n_nets: int = 4) -> FCBNRegressor:
    passes = _EPOCHS * how.effort * min(_ROWS_AT_FULL_EPOCHS / len(rows.y), 1) ** 0.5
    return FCBNRegressor(
        (128, 128, 64),
        batch_norm=False,
        learning_rate=0.01,
        max_epochs=max(round(passes), 5),
        n_nets=n_nets,
        optimizer="adamw",
        alpha=0.1,
        loss="huber" if how.is_robust else "squared_error",
        random_state=int(how.rng.integers(2**31)),
    ).fit(rows.X, rows.y, sample_weight=rows.weight)


def _cross_fit(rows: Rows, fit: Callable[..., Any], *settings: Any) -> Floats:
    held_out = np.zeros(len(rows.y))
    for test in rows.tests():
        held_out[test] = fit(rows.take(~test), *settings).predict(rows.X[test])
    return held_out


def fit_trees(rows: Rows, how: Settings) -> tuple[TrimmedTrees, Floats]:
    """Return extra trees; a quarter as many give the held-out answers."""
    held_out = _cross_fit(rows, _fit_trees, how._replace(effort=how.effort / 4))
    return _fit_trees(rows, how), held_out


def fit_networks(rows: Rows, how: Settings) -> tuple[FCBNRegressor, Floats]:
    """Return four networks; a single one gives the held-out answers."""
    held_out = _cross_fit(rows, _fit_networks, how, 1)
    return _fit_networks(rows, how), held_out


LEARNERS = {"trees": fit_trees, "networks": fit_networks, "kernel": fit_kernel}
