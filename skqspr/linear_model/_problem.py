"""A table, prepared for the subset search."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lstsq, solve_triangular

from .._lanes import padded
from .._types import Floats, Integers
from ._least_squares import unit_columns

# A subset is dependent if one of its columns has a larger variance inflation factor.
MAX_INFLATION = 1e12
# Scores count the residual sum of squares in this share of the total sum of squares.
RESOLUTION = 1e-12
MAX_COLUMNS = 5000

_MAX_COLUMNS_FACTORED = 1500
_MAX_FLOATS_FOR_BOUNDS = 5e7
_RIDGE_ROOT = 5e-10
_EPS = np.finfo(np.float64).eps


class Problem(NamedTuple):
    """What the kernels need to know of p centred unit columns and a target."""

    # (p + 1, length): the columns, then the target, in any orthonormal basis.
    vectors: Floats
    # (p + 2, p): products of the columns, then with the target, then the diagonal.
    gram: Floats
    # The target's sum of squares, lowered like the diagonal of `gram`.
    total: float
    # (p, p): a root of the inverse Gram matrix; no rows if bounds cannot help.
    duals: Floats
    # The coefficients and residual sum of squares of the fit on all columns.
    coef: Floats
    bound: float
    # How far a bound may be too high.
    slack: float
    # The score of the fit on all columns, which no subset can beat.
    floor: int
    n_rows: int


def _distinct(unit: Floats, order: Integers) -> Integers:
    """Keep those of `order` that are neither constant nor a copy of an earlier one."""
    tolerance = 1e-11
    probe = np.random.default_rng(0).standard_normal(len(unit))
    # Copies have the same projection, so only those few columns are compared.
    keys = np.abs(probe @ unit) / np.linalg.norm(probe)
    kept = np.zeros(unit.shape[1], dtype=bool)
    for j in order[np.count_nonzero(unit, axis=0)[order] > 0]:
        kept[j] = not any(
            np.linalg.norm(unit[:, j] - sign * unit[:, i]) < tolerance
            for i in np.flatnonzero(kept & (np.abs(keys - keys[j]) < tolerance))
            for sign in (1, -1)
        )
    return np.flatnonzero(kept)


def _triangle(tall: Floats) -> Floats:
    return np.asarray(np.linalg.qr(tall, mode="r"))


def _fit_on_all(vectors: Floats, n_terms: int) -> tuple[Floats, Floats, float, float]:
    """Return a problem's `duals`, `coef`, `bound` and `slack`.

    A minute ridge keeps the fit defined, and the bound tight, when columns are
    dependent. Only roots are formed, so it can lie far below the Gram matrix's
    rounding. The slack covers what the ridge adds to any independent subset.
    """
    p = len(vectors) - 1
    r = _triangle(np.vstack([vectors.T, _RIDGE_ROOT * np.eye(p + 1)]))
    duals = solve_triangular(r[:p, :p], np.eye(p), check_finite=False)
    inflation = np.square(duals).sum(axis=1)
    ridge = _RIDGE_ROOT**2 * min(n_terms * MAX_INFLATION, inflation.sum())
    slack = ridge + _EPS * (4 * np.sqrt(inflation.max()) + 8 * p)
    return padded(duals), duals @ r[:p, p], float(r[p, p] ** 2), float(slack)


def _independent(vectors: Floats, first: Integers, count: int) -> Integers:
    """Extend `first` to at most `count` columns, each as new as possible."""
    rest, picked = vectors[:-1].copy(), list(first)
    for step in range(count):
        left = np.einsum("ij,ij->i", rest, rest)
        if step == len(picked):
            picked.append(left.argmax())
        j = picked[step]
        if left[j] * MAX_INFLATION < 1:
            return np.array(picked[:step], dtype=np.int64)
        rest -= np.outer(rest @ rest[j] / left[j], rest[j])
    return np.array(picked, dtype=np.int64)


class UsableColumns:
    """A table's distinct columns, ready to be searched for any number of terms.

    Attributes
    ----------
    columns : ndarray of int
        Their positions in `X`. Other indices here count within these.
    include : ndarray of int
        The columns that every subset holds.
    """

    def __init__(self, X: Floats, y: Floats, include: Integers) -> None:
        self.n_rows, p = X.shape
        unit = unit_columns(X)[0]
        self.columns = _distinct(unit, np.r_[include, np.delete(np.arange(p), include)])
        self.include = np.flatnonzero(np.isin(self.columns, include))
        p = len(self.columns)
        if p > MAX_COLUMNS:
            raise ValueError(
                f"X has {p:,} distinct columns, but the search takes at most "
                f"{MAX_COLUMNS:,}. Filter them first, with SelectKBest for example."
            )
        both = np.column_stack([unit[:, self.columns], unit_columns(y[:, None])[0]])
        self.floor = 0
        if 0 < p <= _MAX_COLUMNS_FACTORED:
            if self.n_rows > p + 1:
                both = _triangle(both)
            A, b = both[:, :p], both[:, p]
            # The tolerance keeps rounding noise from passing for a direction.
            coef = lstsq(A, b, cond=1e-13, lapack_driver="gelsy", check_finite=False)[0]
            self.floor = round(np.square(b - A @ coef).sum() / RESOLUTION)
        self.vectors = padded(both.T)
        self._products = self.vectors @ self.vectors.T

    def independent(self, n_terms: int) -> Integers:
        """Find `n_terms` independent columns, or as many as there are."""
        count = max(min(n_terms, len(self.columns)), len(self.include))
        return _independent(self.vectors, self.include, count)

    def problem(self, n_terms: int) -> Problem:
        """Prepare the search for subsets of `n_terms` columns."""
        p, products = len(self.columns), self._products
        # Lowering the diagonal by more than elimination can err keeps every residual
        # that the Gram matrix gives below the true one, so it never hides a subset.
        diagonal = products.diagonal() - 1e-15 * (n_terms + 1)
        gram = padded(np.vstack([products[:, :p], diagonal[:p]]))
        np.fill_diagonal(gram[:p, :p], diagonal[:p])
        bounds = np.empty((0, 0)), np.zeros(p), 0.0, 0.0
        if (
            n_terms - len(self.include) > 3
            and p <= min(_MAX_COLUMNS_FACTORED, 2 * self.n_rows)
            and n_terms * p * p <= _MAX_FLOATS_FOR_BOUNDS
        ):
            bounds = _fit_on_all(self.vectors, n_terms)
        total = float(diagonal[p])
        return Problem(self.vectors, gram, total, *bounds, self.floor, self.n_rows)
