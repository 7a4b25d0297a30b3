"""Choosing the number of terms by a cross-validation that repeats the search."""

import math
from itertools import takewhile

import numpy as np
from joblib import effective_n_jobs

from .._parallel import progress, run_tasks
from .._splits import Fold
from .._types import Floats, Integers
from ._least_squares import least_squares
from ._problem import RESOLUTION, UsableColumns
from ._search import Search

# A size is given up once a fold's search takes this many nominal nanoseconds.
_QUICK_WORK = 5e8
_PATIENCE = 3


def _squared_error(
    X: Floats,
    y: Floats,
    fold: Fold,
    table: UsableColumns,
    n_terms: int,
    limits: tuple[int | None, float, float],
) -> float:
    """Choose and fit on a fold's training rows, and sum the errors on its other rows.

    The result is NaN if this many terms are out of reach.
    """
    train, test = fold
    search = Search(table, n_terms, 1)
    if search.n_terms < n_terms or n_terms > len(train) - 2:
        return math.nan
    subsets = search.run(*limits)
    if subsets is None:
        return math.nan
    X = X[:, subsets[0]]
    fit = least_squares(X[train], y[train])
    return float(np.square(y[test] - X[test] @ fit.coef - fit.intercept).sum())


def choose_n_terms(
    X: Floats,
    y: Floats,
    include: Integers,
    folds: list[Fold],
    sizes: range,
    *,
    is_quick: bool,
    max_seconds: float,
    n_jobs: int | None,
) -> tuple[int, dict[str, np.ndarray]]:
    """Return the best of `sizes`, and the error of each size that was tried."""
    scale = float(np.abs(y).max()) or 1.0
    y = y / scale
    tables = [(fold, UsableColumns(X[fold[0]], y[fold[0]], include)) for fold in folds]
    n_tested = sum(len(test) for _, test in folds)
    best, errors = sizes.start, {}
    for size in progress(sizes, label="Choosing the number of terms"):
        # Only searches of bounded work may leave the thread that Ctrl-C reaches.
        is_bounded = is_quick and size > sizes.start
        outer_jobs, inner_jobs = (n_jobs, 1) if is_bounded else (1, n_jobs)
        limits = inner_jobs, max_seconds, _QUICK_WORK if is_bounded else math.inf
        tasks = [(X, y, *table, size, limits) for table in tables]
        results = run_tasks(_squared_error, tasks, outer_jobs, threads=True)
        if effective_n_jobs(outer_jobs) > 1:
            results = iter(list(results))  # joblib warns if it is left half way.
        sums = list(takewhile(math.isfinite, results))
        if len(sums) < len(folds):
            break
        errors[size] = sum(sums) / n_tested
        # A gain at the level of rounding does not pay for another term.
        if errors[size] < errors[best] - RESOLUTION * y.var():
            best = size
        if size - best >= _PATIENCE:
            break
    rmse = np.sqrt(list(errors.values())) * scale
    return best, {"n_terms": np.array(list(errors)), "rmse": rmse}
