"""`skqspr predict`."""

import warnings
from functools import partial
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd
from sklearn.exceptions import InconsistentVersionWarning
from sklearn.utils.validation import check_is_fitted

from skqspr import chem, pretrained, validation

from ._answers import Answers
from ._errors import UserError
from ._output import check_distinct, open_output
from ._source import Source
from ._terminal import show_properties, show_table


def _with_composition(table: pd.DataFrame, structures: Any, kind: str) -> pd.DataFrame:
    """Show first how each row was read."""
    is_read = (table["error"] == "").to_numpy()
    rows = np.asarray(structures, dtype=object)[is_read].tolist()
    if kind == "smiles":
        counts: Any = map(chem.molecule_counts, rows)
    else:
        counts = chem.as_mappings(chem.count_atoms(rows, as_written=True)[0])
    compositions = np.full(len(table), "", dtype=object)
    compositions[is_read] = list(map(chem.format_formula, counts))
    table.insert(0, "composition", compositions)
    return table


def _properties(formulas: pd.Series) -> pd.DataFrame:
    table = pretrained.predict_properties(formulas)
    # Far finer than the errors, and much faster to write than seventeen digits.
    digits = {"_C": 2, "_log_mol_per_L": 4}
    table = table.round(
        {c: n for c in table for end, n in digits.items() if c.endswith(end)}
    )
    table["solubility_mg_per_L"] = [
        float(f"{v:.4g}") for v in table["solubility_mg_per_L"]
    ]
    return _with_composition(table, formulas, "formula")


def _own_model(model: Any, kind: str, X: Any) -> pd.DataFrame:
    if isinstance(model, validation.AssessedRegressor):
        table = model.assess(X)
        is_read = table["prediction"].notna()
        table["error"] = table["reason"].mask(is_read, "")
        table["reason"] = table["reason"].where(is_read, "")
    else:
        table, failed = validation.answer_rows(
            lambda rows: pd.DataFrame({"prediction": np.ravel(model.predict(rows))}),
            X,
            {"prediction": np.nan},
        )
        table = validation.with_reasons(table, "error", failed)
    for name in "condition", "unit":
        if text := getattr(model, name, ""):
            table.insert(1, name, text)
    structures = validation.structure_column(getattr(model, "estimator_", model), X)
    assert structures is not None
    return _with_composition(table, structures[1], kind)


def _load(path: Path) -> tuple[Any, str]:
    try:
        with warnings.catch_warnings(
            action="error", category=InconsistentVersionWarning
        ):
            model = joblib.load(path)
        check_is_fitted(model)
    except InconsistentVersionWarning as warning:
        raise UserError(
            f"{path} was stored with scikit-learn {warning.original_sklearn_version}, "
            f"and this is {warning.current_sklearn_version}. Install that version, or "
            "fit the model again."
        ) from None
    except Exception as error:  # Unpickling another kind of file may raise anything.
        raise UserError(
            f"Cannot open {path} as a fitted model ({type(error).__name__}: {error}). "
            "If it is one, it may need the scikit-learn version that stored it."
        ) from None
    kind = validation.structure_kind(model)
    if kind is None or not hasattr(model, "predict"):
        raise UserError(f"{path} is not a model that starts from formulas or SMILES.")
    return model, kind


def _open_for_model(source: Source, path: Path) -> tuple[Any, Any, Any, dict[int, str]]:
    model, kind = _load(path)
    names = validation.input_columns(model)
    table, column, _ = source.open(kind, names[0] if names else None)
    X: Any = pd.Series(table.columns[column], dtype=object)
    known: dict[int, str] = {}
    if names:
        X = X.to_frame(names[0])
        for name in names[1:]:
            X[name], reasons = source.measured(table, name)
            known |= reasons
    return table, partial(_own_model, model, kind), X, known | table.unreadable


def predict(
    source: Source, output: Path | None, model: Path | None, n_jobs: int | None
) -> None:
    check_distinct([output], [source.path, model])
    with open_output(output, show_table if model else show_properties) as write:
        if model:
            table, answer, X, known = _open_for_model(source, model)
        else:
            table, column, kind = source.open()
            if kind != "formula":
                raise UserError(
                    "The built-in models read formulas of inorganic compounds. For "
                    "SMILES, train one with `skqspr fit` and pass it as --model."
                )
            answer, known = _properties, {}
            X = pd.Series(table.columns[column], dtype=object)
        answers = Answers(answer, X, known, n_jobs)
        write(table, answers)
    answers.report(table)
