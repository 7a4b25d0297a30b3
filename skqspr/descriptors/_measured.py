"""Measured columns, checked on their way into a model."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags, check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from skqspr._base import Estimator
from skqspr._errors import RowError, quote
from skqspr._rows import as_numbers
from skqspr._types import Floats


class MeasuredColumns(OneToOneFeatureMixin, TransformerMixin, Estimator):
    """Pass numeric columns through under their names, and refuse any gap in them.

    Text that spells a number counts as that number. A missing, infinite or
    non-numeric cell raises a `RowError` that names its row and column.

    Examples
    --------
    >>> import pandas as pd
    >>> table = pd.DataFrame({"Tb": [351, 329], "d": [0.785, None]})
    >>> MeasuredColumns().fit_transform(table[:1]).tolist()
    [[351.0, 0.785]]
    >>> MeasuredColumns().fit_transform(table)
    Traceback (most recent call last):
    skqspr...RowError: 1 of 2 rows cannot be used:
      row 1 (label 1): Column 'd' has no value (NaN).
    """

    _learns_nothing = True

    def fit(self, X: Any, y: object = None) -> Self:
        """Check `X` and note its columns."""
        self._numbers(X, reset=True)
        return self

    def transform(self, X: Any) -> Floats:
        """Return `X` as float64."""
        check_is_fitted(self)
        return self._numbers(X, reset=False)

    def _numbers(self, X: Any, *, reset: bool) -> Floats:
        if isinstance(X, pd.Series):
            X = X.to_frame()
        if not isinstance(X, pd.DataFrame):
            X = check_array(X, dtype=None, ensure_all_finite=False)
        validate_data(self, X, reset=reset, skip_check_array=True)
        table = pd.DataFrame(X)
        RowError.check(self._refusals(table), X)
        return as_numbers(table)

    def _refusals(self, table: pd.DataFrame) -> dict[int, str]:
        reasons: dict[int, str] = {}
        for row, place in np.argwhere(~np.isfinite(as_numbers(table))).tolist():
            name, cell = table.columns[place], table.iloc[row, place]
            reason = f"Column {quote(name)} {_problem(cell)}."
            reasons[row] = f"{reasons[row]} {reason}" if row in reasons else reason
        return reasons

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        return replace(tags, input_tags=replace(tags.input_tags, string=True))


def _problem(cell: Any) -> str:
    if pd.isna(cell) is True or not str(cell).strip():
        return "has no value (NaN)"
    return f"holds {quote(cell)}, which is not a finite number"
