"""Predictions with an interval and a verdict on how far to trust them."""

import math
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from sklearn.base import MetaEstimatorMixin, RegressorMixin, clone
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, check_array, check_scalar, column_or_1d, get_tags
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from skqspr._base import Estimator
from skqspr._errors import RowError
from skqspr._parallel import progress, run_tasks

from ._chunks import Answer, answer_rows, as_rows, take_rows, with_reasons
from ._domain import ApplicabilityDomain
from ._groups import default_groups, out_of_fold_splits
from ._inputs import Array, Seen, element_counts, learns_nothing, look_inside

# The error model is noisy, so its estimate is drawn towards the typical error.
_SHRINKAGE = 0.15
_MOST_WIDENING = 3
UNREADABLE = {
    **dict.fromkeys(["prediction", "lower", "upper"], np.nan),
    "in_domain": False,
    "reason": "",
}


def _held_out(model: Any, X: Any, y: Array, train: Array, test: Array) -> Array:
    model = clone(model).fit(take_rows(X, train), y[train])
    return np.column_stack(look_inside(model, take_rows(X, test))[1:])


class AssessedRegressor(RegressorMixin, MetaEstimatorMixin, Estimator):
    """Add conformal intervals and an applicability domain to a model.

    The model is cross-validated, and a second one learns how large its out-of-fold
    errors are for each kind of row. An interval is that size times the conformal
    quantile of the errors' ratios to it, so it is wider where the model is less sure.

    Parameters
    ----------
    estimator : regressor or Pipeline
        The domain is judged on what its last step sees, and on elements if it starts
        with one of this package's descriptors.
    level : float, default=0.9
        The share of rows like the training rows whose interval should hold the truth.
    cv : int or splitter, default=5
        A number of shuffled folds of groups, or folds that hold each row out once.
    random_state : int, RandomState or None, default=None
    error_model : regressor, default=None
        What learns the errors' sizes; extra trees by default.
    domain : ApplicabilityDomain, default=None
    n_jobs : int, default=None
        How many processes may share the folds, and long tables in prediction.

    Attributes
    ----------
    estimator_ : regressor
        The model, fitted on all rows.
    out_of_fold_ : ndarray of shape (n_samples,)
        Each training row's prediction while its group was held out.
    error_sizes_ : ndarray of shape (n_samples,)
        The size expected of that prediction's error, also while held out.
    quantile_ : float
        Half an interval, in units of that size.
    domain_ : ApplicabilityDomain

    Examples
    --------
    >>> from sklearn.linear_model import RidgeCV
    >>> from sklearn.pipeline import make_pipeline
    >>> from skqspr import ElectronConfigTransformer
    >>> from skqspr.datasets import load_inorganic
    >>> model = make_pipeline(ElectronConfigTransformer(normalize=True), RidgeCV())
    >>> model = AssessedRegressor(model, random_state=0)
    >>> model = model.fit(*load_inorganic("boiling_point", return_X_y=True))
    >>> model.assess(["KCl", "EsCl3", "kcl"])[["in_domain", "reason"]].values.tolist()
    [[True, ''], [False, 'Es is unseen...'], [False, "Cannot read 'kcl'..."]]
    """

    def __init__(
        self,
        estimator: Any,
        level: float = 0.9,
        cv: Any = 5,
        random_state: Any = None,
        *,
        error_model: Any = None,
        domain: ApplicabilityDomain | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.level = level
        self.cv = cv
        self.random_state = random_state
        self.error_model = error_model
        self.domain = domain
        self.n_jobs = n_jobs

    def _check_enough(self, n_groups: int) -> None:
        check_scalar(
            self.level,
            "level",
            Real,
            min_val=0,
            max_val=1,
            include_boundaries="neither",
        )
        needed = math.ceil(round(self.level / (1 - self.level), 9))
        if n_groups < needed:
            raise ValueError(
                f"Too few rows for level={self.level}: it needs at least {needed} "
                f"different compounds or groups, and n_samples={n_groups}. "
                "Add rows or lower the level."
            )

    def fit(self, X: Any, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit and calibrate. By default, the rows of one compound are a group."""
        X = as_rows(X)
        if y is None:
            raise ValueError("fit requires y to be passed, but the target y is None.")
        target = check_array(y, ensure_2d=False, dtype=np.float64, input_name="y")
        target = column_or_1d(target, warn=True)
        check_consistent_length(X, target, groups)
        self._check_enough(len(target))

        self.estimator_ = model = clone(self.estimator)
        table = X
        if isinstance(model, Pipeline) and len(model) > 1 and learns_nothing(model[0]):
            table, model = model[0].fit_transform(X, target), model[1:]
        model.fit(table, target)
        self._keep_fitted(model)

        labels = default_groups(self.estimator, X) if groups is None else groups
        labels = pd.factorize(np.asarray(labels), use_na_sentinel=False)[0]
        self._check_enough(labels.max() + 1)
        splits = out_of_fold_splits(self.cv, labels, self.random_state, target)
        held_out = np.empty((len(target), 2))
        tasks = [(model, table, target, *split) for split in splits]
        results = run_tasks(_held_out, tasks, self.n_jobs)
        with progress(results, total=len(tasks), label="Cross-validation") as bar:
            for result, (_, test) in zip(bar, splits, strict=True):
                held_out[test] = result
        self.out_of_fold_ = held_out[:, 0]

        seen = Seen(look_inside(model, table).features, *held_out.T)
        domain = self.domain or ApplicabilityDomain(random_state=self.random_state)
        counts = element_counts(self.estimator, X)
        self.domain_ = clone(domain).fit(seen.features, counts, labels, splits)
        self._calibrate(seen, np.abs(target - self.out_of_fold_), splits)
        return self

    def _keep_fitted(self, tail: Any) -> None:
        """`Pipeline.fit` may replace its steps, so put a slice's back in the whole."""
        if tail is not self.estimator_:
            self.estimator_.steps[1:] = tail.steps

    def _calibrate(self, seen: Seen, errors: Array, splits: list[Any]) -> None:
        from sklearn.ensemble import ExtraTreesRegressor

        learner = self.error_model
        if learner is None:
            learner = ExtraTreesRegressor(
                min_samples_leaf=5,
                max_features=0.3,
                bootstrap=len(errors) > 3000,
                max_samples=2000 if len(errors) > 3000 else None,
                random_state=self.random_state,
            )
        distances = self.domain_.held_out_distances_
        signs = self._signs(seen, self.domain_.standardize(seen.features), distances)
        self.typical_error_ = max(float(errors.mean()), np.finfo(float).tiny)
        roots = np.sqrt(errors / self.typical_error_)  # Tames the few huge errors.
        self.error_sizes_ = np.empty(len(errors))
        for train, test in splits:
            self.error_model_ = clone(learner).fit(signs[train], roots[train])
            self.error_sizes_[test] = self._error_size(signs[test], distances[test])
        self.error_model_ = clone(learner).fit(signs, roots)
        self.domain_.limit_errors(self.error_sizes_)
        rank = math.ceil(round((len(errors) + 1) * self.level, 9))
        self.quantile_ = float(np.sort(errors / self.error_sizes_)[rank - 1])

    def _signs(self, seen: Seen, rows: Array, distances: Array) -> Array:
        """Return what the error model goes by."""
        sizes = np.arcsinh([seen.prediction, seen.spread, distances])
        return np.column_stack([np.clip(rows, -5, 5), sizes.T])

    def _error_size(self, signs: Array, distances: Array) -> Array:
        size = np.maximum(self.error_model_.predict(signs), 0) ** 2 + _SHRINKAGE
        widening = np.clip(distances / self.domain_.limit_, 1, _MOST_WIDENING)
        return size * widening * self.typical_error_

    def _judge(self, seen: Seen, counts: csr_array | None) -> pd.DataFrame:
        rows = self.domain_.standardize(seen.features)
        distances = self.domain_.distances(rows)
        size = self._error_size(self._signs(seen, rows, distances), distances)
        reasons = self.domain_.reasons(distances, size, counts)
        return pd.DataFrame(
            {
                "prediction": seen.prediction,
                "lower": seen.prediction - self.quantile_ * size,
                "upper": seen.prediction + self.quantile_ * size,
                "in_domain": reasons == "",
                "reason": reasons,
            }
        )

    def _assess(self, X: Any) -> pd.DataFrame:
        counts = element_counts(self.estimator_, X)
        return self._judge(look_inside(self.estimator_, X), counts)

    def _predict(self, X: Any) -> pd.DataFrame:
        return pd.DataFrame({"prediction": np.ravel(self.estimator_.predict(X))})

    def _answer(
        self, answer: Answer, X: Any, columns: dict[str, Any]
    ) -> tuple[pd.DataFrame, dict[int, str]]:
        check_is_fitted(self, "quantile_")
        return answer_rows(answer, X, columns, self.n_jobs)

    def predict(self, X: Any) -> Array:
        """Return the model's predictions. An unreadable row is an error."""
        table, failed = self._answer(self._predict, X, {"prediction": np.nan})
        RowError.check(failed, X)
        return table["prediction"].to_numpy(copy=True)

    def predict_interval(self, X: Any) -> Array:
        """Return the lower and upper ends, with shape (n_samples, 2)."""
        table, failed = self._answer(self._assess, X, UNREADABLE)
        RowError.check(failed, X)
        return table[["lower", "upper"]].to_numpy(copy=True)

    def assess(self, X: Any) -> pd.DataFrame:
        """Return `prediction`, `lower`, `upper`, `in_domain` and `reason` for each row.

        `reason` is empty inside the domain. An unreadable row keeps its place, with
        NaN values and its error as the reason. The index is that of `X`.
        """
        table, failed = self._answer(self._assess, X, UNREADABLE)
        return with_reasons(table, "reason", failed)

    @property
    def n_features_in_(self) -> int:
        return self.estimator_.n_features_in_

    @property
    def feature_names_in_(self) -> Array:
        return self.estimator_.feature_names_in_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags = get_tags(self.estimator).input_tags
        tags.input_tags.sparse = False
        return tags
