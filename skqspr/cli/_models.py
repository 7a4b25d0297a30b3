"""Opening a stored model, and reading a table for it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.utils.validation import check_is_fitted

from skqspr import load_model
from skqspr._headings import holds_names
from skqspr._inputs import named_columns, read_structures
from skqspr._rows import as_categories
from skqspr._types import Integers
from skqspr._walk import readers
from skqspr.tables import Table, read_numbers
from skqspr.tables._numbers import is_gap
from skqspr.validation._answering import Answering

from ._errors import UserError
from ._source import Source

_CATEGORY_HINT = " If the column holds categories, name it in --categories."
_GAP_HINT = " Pass --allow-gaps to accept that."


@dataclass
class Measured:
    """A table's rows with their targets, and why some that have one are of no use."""

    table: Table
    X: Any
    y: pd.Series
    bad: dict[int, str]
    whose: str = ""

    def usable(self, skip_bad: bool) -> Integers:
        """Return the rows with a target and no fault, or stop at the faults."""
        if self.bad and not skip_bad:
            raise UserError(f"{self._faults(':')}\nCorrect them, or pass --skip-bad.")
        return np.setdiff1d(np.flatnonzero(self.y.notna()), list(self.bad))

    def _faults(self, verdict: str) -> str:
        count = f"{len(self.bad):,} of {len(self.y):,} rows{self.whose} cannot be used"
        return f"{count}{verdict}\n{self.table.list_rows(self.bad)}"

    def say_what_is_left_out(self) -> None:
        """Count the rows with no target, and list the bad ones."""
        if n_empty := len(set(np.flatnonzero(self.y.isna())) - set(self.bad)):
            count = f"{n_empty:,} of {len(self.y):,} rows{self.whose}"
            click.echo(f"{count} have an empty target and are left out.", err=True)
        if self.bad:
            click.echo(self._faults(" and are skipped:"), err=True)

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


def read_labels(table: Table, column: int) -> pd.Series:
    """Return a column of categories or classes, with None for a gap such as N/A."""
    cells = table.columns[column]
    return pd.Series([None if is_gap(cell) else cell for cell in cells], dtype=object)


def _read_inputs(table: Table, column: int, model: Any) -> tuple[Any, dict[int, str]]:
    """Return the columns that a model reads, and the rows known to be bad."""
    (first, _), *others = model_columns(model).items()
    if first is None:
        return table.columns[column], dict(table.unreadable)
    steps = [s for s, _ in readers(_pipeline(model)) if hasattr(s, "_refusals")]
    categories = {name for s in steps for name in np.array(s.categories, ndmin=1)}
    X = pd.DataFrame({first: table.columns[column]}, dtype=object)
    bad: dict[int, str] = {}
    is_new = isinstance(model, Answering) and not hasattr(model, "estimator_")
    text_hint, gap_hint = (_CATEGORY_HINT, _GAP_HINT) if is_new else ("", "")
    for name, kind in others:
        place = table.find(name)
        if kind:
            X[name] = pd.Series(table.columns[place], dtype=object)
            continue
        if name in categories:
            X[name] = read_labels(table, place)
        else:
            values, reasons = read_numbers(table, place, table.decimal)
            values[list(reasons)] = np.inf  # As a gap, ">300" would be answered.
            X[name] = values
            for row, why in reasons.items():
                is_text = any(map(str.isalpha, str(table.columns[place][row])))
                bad.setdefault(row, why + text_hint * is_text)
        if not any(step.allow_gaps for step in steps):
            for row in np.flatnonzero(X[name].isna()).tolist():
                bad.setdefault(row, f"Column {name!r} is empty.{gap_hint}")
    return X, bad | table.unreadable


def _is_word(cell: Any) -> bool:
    return not any(map(str.isdigit, str(cell)))


def _read_classes(table: Table, column: int) -> pd.Series:
    """Spell each class as its first row does."""
    cells = read_labels(table, column)
    labels = cells.map(str).str.strip().groupby(as_categories(cells)).transform("first")
    return labels.astype(object).mask(cells.isna())


def read_measured(table: Table, column: int, model: Any, target: str) -> Measured:
    """Read the inputs and targets for a model, which need not be fitted yet."""
    X, bad = _read_inputs(table, column, model)
    for name, kind in model_columns(model).items():
        if kind:
            bad = read_structures(X if name is None else X[name], kind).reasons | bad
    place = table.find(target)
    name = table.header[place].strip()
    reasons: dict[int, str] = {}
    if is_classifier(model):
        y = _read_classes(table, place)
    else:
        values, reasons = read_numbers(table, place, table.decimal)
        y, cells = pd.Series(values), table.columns[place]
        if sum(_is_word(cells[row]) for row in reasons) > y.notna().sum():
            raise UserError(
                f"Column {name!r} holds words, not numbers. To learn them as classes, "
                f"pass --classify.\n{table.list_rows(reasons, 3)}"
            )
    bad = {row: why for row, why in bad.items() if pd.notna(y[row])}
    return Measured(table, X, y.rename(name), bad | reasons)


def _open(source: Source, model: Any) -> tuple[Table, int]:
    heading, kind = next(iter(model_columns(model).items()))
    return source.open(kind, heading)[:2]


def open_rows(source: Source, model: Any) -> tuple[Table, Any, dict[int, str]]:
    """Return a table, the columns that a model reads, and the rows known to be bad."""
    table, column = _open(source, model)
    return table, *_read_inputs(table, column, model)


def open_measured(source: Source, model: Any, target: str) -> Measured:
    """Open a table of measured values for a model."""
    return read_measured(*_open(source, model), model, target)
