"""`skqspr predict`."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from skqspr import chem, load_model
from skqspr._inputs import Inputs, named_columns, read_structures
from skqspr._rows import Answers
from skqspr.pretrained._endpoints import endpoints_of
from skqspr.pretrained._table import answer_properties
from skqspr.tables import Table
from skqspr.validation._answering import Answering, predictions

from ._answers import Blocks
from ._errors import UserError
from ._output import check_distinct, open_output
from ._source import Source
from ._terminal import show_properties, show_table

# For the columns that have no unit's decimals to go by.
_DIGITS = 4


def _with_composition(answers: Answers, structures: chem.Structures) -> Answers:
    """Show first how each row was read."""
    texts = list(map(chem.format_formula, chem.as_mappings(structures.as_written)))
    shown = np.where(answers["error"] == "", np.array(texts, dtype=object), "")
    return {"composition": shown} | answers


def _properties(kind: str, cells: list[Any]) -> Answers:
    structures = read_structures(cells, kind)
    answers = answer_properties(kind, structures)
    decimals = {
        column: endpoint.unit.decimals + 2
        for endpoint in endpoints_of(kind)
        for column in endpoint.columns.values()
    }
    for name, values in answers.items():
        if name in decimals:
            answers[name] = values.round(decimals[name])
        elif values.dtype.kind == "f":
            answers[name] = np.array(
                [f"{v:.{_DIGITS}g}" for v in values.tolist()], float
            )
    return _with_composition(answers, structures)


def _own_model(model: Any, X: Any) -> Answers:
    if isinstance(model, Answering):
        answers = (inputs := model.read(X)).answer(model.judge)
        if (applies := answers.pop("applies", None)) is not None:
            for name in "prediction", "lower", "upper":
                answers[name][~applies] = np.nan
    else:
        answers = (inputs := Inputs.read(model, X, {})).answer(
            partial(predictions, model)
        )
    labels = {
        name: np.full(len(X), text, dtype=object)
        for name in ("unit", "condition")
        if (text := getattr(model, name, ""))
    }
    answers = {"prediction": answers["prediction"]} | labels | answers
    return _with_composition(answers, next(iter(inputs.structures.values())))


def _load(path: Path) -> tuple[Any, dict[Any, str | None]]:
    """Return a stored model, and the columns that it reads with their kinds."""
    try:
        check_is_fitted(model := load_model(path))
    except Exception as error:  # Unpickling another kind of file may raise anything.
        raise UserError(
            f"Cannot open {path} as a fitted model ({type(error).__name__}: {error})."
        ) from None
    inner = model.estimator_ if isinstance(model, Answering) else model
    columns = named_columns(inner, getattr(model, "_kinds", {}))
    if not any(columns.values()) or not hasattr(model, "predict"):
        raise UserError(f"{path} is not a model that starts from formulas or SMILES.")
    return model, columns


def _open_for_model(source: Source, path: Path) -> tuple[Any, Any, Any, dict[int, str]]:
    model, columns = _load(path)
    (first, kind), *others = columns.items()
    table, column, _ = source.open(kind, first)
    X: Any = table.columns[column]
    known: dict[int, str] = {}
    if first is not None:
        X = pd.DataFrame({first: X}, dtype=object)
        for name, other_kind in others:
            if other_kind:
                X[name] = table.columns[table.find(name)]
            else:
                X[name], reasons = source.measured(table, name)
                known |= reasons
    return table, partial(_own_model, model), X, known


def predict(
    source: Source, output: Path | None, model: Path | None, n_jobs: int | None
) -> None:
    check_distinct([output], [source.path, model])

    def show(table: Table, results: pd.DataFrame) -> None:
        return (
            show_table(table, results)
            if model
            else show_properties(kind, table, results)
        )

    with open_output(output, show) as write:
        if model:
            table, answer, X, known = _open_for_model(source, model)
        else:
            table, column, kind = source.open()
            if not endpoints_of(kind):
                raise UserError(
                    "The built-in models read formulas of inorganic compounds. For "
                    "SMILES, train one with `skqspr fit` and pass it as --model."
                )
            answer, X, known = partial(_properties, kind), table.columns[column], {}
        blocks = Blocks(answer, X, known | table.unreadable, n_jobs)
        write(table, blocks)
    blocks.report(table)
