"""The best linear equation of a given number of terms."""

import warnings
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import RegressorMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from .._base import Estimator
from .._errors import quote
from .._splits import inner_folds
from .._types import Floats, Integers
from ._least_squares import least_squares

_ROWS_PER_TERM = 5
_LEAST_R2 = 0.70


class ToplissCostelloWarning(UserWarning):
    """An equation has under five rows a term, or an r² of at most 0.70."""


class BestSubsetRegressor(SelectorMixin, RegressorMixin, Estimator):
    """Least squares on the subset of columns that fits best, found exactly.

    Constant columns, copies of an earlier column at any scale, and subsets whose
    columns depend on one another are left out. Ties go to the earlier columns.

    Parameters
    ----------
    n_terms : int or "auto", default=5
        Columns in the equation, those of `include` among them. If the table cannot
        carry that many, fewer are used, with a warning. `"auto"` takes the number
        with the least error in a cross-validation that repeats the search.
    n_best : int, default=3
        How many subsets to list in `subsets_`, at most 10,000.
    include : sequence of int or str, default=()
        Positions or names of columns that every subset holds.
    n_jobs : int, optional
        Threads, or workers of the active joblib backend. The answer is the same.
    max_seconds : float, default=600
        A search that is forecast to take longer is refused, as a rule within its
        first seconds. `math.inf` lifts the limit.
    max_terms : int, optional
        The most terms that `"auto"` tries. By default it stops at the first number
        whose search is no longer quick. It never allows under five rows a term.
    cv : int or splitter, default=5
        The folds of `"auto"`. A number shuffles the rows, always in the same way.

    Attributes
    ----------
    support_ : ndarray of bool of shape (n_features,)
        The chosen columns.
    coef_, coef_errors_ : ndarray of shape (n_features,)
        Coefficients and their standard errors; 0 outside the subset.
    intercept_, intercept_error_ : float
    n_terms_ : int
    r2_ : float
    q2_ : float
        Leave-one-out r² with the subset held fixed, so it flatters a subset that
        was chosen among many. NaN if some row cannot be predicted from the others.
    s_ : float
        Standard error of the fit, on N − k − 1 degrees of freedom.
    subsets_ : DataFrame
        `terms`, `rss`, `r2` and `q2` of the best subsets, best first.
    subset_indices_ : ndarray of int of shape (n_subsets, n_terms_)
        Their columns by position.
    cv_results_ : dict
        The `n_terms` that `"auto"` tried and their `rmse`; otherwise empty.

    References
    ----------
    L. Pogliani and J. V. de Julián-Ortiz, RSC Adv. 2014, doi:10.1039/C4RA06484D.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.random.default_rng(0).normal(size=(40, 30))
    >>> y = 1 + 2 * X[:, 3] - 0.5 * X[:, 17]
    >>> BestSubsetRegressor(n_terms=2).fit(X, y).equation()
    'y = 1 + 2 x3 - 0.5 x17'
    """

    def __init__(
        self,
        n_terms: int | str = 5,
        n_best: int = 3,
        include: Sequence[int | str] = (),
        n_jobs: int | None = None,
        *,
        max_seconds: float = 600,
        max_terms: int | None = None,
        cv: Any = 5,
    ) -> None:
        self.n_terms = n_terms
        self.n_best = n_best
        self.include = include
        self.n_jobs = n_jobs
        self.max_seconds = max_seconds
        self.max_terms = max_terms
        self.cv = cv

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Search and fit. The folds of `"auto"` keep each of the `groups` whole."""
        from ._problem import UsableColumns
        from ._search import Search

        check_scalar(self.n_best, "n_best", Integral, min_val=1, max_val=10_000)
        check_scalar(self.max_seconds, "max_seconds", Real, min_val=0)
        name = getattr(y, "name", None)
        table, target = validate_data(
            self, X, y, dtype=np.float64, y_numeric=True, ensure_min_samples=2
        )
        target, include = target.astype(np.float64), self._included()
        n_terms, self.cv_results_ = self._wanted(table, target, include, groups)
        if len(include) > min(n_terms, len(table) - 2):
            raise ValueError(
                f"`include` names {len(include)} columns: too many for "
                f"n_terms={self.n_terms!r} and {len(table)} rows."
            )
        prepared = UsableColumns(table, target, include)
        if len(prepared.include) < len(include):
            lost = self._names()[np.setdiff1d(include, prepared.columns)]
            raise ValueError(
                f"`include` names {quote(lost[0])}, which is constant or a copy of "
                "another included column."
            )
        search = Search(prepared, min(n_terms, len(table) - 2), self.n_best)
        subsets = np.array(search.run(self.n_jobs, self.max_seconds))
        fits = [least_squares(table[:, subset], target) for subset in subsets]

        best, self.subset_indices_, self.n_terms_ = fits[0], subsets, search.n_terms
        self.support_ = np.isin(np.arange(table.shape[1]), subsets[0])
        self.coef_, self.coef_errors_ = np.zeros((2, table.shape[1]))
        self.coef_[self.support_] = best.coef
        self.coef_errors_[self.support_] = best.coef_errors
        self.intercept_, self.intercept_error_ = best.intercept, best.intercept_error
        self.r2_, self.q2_, self.s_ = best.r2, best.q2, best.s
        self._qualities = np.array([(fit.rss, fit.r2, fit.q2) for fit in fits])
        self._target_name = str(name) if isinstance(name, str) else "y"
        self._warn(n_terms, len(table))
        return self

    def _names(self) -> NDArray[np.object_]:
        default = [f"x{j}" for j in range(self.n_features_in_)]
        return np.asarray(getattr(self, "feature_names_in_", default), dtype=object)

    def _included(self) -> Integers:
        if isinstance(self.include, str | Integral):
            raise TypeError(f"include must be a list, such as [{self.include!r}].")
        places: dict[Any, int] = {name: j for j, name in enumerate(self._names())}
        places |= {j: j for j in range(self.n_features_in_)}
        for column in self.include:
            if isinstance(column, bool | np.bool_) or column not in places:
                raise ValueError(
                    f"`include` names {quote(column)}, which is neither the name nor "
                    "the position of a column of X."
                )
        return np.unique([places[column] for column in self.include]).astype(np.int64)

    def _wanted(
        self, X: Floats, y: Floats, include: Integers, groups: ArrayLike | None
    ) -> tuple[int, dict[str, np.ndarray]]:
        """Return the number of terms to search for, and the evidence for it."""
        from ._auto import choose_n_terms

        if self.n_terms != "auto":
            if not isinstance(self.n_terms, Integral) or int(self.n_terms) < 1:
                raise ValueError(
                    f"n_terms must be 'auto' or at least 1; got {self.n_terms!r}."
                )
            return int(self.n_terms), {}
        least, most = max(len(include), 1), min(len(X) // _ROWS_PER_TERM, X.shape[1])
        if self.max_terms is not None:
            check_scalar(self.max_terms, "max_terms", Integral, min_val=least)
            most = min(most, self.max_terms)
        if most <= least:
            return least, {}
        return choose_n_terms(
            X,
            y,
            include,
            inner_folds(self.cv, X, y, groups, shuffle=True),
            range(least, most + 1),
            is_quick=self.max_terms is None,
            max_seconds=self.max_seconds,
            n_jobs=self.n_jobs,
        )

    def _warn(self, n_wanted: int, n_rows: int) -> None:
        if self.n_terms_ < n_wanted:
            warnings.warn(
                f"The equation has {self.n_terms_} terms, not {n_wanted}: X has too "
                "few rows or independent columns.",
                stacklevel=3,
            )
        if n_rows < _ROWS_PER_TERM * self.n_terms_ or self.r2_ <= _LEAST_R2:
            warnings.warn(
                f"The Topliss–Costello rule asks for {_ROWS_PER_TERM} rows a term and "
                f"an r² above {_LEAST_R2:.2f}, but the equation has {n_rows} rows for "
                f"{self.n_terms_} terms and an r² of {self.r2_:.2f}. It may be a "
                "chance correlation.",
                ToplissCostelloWarning,
                stacklevel=3,
            )

    def predict(self, X: ArrayLike) -> Floats:
        """Evaluate the equation."""
        check_is_fitted(self)
        table = validate_data(self, X, dtype=np.float64, reset=False)
        return table[:, self.support_] @ self.coef_[self.support_] + self.intercept_

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self)
        return self.support_

    @property
    def subsets_(self) -> pd.DataFrame:
        check_is_fitted(self)
        frame = pd.DataFrame(self._qualities, columns=["rss", "r2", "q2"])
        frame.insert(0, "terms", list(map(tuple, self._names()[self.subset_indices_])))
        return frame

    def equation(self, target: str | None = None, digits: int = 4) -> str:
        """Write the equation with the column names, to `digits` significant digits.

        `target` is its left side; by default the name of `y`, if that was a Series.
        """
        check_is_fitted(self)
        terms = zip(
            self.coef_[self.support_], self._names()[self.support_], strict=True
        )
        return (
            f"{target or self._target_name} = {self.intercept_:.{digits}g}"
            + "".join(
                f" {'-' if coef < 0 else '+'} {abs(coef):.{digits}g} {name}"
                for coef, name in terms
            )
        )
