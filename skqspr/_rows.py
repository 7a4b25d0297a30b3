"""The one loop over a long table, which keeps every row and its error in place."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from scipy.sparse import issparse
from sklearn.utils import _safe_indexing, gen_batches

from ._errors import RowError, quote
from ._parallel import progress, run_tasks
from ._types import Array, Floats

T = TypeVar("T")
# Columns of answers by name. Under "error", each row's reason for having none.
Answers = dict[str, Array]

ROWS_AT_ONCE = 2048
_BLANKS = {"f": np.nan, "b": False}


def as_rows(X: Any) -> Any:
    """Return `X` as a list, an array or a pandas table, whose rows can be selected."""
    if issparse(X):
        raise TypeError("Sparse input is not supported; pass X.toarray().")
    if isinstance(X, str | bytes | Mapping | set):
        raise ValueError(
            f"Expected one structure a row, got {quote(X)}. Pass a list, such as "
            f"[{quote(X) if isinstance(X, str) else '...'}]."
        )
    if isinstance(X, pd.DataFrame | pd.Series | list):
        return X
    if hasattr(X, "columns"):  # Such as polars; its own conversion needs pyarrow.
        return pd.DataFrame({name: X[name].to_numpy() for name in X.columns})
    is_plain = isinstance(X, Iterable) and not hasattr(X, "__array__")
    return list(X) if is_plain else np.asarray(X)


def as_column(X: Any) -> list[Any]:
    """Return the cells of a list, array, Series or one-column table as a list."""
    X = as_rows(X)
    if isinstance(X, list) and not (X and isinstance(X[0], list | tuple)):
        return X
    table = np.asarray(X, dtype=object)
    if table.ndim not in (1, 2) or table.shape[1:] not in ((), (1,)):
        raise ValueError(
            f"Expected one column of structures, got shape {table.shape}. Select the "
            "column, or use a ColumnTransformer."
        )
    return table.ravel().tolist()


def as_numbers(table: pd.DataFrame) -> Floats:
    """Return a table's numbers, with NaN for each cell that does not spell one."""
    if not all(map(pd.api.types.is_numeric_dtype, table.dtypes)):
        # As objects, dates and durations are not taken for their count of ticks.
        table = table.astype(object).apply(pd.to_numeric, errors="coerce")
    return table.to_numpy(np.float64, na_value=np.nan, copy=True)


def is_gap(cell: Any) -> bool:
    """Whether a cell is missing, or holds only spaces."""
    return pd.isna(cell) is True or not str(cell).strip()


def as_categories(cells: Iterable[Any]) -> Array:
    """Return cells without letter case and spaces: "" for a gap, and "1" for 1.0."""

    def plain(cell: Any) -> str:
        text = "" if is_gap(cell) else "".join(str(cell).split()).casefold()
        return re.sub(r"\A(-?\d+)\.0+\Z", r"\1", text)

    return np.array(list(map(plain, cells)), dtype=object)


def take_rows(X: Any, rows: Array | slice) -> Any:
    """Select rows by position. Structures that have been read stay read."""
    return X.part(rows) if hasattr(type(X), "part") else _safe_indexing(X, rows)


def each_chunk(
    function: Callable[[Any], T],
    X: Any,
    n_jobs: int | None,
    label: str,
    most_rows: int = ROWS_AT_ONCE,
) -> Iterator[tuple[slice, T]]:
    """Yield the rows of each piece of `X`, in order, with `function` of that piece."""
    # Once glibc has freed so large a block, it keeps the pages of smaller ones for the
    # next chunk. Fetching them anew would take a third of the time.
    np.empty(30_000_000, np.uint8)
    size = most_rows
    if len(X) > most_rows // 8 and (workers := effective_n_jobs(n_jobs)) > 1:
        size = int(np.clip(len(X) / (4 * workers), most_rows // 8, most_rows))
    if len(X) <= size:
        yield slice(0, len(X)), function(X)
        return
    chunks = list(gen_batches(len(X), size))
    results = run_tasks(function, [(take_rows(X, rows),) for rows in chunks], n_jobs)
    with progress(results, total=len(chunks), label=label) as bar:
        yield from zip(chunks, bar, strict=True)


def blank_like(values: Array, n_rows: int) -> Array:
    """Return a column of the same type for rows that have no answer."""
    return np.full(n_rows, _BLANKS.get(values.dtype.kind, ""), dtype=values.dtype)


def answer_readable(
    answer: Callable[[Array], Answers], n_rows: int, reasons: Mapping[int, str]
) -> Answers:
    """Answer the rows that have no reason against them, and leave the others blank.

    `answer` takes the positions of those rows, which may be none.
    """
    errors = np.full(n_rows, "", dtype=object)
    errors[list(reasons)] = list(reasons.values())
    while True:
        rows = np.flatnonzero(errors == "")
        try:
            answers = answer(rows)
            break
        except RowError as error:  # The only way out of a step inside a pipeline.
            if not error.reasons:
                raise
            errors[rows[list(error.reasons)]] = list(error.reasons.values())
    if len(rows) < n_rows:
        for name, values in answers.items():
            answers[name] = blank_like(values, n_rows)
            answers[name][rows] = values
    return answers | {"error": errors}


def answer_rows(
    answer: Callable[[Any], Answers], X: Any, n_jobs: int | None
) -> pd.DataFrame:
    """Gather the answers of all chunks in a table with the index of `X`."""
    X = as_rows(X)
    parts = [part for _, part in each_chunk(answer, X, n_jobs, "Predicting")]
    columns = {
        name: np.concatenate([part.pop(name) for part in parts])
        for name in list(parts[0])
    }
    return pd.DataFrame(columns, X.index if hasattr(X, "iloc") else None, copy=False)
