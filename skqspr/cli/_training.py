"""The rows of a table that `skqspr fit` learns from, or is tested on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import click
import numpy as np
import pandas as pd

from skqspr import validation
from skqspr._inputs import read_structures
from skqspr._rows import as_categories, is_gap
from skqspr._types import Array, Integers
from skqspr.tables import Table, read_numbers
from skqspr.validation._groups import as_labels, join_groups

from ._errors import UserError
from ._recipe import Recipe
from ._source import Source

# The family of near relatives that each kind of structure has.
FAMILIES = {"formula": "system", "smiles": "scaffold"}


def _listed(table: Table, options: Sequence[str]) -> list[int]:
    """Find the columns of options such as Tb,d. A heading may itself hold a comma."""
    names = (
        n for text in options for n in ([text] if text in table else text.split(","))
    )
    return list(map(table.find, names))


@dataclass
class Rows:
    """A table's inputs and targets, indexed by position, and the faults of bad rows."""

    table: Table
    kind: str
    structures: list[str]
    categories: list[str]
    X: pd.DataFrame
    y: pd.Series
    bad: dict[int, str]
    labels: Array | None = None
    weights: Array | None = None
    whose: str = ""

    @classmethod
    def read(cls, source: Source, recipe: Recipe) -> "Rows":
        """Read every column that the recipe names."""
        table, first, kind = replace(
            source, column=next(iter(recipe.columns), None)
        ).open()
        others = [
            table.find_structures(name, table.kind_of(table.find(name)) or kind)
            for name in recipe.columns[1:]
        ]
        if any(other != kind for _, other in others):
            raise UserError("The columns of structures must all be of one kind.")
        structures = [first, *(column for column, _ in others)]
        categories = _listed(table, recipe.categories)
        numbers = [i for i in _listed(table, recipe.features) if i not in categories]
        used = [*structures, *numbers, *categories, table.find(recipe.target)]
        if len(set(used)) < len(used):
            raise UserError(
                "The structures, --target and --features must be different columns."
            )
        names = {i: table.header[i].strip() for i in used} | (
            {} if others else {first: kind}
        )
        X, bad = pd.DataFrame(index=range(len(table))), {}
        for i in used[:-1]:
            X[names[i]] = cells = pd.Series(table.columns[i], dtype=object)
            if i in structures:
                bad = read_structures(cells, kind).reasons | bad
                continue
            if i in numbers:
                X[names[i]], reasons = read_numbers(table, i, source.decimal)
                hint = " If the column holds categories, name it in --categories."
                bad = {
                    row: why + hint * ("plain" in why) for row, why in reasons.items()
                } | bad
            if not recipe.allow_gaps:
                gap = f"Column {names[i]!r} is empty; --allow-gaps would accept that."
                bad = (
                    dict.fromkeys(np.flatnonzero(X[names[i]].map(is_gap)).tolist(), gap)
                    | bad
                )
        y, bad_targets = _target(table, used[-1], source.decimal, recipe.classify)
        rows = cls(
            table,
            kind,
            [names[i] for i in structures],
            [names[i] for i in categories],
            X,
            y,
            bad | table.unreadable,
        )
        rows._read_groups_and_weights(source, recipe)
        rows.bad = {
            row: why for row, why in rows.bad.items() if pd.notna(y[row])
        } | bad_targets
        return rows

    def _read_groups_and_weights(self, source: Source, recipe: Recipe) -> None:
        table, groups = self.table, recipe.groups
        if groups is not None and groups in table:
            self.labels = as_categories(pd.Series(table.columns[table.find(groups)]))
            gaps = np.flatnonzero(self.labels == "").tolist()
            self.bad = dict.fromkeys(gaps, f"Column {groups!r} is empty.") | self.bad
        elif groups is not None and groups.lower() != FAMILIES[self.kind]:
            raise UserError(
                f"--groups takes a column or, for {self.kind}, {FAMILIES[self.kind]}; "
                f"there is no column {groups!r}."
            )
        if recipe.weights is not None:
            self.weights, reasons = source.measured(table, recipe.weights)
            negative = np.flatnonzero(self.weights < 0).tolist()
            self.bad = (
                reasons | dict.fromkeys(negative, "Its weight is negative.") | self.bad
            )

    def usable(self, skip_bad: bool) -> Integers:
        """Return the rows with a target and no fault, or stop at the faults."""
        if self.bad and not skip_bad:
            advice = "Correct them, or pass --skip-bad."
            raise UserError(f"{self._faults(':')}\n{advice}")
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

    def family_groups(self, rows: Integers) -> Integers:
        """Group rows by compound, and by the column of groups or else by family."""
        columns = [self.X[name].iloc[rows] for name in self.structures]
        each = (validation.compound_groups(column, self.kind) for column in columns)
        compounds = as_labels(zip(*each, strict=True))
        if self.labels is not None:
            return join_groups(compounds, as_labels(self.labels[rows]))
        families = getattr(validation, f"{FAMILIES[self.kind]}_groups")
        return join_groups(compounds, families(columns[0]))


def _target(
    table: Table, column: int, decimal: str | None, classify: bool
) -> tuple[pd.Series, dict[int, str]]:
    """Return the targets, with NaN for none, and the reasons against bad ones."""
    name, cells = (
        table.header[column].strip(),
        pd.Series(table.columns[column], dtype=object),
    )
    if classify:  # A class is shown as it is first spelled.
        keys = as_categories(cells)
        labels = cells.map(str).str.strip().groupby(keys).transform("first")
        return labels.mask(keys == "").astype(object).rename(name), {}
    values, reasons = read_numbers(table, column, decimal)
    words = [row for row in reasons if not any(map(str.isdigit, str(cells[row])))]
    if len(words) > np.isfinite(values).sum():
        raise UserError(
            f"Column {name!r} holds words, not numbers. To learn them as classes, pass "
            f"--classify.\n{table.list_rows(reasons, 3)}"
        )
    return pd.Series(values, name=name), reasons
