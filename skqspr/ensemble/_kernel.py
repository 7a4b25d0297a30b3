"""Kernel ridge regression that learns how much each column counts."""

from typing import Any

import numpy as np
from scipy.linalg import cho_factor, cho_solve, lapack
from sklearn.utils import gen_batches

from skqspr._base import Estimator
from skqspr._grow import grow_forest
from skqspr._types import Array, Floats

from ._distances import column_sums, distances
from ._rows import Rows, Settings
from ._trend import fit_trend, held_out_trend

# The cost of one kernel grows with the cube of its rows, so longer tables are halved.
_MOST_ROWS = 2000
# Each half also learns from this share of the table beyond the middle. The share falls
# with the square root of the rows, so that the cost stays near linear.
_OVERLAP = 0.1
_TREES_TO_START = 24
# At the start: the kernel's length in mean distances, and the noise in its variances.
_LENGTH, _NOISE = 0.7, 0.01
# Less noise than this could break a factorization in single precision.
_LEAST_NOISE, _MOST_NOISE = 1e-3, 1e6
# One round overshoots the plain update by this power, in place of a second round.
_STRIDE = 1.6
# Evidence smaller than this hardly moves a column's weight.
_DOUBT = 0.1
_MOST_CHANGE = 4
# A row that misses by more deviations than this is taken to be noisier.
_ORDINARY_MISS = 1.5
_DISTANCES_AT_ONCE = 2**19


class LaplacianKernel(Estimator):
    """A sum of `exp(-distance)` to stored rows, in a weighted city-block metric.

    The last column is the product of the others with `slopes_`.
    """

    def predict(self, X: Array) -> Floats:
        precision = np.result_type(self.vectors_, np.float32)
        table = np.column_stack([X, X @ self.slopes_])
        scaled = (table * self.weights_).astype(precision, order="C")
        vectors = self.vectors_.T.astype(precision, order="C")
        sums = np.empty(len(X))
        for rows in gen_batches(len(X), _DISTANCES_AT_ONCE // (len(self.coef_) + 1)):
            apart = distances(scaled[rows], vectors, False)
            sums[rows] = np.exp(-apart, dtype=np.float64) @ self.coef_
        return sums + self.intercept_

    def _migrate(self, state: dict[str, Any], version: int) -> dict[str, Any]:
        return state | {
            "slopes_": np.zeros(len(state["weights_"])),
            "weights_": np.append(state["weights_"], 0),
            "vectors_": np.pad(state["vectors_"], [(0, 0), (0, 1)]),
        }


class Halves(Estimator):
    """A model on each side of a plane. One fades into the other between `ends_`."""

    def predict(self, X: Array) -> Floats:
        second = np.interp(X @ self.direction_, self.ends_, [0, 1])
        sums = np.zeros(len(X))
        for half, share in zip(self.halves_, (1 - second, second), strict=True):
            if (rows := share > 0).any():
                sums[rows] += share[rows] * half.predict(X[rows])
        return sums


def fit_kernel(rows: Rows, how: Settings) -> tuple[LaplacianKernel | Halves, Floats]:
    """Return a kernel, or overlapping kernels for the parts of a long table."""
    if len(rows.y) > _MOST_ROWS:
        return _fit_halves(rows, how)
    coef, intercept = fit_trend(rows, how.repeats)
    trend = held_out_trend(rows, how.repeats)
    rows = rows._replace(X=np.column_stack([rows.X, trend - intercept]))
    scales = _importances(rows, np.append(how.repeats, 1), how.rng)
    spread = np.abs(rows.X - how.rng.permutation(rows.X)).mean(axis=0) @ scales
    model, held_out = _fit_one(rows, scales / (_LENGTH * spread or 1), how)
    model.slopes_ = coef
    return model, held_out


def _importances(rows: Rows, repeats: Array, rng: np.random.Generator) -> Floats:
    _, gains = grow_forest(*rows[:3], _TREES_TO_START, rng, repeats=repeats)
    return np.sqrt(gains * repeats)


def _fit_halves(rows: Rows, how: Settings) -> tuple[Halves, Floats]:
    """Cut the table across the direction in which its important columns vary most."""
    model, n_rows = Halves(), len(rows.y)
    sample = rows.take(how.rng.permutation(n_rows)[:_MOST_ROWS])
    scales = _importances(sample, how.repeats, how.rng)
    covariance = np.atleast_2d(np.cov(sample.X * scales, rowvar=False))
    model.direction_ = np.linalg.eigh(covariance)[1][:, -1] * scales
    places = rows.X @ model.direction_
    order = np.argsort(places, stable=True)
    n_alone = n_rows // 2 - round(_OVERLAP * (n_rows * _MOST_ROWS) ** 0.5)
    ends = [n_alone, n_rows - n_alone - 1]
    model.ends_, model.halves_ = places[order[ends]], []
    fading, held_out = np.interp(range(n_rows), ends, [0, 1]), np.zeros(n_rows)
    for part, share in (np.s_[:-n_alone], 1 - fading), (np.s_[n_alone:], fading):
        half, answers = fit_kernel(rows.take(order[part]), how)
        model.halves_.append(half)
        held_out[order[part]] += share[part] * answers
    return model, held_out


def _fit_one(
    rows: Rows, scales: Floats, how: Settings
) -> tuple[LaplacianKernel, Floats]:
    """Fit a Gaussian process, by MacKay's updates of its column weights and noise.

    The evidence has a term that rewards fit and one that charges for freedom. Each
    setting is multiplied by the ratio of their slopes, which is 1 at the maximum.
    """
    model = LaplacianKernel()
    model.intercept_ = np.average(rows.y, weights=rows.weight)
    y = (rows.y - model.intercept_).astype(np.float32)
    noise = usual_noise = _NOISE / rows.weight
    n_rounds = max(round(how.effort), 1)
    for _ in range(n_rounds):
        vectors, K, factor = _factorize(rows.X * scales, noise)
        coef = cho_solve(factor, y, check_finite=False)
        inverse = lapack.spotri(factor[0], overwrite_c=True)[0].T
        unit = coef * np.float32(np.sqrt(len(y) / max(coef @ y, 1e-20)))
        slopes = column_sums(vectors, np.outer(unit, unit) * K, inverse * K)
        fit, freedom = np.maximum(-slopes, 0) + _DOUBT
        scales = scales * _limited(fit / freedom) ** (1 + (_STRIDE - 1) / n_rounds)
        precision = np.diag(inverse)
        usual_noise = usual_noise * _limited(
            unit**2 @ usual_noise / (precision @ usual_noise)
        )
        excess = np.abs(unit) / np.sqrt(precision) / _ORDINARY_MISS - 1
        noise = usual_noise + how.is_robust * np.maximum(excess, 0) / (2 * precision)

    # A fold's errors have a closed form. They are those before the last update, which
    # has seen the fold's targets.
    held_out = np.zeros(len(y))
    for test in rows.tests():
        block = cho_factor(inverse[np.ix_(test, test)], lower=True)
        held_out[test] = rows.y[test] - cho_solve(block, coef[test])
    vectors, _, factor = _factorize(rows.X * scales, noise)
    model.weights_, model.vectors_ = scales, vectors.astype(np.float16)
    model.coef_ = cho_solve(factor, y, check_finite=False).astype(np.float64)
    return model, held_out


def _factorize(scaled: Floats, noise: Floats) -> tuple[Array, Array, Any]:
    """Return the rows as they are stored, the kernel's lower half and its factor."""
    vectors = scaled.astype(np.float16).astype(np.float32, order="C")
    K = np.exp(-distances(vectors, vectors.T.copy(), True))
    np.fill_diagonal(K, 1 + np.clip(noise, _LEAST_NOISE, _MOST_NOISE))
    return vectors, K, cho_factor(K.T, check_finite=False)


def _limited(ratio: Floats) -> Floats:
    return np.clip(ratio, 1 / _MOST_CHANGE, _MOST_CHANGE)
