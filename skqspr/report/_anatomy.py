"""What a fitted model is made of, and what its last step sees."""

import re
import reprlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator

from skqspr._scaling import fill_gaps
from skqspr._walk import anatomy
from skqspr.evidence._names import column_names, family_name
from skqspr.linear_model import BestSubsetRegressor

# A setting may be a list of folds, or a network's weights.
_SHORT = reprlib.Repr()
_SHORT.maxlist = _SHORT.maxtuple = _SHORT.maxdict = 20
_SHORT.maxlevel, _SHORT.maxstring, _SHORT.maxother = 2, 200, 200


class Equation(NamedTuple):
    """A best-subset equation: its text, each term with its error, and its search."""

    text: str
    terms: list[tuple[str, float, float]]
    step: BestSubsetRegressor


def last_input(model: Any, names: Any, learner: Any, X: Any) -> pd.DataFrame | None:
    """Return the named input of the last step, if that is a table of numbers.

    `names` are the model's own input columns, and `X` is the input of `learner`, the
    part of the model that learns.
    """
    X = anatomy(learner).features(X)
    try:
        values = np.asarray(X.toarray() if sparse.issparse(X) else X, dtype=np.float64)
        # Some regressors take gaps; for distances, a gap sits at its column's centre.
        table = pd.DataFrame(fill_gaps(values))
    except (TypeError, ValueError):
        return None
    return table.set_axis(column_names(model, names, table.shape[1]), axis=1)


def equation_of(model: Any, names: list[str], target: str) -> Equation | None:
    """Return the equation of a model that ends in one."""
    layout = anatomy(model)
    step = layout.learner
    if not isinstance(step, BestSubsetRegressor):
        return None
    right_side = step.equation("y").removeprefix("y")
    if not hasattr(step, "feature_names_in_"):
        right_side = re.sub(r"\bx(\d+)\b", lambda x: names[int(x[1])], right_side)
    terms = [
        (family_name(names[column]), step.coef_[column], step.coef_errors_[column])
        for column in np.flatnonzero(step.support_)
    ]
    left_side = f"transformed {target}" if layout.scales else target
    return Equation(left_side + right_side, terms, step)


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
            plain.append(f"{name}={_SHORT.repr(value)}")
    yield depth, type(model).__name__, ", ".join(plain)
    if hasattr(model, "best_estimator_"):
        parts = [model.best_estimator_]
    for part in parts:
        yield from settings(part, depth + 1)
