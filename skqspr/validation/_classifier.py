"""Classes with a conformal set of candidates, and a verdict on the domain."""

from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.utils import check_array
from sklearn.utils.multiclass import check_classification_targets

from skqspr._errors import RowError
from skqspr._inputs import Inputs
from skqspr._rows import Answers, as_rows, is_gap
from skqspr._types import Array, Floats

from ._answering import Answering
from ._assessor import Assessor, target_cells
from ._calibration import check_enough, conformal_quantile
from ._coverage import Finding, reasons_of
from ._domain import ApplicabilityDomain
from ._folds import Study
from ._groups import Splits, as_labels
from ._seen import look_inside


def probabilities(classes: Array, model: Any, X: Any) -> Floats:
    """Return a column for each class, though a fold's model may not have seen all."""
    table = np.zeros((len(X), len(classes)))
    table[:, np.isin(classes, model.classes_)] = look_inside(model, X).prediction
    return table


class AssessedClassifier(Answering, ClassifierMixin, Assessor):
    """Add conformal sets and an applicability domain to a classifier.

    The model is cross-validated, to find the probability that the true class usually
    reaches while held out. A row's candidates are the classes that reach it, and always
    the likeliest one. Folds and the domain are those of `AssessedRegressor`.

    Parameters
    ----------
    estimator : classifier or Pipeline
        It must have `predict_proba`.
    level : float, default=0.9
        The share of rows like the training rows whose candidates should hold the truth.
    cv : int or splitter, default=5
    random_state : int, RandomState or None, default=None
    target : str, default=""
        The name of what is predicted, which the command and the report show.
    domain : ApplicabilityDomain, default=None
    n_jobs : int, default=None

    Attributes
    ----------
    estimator_ : classifier
    classes_ : ndarray of shape (n_classes,)
    out_of_fold_ : ndarray of shape (n_samples, n_classes)
        Each training row's probabilities while its group was held out.
    threshold_ : float
        The least probability of a candidate.
    domain_, groups_, folds_, checksum_
        As in `AssessedRegressor`.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> rng = np.random.default_rng(0)
    >>> x = rng.uniform(-3, 3, 300)
    >>> y = np.where(rng.normal(x, 1.5) > 0, "glass", "crystal")
    >>> model = AssessedClassifier(LogisticRegression(), random_state=0)
    >>> model.fit(x[:, None], y).assess([[2.5], [0.1]])["candidates"].tolist()
    [('glass',), ('glass', 'crystal')]
    """

    _columns = "prediction", "probability", "candidates", "in_domain", "reason"

    def __init__(
        self,
        estimator: Any,
        level: float = 0.9,
        cv: Any = 5,
        random_state: Any = None,
        *,
        target: str = "",
        domain: ApplicabilityDomain | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.level = level
        self.cv = cv
        self.random_state = random_state
        self.target = target
        self.domain = domain
        self.n_jobs = n_jobs

    def _read_target(self, X: Any, y: ArrayLike) -> Array:
        labels = target_cells(X, y).tolist()
        gaps = [row for row, label in enumerate(labels) if is_gap(label)]
        RowError.check(dict.fromkeys(gaps, "The class is missing (NaN)."), X)
        labels = check_array(labels, ensure_2d=False, dtype=None, input_name="y")
        check_classification_targets(labels)
        return labels

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Fit and calibrate. By default, the rows of one compound are a group."""
        if not hasattr(self.estimator, "predict_proba"):
            raise TypeError(
                "The estimator has no predict_proba. AssessedClassifier takes a "
                "classifier that has; numbers need AssessedRegressor."
            )
        labels = self._read_target(X := as_rows(X), y)
        study, splits = self._study(X, labels, groups, sample_weight)
        classes = np.unique(labels)
        held_out = study.fit(splits, self.n_jobs, partial(probabilities, classes))
        self.estimator_, self.classes_ = study.model, study.model.classes_
        self.out_of_fold_ = held_out[:, classes.searchsorted(self.classes_)]
        every_row = np.ones(len(labels), bool)
        rows, _ = self._fit_domain(study, study.features(), every_row, splits)
        of_truth = (self.out_of_fold_ * (labels[:, None] == self.classes_)).sum(axis=1)
        groups = as_labels(self.groups_[rows])
        check_enough(self.level, groups)
        self.threshold_ = -conformal_quantile(-of_truth[rows], groups, self.level)
        return self

    def _held_out(self, study: Study, splits: Splits) -> Floats:
        ask = partial(probabilities, self.classes_)
        return study.refit.held_out(splits, self.n_jobs, ask)

    def is_candidate(self, chances: Floats) -> Array:
        """Mark the candidates in a table of probabilities, such as `out_of_fold_`."""
        return chances >= np.minimum(self.threshold_, chances.max(axis=1))[:, None]

    def _examine(self, inputs: Inputs) -> tuple[Floats, list[Finding]]:
        if not len(inputs):
            return np.empty((0, len(self.classes_))), []
        seen = look_inside(self.estimator_, inputs.X)
        distances = self.domain_.distances(seen.features)
        found = self.domain_._findings(distances, inputs.structures, inputs.others)
        return seen.prediction, list(found)

    def judge(self, inputs: Inputs) -> Answers:
        """Return the columns of `assess`, as arrays, for a few readable rows."""
        chances, findings = self._examine(inputs)
        order = np.argsort(-chances, axis=1, kind="stable")
        ranked = self.classes_.astype(object)[order]
        sizes = self.is_candidate(chances).sum(axis=1)
        reasons = reasons_of(findings, len(inputs))
        sets = (tuple(row[:size]) for row, size in zip(ranked, sizes, strict=True))
        return {
            "prediction": ranked[:, 0],
            "probability": chances.max(axis=1),
            "candidates": np.fromiter(sets, object, len(inputs)),
            "in_domain": reasons == "",
            "reason": reasons,
        }

    def _values(self, inputs: Inputs) -> Answers:
        chances = np.empty((0, len(self.classes_)))
        if len(inputs):
            chances = self.estimator_.predict_proba(inputs.X)
        return {str(i): column for i, column in enumerate(chances.T)}

    def predict_proba(self, X: Any) -> Floats:
        """Return a column for each of `classes_`. An unreadable row is an error."""
        table = self._answer_all(self._values, X)
        return table.drop(columns="error").to_numpy(copy=True)

    def predict(self, X: Any) -> Array:
        """Return the likeliest class. An unreadable row is an error."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def assess(self, X: Any) -> pd.DataFrame:
        """Return `prediction`, `probability`, `candidates`, `in_domain` and `reason`.

        `candidates` is a tuple of classes, the likeliest first. An unreadable row keeps
        its place, with no class, no candidates and its error as the reason.
        """
        table = super().assess(X)
        is_read = table["probability"].notna()
        table["prediction"] = table["prediction"].where(is_read, None)
        table["candidates"] = [classes or () for classes in table["candidates"]]
        return table.infer_objects() if is_read.all() else table

    def _answer_probes(self) -> Array:
        return self._examine(self._probe_inputs())[0]
