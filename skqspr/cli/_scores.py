"""The scores that `skqspr fit` prints, beside those of a model that knows nothing."""

from typing import Any

import numpy as np
from sklearn.base import is_classifier

from skqspr import validation
from skqspr._types import Array, Floats
from skqspr.validation._folds import fold_means

from ._terminal import align

_LABELS = {
    "mae": "mean absolute error",
    "r2": "R²",
    "spearman": "Spearman correlation",
    "within_10_percent": "share within 10% of the range",
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    "brier": "Brier score",
}
# The true values, and the predictions or probabilities of rows that were held out.
HeldOut = tuple[Array, Floats]


def _scores(model: Any, y: Array, guess: Floats) -> dict[str, float]:
    if is_classifier(model):
        return validation.classification_scores(y, guess, model.classes_)
    return validation.regression_scores(y, guess)


def _baseline(model: Any, y: Array, counts: Array) -> Floats:
    """Predict each fold by the mean, or the classes' shares, of the other folds."""
    values = (y[:, None] == model.classes_) * 1.0 if is_classifier(model) else y
    tests = model.folds_ == np.unique(model.folds_)[:, None]
    return fold_means(values, [(counts & ~test, test) for test in tests])[counts]


def summary(
    model: Any, y: Array, counts: Array, groups: str, studies: dict[str, HeldOut]
) -> str:
    """Lay out each study's scores, and a baseline's on the rows that `counts` marks."""
    naive = "guessing by the shares" if is_classifier(model) else "predicting the mean"
    studies = studies | {naive: (y[counts], _baseline(model, y, counts))}
    scores = [_scores(model, *study) for study in studies.values()]
    rows = [
        [label, *(f"{score[key]:.4g}" for score in scores)]
        for key, label in _LABELS.items()
        if key in scores[0]
    ]
    lines = [
        f"{model.folds_.max() + 1}-fold cross-validation on {len(y):,} rows of "
        f"{model.groups_.max() + 1:,} {groups}, each kept in one fold:",
        align([["", *studies], *rows], "  "),
    ]
    own = _scores(model, y[counts], model.out_of_fold_[counts])
    if hasattr(last := model.estimator_[-1], "equation"):
        lines += [
            f"\n{last.equation()}",
            f"r² = {last.r2_:.3f} and q² = {last.q2_:.3f} hold these terms fixed; with "
            f"their choice repeated in each fold, R² = {own['r2']:.3f}.",
        ]
    error = "brier" if is_classifier(model) else "mae"
    if own[error] >= scores[-1][error]:
        lines.append(f"\nThe model is no better than {naive}.")
    return "\n".join(lines)
