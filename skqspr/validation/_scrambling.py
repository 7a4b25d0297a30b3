"""y-scrambling: what the same recipe scores when there is nothing to learn."""

import time
import warnings
from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import cross_validate
from sklearn.utils import (
    Bunch,
    check_consistent_length,
    check_random_state,
    check_scalar,
)

from skqspr._parallel import progress, run_tasks

from ._groups import default_groups, out_of_fold_splits
from ._metrics import Floats, as_pair, as_values, ratio

_FEWEST_ROUNDS = 3


def y_scrambling(
    estimator: Any,
    X: Any,
    y: ArrayLike,
    *,
    groups: ArrayLike | None = None,
    cv: Any = 5,
    n_rounds: int = 99,
    max_seconds: float | None = None,
    out_of_fold: ArrayLike | None = None,
    random_state: Any = None,
    n_jobs: int | None = None,
) -> Bunch:
    """Cross-validate a model on the true targets and on shuffled ones.

    Every fold of every round refits the whole estimator, any choice of subset
    included. Targets are shuffled across all rows. (scikit-learn's
    `permutation_test_score` shuffles within each group, so with one compound a group
    it shuffles nothing.)

    Parameters
    ----------
    estimator : regressor or Pipeline
    X, y : the rows and their targets
    groups : array-like, optional
        Rows with one label stay in one fold. By default, copies of a compound.
    cv : int, splitter or list of (train, test), default=5
        A list may hold out only some rows, which is cheaper.
    n_rounds : int, default=99
        How many shuffles.
    max_seconds : float, optional
        Run only as many rounds as would take about this long on one core, judged by
        the first, but at least three.
    out_of_fold : array-like, optional
        Out-of-fold predictions of the true targets, to save computing them again.
    random_state : int or RandomState, optional
        For the folds and the shuffles.
    n_jobs : int, optional
        How many rounds run at once.

    Returns
    -------
    Bunch
        `q2` is the R² of the pooled held-out predictions and `scrambled_q2` is that
        of each round. `scrambled_r2` is each round's fit to its own training rows:
        what chance alone gives. `p_value` is (1 + rounds that reach `q2`) /
        (1 + rounds).

    Examples
    --------
    >>> from sklearn.linear_model import LinearRegression
    >>> X = np.random.default_rng(0).normal(size=(30, 2))
    >>> result = y_scrambling(LinearRegression(), X, X[:, 0], n_rounds=19)
    >>> round(result.q2, 2), result.p_value
    (1.0, 0.05)
    """
    check_scalar(n_rounds, "n_rounds", Integral, min_val=1)
    check_consistent_length(X, y, groups)
    true = as_values(y, "y")
    if isinstance(cv, Iterable):
        splits = list(cv)
    else:
        groups = default_groups(estimator, X) if groups is None else groups
        splits = out_of_fold_splits(cv, groups, random_state, true)
    if out_of_fold is None:
        q2, _ = _scores(estimator, X, true, splits)
    else:
        errors = np.subtract(*as_pair(true, out_of_fold))
        q2 = _pooled(true, splits, [np.mean(errors[test] ** 2) for _, test in splits])

    seeds = check_random_state(random_state).randint(2**31 - 1, size=n_rounds)
    tasks = [(estimator, X, true, splits, seed) for seed in seeds]
    rounds = []
    if max_seconds is not None:
        start = time.perf_counter()
        rounds.append(_scrambled_scores(*tasks[0]))
        affordable = min(max_seconds / (time.perf_counter() - start), n_rounds)
        tasks = tasks[1 : max(int(affordable), _FEWEST_ROUNDS)]
    results = run_tasks(_scrambled_scores, tasks, n_jobs)
    with progress(results, total=len(tasks), label="y-scrambling") as bar:
        rounds += bar
    scrambled_q2, scrambled_r2 = np.transpose(rounds)
    # Ties and undefined scores count against the model.
    reached = np.count_nonzero(~(scrambled_q2 < q2 - 1e-12))
    return Bunch(
        q2=q2,
        scrambled_q2=scrambled_q2,
        scrambled_r2=scrambled_r2,
        p_value=float((1 + reached) / (1 + len(rounds))),
    )


def _scrambled_scores(
    estimator: Any, X: Any, y: Floats, splits: list[Any], seed: int
) -> tuple[float, float]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # Poor fits are the point.
        return _scores(estimator, X, np.random.RandomState(seed).permutation(y), splits)


def _scores(
    estimator: Any, X: Any, y: Floats, splits: list[Any]
) -> tuple[float, float]:
    """Return the pooled held-out R² and the mean R² on the training rows."""
    scores = cross_validate(
        estimator,
        X,
        y,
        cv=splits,
        scoring="neg_mean_squared_error",
        return_train_score=True,
        error_score="raise",
    )
    fits = [
        1 + ratio(score, y[train].var())
        for score, (train, _) in zip(scores["train_score"], splits, strict=True)
    ]
    return _pooled(y, splits, -scores["test_score"]), float(np.mean(fits))


def _pooled(y: Floats, splits: list[Any], squared_errors: ArrayLike) -> float:
    held_out = [y[test] for _, test in splits]
    error = np.average(np.asarray(squared_errors), weights=list(map(len, held_out)))
    return 1 - ratio(error, np.concatenate(held_out).var())
