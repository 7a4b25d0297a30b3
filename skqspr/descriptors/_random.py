"""Random columns, to see how easily a search is fooled."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import Tags, check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted

from skqspr import chem
from skqspr._rows import as_column
from skqspr._types import Floats

from ._base import Batch, Descriptor


class RandomVariables(Descriptor):
    """Uniform random columns in (0, 1) that carry no information.

    A model that picks one has fitted noise. Each value is a hash of the row's cells
    and of a seed, so a row gets the same values in any order, batch or process.

    Parameters
    ----------
    n_variables : int, default=50
        The number of columns, named `rn1`, `rn2` and so on.
    random_state : int or RandomState, optional
        Where `fit` draws the seed from.
    n_jobs : int, optional
        The number of processes.
    on_error : {"raise", "nan"}, default="raise"
        As for the other descriptors; no row is ever bad here.

    Attributes
    ----------
    seed_ : int
        The seed.

    Examples
    --------
    >>> noise = RandomVariables(3, random_state=0).fit(["CCO", "CCN"])
    >>> values = noise.transform(["CCO", "CCN", "CCO"])
    >>> values.shape, bool((values[0] == values[2]).all())
    ((3, 3), True)
    """

    structure_kind = None

    def __init__(
        self,
        n_variables: int = 50,
        random_state: int | np.random.RandomState | None = None,
        *,
        n_jobs: int | None = None,
        on_error: str = "raise",
    ) -> None:
        self.n_variables = n_variables
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.on_error = on_error

    def fit(self, X: Any, y: object = None) -> Self:
        """Fix the seed; `X` is any table or column."""
        super().fit(X)
        self.seed_ = int(check_random_state(self.random_state).randint(2**31 - 1))
        return self

    def _names(self) -> list[str]:
        check_scalar(self.n_variables, "n_variables", Integral, min_val=1)
        return [f"rn{i + 1}" for i in range(self.n_variables)]

    def _rows(self, X: Any) -> list[Any]:
        if sparse.issparse(X):
            X = X.toarray()
        if not isinstance(X, str | bytes | Mapping):
            table = np.asarray(X, dtype=object)
            if table.ndim == 2:
                return table.tolist()
        return [[cell] for cell in as_column(X)]

    def transform(self, X: Any) -> Floats:
        """Return the random values of each row of `X`."""
        check_is_fitted(self)
        return super().transform(X)

    def _describe(self, rows: list[Any]) -> Batch:
        digests = b"".join(
            hashlib.shake_128(ascii([self.seed_, *map(_plain, row)]).encode()).digest(
                4 * self.n_variables
            )
            for row in rows
        )
        return (np.frombuffer(digests, "<u4").reshape(len(rows), -1) + 0.5) / 2**32, {}

    def __sklearn_tags__(self) -> Tags:
        return replace(super().__sklearn_tags__(), requires_fit=True)


def _plain(cell: Any) -> object:
    """Reduce a cell to what it holds, so that dtype and memory address do not count."""
    if isinstance(cell, str):
        return str(cell)
    if isinstance(cell, float | Real | np.bool_):
        return float(cell) + 0.0  # Makes -0.0 equal 0.0.
    if cell is None or cell is pd.NA:
        return float("nan")
    if isinstance(cell, Mapping):
        return sorted((str(key), _plain(value)) for key, value in cell.items())
    return chem.as_text(cell)
