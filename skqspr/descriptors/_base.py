"""What all descriptors share: input handling, errors, names and batching."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from numpy.typing import NDArray
from sklearn.base import TransformerMixin
from sklearn.utils import InputTags, Tags

from skqspr._base import Estimator
from skqspr._checks import check_choice
from skqspr._errors import RowError, quote
from skqspr._parallel import progress, run_tasks

Batch = tuple[NDArray[np.float64], dict[int, str]]


def as_column(X: Any) -> list[Any]:
    """Return the cells of a list, array, Series or one-column table as a list."""
    if isinstance(X, pd.DataFrame | pd.Series):
        X = X.to_numpy(dtype=object)
    if isinstance(X, str | bytes | Mapping | set) or not hasattr(X, "__len__"):
        raise ValueError(
            f"Expected one structure a row, got {quote(X)}. Pass a list, such as "
            f"[{quote(X) if isinstance(X, str) else '...'}]."
        )
    if not isinstance(X, Sequence) or (X and isinstance(X[0], list | tuple)):
        table = np.asarray(X, dtype=object)
        if table.ndim not in (1, 2) or table.shape[1:] not in ((), (1,)):
            raise ValueError(
                f"Expected one column of structures, got shape {table.shape}. Select "
                "the column, or use a ColumnTransformer."
            )
        return table.ravel().tolist()
    return list(X)


class Descriptor(TransformerMixin, Estimator, ABC):
    """Base class of the transformers that describe each row on its own.

    A subclass stores `n_jobs` and `on_error`, and writes `_names` and `_describe`.
    """

    n_jobs: int | None
    on_error: str
    _batch_size: ClassVar[int] = 2048

    @abstractmethod
    def _names(self) -> Sequence[str]:
        """Check the subclass's parameters and return the names of its columns."""

    @abstractmethod
    def _describe(self, rows: list[Any]) -> Batch:
        """Return a batch's values, and a sentence on each bad row by its position.

        The sentence quotes the row's text. The values of a bad row are ignored.
        """

    def _rows(self, X: Any) -> list[Any]:
        return as_column(X)

    def fit(self, X: Any, y: object = None) -> Self:
        """Check the parameters and the shape of `X`; nothing is learned."""
        self.get_feature_names_out()
        self._rows(X)
        return self

    def transform(self, X: Any) -> NDArray[np.float64]:
        """Return one row of descriptors for each row of `X`, in the same order."""
        rows = self._rows(X)
        values = np.empty((len(rows), len(self.get_feature_names_out())))
        share = -(-len(rows) // (4 * effective_n_jobs(self.n_jobs)))
        size = min(self._batch_size, max(share, self._batch_size // 8))
        starts = range(0, len(rows), size)
        batches = run_tasks(
            self._describe, [(rows[i : i + size],) for i in starts], self.n_jobs
        )
        reasons = {}
        with progress(batches, total=len(starts), label="Descriptors") as bar:
            for (block, failed), start in zip(bar, starts, strict=True):
                values[start : start + size] = block
                reasons.update({start + row: why for row, why in failed.items()})
        if reasons:
            error = RowError.about(reasons, X)
            if self.on_error == "raise":
                raise error
            warnings.warn(f"{error}\nThese rows are NaN.", stacklevel=3)
            values[list(reasons)] = np.nan
        return values

    def get_feature_names_out(self, input_features: object = None) -> NDArray[Any]:
        """Return the names of the output columns."""
        check_choice(self.on_error, "on_error", ["raise", "nan"])
        return np.array(self._names(), dtype=object)

    def __sklearn_tags__(self) -> Tags:
        text = InputTags(one_d_array=True, two_d_array=False, string=True)
        return replace(super().__sklearn_tags__(), requires_fit=False, input_tags=text)
