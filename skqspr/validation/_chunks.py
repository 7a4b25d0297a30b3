"""Predicting a long table in pieces, with every row kept in its place."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import issparse

from skqspr._errors import RowError
from skqspr._parallel import progress, run_tasks
from skqspr.descriptors import as_column

_ROWS_AT_ONCE = 2048

Answer = Callable[[Any], pd.DataFrame]


def as_rows(X: Any) -> Any:
    """Return `X` as something whose rows can be selected."""
    if issparse(X):
        raise TypeError("Sparse input is not supported; pass X.toarray().")
    if isinstance(X, str | bytes | Mapping | set):
        as_column(X)  # Raises, and says to pass a list.
    if isinstance(X, tuple):
        return list(X)
    return X if isinstance(X, pd.DataFrame | pd.Series | list) else np.asarray(X)


def take_rows(X: Any, rows: NDArray[np.intp]) -> Any:
    """Select rows by position from a table, array or list."""
    if isinstance(X, pd.DataFrame | pd.Series):
        return X.iloc[rows]
    return [X[row] for row in rows.tolist()] if isinstance(X, list) else X[rows]


def _answer_readable(
    answer: Answer, X: Any, rows: NDArray[np.intp]
) -> tuple[pd.DataFrame | None, dict[int, str]]:
    failed: dict[int, str] = {}
    while len(rows):
        try:
            return answer(X).set_axis(rows), failed
        except RowError as error:  # Each step of a model may refuse other rows.
            failed |= {int(rows[row]): why for row, why in error.reasons.items()}
            left = np.delete(np.arange(len(rows)), list(error.reasons))
            if len(left) == len(rows):
                raise
            X, rows = take_rows(X, left), rows[left]
    return None, failed


def answer_rows(
    answer: Answer, X: Any, columns: Mapping[str, Any], n_jobs: int | None = None
) -> tuple[pd.DataFrame, dict[int, str]]:
    """Call `answer` on pieces of `X`, and go on past rows that raise a `RowError`.

    `columns` maps each column of the answer to the value of an unreadable row.
    Returns a table with the index of `X`, and the reasons by position.
    """
    X = as_rows(X)
    everything = np.arange(len(X))
    chunks = np.split(everything, range(_ROWS_AT_ONCE, len(X), _ROWS_AT_ONCE))
    tasks = [(answer, take_rows(X, rows), rows) for rows in chunks]
    results = run_tasks(_answer_readable, tasks, n_jobs)
    tables: list[pd.DataFrame] = []
    failed: dict[int, str] = {}
    with progress(results, total=len(tasks), label="Predicting") as bar:
        for table, reasons in bar:
            tables += [] if table is None else [table]
            failed |= reasons
    if failed or not tables:
        tables.append(pd.DataFrame(columns, index=list(failed)))
    table = pd.concat(tables).sort_index().reset_index(drop=True)
    return table.set_axis(X.index) if hasattr(X, "iloc") else table, failed


def with_reasons(
    table: pd.DataFrame, column: str, failed: dict[int, str]
) -> pd.DataFrame:
    """Write the reasons of unreadable rows into a column, which may be new."""
    reasons = np.full(len(table), table.get(column, ""), dtype=object)
    reasons[list(failed)] = list(failed.values())
    return table.assign(**{column: reasons})
