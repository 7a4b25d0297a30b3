"""Which columns the members see, how much each counts, and their scaling."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from sklearn.utils import check_scalar

from skqspr._base import Estimator
from skqspr._checks import check_choice
from skqspr._scaling import fill_gaps, mean_and_scale, standardize
from skqspr._types import Array, Floats, Integers

Blocks = Sequence[tuple[str, int]]

# These say what a structure is made of, and members also try them alone.
PARTS = "shares", "counts"
_KINDS = "descriptors", *PARTS
_MOST_DEVIATIONS = 5
# Below this share the square root is nearly straight, so a trace moves it by a trace.
_TRACE = 1e-3
# Of a long fingerprint, only the counts that vary most are worth their time.
_MOST_COUNTS = 512
_ROWS_TO_RANK = 10_000
# Measured columns are repeated until together they reach this share of the width, or
# each reaches the second share.
_EMPHASIS, _MOST_EMPHASIS = 1 / 4, 1 / 64


def column_kinds(blocks: Blocks | None, width: int) -> Array:
    """Name each column's kind. Blocks that are too wide describe another table."""
    kinds = []
    for kind, size in blocks or ():
        check_choice(kind, "The kind of a block", _KINDS)
        check_scalar(size, "The width of a block", (int, np.integer), min_val=0)
        kinds += [kind] * size
    if not 0 < len(kinds) <= width:
        kinds = ["descriptors"] * width
    return np.array(kinds + ["measured"] * (width - len(kinds)))


def emphasis(kinds: Array) -> Integers:
    """Return how many times each column counts."""
    is_measured = kinds == "measured"
    each = min(_EMPHASIS / max(is_measured.sum(), 1), _MOST_EMPHASIS)
    return np.where(is_measured, max(round(each * len(kinds)), 1), 1)


class RankBlend(Estimator):
    """Average each column with its rank, so that dense ranges are spread out.

    Unlike `QuantileTransformer` it is continuous at ties, where a rounding error
    would otherwise move a row across the whole tie.
    """

    def fit(self, X: Array) -> Self:
        levels = np.linspace(0, 1, 65)
        self.knots_, self.ranks_ = [], []
        for column in np.quantile(X, levels, axis=0).T.round(4):
            knots, tie = np.unique(column, return_inverse=True)
            ranks = np.bincount(tie, levels) / np.bincount(tie)
            self.knots_.append(knots)
            self.ranks_.append((ranks - 0.5) / max(ranks[tie].std(), 0.1))
        return self

    def transform(self, X: Array) -> Array:
        ranks = list(map(np.interp, X.T, self.knots_, self.ranks_))
        return (X + np.transpose(ranks)) / 2


class Columns(Estimator):
    """Standardize and clip the columns that vary.

    Output `i` comes from input `sources_[i]`. Where `is_flag_[i]`, it says whether
    that input has a gap; elsewhere a gap takes the mean. Where `is_root_[i]`, it is
    a square root, which spreads out the small shares.
    """

    def fit(self, X: Floats, kinds: Array) -> Self:
        gapped = np.flatnonzero(np.isnan(X).any(axis=0))
        sources = self.sources_ = np.append(np.arange(X.shape[1]), gapped)
        is_flag = self.is_flag_ = np.arange(len(sources)) >= X.shape[1]
        is_root = self.is_root_ = (kinds[sources] == "shares") & ~is_flag
        table = fill_gaps(self._unscaled(X))
        mean, scale = mean_and_scale(table)
        is_kept = scale > 0
        counts = np.flatnonzero(kinds == "counts")
        is_kept[counts[np.argsort(-scale[counts], stable=True)[_MOST_COUNTS:]]] = False
        kept = np.flatnonzero(is_kept) if is_kept.any() else np.array([0])
        # Clipping would give all amounts of a rare element one value.
        least = np.ptp(table[:, is_root], axis=0) / _MOST_DEVIATIONS
        scale[is_root] = np.maximum(scale[is_root], least)
        self.sources_, self.mean_, self.scale_ = sources[kept], mean[kept], scale[kept]
        self.is_flag_, self.is_root_ = is_flag[kept], is_root[kept]
        self.blend_ = RankBlend().fit(self.clipped(X[:: 1 + len(X) // _ROWS_TO_RANK]))
        return self

    def _unscaled(self, X: Floats) -> Floats:
        table = X.take(self.sources_, axis=1)
        table[:, self.is_flag_] = np.isnan(table[:, self.is_flag_])
        table[:, self.is_root_] = np.sqrt(np.abs(table[:, self.is_root_]) + _TRACE)
        return table

    def clipped(self, X: Floats) -> Floats:
        table = standardize(self._unscaled(X), self.mean_, self.scale_)
        table[np.isnan(table)] = 0
        return np.clip(table, -_MOST_DEVIATIONS, _MOST_DEVIATIONS, out=table)

    def blended(self, clipped: Floats) -> Floats:
        """Blend the clipped columns with their ranks, but for the square roots."""
        return np.where(self.is_root_, clipped, self.blend_.transform(clipped))
