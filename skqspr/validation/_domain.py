"""The applicability domain: which rows resemble those that a model has learned."""

from collections.abc import Iterator, Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from skqspr import chem
from skqspr._base import Estimator
from skqspr._errors import quote
from skqspr._rows import as_categories, as_numbers
from skqspr._scaling import fill_gaps, mean_and_scale, standardize
from skqspr._types import Array, Floats, Integers

from ._coverage import Chemistry, Finding, Ranges, category_finding, reasons_of
from ._groups import groups_and_splits

Columns = Mapping[Any, chem.Structures]

_NEIGHBOURS = 3
_MOST_REFERENCES = 4000
_ROWS_PER_CLUSTER, _LEAST_IN_A_CLUSTER = 5, 3
# The limits of distance and of expected error divide what is left of this share.
_SHARE_OUTSIDE, _TAILS = 0.11, (0.01, 0.025)
# A column that was constant counts this share of its value as one deviation.
_CONSTANT_SCALE = 1e-3
_MOST_DEVIATIONS = 1e6
# Rarer text may name a training compound, which a stored model must not hold.
_LEAST_IN_A_CATEGORY = 5
_FAR = "far from the training set ({:.2f} times the distance limit)"


def usual_values(table: pd.DataFrame) -> dict[Any, Any]:
    """Return the median of each column of numbers, and each other's common category."""
    # The lower median occurs in the column, as it must if the numbers are codes.
    usual = table.select_dtypes("number").quantile(interpolation="lower").to_dict()
    for name, column in table.select_dtypes(exclude="number").items():
        counts = column[column.map(np.isscalar).astype(bool)].value_counts()
        if len(counts) and counts.iloc[0] >= _LEAST_IN_A_CATEGORY:
            usual[name] = counts.index.tolist()[0]
    return usual


class ApplicabilityDomain(Estimator):
    """Judge rows by their distance from the training rows, chemistry and ranges.

    It works alone on a table of numbers, or last in a `Pipeline`. `AssessedRegressor`
    fits one as its `domain_`, and shows it the structures and measured columns too.
    About nine training rows in ten, or more, are inside while they are held out.

    Parameters
    ----------
    summarize : bool, default=False
        Keep the centres of clusters of three rows or more, and no row itself.
    random_state : int, RandomState or None, default=None

    Attributes
    ----------
    limit_ : float
        The greatest distance that is inside.
    held_out_distances_ : ndarray of shape (n_samples,)
    usual_ : dict
        The median of each measured column, or its commonest category.

    Examples
    --------
    >>> X = np.random.default_rng(0).random((100, 2))
    >>> domain = ApplicabilityDomain(random_state=0).fit(X)
    >>> domain.predict([[0.5, 0.5], [0.5, 3]]).tolist()
    [True, False]
    >>> domain.neighbours(X[[7]], 1)[1].tolist()
    [[7]]
    """

    def __init__(self, summarize: bool = False, random_state: Any = None) -> None:
        self.summarize = summarize
        self.random_state = random_state

    def fit(
        self,
        X: ArrayLike,
        y: object = None,
        groups: ArrayLike | None = None,
        *,
        cv: Any = 5,
        structures: Columns | None = None,
        measured: pd.DataFrame | None = None,
    ) -> Self:
        """Learn the domain. `structures` are `chem.Formulas` or `Molecules` by name."""
        table = self._table(X, reset=True)
        labels, splits = groups_and_splits(table, groups, cv, self.random_state)
        self.mean_, scale = mean_and_scale(fill_gaps(table))
        tiny = _CONSTANT_SCALE * np.maximum(np.abs(self.mean_), 1)
        self.scale_ = np.where(scale > 0, scale, tiny)
        rows = self.standardize(table)
        self.held_out_distances_ = np.empty(len(rows))
        for train, test in splits:
            self._keep_references(rows[train])
            self.held_out_distances_[test] = self._distances(rows[test])
        self._keep_references(rows)

        columns = (structures or {}).values()
        self.chemistry_ = [Chemistry().fit(column, labels) for column in columns]
        rare = sum(part.share_outside_ for part in self.chemistry_)
        self.tail_ = float(np.clip((_SHARE_OUTSIDE - rare) / 2, *_TAILS))
        limit = np.quantile(self.held_out_distances_, 1 - self.tail_)
        self.limit_ = max(float(limit), _CONSTANT_SCALE)
        self.ranges_, self.usual_, self.categories_ = None, {}, {}
        if measured is not None:
            self.usual_ = usual_values(measured)
            self.categories_ = {
                place: sorted(set(as_categories(cells)))
                for place, (_, cells) in enumerate(measured.items())
                if cells.dtype == "category"
            }
            values = as_numbers(measured)
            values[:, list(self.categories_)] = np.nan  # Codes have no range.
            names = [f"column {quote(name)}" for name in measured.columns]
            self.ranges_ = Ranges().fit(names, values, values, splits)
        return self

    def _table(self, X: ArrayLike, reset: bool = False) -> Floats:
        if not reset:
            check_is_fitted(self)
        return validate_data(self, X, reset=reset, dtype=float, ensure_all_finite=False)

    def _keep_references(self, rows: Floats) -> None:
        rng = check_random_state(self.random_state)
        if self.summarize:
            from sklearn.cluster import KMeans

            n_clusters = max(len(rows) // _ROWS_PER_CLUSTER, 1)
            clusters = KMeans(n_clusters, random_state=rng).fit(rows)
            is_large = np.bincount(clusters.labels_) >= _LEAST_IN_A_CLUSTER
            kept, self.reference_rows_ = clusters.cluster_centers_[is_large], None
        else:
            self.reference_rows_ = rng.permutation(len(rows))[:_MOST_REFERENCES]
            kept = rows[self.reference_rows_]
        self.references_ = kept.astype(np.float32)

    def standardize(self, table: Floats) -> Floats:
        """Scale an array as in training. A missing value counts as the mean."""
        rows = standardize(table, self.mean_, self.scale_)
        rows[np.isnan(rows)] = 0
        return rows.clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS, out=rows)

    def _nearest(self, rows: Floats, n: int) -> tuple[Floats, Integers]:
        from sklearn.neighbors import NearestNeighbors

        search = NearestNeighbors(algorithm="brute").fit(self.references_.astype(float))
        return search.kneighbors(rows, min(n, len(self.references_)))

    def _distances(self, rows: Floats) -> Floats:
        nearest, _ = self._nearest(rows, 1 if self.summarize else _NEIGHBOURS)
        return np.sqrt(np.mean(nearest**2, axis=1))

    def distances(self, X: ArrayLike) -> Floats:
        """Return each row's root-mean-square distance from its three nearest."""
        return self._distances(self.standardize(self._table(X)))

    def neighbours(self, X: ArrayLike, n: int = 5) -> tuple[Floats, Integers]:
        """Return the distances and positions of each row's nearest training rows."""
        distances, places = self._nearest(self.standardize(self._table(X)), n)
        if self.reference_rows_ is None:
            raise ValueError("This domain has not kept the positions of its rows.")
        return distances, self.reference_rows_[places]

    def reasons(
        self,
        X: ArrayLike,
        structures: Columns | None = None,
        measured: pd.DataFrame | None = None,
    ) -> Array:
        """Say in words why each row is outside the domain, or "" if it is inside."""
        distances = self.distances(X)
        findings = self._findings(distances, structures, measured)
        return reasons_of(findings, len(distances))

    def _findings(
        self,
        distances: Floats,
        structures: Columns | None,
        measured: pd.DataFrame | None,
        held_out: bool = False,
    ) -> Iterator[Finding]:
        columns = (structures or {}).items()
        for part, (name, column) in zip(self.chemistry_, columns, strict=False):
            for found in part.findings(column, held_out):
                yield found.within(quote(name)) if len(columns) > 1 else found
        if self.ranges_ is not None and measured is not None:
            yield from self.ranges_.findings(as_numbers(measured))
            for place, known in self.categories_.items():
                name = self.ranges_.names_[place]
                yield category_finding(name, known, measured.iloc[:, place])
        is_far = distances > self.limit_
        far = list(map(_FAR.format, (distances[is_far] / self.limit_).tolist()))
        yield Finding(
            "Distance from the training set",
            distances,
            f"at most {self.limit_:.4g}",
            [(is_far, np.array(far, dtype=object))],
        )

    def predict(self, X: ArrayLike, **more: Any) -> Array:
        """Return whether each row is inside. It takes the arguments of `reasons`."""
        return self.reasons(X, **more) == ""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _migrate(self, state: dict[str, Any], version: int) -> dict[str, Any]:
        if "limit_" not in state:
            return state
        chemistry = Chemistry()
        for name in "element_compounds_", "rare_below_", "covers_organic_":
            setattr(chemistry, name, state.pop(name, None))
        chemistry.forms_ = chemistry.sizes_ = None
        return state | {
            "chemistry_": [] if chemistry.element_compounds_ is None else [chemistry],
            "n_features_in_": len(state["mean_"]),
            "ranges_": None,
            "usual_": {},
            "categories_": {},
            "reference_rows_": None,
        }
