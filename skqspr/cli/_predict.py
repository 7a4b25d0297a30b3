"""`skqspr predict`."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from skqspr import chem
from skqspr._inputs import Inputs, read_structures
from skqspr._rows import Answers
from skqspr.pretrained._endpoints import endpoints_of
from skqspr.pretrained._table import answer_properties
from skqspr.tables import Table
from skqspr.validation._answering import Answering, predictions

from ._answers import Blocks
from ._errors import UserError
from ._models import open_model, open_rows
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
            answer = partial(_own_model, stored := open_model(model))
            table, X, known = open_rows(source, stored)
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
