"""The applicability domain: which rows resemble those that a model has learned."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.utils import check_random_state

from skqspr import chem
from skqspr._base import Estimator
from skqspr._scaling import mean_and_scale, standardize

Array = NDArray[Any]

_NEIGHBOURS = 3
_MOST_REFERENCES = 4000
# An element is rare in fewer than 3, or else 2, compounds, unless that rules out more
# than this share of the training rows.
_RARE_BELOW = {3: 0.06, 2: 0.11, 1: 1.0}
# The limits of distance and of expected error divide what is left of this share.
_SHARE_OUTSIDE, _TAILS = 0.11, (0.01, 0.025)
# Kinds of carbon compound that distance alone does not tell from inorganic ones, and
# the share of the training rows that it takes to cover each.
_ORGANIC_KINDS = {
    "organic": 0.05,
    "like an organic salt or organometallic": 0.02,
    "like an organic compound without hydrogen": 0.02,
}
_ORGANIC_ELEMENTS = ["H", "C", "N", "O", "F", "P", "S", "Cl", "Br", "I"]


def _organic_kinds(counts: csr_array) -> Array:
    """Mark the rows of each of `_ORGANIC_KINDS`, with shape (kinds, rows)."""
    usual = counts[:, [chem.SYMBOLS.index(s) for s in _ORGANIC_ELEMENTS]].toarray()
    hydrogen, carbon, nitrogen, oxygen = usual.T[:4]
    has_no_other = (usual > 0).sum(axis=1) == np.diff(counts.indptr)
    others = counts.sum(axis=1) - usual.sum(axis=1)
    is_carbonate = (oxygen >= 3 * carbon) & (hydrogen >= 4 * nitrogen)
    is_hydrocarbon = (hydrogen > 0) & (carbon > 0) & ~is_carbonate
    return np.array(
        [
            has_no_other & is_hydrocarbon,
            ~has_no_other & is_hydrocarbon & (carbon > 4.5 * others),
            has_no_other & (hydrogen == 0) & (carbon >= 2),
        ]
    )


def _distances(rows: Array, references: Array, neighbours: int) -> Array:
    """Return each row's root-mean-square distance from its nearest references."""
    k = min(neighbours, len(references))
    references = references.astype(np.float64)
    norms = (references**2).sum(axis=1)
    nearest = (rows**2).sum(axis=1)
    for start in range(0, len(rows), 512):
        squares = rows[start : start + 512] @ (-2 * references.T)
        squares += norms
        if k > 1:
            squares = np.partition(squares, k - 1, axis=1)[:, :k].mean(1, keepdims=True)
        nearest[start : start + 512] += squares.min(axis=1)
    return np.sqrt(np.maximum(nearest, 0))


class ApplicabilityDomain(Estimator):
    """Judge rows by their elements, distance from training and expected error.

    `AssessedRegressor` fits one as its `domain_`. Its limits are set so that about
    nine training rows in ten, or more, are inside while they are held out.

    Parameters
    ----------
    summarize : bool, default=False
        Keep the centres of clusters of three rows or more, and no row itself.
    random_state : int, RandomState or None, default=None
    """

    element_compounds_: Array | None

    def __init__(self, summarize: bool = False, random_state: Any = None) -> None:
        self.summarize = summarize
        self.random_state = random_state

    def _references(self, rows: Array) -> Array:
        rng = check_random_state(self.random_state)
        if not self.summarize:
            return rows[rng.permutation(len(rows))[:_MOST_REFERENCES]].astype(
                np.float32
            )
        from sklearn.cluster import KMeans

        clusters = KMeans(len(rows) // 5, random_state=rng).fit(rows)
        is_large = np.bincount(clusters.labels_) >= 3
        return clusters.cluster_centers_[is_large].astype(np.float32)

    def fit(
        self,
        X: Array,
        counts: csr_array | None,
        groups: Array,
        splits: Sequence[tuple[Array, Array]],
    ) -> Self:
        """Learn the domain from features, element counts and the held-out folds."""
        self.mean_, self.scale_ = mean_and_scale(
            np.where(np.isfinite(X), X, np.ma.masked_invalid(X).mean(axis=0).filled(0))
        )
        # Any change in a column that was constant is a long way out.
        tiny = 1e-3 * np.maximum(np.abs(self.mean_), 1)
        self.scale_ = np.where(self.scale_ > 0, self.scale_, tiny)
        rows = self.standardize(X)
        self.held_out_distances_ = np.empty(len(rows))
        for train, test in splits:
            self.references_ = self._references(rows[train])
            self.held_out_distances_[test] = self.distances(rows[test])
        self.references_ = self._references(rows)
        self.element_compounds_, rare = None, 0.0
        if counts is not None:
            rare = self._count_elements(
                counts, np.unique(groups, return_inverse=True)[1]
            )
        self.tail_ = float(np.clip((_SHARE_OUTSIDE - rare) / 2, *_TAILS))
        limit = np.quantile(self.held_out_distances_, 1 - self.tail_)
        self.limit_ = max(float(limit), 1e-3)
        return self

    def _count_elements(self, counts: csr_array, groups: Array) -> float:
        """Learn what is rare, and return the share of rows that this rules out."""
        entries = [groups.repeat(np.diff(counts.indptr)), counts.indices]
        compounds = np.bincount(
            np.unique(entries, axis=1)[1], minlength=counts.shape[1]
        )
        # A row's own group does not count, as it would not for a new compound.
        others = np.minimum.reduceat(compounds[counts.indices], counts.indptr[:-1]) - 1
        self.element_compounds_ = compounds
        kinds = _organic_kinds(counts)
        self.covers_organic_ = kinds.mean(axis=1) >= list(_ORGANIC_KINDS.values())
        is_uncovered = kinds[~self.covers_organic_].any(axis=0)
        outside = {n: float(np.mean(is_uncovered | (others < n))) for n in _RARE_BELOW}
        self.rare_below_ = next(n for n in outside if outside[n] <= _RARE_BELOW[n])
        return outside[self.rare_below_]

    def limit_errors(self, held_out_sizes: Array) -> None:
        """Learn how large an expected error is still usual."""
        tail, median = np.quantile(held_out_sizes, [1 - self.tail_, 0.5])
        self.error_limit_ = float(max(tail, 2 * median))

    def standardize(self, X: Array) -> Array:
        """Scale features as in training. A missing value counts as the mean."""
        rows = standardize(X, self.mean_, self.scale_)
        return np.clip(np.where(np.isnan(rows), 0, rows), -1e6, 1e6, out=rows)

    def distances(self, rows: Array) -> Array:
        """Return how far standardized rows lie from the training rows."""
        return _distances(rows, self.references_, 1 if self.summarize else _NEIGHBOURS)

    def reasons(
        self, distances: Array, error_sizes: Array, counts: csr_array | None
    ) -> Array:
        """Say in words why each row is outside the domain, or "" if it is inside."""
        reasons = np.full(len(distances), "", dtype=object)
        if counts is not None and self.element_compounds_ is not None:
            is_rare = self.element_compounds_[counts.indices] < self.rare_below_
            row_of = np.arange(len(reasons)).repeat(np.diff(counts.indptr))
            for element in np.unique(counts.indices[is_rare]):
                symbol, seen = chem.SYMBOLS[element], self.element_compounds_[element]
                reasons[row_of[counts.indices == element]] += (
                    f"{symbol} is rare in training (compounds: {seen}); "
                    if seen
                    else f"{symbol} is unseen in training; "
                )
            uncovered = _organic_kinds(counts) & ~self.covers_organic_[:, None]
            for kind, rows in zip(_ORGANIC_KINDS, uncovered, strict=True):
                reasons[rows] += f"it looks {kind}, unlike the training compounds; "
        for row in np.flatnonzero(distances > self.limit_):
            times = distances[row] / self.limit_
            reasons[row] += (
                f"far from the training set ({times:.2f} times the distance limit); "
            )
        reasons[error_sizes > self.error_limit_] += "the model is unusually unsure"
        return np.array([reason.removesuffix("; ") for reason in reasons], dtype=object)
