"""The rows that members learn from, their folds, and weights from held-out answers."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls
from scipy.special import softmax

from skqspr._types import Array, Floats, Integers

N_FOLDS = 5
# Further folds are not scored once this many rows have been held out.
_ENOUGH_HELD_OUT = 2000
_FEWEST_GROUPS = 10
# A member's weight falls with this power of its error, or less on very few rows.
_SHARPNESS = 10
# Least squares are drawn towards equal weights, as if by this many rows.
_ROWS_OF_DOUBT = 30
_ROUNDING = 1e-12
# A lighter member is not worth its time and its bytes.
_LEAST_WEIGHT = 0.06


class Rows(NamedTuple):
    """Standardized rows. A negative fold is not scored."""

    X: Array
    y: Floats
    weight: Floats
    fold: Integers

    def take(self, rows: Array) -> "Rows":
        return Rows(self.X[rows], self.y[rows], self.weight[rows], self.fold[rows])

    def tests(self) -> Iterator[Array]:
        """Yield a mask of each fold's rows."""
        return (self.fold == fold for fold in np.unique(self.fold[self.fold >= 0]))


class Settings(NamedTuple):
    """How a member learns. Each column counts `repeats` times."""

    repeats: Array
    effort: float
    is_robust: bool
    rng: np.random.Generator


def label_equal_rows(X: Array) -> tuple[Integers, Integers]:
    """Return the first of each set of equal rows, and the number of each row's set."""
    table = np.ascontiguousarray(X + 0.0)  # Adding turns -0 into 0.
    keys = table.view(f"V{table[0].nbytes}").ravel()
    return np.unique(keys, return_index=True, return_inverse=True)[1:]


def merge_copies(
    X: Floats, targets: Floats, weight: Floats
) -> tuple[Integers, Floats, Array]:
    """Return one of each set of equal rows, its mean targets and its total weight.

    They are sorted, so a weight of 2 equals a repeated row, and 0 an absent one.
    """
    used = np.flatnonzero(weight)
    first, copy_of = label_equal_rows(X[used])
    totals = np.bincount(copy_of, weight[used])
    means = np.zeros((len(first), targets.shape[1]))
    np.add.at(means, copy_of, targets[used] * (weight[used] / totals[copy_of])[:, None])
    return used[first], means, totals


def deal_folds(labels: Integers, rng: np.random.Generator) -> Integers:
    """Give each row its group's fold. With too few groups, none is scored."""
    if labels.max() < _FEWEST_GROUPS - 1:
        return -1 - np.arange(len(labels))
    n_folds = max(N_FOLDS, len(labels) // (2 * _ENOUGH_HELD_OUT))
    fold = rng.permutation(labels.max() + 1)[labels] % n_folds
    last = np.searchsorted(np.bincount(fold).cumsum(), _ENOUGH_HELD_OUT)
    return np.where(fold <= last, fold, -1 - fold)


def weigh(errors: Floats, weight: Floats, is_robust: bool) -> Floats:
    """Return the members' weights, from errors of shape (members, rows, targets).

    Each is weighted by its own absolute error, or else all by the squared error of
    their mean, which also favours those that err differently.
    """
    n_members, n_rows, _ = errors.shape
    if is_robust or not errors.any():
        sizes = np.log(np.abs(errors).sum(axis=2) @ weight + _ROUNDING)
        weights = softmax(-min(_SHARPNESS, n_rows**0.5) * sizes)
    else:
        table = (errors * np.sqrt(weight)[:, None]).reshape(n_members, -1).T
        table /= np.linalg.norm(table)
        doubt = np.diag(
            np.linalg.norm(table, axis=0) * (_ROWS_OF_DOUBT / n_rows) ** 0.5
        )
        # The last equation fixes only the scale of the weights.
        system = np.vstack([table, doubt, np.ones(n_members)])
        weights = nnls(system, np.append(np.zeros(len(system) - 1), 1))[0]
    weights[weights < _LEAST_WEIGHT * weights.sum()] = 0
    return weights / weights.sum()
