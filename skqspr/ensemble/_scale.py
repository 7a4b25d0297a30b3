"""The scale on which a target is learned."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from skqspr._base import Estimator
from skqspr._scaling import mean_and_scale, standardize
from skqspr._types import Array, Floats

# A logarithm is for a target whose 1st and 99th percentiles are this far apart,
_LEAST_SPAN = 1000
# whose square root still has a long upper tail, and which is seldom zero.
_LEAST_SKEW_OF_ROOT = 1.0
_MOST_ZEROS = 0.1
# A square root evens out the errors of a target that is more skewed than this.
_LEAST_SKEW = 0.5


class Logarithm(Estimator):
    """The natural logarithm of a target plus `shift_`, which makes room for zeros."""

    def fit(self, y: Floats) -> Self:
        self.shift_ = 0.0 if y.min() > 0 else float(np.quantile(y[y > 0], 0.01))
        return self

    def transform(self, y: ArrayLike) -> Floats:
        return np.log(np.add(y, self.shift_))

    def inverse_transform(self, y: ArrayLike) -> Floats:
        return np.maximum(np.exp(y) - self.shift_, 0)


def spans_orders(y: Floats, weight: Floats) -> bool:
    """Say whether a target is better learned as its logarithm."""
    if y.min() < 0 or np.average(y == 0, weights=weight) > _MOST_ZEROS:
        return False
    low, high = np.quantile(
        y[y > 0], [0.01, 0.99], weights=weight[y > 0], method="inverted_cdf"
    )
    return high / _LEAST_SPAN > low and _skew(np.sqrt(y), weight) > _LEAST_SKEW_OF_ROOT


def root_floor(y: Array, weight: Floats) -> float | None:
    """Return the value above which to take a square root, if the target needs one."""
    if _skew(y, weight) <= _LEAST_SKEW:
        return None
    return float(y.min() - 0.05 * mean_and_scale(y, weight)[1])


def _skew(y: Floats, weight: Floats) -> float:
    return np.average(standardize(y, *mean_and_scale(y, weight)) ** 3, weights=weight)
