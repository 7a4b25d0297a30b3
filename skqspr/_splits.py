"""The splits that a learner makes inside `fit`, with each group kept whole."""

import warnings
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.model_selection import GroupKFold, KFold, check_cv

from ._types import Array, Integers

Fold = tuple[Integers, Integers]


def group_codes(groups: ArrayLike | None, n_rows: int) -> Integers:
    """Number the groups from 0, in the order of their first rows.

    With no groups, or a single one that no split could keep whole, each row is its own.
    """
    labels = np.arange(n_rows) if groups is None else np.ravel(groups)
    if len(labels) != n_rows:
        raise ValueError(f"groups has {len(labels)} labels, but X has {n_rows} rows.")
    codes = pd.factorize(labels, use_na_sentinel=False)[0]
    return codes if codes.any() else np.arange(n_rows)


def hold_out(
    codes: Integers, n_rows: int, rng: np.random.Generator | np.random.RandomState
) -> NDArray[np.bool_]:
    """Mark random groups of at most `n_rows` rows in all, or else the smallest one."""
    sizes = np.bincount(codes).tolist()
    is_held = np.zeros(len(sizes), dtype=bool)
    for group in np.argsort(rng.permutation(len(sizes))).tolist():
        if sizes[group] <= n_rows:
            is_held[group] = True
            n_rows -= sizes[group]
    if not is_held.any():
        is_held[np.argmin(sizes)] = True
    return is_held[codes]


def called_folds(cv: Any, X: Any, y: Any, groups: ArrayLike | None) -> list[Fold]:
    """Call a splitter as scikit-learn does, and return its folds as positions."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The groups parameter is ignored")
        given = list(check_cv(cv).split(X, y, groups))
    rows = np.arange(len(X if groups is None else np.ravel(groups)))
    return [(rows[train], rows[test]) for train, test in given]  # They may be masks.


def without_copies(folds: list[Fold], groups: Array) -> list[Fold]:
    """Take from each fold's training rows the groups that it tests."""
    return [(a[~np.isin(groups[a], groups[b])], b) for a, b in folds]


def inner_folds(
    cv: Any, X: Array, y: Array, groups: ArrayLike | None, *, shuffle: bool = False
) -> list[Fold]:
    """Return (train, test) rows, where no fold trains on a group that it tests.

    A splitter that ignores groups loses those training rows. If that is over half of
    a fold's, or if `cv` is a number, whole groups are dealt into as many folds.
    """
    codes = group_codes(groups, len(X))
    n_groups = codes.max() + 1
    if cv is None or isinstance(cv, Integral):
        n_folds = min(5 if cv is None else int(cv), n_groups)
        if n_groups == len(X):
            plain = KFold(n_folds, shuffle=shuffle, random_state=0 if shuffle else None)
            return list(plain.split(X))
    else:
        folds = called_folds(cv, X, y, groups)
        if n_groups == len(X):
            return folds
        purged = without_copies(folds, codes)
        pairs = zip(purged, folds, strict=True)
        if all(2 * len(kept) >= len(train) for (kept, _), (train, _) in pairs):
            return purged
        n_folds = min(max(len(folds), 2), n_groups)
    return list(GroupKFold(n_folds).split(X, y, codes))
