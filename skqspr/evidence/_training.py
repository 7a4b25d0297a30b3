"""A model's training rows, brought back from a table and checked against the model."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.utils import column_or_1d

from skqspr import chem, datasets
from skqspr._errors import RowError
from skqspr._inputs import Inputs, guess_kinds
from skqspr._types import Floats
from skqspr._walk import rescale
from skqspr.datasets._cache import load_index
from skqspr.datasets._common import fetch_source
from skqspr.datasets._measured import recipe_of
from skqspr.pretrained import PretrainedModel
from skqspr.validation._answering import Answering
from skqspr.validation._metrics import as_values

LABELS = ["name", "cas", "source"]
Table = tuple[Any, Any]


@dataclass
class Training:
    """The rows that a model learned from.

    `frame` has `structure`, the `LABELS`, `measured` and `held_out`. `test` holds the
    rows of a shipped model's table that were kept from it.
    """

    inputs: Inputs
    frame: pd.DataFrame
    test: Table | None = None


def assessor_of(model: Any) -> Any:
    """Return the part with the domain and the held-out answers, or a plain model."""
    return getattr(model, "assessor_", model)


def read_rows(model: Any, X: Any) -> Inputs:
    """Read rows as a model does. An unreadable one is an error."""
    if isinstance(model, Answering):
        inputs = model.read(X)
    else:
        inputs = Inputs.read(model, X, guess_kinds(model, X))
    RowError.check(inputs.reasons if len(inputs) else {}, X)
    return inputs


def reported(model: Any, values: Floats, inputs: Inputs) -> Floats:
    """Take values of the quantity that was learned to those that are reported."""
    if isinstance(model, Answering):
        values = values.clip(*assessor_of(model)._limits())
    if isinstance(model, PretrainedModel):
        values = model._finish({"prediction": values}, inputs)["prediction"]
    return values


def structure_texts(inputs: Inputs) -> list[str]:
    """Write each row's structures as they were given."""
    columns = [map(chem.as_text, column) for column in inputs.structures.values()]
    return list(map(" + ".join, zip(*columns, strict=True))) or [""] * len(inputs)


def labels_of(X: Any) -> pd.DataFrame:
    """Return the `LABELS` that a table has. An index of words stands in for names."""
    labels = pd.DataFrame("", pd.RangeIndex(len(X)), LABELS, dtype=object)
    if hasattr(X, "iloc") and not pd.api.types.is_numeric_dtype(X.index):
        labels["name"] = list(map(str, X.index))
    for heading, cells in X.items() if isinstance(X, pd.DataFrame) else ():
        if (label := str(heading).strip().lower()) in LABELS:
            labels[label] = ["" if pd.isna(cell) else str(cell) for cell in cells]
    return labels


def training_of(model: Any, training: Table | None) -> Training:
    """Return the rows of a shipped model, or check those given for a user's."""
    if isinstance(model, PretrainedModel):
        if training is not None:
            raise ValueError("A shipped model has its own rows; leave training out.")
        return _shipped(model)
    if not isinstance(training, tuple | list) or len(training) != 2:
        raise ValueError(
            "A model does not keep its training rows. Pass them as training=(X, y)."
        )
    X, y = training
    inputs = read_rows(model, X)
    measured = column_or_1d(y) if is_classifier(model) else as_values(y, "y")
    if not was_fitted_on(model, inputs, measured):
        raise ValueError(
            f"These {len(inputs):,} rows are not those that the model was fitted on: "
            "their structures, values, number or order differ."
        )
    return _joined(model, inputs, measured, labels_of(X))


def was_fitted_on(model: Any, inputs: Inputs, y: Floats) -> bool:
    """Check rows against what a model knows of its own: their checksum, or number."""
    if hasattr(model, "checksum_"):
        return bool(inputs.checksum(y) == model.checksum_)
    return len(inputs) == len(y) == len(getattr(model, "out_of_fold_", y))


def _joined(model: Any, inputs: Inputs, y: Floats, labels: pd.DataFrame) -> Training:
    held_out = getattr(assessor_of(model), "out_of_fold_", np.full(len(y), np.nan))
    if held_out.ndim == 2:
        held_out = model.classes_[held_out.argmax(axis=1)]
    else:
        held_out = reported(model, held_out, inputs)
    texts = structure_texts(inputs)
    frame = labels.assign(structure=texts, measured=y, held_out=held_out)
    return Training(inputs, frame)


def _organic_tables(endpoint: str) -> tuple[pd.DataFrame, Table]:
    """Return the training and test rows of `load_organic`, from its quicker index."""
    from skqspr.datasets._organic import is_learnable

    recipe = recipe_of(endpoint, "smiles")
    for name in recipe.files:
        fetch_source(name, None)
    index = load_index(recipe)
    columns = {name: index[name] for name in ["smiles", "value", "trained", *LABELS]}
    table = pd.DataFrame(columns, index["place"]).sort_index()
    table = table[is_learnable(table["smiles"])]
    test = table[~table["trained"]]
    return table[table["trained"]], (test["smiles"], test["value"])


def _shipped(model: PretrainedModel) -> Training:
    if (kind := model.record.kind) == "smiles":
        table, test = _organic_tables(model.endpoint)
    else:
        table, test = datasets.load_inorganic(model.endpoint).frame, None
    X, y = table[kind], table["value"].to_numpy()
    inputs = model.read(X)
    if not _fits_held_out(model, inputs, y):
        raise ValueError(
            f"The table of {model.endpoint} is not the one that the shipped model was "
            "trained on. The package `chemicals` may have changed: install 1.5.2."
        )
    return replace(_joined(model, inputs, y, labels_of(table)), test=test)


def _fits_held_out(model: PretrainedModel, inputs: Inputs, y: Floats) -> bool:
    """Check that rows give the stored held-out error, which no other order would.

    The checksum would not do: machines round a converted target differently.
    """
    assessor = model.assessor_
    if len(y) != len(assessor.out_of_fold_):
        return False
    if model.conversion_ is not None:
        y = model.conversion_.invert(y, inputs.X)
    own, held_out = (rescale(v, assessor._scales()) for v in (y, assessor.out_of_fold_))
    error = np.abs(own - held_out)[~np.isnan(assessor.error_sizes_)].mean()
    return bool(np.isclose(error, assessor.calibration_.typical_error_, 1e-7, 0))
