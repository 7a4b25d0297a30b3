"""The table that `skqspr fit` learns from: its model, rows, groups and weights."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from skqspr import validation
from skqspr._inputs import Inputs
from skqspr._rows import as_categories, take_rows
from skqspr._types import Array, Integers
from skqspr.tables import Table, read_numbers
from skqspr.validation._groups import as_labels, join_groups, same_compounds

from ._errors import UserError
from ._models import Measured, read_labels, read_measured
from ._recipe import Recipe
from ._source import Source

# The family of near relatives that each kind of structure has.
_FAMILIES = {"formula": "system", "smiles": "scaffold"}
# More classes than this, most of them with one row, are numbers or names.
_FEW_CLASSES = 10


def _listed(table: Table, options: Sequence[str]) -> list[int]:
    """Find the columns of options such as Tb,d. A heading may itself hold a comma."""
    lists = ([text] if text in table else text.split(",") for text in options)
    return [table.find(name) for names in lists for name in names]


def _where(is_bad: Array, why: str) -> dict[int, str]:
    return dict.fromkeys(np.flatnonzero(is_bad).tolist(), why)


def _model_for(table: Table, first: int, kind: str, recipe: Recipe) -> Any:
    """Return the unfitted model of the columns that the options name."""
    structures = [first]
    for name in recipe.columns[1:]:
        own_kind = table.kind_of(table.find(name)) or kind
        if own_kind != kind:
            raise UserError("The columns of structures must all be of one kind.")
        structures.append(table.find_structures(name, kind)[0])
    categories = _listed(table, recipe.categories)
    numbers = [i for i in _listed(table, recipe.features) if i not in categories]
    used = [*structures, *numbers, *categories, table.find(recipe.target)]
    if len(set(used)) < len(used):
        raise UserError(
            "The structures, --target and --features must be different columns."
        )
    names = {i: table.header[i].strip() for i in used}
    if len(structures) == 1 and kind not in names.values():
        names[first] = kind
    headings = ([names[i] for i in one] for one in (structures, numbers, categories))
    return recipe.model(kind, *headings).set_params(target=names[used[-1]])


@dataclass
class Training:
    """An unfitted model and its rows, with any labels of groups and any weights."""

    model: Any
    rows: Measured
    family: str
    labels: Array | None = None
    weights: Array | None = None

    @classmethod
    def read(cls, source: Source, recipe: Recipe) -> "Training":
        """Read every column that the recipe names."""
        table, first, kind = source.open()
        model = _model_for(table, first, kind, recipe)
        rows = read_measured(table, first, model, recipe.target)
        self, sizes = cls(model, rows, _FAMILIES[kind]), rows.y.value_counts()
        if recipe.classify and len(sizes) > _FEW_CLASSES and sizes.median() == 1:
            raise UserError(
                f"Column {model.target!r} has {len(sizes):,} different values, most of "
                "them in one row only. To learn numbers, leave out --classify."
            )
        faults: dict[int, str] = {}
        if recipe.groups is not None and recipe.groups in table:
            self.labels = as_categories(read_labels(table, table.find(recipe.groups)))
            faults |= _where(self.labels == "", f"Column {recipe.groups!r} is empty.")
        elif recipe.groups is not None and recipe.groups.lower() != self.family:
            raise UserError(
                f"--groups takes a column or, for {kind}, {self.family}; "
                f"there is no column {recipe.groups!r}."
            )
        if recipe.weights is not None:
            place = table.find(recipe.weights)
            self.weights, reasons = read_numbers(table, place, table.decimal)
            empty = f"Column {recipe.weights!r} is empty."
            faults |= _where(np.isnan(self.weights), empty) | reasons
            faults |= _where(self.weights < 0, "Its weight is negative.")
        rows.bad = {
            i: why for i, why in faults.items() if pd.notna(rows.y[i])
        } | rows.bad
        return self

    def weights_of(self, used: Integers) -> Array | None:
        return None if self.weights is None else self.weights[used]

    def family_groups(self, used: Integers) -> Integers:
        """Group rows by compound, and by the column of groups or else by family."""
        inputs = Inputs.read(self.model.estimator, take_rows(self.rows.X, used), {})
        columns = list(inputs.structures.values())
        if self.labels is None:
            families = getattr(validation, f"{self.family}_groups")(columns[0])
        else:
            families = as_labels(self.labels[used])
        return join_groups(same_compounds(columns), families)
