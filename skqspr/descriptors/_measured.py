"""Measured columns, checked on their way into a model."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags, check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from skqspr._base import Estimator
from skqspr._errors import RowError, quote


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

    def fit(self, X: Any, y: object = None) -> Self:
        """Check `X` and note its columns."""
        self._numbers(X, reset=True)
        return self

    def transform(self, X: Any) -> NDArray[np.float64]:
        """Return `X` as float64."""
        check_is_fitted(self)
        return self._numbers(X, reset=False)

    def _numbers(self, X: Any, *, reset: bool) -> NDArray[np.float64]:
        if isinstance(X, pd.Series):
            X = X.to_frame()
        if not isinstance(X, pd.DataFrame):
            X = check_array(X, dtype=None, ensure_all_finite=False)
        validate_data(self, X, reset=reset, skip_check_array=True)
        table = pd.DataFrame(X)
        values = np.empty(table.shape)
        reasons: dict[int, str] = {}
        for place, (name, cells) in enumerate(table.items()):
            numbers = pd.to_numeric(cells, errors="coerce")
            values[:, place] = numbers.to_numpy(np.float64, na_value=np.nan)
            for row in np.flatnonzero(~np.isfinite(values[:, place])).tolist():
                reason = f"Column {quote(name)} {_problem(cells.iloc[row])}."
                reasons[row] = f"{reasons[row]} {reason}" if row in reasons else reason
        RowError.check(reasons, X)
        return values

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        return replace(tags, input_tags=replace(tags.input_tags, string=True))


def _problem(cell: Any) -> str:
    if pd.isna(cell) is True or not str(cell).strip():
        return "has no value (NaN)"
    return f"holds {quote(cell)}, which is not a finite number"
