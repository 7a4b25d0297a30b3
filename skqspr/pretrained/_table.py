"""All four properties of each formula, in one table."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from skqspr import chem
from skqspr.datasets import INORGANIC_ENDPOINTS
from skqspr.validation import answer_rows, element_counts, look_inside, with_reasons

from ._model import load_pretrained

_shared = cache(load_pretrained)
_SUFFIXES = {"°C": "C", "log10 mol/L": "log_mol_per_L"}


def value_columns(endpoint: str) -> list[str]:
    """Return the names of an endpoint's value, lower end and upper end."""
    unit = _SUFFIXES[INORGANIC_ENDPOINTS[endpoint]]
    return [f"{endpoint}{part}_{unit}" for part in ("", "_lower", "_upper")]


def _properties(formulas: Any) -> pd.DataFrame:
    pipeline = _shared("melting_point").estimator_
    features = pipeline[0].transform(formulas)
    counts = element_counts(pipeline, formulas)
    assert counts is not None
    table: dict[str, Any] = {}
    for endpoint in INORGANIC_ENDPOINTS:
        model = _shared(endpoint)
        judged = model._judge(look_inside(model.estimator_[-1], features), counts)
        *values, in_domain, reason = (column for _, column in judged.items())
        table |= dict(zip(value_columns(endpoint), values, strict=True))
        if endpoint == "solubility":
            grams = counts @ chem.element_properties()["mass"].to_numpy()
            table["solubility_mg_per_L"] = 1000 * grams * 10 ** values[0]
        table |= {f"{endpoint}_in_domain": in_domain, f"{endpoint}_reason": reason}
        if model.condition:
            table[f"{endpoint}_holds"] = model.condition
    table["warning"] = np.array(
        [
            "",
            "boiling point below melting point: it may sublime, or one is wrong",
        ],
        dtype=object,
    )[np.less(table["boiling_point_C"], table["melting_point_C"]).astype(int)]
    return pd.DataFrame(table)


@cache
def _unreadable_row() -> dict[str, Any]:
    blanks = {"f": np.nan, "b": False, "O": ""}
    return {name: blanks[t.kind] for name, t in _properties(["NaCl"]).dtypes.items()}


def predict_properties(formulas: Any, *, n_jobs: int | None = None) -> pd.DataFrame:
    """Predict the four shipped endpoints, describing each formula only once.

    Each has its value, 90% interval, `in_domain` and `reason`, with the unit in the
    column's name. Solubility is also given in mg/L of the formula as written. An
    unreadable row keeps its place, with no values and its reason under `error`.

    Examples
    --------
    >>> table = predict_properties(["NaCl", "nacl"])
    >>> table["melting_point_C"].notna().tolist()
    [True, False]
    """
    table, failed = answer_rows(_properties, formulas, _unreadable_row(), n_jobs)
    return with_reasons(table, "error", failed)
