"""What a fitted model is made of, and what its last step sees."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from skqspr.linear_model import BestSubsetRegressor
from skqspr.validation import learns_nothing


class Learner(NamedTuple):
    """The steps of a model that learn, with their input and its column names."""

    model: Any
    X: Any
    names: Any


def learner_of(model: Any, X: Any) -> Learner:
    """Run a first step that learns nothing, so that refits need not repeat it."""
    if isinstance(model, Pipeline) and len(model) > 1 and learns_nothing(model[0]):
        return Learner(
            model[1:], model[0].transform(X), model[0].get_feature_names_out()
        )
    return Learner(model, X, X.columns if isinstance(X, pd.DataFrame) else None)


def last_step(learner: Learner) -> tuple[Any, pd.DataFrame | None]:
    """Return the final regressor and its named input, if that is a table of numbers."""
    model, X, names = learner
    while isinstance(model := getattr(model, "best_estimator_", model), Pipeline):
        if len(model) > 1:
            X = model[:-1].transform(X)
            try:
                names = model[:-1].get_feature_names_out(names)
            except (AttributeError, ValueError):  # Not every step names its columns.
                names = None
        model = model[-1]
    try:
        values = np.asarray(X.toarray() if sparse.issparse(X) else X, dtype=np.float64)
        table = pd.DataFrame(values, columns=names)
    except (TypeError, ValueError):
        return model, None
    table = table.add_prefix("x") if names is None else table.rename(columns=str)
    # Some regressors take gaps; for distances, a gap sits at its column's centre.
    table = table.where(np.isfinite(values))
    return model, table.apply(lambda column: column.fillna(column.mean())).fillna(0)


def equation_of(step: Any, names: list[str], target: str) -> dict[str, Any] | None:
    """Return the text, statistics and terms of a step that is an equation."""
    if not isinstance(step, BestSubsetRegressor):
        return None
    right_side = step.equation("y").removeprefix("y")
    if not hasattr(step, "feature_names_in_"):
        right_side = re.sub(r"\bx(\d+)\b", lambda x: names[int(x[1])], right_side)
    terms = [
        (names[column], step.coef_[column], step.coef_errors_[column])
        for column in np.flatnonzero(step.support_)
    ]
    return {"text": target + right_side, "terms": terms, "step": step}


def settings(model: Any, depth: int = 0) -> Iterator[tuple[int, str, str]]:
    """Yield the depth, class and every parameter of each estimator within a model."""
    plain, parts = [], []
    for name, value in model.get_params(deep=False).items():
        if isinstance(value, BaseEstimator):
            parts.append(value)
        elif name in ("steps", "transformers", "transformer_list"):
            for label, part, *columns in value:
                if isinstance(part, BaseEstimator):
                    parts.append(part)
                if columns or not isinstance(part, BaseEstimator):
                    plain.append(f"{label}: {columns[0] if columns else part!r}")
        else:
            plain.append(f"{name}={value!r}")
    yield depth, type(model).__name__, ", ".join(plain)
    if hasattr(model, "best_estimator_"):
        parts = [model.best_estimator_]
    for part in parts:
        yield from settings(part, depth + 1)
