"""Looking inside a model: the structures that it reads and the numbers it sees."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from inspect import signature
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array, issparse
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.utils import get_tags

from skqspr import chem
from skqspr._errors import RowError
from skqspr.descriptors import (
    Descriptor,
    FormulaDescriptor,
    MeasuredColumns,
    MoleculeDescriptor,
    as_column,
)

Array = NDArray[Any]


def _parts(step: Any) -> list[Any]:
    """Return the parts of a composite that get its input as it is."""
    if isinstance(step, Pipeline):
        return [part for _, part in step.steps if part not in (None, "passthrough")][:1]
    for name in "transformer_list", "estimators":
        if hasattr(step, name):
            return [part for _, part in getattr(step, name)]
    return [
        getattr(step, name)
        for name in ("estimator", "regressor")
        if hasattr(step, name)
    ]


def _select(X: Any, columns: Any) -> Any:
    columns = columns(X) if callable(columns) else columns
    table = pd.DataFrame(X)
    keys = [columns.start, columns.stop] if isinstance(columns, slice) else columns
    is_named = any(isinstance(key, str) for key in np.array(keys, object, ndmin=1))
    return table.loc[:, columns] if is_named else table.iloc[:, columns]


def structure_kind(estimator: Any) -> str | None:
    """Return "formula" or "smiles" if the model starts with a descriptor of ours."""
    found = structure_column(estimator, None)
    return found[0] if found else None


def structure_column(estimator: Any, X: Any) -> tuple[str, list[Any]] | None:
    """Return the kind and the cells of the structures that a model reads from `X`.

    Returns None unless the model starts with one of this package's descriptors, be
    it inside a `Pipeline`, `FeatureUnion`, `ColumnTransformer` or search.
    """
    if isinstance(estimator, FormulaDescriptor | MoleculeDescriptor):
        kind = "formula" if isinstance(estimator, FormulaDescriptor) else "smiles"
        return kind, [] if X is None else as_column(X)
    if isinstance(estimator, ColumnTransformer):
        for _, step, columns in estimator.transformers:
            if structure_kind(step):
                return structure_column(
                    step, None if X is None else _select(X, columns)
                )
        return None
    return next(filter(None, (structure_column(p, X) for p in _parts(estimator))), None)


def input_columns(estimator: Any) -> list[Any]:
    """Return the columns that a model selects by name, with the structures first."""
    if not isinstance(estimator, ColumnTransformer):
        return next(filter(None, map(input_columns, _parts(estimator))), [])
    parts = sorted(estimator.transformers, key=lambda part: not structure_kind(part[1]))
    names = [
        name
        for _, step, columns in parts
        for name in np.array(columns, dtype=object, ndmin=1)
        if step != "drop" and isinstance(name, str)
    ]
    return list(dict.fromkeys(names))


def read_each_molecule(function: Any, rows: list[Any]) -> list[Any]:
    """Apply a function to molecules, and report all that cannot be read."""
    results, reasons = [], {}
    for row, item in enumerate(rows):
        try:
            results.append(function(item))
        except chem.MoleculeError as error:
            reasons[row] = str(error)
    RowError.check(reasons, rows)
    return results


def element_counts(estimator: Any, X: Any) -> csr_array | None:
    """Count the atoms of the structures in `X`, if the model reads any."""
    if not (found := structure_column(estimator, X)):
        return None
    kind, rows = found
    if kind == "smiles":
        rows = read_each_molecule(chem.molecule_counts, rows)
    counts, reasons = chem.count_atoms(rows)
    RowError.check(reasons, rows)
    return counts


def learns_nothing(step: Any) -> bool:
    """Whether a step's output for a row is the same whatever it was fitted on."""
    if isinstance(step, ColumnTransformer):
        parts = [part for _, part, _ in step.transformers] + [step.remainder]
        return all(part == "drop" or learns_nothing(part) for part in parts)
    if isinstance(step, FeatureUnion):
        return all(map(learns_nothing, _parts(step)))
    return isinstance(step, MeasuredColumns) or (
        isinstance(step, Descriptor) and not get_tags(step).requires_fit
    )


class Seen(NamedTuple):
    """What a fitted model's last step sees and says. `spread` is 0 if it has none."""

    features: Array
    prediction: Array
    spread: Array


def _numbers(X: Any) -> Array:
    """Return the numeric columns of a step's input, or else one of zeros."""
    if issparse(X):
        return X.toarray()
    try:
        return np.asarray(X, dtype=np.float64).reshape(len(X), -1)
    except (TypeError, ValueError):
        table = pd.DataFrame(X).select_dtypes(["number", "bool"])
        values = table.to_numpy(np.float64, na_value=np.nan)
        return values if values.size else np.zeros((len(table), 1))


@contextmanager
def _blaming_gaps(X: Any) -> Iterator[None]:
    """Turn another library's refusal of NaN or infinity into one that names rows."""
    try:
        yield
    except (TypeError, ValueError) as error:
        if not isinstance(error, RowError) and re.search("NaN|NAType|inf", str(error)):
            rows = np.flatnonzero(~np.isfinite(_numbers(X)).all(axis=1)).tolist()
            RowError.check(dict.fromkeys(rows, "A value is NaN or infinite."), X)
        raise


def look_inside(model: Any, X: Any) -> Seen:
    """Predict, describing the rows only once."""
    for name in "best_estimator_", "regressor_":
        if isinstance(getattr(model, name, None), Pipeline):
            seen = look_inside(getattr(model, name), X)
            return seen._replace(prediction=np.ravel(model.predict(X)))
    with _blaming_gaps(X):
        if isinstance(model, Pipeline):
            table = model[:-1].transform(X) if len(model) > 1 else X
            return look_inside(model[-1], table)
        if "return_std" in signature(model.predict).parameters:
            prediction, spread = model.predict(X, return_std=True)
        else:
            prediction = model.predict(X)
            spread = np.zeros(len(prediction))
    return Seen(_numbers(X), np.ravel(prediction), np.ravel(spread))
