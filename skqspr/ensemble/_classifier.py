"""The consensus for classes, with calibrated probabilities."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from skqspr._checks import check_weights
from skqspr._types import Array, Floats

from ._committee import NUMBERS, Committee

# A class's score is seldom known more closely than this.
_LEAST_SCORE = 0.01
# How strongly, in rows, the calibration is drawn to leaving the scores as they are.
_PRIOR = 0.5


class ConsensusClassifier(ClassifierMixin, Committee):
    """The members of `ConsensusRegressor`, for two or more classes with any labels.

    They learn each class's indicator, and are weighted by their Brier scores on
    held-out groups. A logistic curve, fitted to those same answers, calibrates them.
    The parameters are those of `ConsensusRegressor`.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    weights_, member_weights_, members_, dense_columns_
        As in `ConsensusRegressor`.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True)
    >>> model = ConsensusClassifier(random_state=0).fit(X[::2], y[::2])
    >>> model.score(X[1::2], y[1::2]) > 0.95
    True
    """

    _is_robust = False

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Fit, weigh and calibrate the members. See `ConsensusRegressor.fit`."""
        table, labels = validate_data(self, X, y, ensure_min_samples=2, **NUMBERS)
        check_classification_targets(labels)
        weight = check_weights(sample_weight, len(labels))
        self.classes_ = np.unique(labels)
        if len(self.classes_) < 2:
            raise ValueError(f"y has only one class: {self.classes_.tolist()[0]!r}.")
        # Of two classes, the second tells all.
        learned = self.classes_[1:] if len(self.classes_) == 2 else self.classes_
        held, scores = self._fit(
            table, 1.0 * (labels[:, None] == learned), weight, groups
        )
        self.calibration_ = _calibrate(scores, _every_class(held.y), held.weight)
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return a column for each of `classes_`."""
        scores = np.tensordot(*self._votes(X), 1)
        return softmax(_logits(_terms(scores), self.calibration_), axis=1)

    def predict(self, X: ArrayLike) -> Array:
        """Return the likeliest class."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]


def _every_class(scores: Floats) -> Floats:
    return np.hstack([1 - scores, scores]) if scores.shape[1] == 1 else scores


def _terms(scores: Floats) -> Floats:
    scores = _every_class(scores)
    return np.stack([np.log(np.maximum(scores, 0) + _LEAST_SCORE), scores], axis=2)


def _logits(terms: Floats, calibration: Floats) -> Floats:
    """Apply a slope for each of the two terms, then an offset for each class."""
    return terms @ calibration[:2] + calibration[2:]


def _calibrate(scores: Floats, truth: Floats, weight: Floats) -> Floats:
    terms, start = _terms(scores), np.append([1.0, 0.0], np.zeros(truth.shape[1]))

    def loss(calibration: Floats) -> tuple[float, Floats]:
        logs, moved = log_softmax(_logits(terms, calibration), 1), calibration - start
        misses = (np.exp(logs) - truth) * weight[:, None]
        slopes = np.append(np.tensordot(misses, terms), misses.sum(axis=0))
        value = -weight @ (truth * logs).sum(axis=1) + _PRIOR / 2 * moved @ moved
        return value, slopes + _PRIOR * moved

    bounds = [(0, None)] * 2 + [(None, None)] * truth.shape[1]
    return minimize(loss, start, jac=True, bounds=bounds, tol=1e-12).x
