"""`skqspr describe`."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from skqspr import descriptors, validation

from ._answers import Answers
from ._choices import DESCRIPTORS
from ._errors import UserError
from ._output import check_distinct, open_output
from ._source import Source
from ._terminal import show_table


def _values(transformer: Any, structures: pd.Series) -> pd.DataFrame:
    names = transformer.get_feature_names_out()
    table, failed = validation.answer_rows(
        lambda rows: pd.DataFrame(transformer.transform(rows), columns=names),
        structures,
        dict.fromkeys(names, np.nan),
    )
    return validation.with_reasons(table, "error", failed)


def describe(
    source: Source, output: Path | None, name: str | None, n_jobs: int | None
) -> None:
    check_distinct([output], [source.path])
    with open_output(output, show_table) as write:
        table, column, kind = source.open()
        fitting = [key for key, choice in DESCRIPTORS.items() if choice.kind == kind]
        if name not in (None, *fitting):
            raise UserError(
                f"{name} does not describe {kind}. Choose among {', '.join(fitting)}, "
                "or say what the structures are with --kind."
            )
        choice = DESCRIPTORS[name or fitting[0]]
        transformer = getattr(descriptors, choice.transformer)(**choice.settings)
        X = pd.Series(table.columns[column], dtype=object)
        answers = Answers(partial(_values, transformer), X, table.unreadable, n_jobs)
        write(table, answers)
    answers.report(table)
