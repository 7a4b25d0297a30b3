"""The rows that members learn from, their folds, and weights from held-out answers."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from skqspr._types import Array, Floats, Integers

_N_FOLDS = 5
# Further folds are not scored once this many rows have been held out.
_ENOUGH_HELD_OUT = 2000
_FEWEST_GROUPS = 10
# A member's weight falls with this power of its error, or less on very few rows.
_SHARPNESS = 10
# A lighter member is not worth its time and its bytes.
_LEAST_WEIGHT = 0.06


class Rows(NamedTuple):
    """Standardized rows. The fold -1 is never held out."""

    X: Array
    y: Floats
    weight: Floats
    fold: Integers

    def take(self, rows: Array) -> "Rows":
        return Rows(self.X[rows], self.y[rows], self.weight[rows], self.fold[rows])

    def tests(self) -> Iterator[Array]:
        """Yield a mask of each fold's rows."""
        return (self.fold == fold for fold in np.unique(self.fold[self.fold >= 0]))


def label_equal_rows(X: Array) -> tuple[Integers, Integers]:
    """Return the first of each set of equal rows, and each row's set, in any order."""
    table = np.ascontiguousarray(X + 0.0)  # Adding turns -0 into 0.
    keys = table.view(f"V{table[0].nbytes}").ravel()
    return np.unique(keys, return_index=True, return_inverse=True)[1:]


def deal_folds(labels: Integers, rng: np.random.Generator) -> Integers:
    """Give each row its group's fold. Too few groups give no folds at all."""
    if labels.max() < _FEWEST_GROUPS - 1:
        return np.full(len(labels), -1)
    n_folds = max(_N_FOLDS, len(labels) // (2 * _ENOUGH_HELD_OUT))
    fold = rng.permutation(labels.max() + 1)[labels] % n_folds
    last = np.searchsorted(np.bincount(fold).cumsum(), _ENOUGH_HELD_OUT)
    return np.where(fold <= last, fold, -1)


def weigh(errors: Floats, weight: Floats) -> Floats:
    """Return the members' weights from their errors, of shape (n_members, n_rows)."""
    sizes = np.log(np.abs(errors) @ weight + np.finfo(float).tiny)
    weights = softmax(-min(_SHARPNESS, len(weight) ** 0.5) * sizes)
    weights[weights < _LEAST_WEIGHT] = 0
    return weights / weights.sum()
