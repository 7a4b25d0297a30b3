"""Subsets of columns, proposed by least squares and chosen by small networks."""

import math
import warnings
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin, clone
from sklearn.utils import check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from skqspr._base import Estimator
from skqspr._parallel import progress, run_tasks
from skqspr._types import Floats, Integers
from skqspr.linear_model import BestSubsetRegressor, ToplissCostelloWarning
from skqspr.neural_network import MLPSearchRegressor

_FINALISTS = 3
# Each heat keeps one subset in this many.
_THINNING = 3
_LEAST_NETWORKS = 10


class SubsetMLPRegressor(RegressorMixin, Estimator):
    """Let small networks choose among the best linear subsets of the columns.

    The exact search proposes the `n_subsets` best subsets. Three finalists each get a
    full network search on the same held-out rows, and the one that validates best
    wins: with `n_subsets=3` that is the method of Pogliani and de Julián-Ortiz. More
    subsets first run heats of a few networks each, on a new split each time, and two
    in three are dropped after each heat.

    Parameters
    ----------
    n_terms : int or "auto", default=5
        Columns in a subset.
    n_subsets : int, default=3
        Subsets to try, at most 10,000.
    random_state : int or RandomState, optional
    subset_search : BestSubsetRegressor, optional
        For its other settings, such as `include` and `max_seconds`.
    mlp_search : MLPSearchRegressor, optional
        For the settings of the networks.
    n_jobs : int, optional
        Threads, or workers of the active joblib backend. The answer is the same.

    Attributes
    ----------
    support_ : ndarray of bool of shape (n_features,)
        The chosen columns.
    sensitivities_ : ndarray of shape (n_features,)
        As for `MLPSearchRegressor`; 1 outside the subset.
    subsets_ : DataFrame
        The subsets, winner first: `terms`, the `rss`, `r2` and `q2` of the linear fit,
        the `rounds` run, and the networks' `validation_rmse` over those rounds. The
        index is the rank by least squares, from 0.
    linear_ : BestSubsetRegressor
        The fitted subset search.
    mlp_ : MLPSearchRegressor
        The winner's networks, which take the chosen columns alone.

    References
    ----------
    L. Pogliani and J. V. de Julián-Ortiz, RSC Adv. 2014, doi:10.1039/C4RA06484D.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.random.default_rng(0).uniform(-1, 1, size=(100, 12))
    >>> y = X[:, 2] + X[:, 7] ** 2  # No straight line shows the second term.
    >>> model = SubsetMLPRegressor(n_terms=2, n_subsets=30, random_state=0).fit(X, y)
    >>> model.subsets_["terms"].iloc[0]
    ('x2', 'x7')
    """

    def __init__(
        self,
        n_terms: int | str = 5,
        n_subsets: int = 3,
        random_state: Any = None,
        *,
        subset_search: BestSubsetRegressor | None = None,
        mlp_search: MLPSearchRegressor | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_terms = n_terms
        self.n_subsets = n_subsets
        self.random_state = random_state
        self.subset_search = subset_search
        self.mlp_search = mlp_search
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Search the subsets, then let the networks choose. No split parts `groups`."""
        check_scalar(self.n_subsets, "n_subsets", Integral, min_val=1, max_val=10_000)
        table, target = validate_data(
            self, X, y, dtype=np.float64, y_numeric=True, ensure_min_samples=2
        )
        self.linear_ = clone(self.subset_search or BestSubsetRegressor()).set_params(
            n_terms=self.n_terms, n_best=self.n_subsets, n_jobs=self.n_jobs
        )
        with warnings.catch_warnings():  # The rule is about linear equations.
            warnings.simplefilter("ignore", ToplissCostelloWarning)
            subsets = self.linear_.fit(X, y, groups).subset_indices_
        if not subsets.size:  # Nothing varies; the networks will learn the mean.
            subsets = np.zeros((1, 1), dtype=int)

        full = clone(self.mlp_search or MLPSearchRegressor())
        rng = check_random_state(self.random_state)
        self._rounds, self._errors = np.zeros(len(subsets), int), np.zeros(len(subsets))
        alive = np.arange(len(subsets))
        while len(alive) > _FINALISTS:
            # A heat costs about as much as the final, until that leaves too few each.
            n = max(_FINALISTS * full.n_networks // len(alive), _LEAST_NETWORKS)
            heat = clone(full).set_params(
                n_networks=min(n, full.n_networks),
                n_keep=math.ceil(full.n_keep * min(n / full.n_networks, 1)),
                random_state=rng.randint(2**31 - 1),
                n_jobs=1,
            )
            tasks = [(heat, table, target, groups, own) for own in subsets[alive]]
            errors = run_tasks(_validation_rmse, tasks, self.n_jobs, threads=True)
            bar = progress(
                errors, total=len(tasks), label=f"Trying {len(tasks)} subsets"
            )
            alive = self._rank(alive, list(bar))
            alive = alive[: max(len(alive) // _THINNING, _FINALISTS)]

        full.set_params(random_state=rng.randint(2**31 - 1), n_jobs=self.n_jobs)
        final = {
            i: clone(full).fit(table[:, subsets[i]], target, groups) for i in alive
        }
        winner = self._rank(alive, [mlp.validation_rmse_ for mlp in final.values()])[0]
        self.mlp_ = final[winner]
        self.support_ = np.isin(np.arange(table.shape[1]), subsets[winner])
        self.sensitivities_ = np.ones(table.shape[1])
        self.sensitivities_[self.support_] = self.mlp_.sensitivities_
        return self

    def _rank(self, alive: Integers, errors: list[float]) -> Integers:
        """Add a round's errors to the subsets' means, and sort the subsets by those."""
        self._rounds[alive] += 1
        self._errors[alive] += (errors - self._errors[alive]) / self._rounds[alive]
        return alive[np.lexsort((alive, self._errors[alive]))]

    def predict(self, X: ArrayLike, predictor: str | None = None) -> Floats:
        """Predict with the winner's networks; see `MLPSearchRegressor.predict`."""
        check_is_fitted(self)
        table = validate_data(self, X, dtype=np.float64, reset=False)
        return self.mlp_.predict(table[:, self.support_], predictor)

    @property
    def subsets_(self) -> pd.DataFrame:
        check_is_fitted(self)
        frame = self.linear_.subsets_.assign(
            rounds=self._rounds, validation_rmse=self._errors
        )
        return frame.iloc[np.lexsort((self._errors, -self._rounds))]


def _validation_rmse(
    mlp: MLPSearchRegressor, X: Floats, y: Floats, groups: Any, subset: Integers
) -> float:
    return clone(mlp).fit(X[:, subset], y, groups).validation_rmse_
