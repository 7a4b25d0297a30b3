"""Measured columns and categories, checked on their way into a model."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags, check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from skqspr._base import Estimator
from skqspr._errors import RowError, quote
from skqspr._rows import as_categories, as_numbers, as_rows, is_gap
from skqspr._types import Array, Floats

# Each is a column of its own. More are the names of samples, not conditions.
_MOST_CATEGORIES = 1000


class MeasuredColumns(OneToOneFeatureMixin, TransformerMixin, Estimator):
    """Pass numeric columns through under their names, and spread categories out.

    Text that spells a number counts as that number. Any other cell raises a `RowError`
    that names its row and column, unless it is declared here.

    Parameters
    ----------
    categories : sequence of str, default=()
        The columns that hold categories. Each category becomes a column of 0 and 1,
        named like `process=cast`. Letter case and spaces do not make a new category.
    allow_gaps : bool, default=False
        Whether a cell may be empty. It then gives NaN, or is a category of its own.

    Attributes
    ----------
    categories_ : dict
        The categories of each such column, by its position.

    Examples
    --------
    >>> import pandas as pd
    >>> table = pd.DataFrame({"T": [25, None], "process": ["As cast", "ASCAST"]})
    >>> MeasuredColumns(["process"], allow_gaps=True).fit_transform(table).tolist()
    [[25.0, 1.0], [nan, 1.0]]
    >>> MeasuredColumns(["process"]).fit_transform(table)
    Traceback (most recent call last):
    skqspr...RowError: 1 of 2 rows cannot be used:
      row 1 (label 1): Column 'T' has no value (NaN); allow_gaps=True would accept it.
    """

    _learns_nothing = True  # Of the target, that is: a category's column has no scale.

    def __init__(
        self, categories: Sequence[str] = (), allow_gaps: bool = False
    ) -> None:
        self.categories = categories
        self.allow_gaps = allow_gaps

    def fit(self, X: Any, y: object = None) -> Self:
        """Check `X`, and note its columns and categories."""
        table = self._checked(X, reset=True)
        self.categories_ = {
            place: sorted(set(as_categories(table.iloc[:, place])))
            for place in np.flatnonzero(self._is_category(table)).tolist()
        }
        for place, known in self.categories_.items():
            if len(known) > _MOST_CATEGORIES:
                raise ValueError(
                    f"Column {quote(table.columns[place])} has {len(known):,} "
                    f"categories, and the limit is {_MOST_CATEGORIES:,}."
                )
        return self

    def transform(self, X: Any) -> Floats:
        """Return the numbers, then a column for each category that was seen."""
        check_is_fitted(self)
        table = self._checked(X, reset=False)
        marks = [
            as_categories(table.iloc[:, place])[:, None] == np.array(known, object)
            for place, known in self.categories_.items()
        ]
        numbers = np.delete(as_numbers(table), list(self.categories_), axis=1)
        return np.hstack([numbers, *marks])

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Return the names of the output columns."""
        names = super().get_feature_names_out(input_features)
        spread = [
            f"{names[i]}={c}" for i, all_ in self.categories_.items() for c in all_
        ]
        return np.array([*np.delete(names, list(self.categories_)), *spread], object)

    def _is_category(self, table: pd.DataFrame) -> Array:
        names = np.array(self.categories, dtype=object, ndmin=1)
        if missing := [name for name in names if name not in table]:
            raise ValueError(
                f"categories names {quote(missing[0])}; X has no such column."
            )
        return table.columns.isin(names)

    def _checked(self, X: Any, *, reset: bool) -> pd.DataFrame:
        if hasattr(X, "columns") or isinstance(X, pd.Series):
            X = pd.DataFrame(as_rows(X))
        else:
            X = check_array(X, dtype=None, ensure_all_finite=False)
        validate_data(self, X, reset=reset, skip_check_array=True)
        RowError.check(self._refusals(table := pd.DataFrame(X)), X)
        return table

    def _refusals(self, table: pd.DataFrame) -> dict[int, str]:
        reasons: dict[int, str] = {}
        is_category = self._is_category(table)
        for row, place in np.argwhere(~np.isfinite(as_numbers(table))).tolist():
            cell = table.iat[row, place]
            if is_gap(cell) and not self.allow_gaps:
                problem = "has no value (NaN); allow_gaps=True would accept it"
            elif not (is_gap(cell) or is_category[place]):
                problem = f"holds {quote(cell)}, which is not a finite number"
                if isinstance(cell, str):
                    problem += "; to take its text, list it in categories"
            else:
                continue
            reason = f"Column {quote(table.columns[place])} {problem}."
            reasons[row] = f"{reasons[row]} {reason}" if row in reasons else reason
        return reasons

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        inputs = replace(tags.input_tags, string=True, allow_nan=self.allow_gaps)
        return replace(tags, input_tags=inputs)

    def _migrate(self, state: dict[str, Any], version: int) -> dict[str, Any]:
        if "n_features_in_" in state:
            state["categories_"] = {}
        return state | {"categories": (), "allow_gaps": False}
