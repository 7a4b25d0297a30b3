"""What a model reads from a table: columns of structures, and the others."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import _safe_indexing

from . import chem
from ._probes import PROBES
from ._rows import (
    Answers,
    answer_readable,
    as_categories,
    as_column,
    as_numbers,
    as_rows,
    take_rows,
)
from ._types import Array
from ._walk import readers

KINDS = "formula", "smiles"
Kinds = Mapping[str, str | None]


def read_structures(cells: Any, kind: str) -> chem.Structures:
    """Wrap a column of structures, which is read when first needed."""
    return (chem.Formulas if kind == "formula" else chem.Molecules).of(as_column(cells))


def _select(X: Any, keys: tuple[Any, ...]) -> pd.DataFrame:
    is_records = isinstance(X, list) and X and isinstance(X[0], Mapping)
    table = pd.DataFrame(pd.Series(X) if is_records else X)
    for key in keys:
        key = key(table) if callable(key) else key
        names = [n for n in np.array(key, object, ndmin=1) if isinstance(n, str)]
        if missing := [name for name in names if name not in table]:
            raise ValueError(f"The model reads the column {missing[0]!r}; X has none.")
        table = pd.DataFrame(_safe_indexing(table, key, axis=1))
    return table


def _with_categories(table: pd.DataFrame, step: Any) -> pd.DataFrame:
    """Give that type to the columns that `MeasuredColumns` declares as categories."""
    if not hasattr(step, "_refusals") or not len(step.categories):
        return table
    table = table.copy()
    for name in np.array(step.categories, object, ndmin=1):
        table[name] = pd.Categorical(as_categories(table[name]))
    return table


def kind_of(step: Any, guessed: Kinds) -> str | None:
    """Return the kind of structure that a step reads, if it reads any."""
    kind = getattr(step, "structure_kind", None)
    return guessed.get(type(step).__name__) if kind == "auto" else kind


def guess_kind(cells: Any) -> str | None:
    """Return the kind of structure that every cell of a single column is, if any."""
    if np.ndim(np.asarray(cells, dtype=object).squeeze()) > 1:
        return None
    samples = as_column(cells)[:1], cells  # The first cell alone rules out most text.
    for kind in KINDS:
        if not any(read_structures(sample, kind).reasons for sample in samples):
            return kind
    return None


def guess_kinds(model: Any, X: Any) -> dict[str, str | None]:
    """Find what each class of descriptor that declares nothing is being given."""
    return {
        type(step).__name__: guess_kind(_select(X, keys) if keys else X)
        for step, keys in readers(model)
        if getattr(step, "structure_kind", None) == "auto"
    }


def named_columns(model: Any, guessed: Kinds) -> dict[Any, str | None]:
    """Map the columns that a model selects by name to their kind, structures first.

    A model that reads one bare column of structures has it under the name None.
    """
    found: dict[Any, str | None] = {}
    for step, keys in sorted(readers(model), key=lambda r: not kind_of(r[0], guessed)):
        for name in np.array(keys[-1], object, ndmin=1) if keys else [None]:
            heading = name if isinstance(name, str) else None
            found.setdefault(heading, kind_of(step, guessed))
    return {name: kind for name, kind in found.items() if name or kind}


@dataclass
class Inputs:
    """Rows for a model, with its structures at hand and its other columns apart."""

    X: Any
    structures: dict[Any, chem.Structures]
    others: pd.DataFrame | None = None
    # Steps that can say in advance which rows they would refuse, with their columns.
    screens: tuple[tuple[Any, Any], ...] = ()

    @classmethod
    def read(cls, model: Any, X: Any, guessed: Kinds) -> "Inputs":
        """Sort the columns of `X` by the steps of `model` that read them."""
        if isinstance(X, cls):
            return X
        X, steps = as_rows(X), readers(model)
        kinds = [kind_of(step, guessed) for step, _ in steps]
        if kinds[0] and len(set(kinds)) == 1 and not any(keys for _, keys in steps):
            column = read_structures(X, kinds[0])
            is_ours = all(type(s).__module__.startswith("skqspr.") for s, _ in steps)
            return cls(column if is_ours else X, {None: column})
        structures, others, screens = {}, [], []
        for (step, keys), kind in zip(steps, kinds, strict=True):
            table = _select(X, keys)
            if kind and table.columns[0] not in structures:
                structures[table.columns[0]] = read_structures(table, kind)
            elif not hasattr(step, "structure_kind"):
                others.append(_with_categories(table, step))
            if hasattr(step, "_refusals"):
                screens.append((step, table))
        rest = pd.concat(others, axis=1) if others else None
        if rest is not None:  # The domain would store structures as categories.
            is_repeat = rest.columns.duplicated() | rest.columns.isin(list(structures))
            rest = rest.loc[:, ~is_repeat]
        return cls(X, structures, rest, tuple(screens))

    def __len__(self) -> int:
        return len(self.X)

    @property
    def reasons(self) -> dict[int, str]:
        """Why each unreadable row is so; the first column at fault speaks."""
        found = [column.reasons for column in self.structures.values()]
        found += [step._refusals(table) for step, table in self.screens]
        return {row: why for reasons in found[::-1] for row, why in reasons.items()}

    def part(self, rows: Array) -> "Inputs":
        """Select rows, in rising order."""
        if len(rows) == len(self):
            return self
        columns = {name: column.part(rows) for name, column in self.structures.items()}
        is_column = self.structures.get(None) is self.X
        X = columns[None] if is_column else take_rows(self.X, rows)
        others = None if self.others is None else self.others.iloc[rows]
        return Inputs(X, columns, others)

    def answer(self, judge: Callable[["Inputs"], Answers]) -> Answers:
        """Judge the readable rows, and give the others their error."""
        reasons = self.reasons if len(self) else {}
        return answer_readable(lambda rows: judge(self.part(rows)), len(self), reasons)

    def probes(self, usual: Mapping[Any, Any]) -> Any:
        """Return rows like these, of fixed structures, spaced numbers, usual text."""
        columns = {name: PROBES[one.kind] for name, one in self.structures.items()}
        if None in columns:
            return columns[None]
        if self.others is not None:
            values, n_rows = as_numbers(self.others), len(PROBES["formula"])
            ends = np.fmin.reduce(values), np.fmax.reduce(values)
            spaced = np.linspace(*ends, n_rows).T.tolist()
            columns |= dict(zip(self.others.columns, spaced, strict=True))
            columns |= {n: [v] * n_rows for n, v in usual.items() if isinstance(v, str)}
            for name, cells in self.others.select_dtypes("category").items():
                columns[name] = cells.cat.categories[:1].tolist() * n_rows
        return {
            name: columns.get(name) for name in _select(take_rows(self.X, slice(1)), ())
        }

    def checksum(self, y: Array) -> str:
        """Return a SHA-256 of the columns that the model reads and of the targets."""
        if y.dtype.kind == "f":
            digest = hashlib.sha256(y.astype("<f8").tobytes())
        else:
            digest = hashlib.sha256(ascii(y.tolist()).encode())
        for column in self.structures.values():
            digest.update(ascii(list(map(chem.as_text, column))).encode())
        for _, cells in () if self.others is None else self.others.items():
            is_number = pd.api.types.is_numeric_dtype(cells)
            plain = cells.to_numpy("<f8", na_value=np.nan) if is_number else cells
            digest.update(ascii(plain.tolist()).encode())
        return digest.hexdigest()
