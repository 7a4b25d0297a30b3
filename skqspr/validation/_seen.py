"""Asking a fitted model what its last step sees, what it says and how sure it is."""

from inspect import signature
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.base import is_classifier

from skqspr._errors import RowError
from skqspr._types import Array, Floats
from skqspr._walk import anatomy, rescale

_HALVINGS = 40


class Seen(NamedTuple):
    """A learner's input, its values or probabilities, and their spread or else 0."""

    features: Floats
    prediction: Floats
    spread: Floats


def numbers_in(X: Any) -> Floats:
    """Return the numeric columns of a step's input, or else one of zeros."""
    if issparse(X):
        return X.toarray()
    try:
        return np.asarray(X, dtype=np.float64).reshape(len(X), -1)
    except (TypeError, ValueError):
        table = pd.DataFrame(X).select_dtypes(["number", "bool"])
        values = table.to_numpy(np.float64, na_value=np.nan)
        return values if values.size else np.zeros((len(table), 1))


def judged_features(learner: Any, X: Any) -> Floats:
    """Return a learner's input, or the part that it names for measuring distance."""
    if hasattr(learner, "embed"):  # It reads structures itself.
        return learner.embed(X)
    return numbers_in(X)[:, getattr(learner, "dense_columns_", slice(None))]


def look_inside(model: Any, X: Any, start: int = 0, depth: int | None = None) -> Seen:
    """Predict, describing the rows only once.

    `X` is the input of step `start`. The features are taken after `depth` more steps,
    or after all.
    """
    layout, stages = anatomy(model), [X]
    learner = layout.learner
    spread = np.zeros(np.shape(X)[0] if issparse(X) else len(X))
    try:
        for step in layout.steps[start:]:
            stages.append(step.transform(stages[-1]))
        if is_classifier(learner):
            answer = learner.predict_proba(stages[-1])
        elif "return_std" in signature(learner.predict).parameters:
            answer, spread = learner.predict(stages[-1], return_std=True)
        else:
            answer = learner.predict(stages[-1])
    except (TypeError, ValueError) as error:
        # Other libraries refuse gaps without naming rows. If they are not the cause,
        # the error comes again without them.
        if not isinstance(error, RowError):
            gaps = np.flatnonzero(~np.isfinite(numbers_in(stages[-1])).all(axis=1))
            reasons = dict.fromkeys(gaps.tolist(), "A value is NaN or infinite.")
            RowError.check(reasons, X)
        raise
    features = judged_features(layout.learner, stages[-1 if depth is None else depth])
    if is_classifier(learner):
        return Seen(features, answer, spread)
    prediction = rescale(np.ravel(answer), layout.wrapper_scales, back=True)
    return Seen(features, prediction.astype(np.float64), np.ravel(spread))


def interval(prediction: Floats, half: Floats, scales: list[Any]) -> Floats:
    """Return the (lower, upper) values that are `half` away on the model's scale."""
    if not scales:
        return np.array([prediction - half, prediction + half])
    with np.errstate(all="ignore"):
        centre = rescale(prediction, scales)
        ends = [_reach(prediction, centre, step, scales) for step in (-half, half)]
    return np.sort(ends, axis=0)


def _reach(
    prediction: Floats, centre: Floats, step: Floats, scales: list[Any]
) -> Floats:
    """Take a step on the model's scale, or as much of it as the scale has room for.

    A square root ends at 0, and a reciprocal has a pole there.
    """

    def go(share: Array) -> Floats:
        return rescale(centre + share * step, scales, back=True)

    direction = np.sign(go(np.full(len(step), 1e-6)) - go(np.zeros(len(step))))
    end, share = prediction, np.zeros(len(step))
    for halving in range(_HALVINGS):
        tried = np.minimum(share + 0.5**halving, 1)
        values = go(tried)
        is_onward = np.isfinite(values) & (direction * (values - end) >= 0)
        again = rescale(np.where(is_onward, values, prediction), scales)
        is_onward &= np.abs(again - centre - tried * step) <= 1e-3 * np.abs(step)
        end, share = np.where(is_onward, values, end), np.where(is_onward, tried, share)
        if share.min() == 1:
            break
    return end
