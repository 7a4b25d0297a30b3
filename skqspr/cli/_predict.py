"""`skqspr predict`."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from skqspr._rows import Answers
from skqspr.pretrained._endpoints import ENDPOINTS
from skqspr.pretrained._identify import identify
from skqspr.pretrained._table import answer_substances, plan_table, with_flags
from skqspr.tables import Table

from ._answers import Blocks, round_to_digits
from ._errors import UserError
from ._fetch import index_tables, showing_progress
from ._inventory import open_inventory
from ._output import check_distinct, open_output
from ._overview import show_properties
from ._source import Source
from ._terminal import show_answers

# For the columns that have no unit's decimals to go by.
_DIGITS = 4
_DECIMALS = {
    column: one.unit.decimals + 2
    for one in ENDPOINTS
    for column in [*one.columns.values(), one.measured_columns["value"]]
}


def _rounded(kinds: Sequence[str], names: Sequence[str], rows: pd.DataFrame) -> Answers:
    answers = with_flags(answer_substances(kinds, names, rows))
    for name, values in answers.items():
        if name in _DECIMALS:
            answers[name] = values.round(_DECIMALS[name])
        elif values.dtype == np.float64:
            answers[name] = round_to_digits(values, _DIGITS)
    return answers


@showing_progress()
def predict(
    source: Source,
    output: Path | None,
    model: Path | None,
    properties: list[str] | None,
    n_jobs: int | None,
) -> None:
    check_distinct([output], [source.path, model])
    if model and properties:
        raise UserError(
            "--properties chooses among the built-in models; --model has one."
        )

    def show(table: Table, results: pd.DataFrame) -> None:
        return (
            show_answers(table, results) if model else show_properties(given, results)
        )

    with open_output(output, show) as write:
        if model:
            from ._own_model import open_for_model

            table, answer, X, known = open_for_model(source, model)
        else:
            table, given = open_inventory(source)
            X, known = identify(given, n_jobs), {}
            index_tables(*(plan := plan_table(X, properties)))
            answer = partial(_rounded, *plan)
        blocks = Blocks(answer, X, known | table.unreadable, n_jobs)
        write(table, blocks)
    blocks.report(table)
