"""What the training rows cover: their chemistry, and the ranges of their numbers."""

from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np

from skqspr import chem
from skqspr._base import Estimator
from skqspr._types import Array, Floats, Integers

from ._groups import Splits

# The rows that fail a test, and what to say of them.
Findings = Iterable[tuple[Array, str]]

# An element is rare in fewer than 3, or else 2, compounds, unless that rules out more
# than this share of the training rows.
_RARE_BELOW = {3: 0.06, 2: 0.11, 1: 1.0}
# The share of the training rows that it takes to cover each of `chem.ORGANIC_KINDS`.
_ORGANIC_SHARES = 0.05, 0.02, 0.02
# Ions, salts and mixtures are each covered by this share or this number of rows.
_FORM_SHARE, _FORM_ROWS = 0.02, 50
# A range is stretched until it holds this share of held-out rows, but by no more than
# a twentieth for each column.
_SHARE_IN_RANGE, _MOST_MARGIN = 0.99, 0.05


def _heavy_atoms(column: chem.Structures) -> Floats:
    return column.counts @ (np.arange(len(chem.SYMBOLS)) > 0)


class Chemistry(Estimator):
    """The elements and kinds of compound in one column of structures.

    Attributes
    ----------
    element_compounds_ : ndarray of shape (118,)
        How many groups of training rows hold each element.
    share_outside_ : float
        The share of the training rows that would fail these tests while held out.
    """

    def fit(self, column: chem.Structures, groups: Integers) -> Self:
        counts = column.counts
        entries = [groups.repeat(np.diff(counts.indptr)), counts.indices]
        self.element_compounds_ = compounds = np.bincount(
            np.unique(entries, axis=1)[1], minlength=counts.shape[1]
        )
        kinds = chem.organic_kinds(counts)
        self.covers_organic_ = kinds.mean(axis=1) >= _ORGANIC_SHARES
        is_uncovered = kinds[~self.covers_organic_].any(axis=0)
        # A row's own group does not count, as it would not for a new compound.
        others = np.minimum.reduceat(compounds[counts.indices], counts.indptr[:-1]) - 1
        outside = {n: float(np.mean(is_uncovered | (others < n))) for n in _RARE_BELOW}
        self.rare_below_ = next(n for n in outside if outside[n] <= _RARE_BELOW[n])
        self.share_outside_ = outside[self.rare_below_]
        self.forms_ = self.sizes_ = None
        if column.kind == "smiles":
            forms, rows = np.unique(column.forms, return_counts=True)
            least = np.clip(_FORM_SHARE * len(column), 2, _FORM_ROWS)
            self.forms_, sizes = forms[rows >= least].tolist(), _heavy_atoms(column)
            self.sizes_ = int(sizes.min()), int(sizes.max())
        return self

    def findings(self, column: chem.Structures) -> Findings:
        counts = column.counts
        is_rare = self.element_compounds_[counts.indices] < self.rare_below_
        row_of = np.arange(len(column)).repeat(np.diff(counts.indptr))
        for element in np.unique(counts.indices[is_rare]):
            symbol, seen = chem.SYMBOLS[element], self.element_compounds_[element]
            rare = f"{symbol} is rare in training (compounds: {seen})"
            unseen = f"{symbol} is unseen in training"
            yield row_of[counts.indices == element], rare if seen else unseen
        uncovered = chem.organic_kinds(counts) & ~self.covers_organic_[:, None]
        for kind, rows in zip(chem.ORGANIC_KINDS, uncovered, strict=True):
            yield rows, f"it looks {kind}, unlike the training compounds"
        if self.forms_ is None or self.sizes_ is None:
            return
        for form in set(column.forms).difference(self.forms_):
            what = form or "a single neutral molecule"
            yield column.forms == form, f"it is {what}, unlike the training compounds"
        sizes, (least, most) = _heavy_atoms(column), self.sizes_
        limits = f"in size than any training molecule ({least} to {most} heavy atoms)"
        yield sizes < least, f"it is smaller {limits}"
        yield sizes > most, f"it is larger {limits}"


class Ranges(Estimator):
    """The least and greatest training value of named columns."""

    def fit(
        self, names: Sequence[str], known: Floats, held_out: Floats, splits: Splits
    ) -> Self:
        """Learn the ranges of `known`, and how far `held_out` values usually stray."""
        self.names_ = list(names)
        self.low_, self.high_ = np.fmin.reduce(known), np.fmax.reduce(known)
        span, strays = self.high_ - self.low_, np.zeros(len(known))
        for train, test in splits:
            low, high = np.fmin.reduce(known[train]), np.fmax.reduce(known[train])
            beyond = np.fmax(low - held_out[test], held_out[test] - high)
            shares = beyond / np.where(span > 0, span, np.inf)
            strays[test] = np.fmax.reduce(shares, axis=1, initial=0)
        usual = np.quantile(strays, _SHARE_IN_RANGE, method="lower")
        rounding = 1e-9 * np.fmax(np.abs(self.low_), np.abs(self.high_))
        self.margin_ = min(usual, _MOST_MARGIN * len(names)) * span + rounding
        return self

    def findings(self, values: Floats) -> Findings:
        beyond = np.fmax(self.low_ - values, values - self.high_) > self.margin_
        for i in np.flatnonzero(beyond.any(axis=0)):
            limits = f"{self.low_[i]:.4g} to {self.high_[i]:.4g}"
            yield (
                beyond[:, i],
                f"{self.names_[i]} is outside the training range ({limits})",
            )


def join_reasons(first: Array, second: Array | str) -> Array:
    """Join two arrays of reasons row by row, leaving out the empty ones."""
    return np.where((first != "") & (second != ""), first + "; ", first) + second


def add_findings(reasons: Array, findings: Findings, prefix: str = "") -> None:
    """Add each finding to the reasons of its rows, in place."""
    for rows, why in findings:
        reasons[rows] = join_reasons(reasons[rows], prefix + why)
