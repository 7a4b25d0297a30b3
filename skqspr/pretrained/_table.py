"""Every shipped property of each structure, in one table."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from skqspr import chem
from skqspr._inputs import KINDS, Inputs, read_structures
from skqspr._rows import Answers, answer_rows, as_rows

from ._endpoints import endpoints_of
from ._model import shipped

_WARNING = "boiling point below melting point: it may sublime, or one is wrong"


def _properties(inputs: Inputs) -> Answers:
    structures, table = inputs.X, {}
    described: dict[int, Any] = {}
    for endpoint in endpoints_of(structures.kind):
        model, name = shipped(endpoint.kind)[endpoint.name], endpoint.name
        if id(first := model.estimator_[0]) not in described:
            described[id(first)] = first.transform(structures)
        answers = model.judge(inputs, described[id(first)])
        applies = answers.pop("applies")
        for key, column in endpoint.columns.items():
            table[column] = np.where(applies, answers.pop(key), np.nan)
        if name == "solubility":
            molar = 10 ** table[endpoint.columns["prediction"]]
            table["solubility_mg_per_L"] = (
                1000 * molar * chem.molar_masses(structures.counts)
            )
        table |= {f"{name}_{key}": values for key, values in answers.items()}
        if endpoint.condition:
            table[f"{name}_holds"] = np.full(len(inputs), endpoint.condition, object)
    sublimes = table["boiling_point_C"] < table["melting_point_C"]
    return table | {"warning": np.array(["", _WARNING], object)[sublimes.astype(int)]}


def answer_properties(kind: str, cells: Any) -> Answers:
    """Return the columns of `predict_properties` for a few rows."""
    structures = read_structures(cells, kind)
    return Inputs(structures, {None: structures}).answer(_properties)


def predict_properties(X: Any, *, n_jobs: int | None = None) -> pd.DataFrame:
    """Predict every shipped endpoint, describing each structure only once.

    `X` is a column of formulas, or a DataFrame with a column `formula` or `smiles`.
    Each endpoint has its value, 90% interval, `in_domain` and `reason`, with the unit
    in the column's name. Solubility is also given in mg/L. An unreadable row keeps its
    place, with no values and its reason under `error`.

    Examples
    --------
    >>> table = predict_properties(["NaCl", "nacl"])
    >>> table["melting_point_C"].notna().tolist()
    [True, False]
    """
    X, kind = as_rows(X), "formula"
    names = X.columns if isinstance(X, pd.DataFrame) else [getattr(X, "name", None)]
    found = [name for name in names if str(name).strip().lower() in KINDS]
    if len(found) > 1:
        raise ValueError(f"X has the columns {found}; pass one column of structures.")
    if found:
        X, kind = pd.DataFrame(X)[found[0]], str(found[0]).strip().lower()
    if not endpoints_of(kind):
        raise ValueError(f"No shipped model reads {kind}.")
    return answer_rows(partial(answer_properties, kind), X, n_jobs)
