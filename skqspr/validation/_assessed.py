"""Predictions with an interval and a verdict on how far to trust them."""

from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin, is_classifier
from sklearn.utils import assert_all_finite, check_consistent_length

from skqspr._errors import RowError, quote
from skqspr._inputs import Inputs
from skqspr._rows import Answers, as_numbers, as_rows, is_gap
from skqspr._targets import WildValueWarning, wild_rows
from skqspr._types import Array, Floats, Integers
from skqspr._walk import anatomy, rescale

from ._answering import Intervals, predictions
from ._assessor import Assessor, target_cells
from ._calibration import Calibration, as_arrays, check_enough
from ._coverage import Finding, Ranges, reasons_of
from ._domain import ApplicabilityDomain
from ._folds import Study
from ._groups import Splits
from ._seen import Seen, interval, look_inside

# Beyond the distance limit an interval grows with the distance, up to this factor.
_MOST_WIDENING = 3
# The error model sees the features cut off at this many deviations.
_MOST_DEVIATIONS = 5
# An expected error is unusual only above this many times the median one.
_LEAST_UNUSUAL = 2


class Examined(NamedTuple):
    """The columns of `assess`, the tests behind them, and the errors' sizes."""

    answers: Answers
    findings: list[Finding]
    sizes: Floats


class AssessedRegressor(Intervals, RegressorMixin, Assessor):
    """Add conformal intervals and an applicability domain to a model.

    The model is cross-validated, and a second one learns how large its out-of-fold
    errors are for each kind of row. An interval is that size times the conformal
    quantile of the errors' ratios to it, so it is wider where the model is less sure.

    Parameters
    ----------
    estimator : regressor or Pipeline
        The domain is judged on what its last step sees, on every column of structures
        that a descriptor reads, and on the ranges of the other columns. With a
        `TransformedTargetRegressor` in it, intervals are made on that one's scale.
    level : float, default=0.9
        The share of rows like the training rows whose interval should hold the truth.
    cv : int or splitter, default=5
        A number of shuffled folds of groups, or folds that hold each row out once.
    random_state : int, RandomState or None, default=None
    bounds : (float or None, float or None), default=None
        The least and greatest possible value, such as `(0, None)`. Predictions and
        intervals stay within them.
    target, unit : str, default=""
        The property's name and unit, which the command and the documents show.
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
    groups_, folds_ : ndarray of shape (n_samples,)
        The number of each row's group, and of the fold that held it out.
    error_sizes_ : ndarray of shape (n_samples,)
        The size expected of that prediction's error, also while held out.
    quantile_ : float
        Half an interval, in units of that size.
    calibration_ : Calibration
    domain_ : ApplicabilityDomain
    checksum_ : str
        A SHA-256 of the training rows and targets, which are not kept.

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
        bounds: tuple[float | None, float | None] | None = None,
        target: str = "",
        unit: str = "",
        error_model: Any = None,
        domain: ApplicabilityDomain | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.level = level
        self.cv = cv
        self.random_state = random_state
        self.bounds = bounds
        self.target = target
        self.unit = unit
        self.error_model = error_model
        self.domain = domain
        self.n_jobs = n_jobs

    def _limits(self) -> tuple[float, float]:
        ends = (None, None) if self.bounds is None else self.bounds
        if np.shape(np.array(ends, dtype=object)) == (2,):
            low = -np.inf if ends[0] is None else ends[0]
            high = np.inf if ends[1] is None else ends[1]
            if low < high:
                return low, high
        raise ValueError(f"bounds must be (lowest, highest); got {self.bounds!r}.")

    def _read_target(self, X: Any, y: ArrayLike) -> Floats:
        cells = target_cells(X, y)
        target = as_numbers(pd.DataFrame(cells))[:, 0]
        reasons = {}
        for row in np.flatnonzero(~np.isfinite(target)).tolist():
            problem = f"{quote(cells[row])} is not a finite number"
            if is_gap(cells[row]):
                problem = "is missing (NaN)"
            elif isinstance(cells[row], str):
                problem += "; classes need AssessedClassifier"
            reasons[row] = f"The target {problem}."
        RowError.check(reasons, X)
        return target

    def _check_target(self, X: Any, y: ArrayLike) -> Floats:
        if is_classifier(self.estimator):
            raise TypeError(
                "The estimator is a classifier, and a class has no interval. "
                "AssessedRegressor takes a regressor; classes need AssessedClassifier."
            )
        target = self._read_target(X, y)
        check_enough(self.level, np.arange(len(target)))
        beyond = np.flatnonzero(target != target.clip(*self._limits())).tolist()
        why = f"is outside bounds={self.bounds!r}."
        RowError.check({row: f"The target {target[row]:g} {why}" for row in beyond}, X)
        WildValueWarning.check(target, X)
        return target

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Fit and calibrate. By default, the rows of one compound are a group.

        Groups and weights reach every part of the model that takes them.
        """
        target = self._check_target(X := as_rows(X), y)
        study, splits = self._study(X, target, groups, sample_weight)
        held_out = study.fit(splits, self.n_jobs)
        return self._calibrate(study, held_out[:, 0], held_out[:, 1], splits)

    def calibrate(
        self,
        X: Any,
        y: ArrayLike,
        out_of_fold: ArrayLike,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Calibrate an `estimator` that is fitted already, and leave it as it is.

        `out_of_fold` are predictions of `X` by models like it that had not seen them.
        """
        target = self._check_target(X := as_rows(X), y)
        predicted = np.ravel(out_of_fold).astype(np.float64)
        assert_all_finite(predicted, input_name="out_of_fold")
        check_consistent_length(target, predicted)
        study, splits = self._study(X, target, groups, None, is_fitted=True)
        return self._calibrate(study, predicted, np.zeros(len(target)), splits)

    def _calibrate(
        self, study: Study, predicted: Floats, spread: Floats, splits: Splits
    ) -> Self:
        self.estimator_, self._depth, self._is_scaled = study.model, None, True
        self.out_of_fold_ = predicted.clip(*self._limits())
        features, y, weight = study.features(), study.refit.y, study.refit.weight
        rows, splits = self._fit_domain(study, features, ~wild_rows(y), splits)
        y, domain = y[rows], self.domain_
        seen = Seen(features[rows], self.out_of_fold_[rows], spread[rows])
        self.range_: Ranges | None = Ranges().fit(
            ["the prediction"], y[:, None], seen.prediction[:, None], splits
        )
        distances, scales = domain.held_out_distances_, self._scales()
        self.calibration_ = Calibration(self.level, self.error_model, self.random_state)
        self.calibration_.fit(
            self._signs(seen, domain.standardize(seen.features), distances),
            rescale(y, scales) - rescale(seen.prediction, scales),
            self.groups_[rows],
            None if weight is None else weight[rows],
            cv=splits,
            widening=self._widening(distances),
        )
        self.error_sizes_ = np.full(len(predicted), np.nan)
        self.error_sizes_[rows] = sizes = self.calibration_.sizes_
        tail, median = np.quantile(sizes, [1 - domain.tail_, 0.5])
        self.error_limit_ = float(max(tail, _LEAST_UNUSUAL * median))
        return self

    def _held_out(self, study: Study, splits: Splits) -> Floats:
        return study.refit.held_out(splits, self.n_jobs)[:, 0].clip(*self._limits())

    def _scales(self) -> list[Any]:
        return anatomy(self.estimator_).scales if self._is_scaled else []

    def _signs(self, seen: Seen, rows: Floats, distances: Floats) -> Floats:
        """Return what the error model goes by."""
        signs = np.empty((len(rows), rows.shape[1] + 3))
        rows.clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS, out=signs[:, :-3])
        signs[:, -3:] = np.arcsinh([seen.prediction, seen.spread, distances]).T
        return signs

    def _widening(self, distances: Floats) -> Floats:
        return np.clip(distances / self.domain_.limit_, 1, _MOST_WIDENING)

    def judge(self, inputs: Inputs, described: Any = None) -> Answers:
        """Return the columns of `assess`, as arrays, for a few readable rows.

        Models that share their first step may share its output, `described`.
        """
        if not len(inputs):
            numbers = dict.fromkeys(["prediction", "lower", "upper"], np.empty(0))
            verdicts = {"in_domain": np.empty(0, bool), "reason": np.empty(0, object)}
            return numbers | verdicts
        return self._examine(inputs, described).answers

    def _examine(self, inputs: Inputs, described: Any = None) -> Examined:
        X, start = (inputs.X, 0) if described is None else (described, 1)
        seen = look_inside(self.estimator_, X, start, self._depth)
        rows = self.domain_.standardize(seen.features)
        distances = self.domain_._distances(rows)
        signs = self._signs(seen, rows, distances)
        sizes = self.calibration_._sizes(signs) * self._widening(distances)
        return self._verdict(inputs, seen.prediction, sizes, distances)

    def _examine_held_out(self, inputs: Inputs) -> tuple[Integers, Examined]:
        """Return the training rows that count, and how they fared while held out."""
        rows = np.flatnonzero(~np.isnan(self.error_sizes_))
        held_out = self.out_of_fold_[rows], self.error_sizes_[rows]
        distances = self.domain_.held_out_distances_
        return rows, self._verdict(inputs.part(rows), *held_out, distances, True)

    def _verdict(
        self,
        inputs: Inputs,
        values: Floats,
        sizes: Floats,
        distances: Floats,
        held_out: bool = False,
    ) -> Examined:
        ends = interval(values, self.quantile_ * sizes, self._scales())
        prediction, lower, upper = np.clip([values, *ends], *self._limits())
        columns = inputs.structures, inputs.others
        findings = list(self.domain_._findings(distances, *columns, held_out))
        if self.range_ is not None:
            findings += self.range_.findings(prediction[:, None])
        unsure = sizes > self.error_limit_, "the model is unusually unsure"
        limit = f"at most {self.error_limit_:.4g}"
        findings.append(Finding("Expected size of the error", sizes, limit, [unsure]))
        reasons = reasons_of(findings, len(inputs))
        answers = {
            "prediction": prediction,
            "lower": lower,
            "upper": upper,
            "in_domain": reasons == "",
            "reason": reasons,
        }
        return Examined(answers, findings, sizes)

    def _values(self, inputs: Inputs) -> Answers:
        values = predictions(self.estimator_, inputs)["prediction"]
        return {"prediction": values.clip(*self._limits())}

    def _answer_probes(self) -> Array | None:
        answers = self.judge(self._probe_inputs())
        return np.concatenate([answers["prediction"], answers["upper"]])

    @property
    def quantile_(self) -> float:
        return self.calibration_.quantile_

    def _migrate(self, state: dict[str, Any], version: int) -> dict[str, Any]:
        state = {"bounds": None, "target": "", "unit": ""} | state
        if "quantile_" not in state:
            return state
        calibration = Calibration(state["level"], state["error_model"])
        calibration.error_model_ = as_arrays(state.pop("error_model_"))
        calibration.typical_error_ = state.pop("typical_error_")
        calibration.quantile_ = state.pop("quantile_")
        # Format 1 did not look into a wrapper that holds another wrapper.
        wrappers = anatomy(state["estimator_"]).wrappers
        closed = (
            depth for (_, depth), (_, below) in pairwise(wrappers) if depth == below
        )
        return state | {
            "calibration_": calibration,
            "error_limit_": vars(state["domain_"]).pop("error_limit_"),
            "range_": None,
            "_kinds": {},
            "_depth": next(closed, None),
            "_is_scaled": False,
        }
