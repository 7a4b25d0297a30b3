"""Opening a stored model, and reading a table for it."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from skqspr import load_model
from skqspr._headings import holds_names
from skqspr._inputs import named_columns, read_structures
from skqspr._walk import readers
from skqspr.tables import Table, read_numbers
from skqspr.validation._answering import Answering

from ._errors import UserError
from ._source import Source


class Measured(NamedTuple):
    """A table's rows with their targets, and why some that have one are of no use."""

    table: Table
    X: Any
    y: pd.Series
    bad: dict[int, str]

    def labelled(self, rows: Any) -> tuple[Any, pd.Series]:
        """Return some rows, under their names and their places in the file."""
        names = row_names(self.table)
        places = [f"{self.table.place} {self.table.places[row]}" for row in rows]
        index = [
            f"{names[r]} ({p})" if names[r] else p
            for r, p in zip(rows, places, strict=True)
        ]
        X = self.X if hasattr(self.X, "iloc") else pd.Series(self.X, dtype=object)
        return X.iloc[rows].set_axis(index), self.y.iloc[rows].set_axis(index)


def row_names(table: Table) -> list[str]:
    """Return the cells of the first column whose heading announces names."""
    for place, heading in enumerate(table.header):
        if holds_names(heading) and not table.kind_of(place):
            return [str(cell).strip() for cell in table.columns[place]]
    return [""] * len(table)


def _pipeline(model: Any) -> Any:
    return (
        getattr(model, "estimator_", model) if isinstance(model, Answering) else model
    )


def model_columns(model: Any) -> dict[Any, str | None]:
    """Map the columns that a model reads to their kind of structure, if any."""
    return named_columns(_pipeline(model), getattr(model, "_kinds", {}))


def open_model(path: Path) -> Any:
    """Return a stored model that starts from structures."""
    try:
        check_is_fitted(model := load_model(path))
    except Exception as error:  # Unpickling another kind of file may raise anything.
        raise UserError(
            f"Cannot open {path} as a fitted model ({type(error).__name__}: {error})."
        ) from None
    if not any(model_columns(model).values()) or not hasattr(model, "predict"):
        raise UserError(f"{path} is not a model that starts from formulas or SMILES.")
    return model


def open_rows(source: Source, model: Any) -> tuple[Table, Any, dict[int, str]]:
    """Return a table, the columns that a model reads, and the rows known to be bad."""
    (first, kind), *others = model_columns(model).items()
    table, column, _ = source.open(kind, first)
    X: Any = table.columns[column]
    known: dict[int, str] = {}
    if first is not None:
        steps = [s for s, _ in readers(_pipeline(model)) if hasattr(s, "_refusals")]
        categories = {c for step in steps for c in np.array(step.categories, ndmin=1)}
        X = pd.DataFrame({first: X}, dtype=object)
        for name, other_kind in others:
            if other_kind or name in categories:
                X[name] = pd.Series(table.columns[table.find(name)], dtype=object)
            elif any(step.allow_gaps for step in steps):
                X[name], reasons = read_numbers(table, table.find(name), source.decimal)
                # As a gap, a cell such as ">300" would be answered.
                X.loc[list(reasons), name] = np.inf
                known |= reasons
            else:
                X[name], reasons = source.measured(table, name)
                known |= reasons
    return table, X, known | table.unreadable


def open_measured(source: Source, model: Any, target: str) -> Measured:
    """Read a table of measured values for a model, which need not be fitted yet."""
    table, X, bad = open_rows(source, model)
    for name, kind in model_columns(model).items():
        if kind:
            bad = read_structures(X if name is None else X[name], kind).reasons | bad
    y, bad_targets = read_numbers(table, table.find(target), source.decimal)
    bad = {row: why for row, why in bad.items() if not np.isnan(y[row])}
    return Measured(table, X, pd.Series(y, name=target), bad | bad_targets)
