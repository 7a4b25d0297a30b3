"""What the training rows cover: their chemistry, and the ranges of their numbers."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from skqspr import chem
from skqspr._base import Estimator
from skqspr._errors import quote
from skqspr._rows import as_categories
from skqspr._types import Array, Floats, Integers

from ._groups import Splits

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
_NEVER_EMPTY = "{} is empty, as it never was in training"
_UNLIKE, _NEUTRAL = "unlike the training compounds", "a single neutral molecule"


class Finding(NamedTuple):
    """One test of the domain, on a few rows. `assess` and the documents share it.

    `values` has a number or words for each row, and `limit` says which of them pass.
    `failures` pairs the rows that fail with what to say of all, or of each.
    """

    name: str
    values: Array
    limit: str
    failures: Sequence[tuple[Array, Array | str]]

    def within(self, column: str) -> "Finding":
        """Say which of several columns of structures was tested."""
        failures = [
            (rows, f"in column {column}, " + why) for rows, why in self.failures
        ]
        return self._replace(name=f"{self.name}, in column {column}", failures=failures)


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

    def findings(self, column: chem.Structures, held_out: bool) -> Iterator[Finding]:
        """Test rows. For training rows, `held_out` leaves out their own compound."""
        yield self._elements(column, self.element_compounds_ - held_out)
        kinds = chem.organic_kinds(column.counts)
        names, covered = np.array(chem.ORGANIC_KINDS, object), self.covers_organic_
        yield Finding(
            "Class, by its elements",
            np.where(kinds.any(axis=0), names[kinds.argmax(axis=0)], "inorganic"),
            "not " + ", nor ".join(names[~covered]) if not covered.all() else "any",
            [
                (rows, f"it looks {name}, {_UNLIKE}")
                for name, rows in zip(names[~covered], kinds[~covered], strict=True)
            ],
        )
        if self.forms_ is None or self.sizes_ is None:
            return
        yield Finding(
            "Form",
            np.where(column.forms == "", _NEUTRAL, column.forms),
            " or ".join(form or _NEUTRAL for form in self.forms_),
            [
                (column.forms == form, f"it is {form or _NEUTRAL}, {_UNLIKE}")
                for form in set(column.forms).difference(self.forms_)
            ],
        )
        sizes, (least, most) = _heavy_atoms(column), self.sizes_
        limits = f"in size than any training molecule ({least} to {most} heavy atoms)"
        failures = [
            (sizes < least, f"it is smaller {limits}"),
            (sizes > most, f"it is larger {limits}"),
        ]
        yield Finding("Heavy atoms", sizes, f"{least} to {most}", failures)

    def _elements(self, column: chem.Structures, compounds: Integers) -> Finding:
        counts, failures = column.counts, []
        seen = compounds[counts.indices]
        row_of = np.arange(len(column)).repeat(np.diff(counts.indptr))
        for element in np.unique(counts.indices[seen < self.rare_below_]):
            symbol, n = chem.SYMBOLS[element], compounds[element]
            rare = f"{symbol} is rare in training (compounds: {n})"
            why = rare if n else f"{symbol} is unseen in training"
            failures.append((row_of[counts.indices == element], why))
        fewest = np.full(len(column), compounds.max())
        np.minimum.at(fewest, row_of, seen)
        name = "Training compounds with its rarest element"
        return Finding(name, fewest, f"at least {self.rare_below_}", failures)


class Ranges(Estimator):
    """The least and greatest training value of named columns."""

    def fit(
        self, names: Sequence[str], known: Floats, held_out: Floats, splits: Splits
    ) -> Self:
        """Learn the ranges of `known`, and how far `held_out` values usually stray."""
        self.names_ = list(names)
        self.low_, self.high_ = np.fmin.reduce(known), np.fmax.reduce(known)
        self.has_gaps_: Any = np.isnan(known).any(axis=0)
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

    def findings(self, values: Floats) -> Iterator[Finding]:
        beyond = np.fmax(self.low_ - values, values - self.high_) > self.margin_
        # The part of the margin that only forgives rounding is not shown.
        margins = self.margin_ * (self.margin_ > 1e-6 * (self.high_ - self.low_))
        lows, highs = self.low_ - margins, self.high_ + margins
        for i in np.flatnonzero(~np.isnan(self.low_)):
            name, limits = self.names_[i], f"{self.low_[i]:.4g} to {self.high_[i]:.4g}"
            why = f"{name} is outside the training range ({limits})"
            allowed = f"{lows[i]:.4g} to {highs[i]:.4g}"
            failures = [(beyond[:, i], why)]
            if not self.has_gaps_[i]:
                failures.append((np.isnan(values[:, i]), _NEVER_EMPTY.format(name)))
            yield Finding(f"Range of {name}", values[:, i], allowed, failures)


def category_finding(name: str, known: list[str], cells: pd.Series) -> Finding:
    """Test that a column's categories are among those of training."""
    values, failures = as_categories(cells), []
    for new in sorted(set(values).difference(known)):
        unseen = f"{quote(new)} in {name} is unseen in training"
        failures.append((values == new, unseen if new else _NEVER_EMPTY.format(name)))
    allowed = " or ".join(map(repr, known))
    return Finding(f"Category in {name}", values, allowed, failures)


def join_reasons(first: Array, second: Array | str) -> Array:
    """Join two arrays of reasons row by row, leaving out the empty ones."""
    return np.where((first != "") & (second != ""), first + "; ", first) + second


def reasons_of(findings: Iterable[Finding], n_rows: int) -> Array:
    """Say in words why each row fails these tests, or "" if it passes them."""
    reasons = np.full(n_rows, "", dtype=object)
    for finding in findings:
        for rows, why in finding.failures:
            if rows.dtype != bool or rows.any():
                reasons[rows] = join_reasons(reasons[rows], why)
    return reasons
