"""y-scrambling: what the same recipe scores when there is nothing to learn."""

import time
import warnings
from collections.abc import Iterable
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone, is_classifier
from sklearn.utils import Bunch, check_random_state, check_scalar

from skqspr._parallel import progress, run_tasks
from skqspr._splits import called_folds, without_copies
from skqspr._types import Floats, Integers

from ._external import q2_f2
from ._folds import Refit, Study
from ._groups import ONLY_COPIES, Splits, out_of_fold_splits
from ._metrics import as_pair, as_values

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
    included. Each group takes the targets of another, so that copies of a compound
    still agree. (scikit-learn's `permutation_test_score` shuffles within each group,
    so with one compound a group it shuffles nothing.)

    Parameters
    ----------
    estimator : regressor or Pipeline
    X, y : the rows and their targets
    groups : array-like, optional
        Rows with one label stay in one fold. By default, copies of a compound.
    cv : int, splitter or list of (train, test), default=5
        A list may hold out only some rows, which is cheaper. No fold trains on a
        group that it holds out.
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
    if is_classifier(estimator):
        raise TypeError(
            "y_scrambling scores R², so it takes a regressor. For a classifier, "
            "report.write_report scrambles the classes."
        )
    refit = Study.of(clone(estimator), X, as_values(y, "y"), groups).refit
    if isinstance(cv, Iterable):
        folds = called_folds(cv, X, refit.y, refit.groups)
        splits = without_copies(folds, refit.groups)
        if min(len(train) for train, _ in splits) < 2:
            raise ValueError(f"{ONLY_COPIES} Use a whole number as cv.")
    else:
        splits = out_of_fold_splits(cv, refit.groups, random_state, refit.y, X)
    settings = n_rounds, max_seconds, out_of_fold, random_state, n_jobs
    return scramble(refit, splits, *settings)


def scramble(
    refit: Refit,
    splits: Splits,
    n_rounds: int,
    max_seconds: float | None,
    out_of_fold: ArrayLike | None,
    random_state: Any,
    n_jobs: int | None,
) -> Bunch:
    """Run `y_scrambling` on rows that have been described and grouped."""
    if out_of_fold is None:
        q2, _ = _scores(refit, splits)
    else:
        rows = np.concatenate([test for _, test in splits])
        q2 = q2_f2(*(values[rows] for values in as_pair(refit.y, out_of_fold)))

    seeds = check_random_state(random_state).randint(2**31 - 1, size=n_rounds)
    tasks = [(refit, splits, seed) for seed in seeds]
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


def _shuffled(y: Floats, groups: Integers, seed: int) -> Floats:
    """Give each group the targets of another, repeated if that one has fewer rows."""
    order, sizes = np.argsort(groups, kind="stable"), np.bincount(groups)
    starts, own = sizes.cumsum() - sizes, groups[order]
    donors = np.random.RandomState(seed).permutation(len(sizes))[own]
    turns = (np.arange(len(y)) - starts[own]) % sizes[donors]
    return y[order[starts[donors] + turns]][np.argsort(order)]


def _scrambled_scores(refit: Refit, splits: Splits, seed: int) -> tuple[float, float]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # Poor fits are the point.
        return _scores(replace(refit, y=_shuffled(refit.y, refit.groups, seed)), splits)


def _scores(refit: Refit, splits: Splits) -> tuple[float, float]:
    """Return the pooled held-out R² and the mean R² on the training rows."""
    fits, held_out = [], []
    for train, test in splits:
        own, other = (answers[:, 0] for answers in refit.fold(train, train, test))
        fits.append(q2_f2(refit.y[train], own))
        held_out.append([refit.y[test], other])
    return q2_f2(*np.hstack(held_out)), float(np.mean(fits))
