"""Preparing one network's training rows: copies, held-out rows and scaling."""

from typing import Any, NamedTuple

import numpy as np

from skqspr._checks import check_weights
from skqspr._scaling import mean_and_scale, standardize
from skqspr._splits import group_codes, hold_out
from skqspr._types import Array

# "x_mean", "x_scale", "y_mean" and "y_scale"; during training, perhaps "whitening".
Scaling = dict[str, Array]

# Directions with under this share of the largest variance are not fully stretched.
_WHITENING_FLOOR = 0.01
# The deviation of whitened inputs. At 1, networks learn their rows by heart.
_WHITENED_DEVIATION = 0.4


class Rows(NamedTuple):
    """A table with its targets, weights and groups."""

    X: Array
    y: Array
    weight: Array
    group: Array

    @classmethod
    def of(cls, X: Array, y: Array, sample_weight: Any, groups: Any) -> "Rows":
        weight, codes = (
            check_weights(sample_weight, len(y)),
            group_codes(groups, len(y)),
        )
        return cls(X, y.astype(np.float64), weight, codes)

    def take(self, rows: Array) -> "Rows":
        return Rows(*(part[rows] for part in self))

    def merged(self) -> "Rows":
        """Merge and sort identical rows, so that a weight of 2 equals a repeat."""
        rows = self.take(self.weight > 0)
        table = np.ascontiguousarray(np.column_stack([rows.y, rows.X]))
        keys = table.view(f"V{table[0].nbytes}").ravel()
        _, first, copy_of = np.unique(keys, return_index=True, return_inverse=True)
        return rows.take(first)._replace(weight=np.bincount(copy_of, rows.weight))

    def split(self, fraction: float, seed: int) -> tuple["Rows", "Rows"]:
        """Return at least two rows to train on, and whole groups to validate on."""
        if (n := len(self.y)) < 3:
            return self, self
        n_held, rng = (
            np.clip(round(fraction * n), 1, n - 2),
            np.random.default_rng(seed),
        )
        is_held = hold_out(group_codes(self.group, n), n_held, rng)
        return self.take(~is_held), self.take(is_held)

    def scaling(self) -> Scaling:
        names = "x_mean", "x_scale", "y_mean", "y_scale"
        x, y = mean_and_scale(self.X, self.weight), mean_and_scale(self.y, self.weight)
        return dict(zip(names, map(np.asarray, (*x, *y)), strict=True))

    def whitening(self, scaling: Scaling) -> Array:
        """Return the symmetric matrix that decorrelates the standardized columns."""
        X = standardize(self.X, scaling["x_mean"], scaling["x_scale"])
        variances, axes = np.linalg.eigh(X.T * self.weight @ X / self.weight.sum())
        # A varying column gives a variance of 1 or more; with none, nothing changes.
        stretch = (variances + _WHITENING_FLOOR * max(variances[-1], 1)) ** -0.5
        deviation = np.sqrt(np.mean(variances * stretch**2)) or 1
        return axes * (stretch * _WHITENED_DEVIATION / deviation) @ axes.T

    def scaled(self, scaling: Scaling) -> tuple[Array, Array, Array]:
        """Return the inputs, targets and weights as the loss takes them."""
        X = standardize(self.X, scaling["x_mean"], scaling["x_scale"])
        if "whitening" in scaling:
            X = X @ scaling["whitening"]
        y = standardize(self.y, scaling["y_mean"], scaling["y_scale"])
        return X.astype(np.float32), y, self.weight / self.weight.mean()
