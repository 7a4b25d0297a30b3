"""What the commands share: opening the input, and answering it block by block."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd

from skqspr._parallel import progress, run_tasks

from ._numbers import read_numbers
from ._read import read_table
from ._table import KINDS, Table, UserError, is_blank

_ROWS_AT_ONCE = 8192


@dataclass
class Source:
    """The options that say where the structures are."""

    path: Path | None
    column: str | None
    kind: str | None
    encoding: str
    sheet: str | None
    decimal: str | None = None
    structures: Sequence[str] = ()

    def open(
        self, kind: str | None = None, heading: str | None = None
    ) -> tuple[Table, int, str]:
        """Return the table, its structure column and the kind.

        A model passes the kind that it reads, and the heading that it was fitted on.
        """
        if kind and self.kind not in (None, kind):
            raise UserError(f"The model reads {kind}, but --kind says {self.kind}.")
        kind = kind or self.kind
        if (self.path is None) == (not self.structures):
            raise UserError(
                "Give either structures or a table with -i (-i - for standard input)."
            )
        if self.path is None:
            kind, places = kind or "formula", range(1, len(self.structures) + 1)
            texts = [t.encode(errors="replace").decode() for t in self.structures]
            return Table([kind], [texts], places, "argument"), 0, kind
        wanted = [self.column] if self.column else [*KINDS, *filter(None, [heading])]
        table = read_table(self.path, wanted, self.encoding, self.sheet)
        column = self.column or (heading if heading in table.header else None)
        position, kind = table.find_structures(column, kind)
        if not len(table):
            raise UserError("The table has a header but no rows.")
        if position != table.structure:
            table.unreadable = {}
        return table, position, kind

    def measured(self, table: Table, name: str) -> tuple[Any, dict[int, str]]:
        """Return a column of numbers, with a reason against every row that has none."""
        column = table.find(name)
        values, reasons = read_numbers(table, column, self.decimal)
        gaps = [row for row, cell in enumerate(table.columns[column]) if is_blank(cell)]
        return values, reasons | dict.fromkeys(gaps, f"Column {name!r} is empty.")


class Answers:
    """The blocks of results for a table, which notes the rows with an `error`."""

    def __init__(
        self,
        answer: Callable[[Any], pd.DataFrame],
        X: pd.Series | pd.DataFrame,
        known: dict[int, str],
        n_jobs: int | None,
    ) -> None:
        self.answer, self.X, self.known, self.n_jobs = answer, X, known, n_jobs
        self.failed: dict[int, str] = {}

    def __iter__(self) -> Iterator[pd.DataFrame]:
        size = int(np.clip(len(self.X) // 16, 512, _ROWS_AT_ONCE))
        tasks = [(self.X.iloc[i : i + size],) for i in range(0, len(self.X), size)]
        results = run_tasks(self.answer, tasks, self.n_jobs)
        with progress(results, total=len(tasks), label="Rows") as blocks:
            for block in blocks:
                errors = block.loc[block["error"] != "", "error"].items()
                failed = {row: self.known.get(row, why) for row, why in errors}
                block.loc[list(failed), "error"] = list(failed.values())
                self.failed |= failed
                yield block

    def report(self, table: Table) -> None:
        """Tell of unreadable rows, on standard error and by exit status 1."""
        if self.failed:
            click.echo(
                f"{len(self.failed):,} of {len(table):,} rows could not be read, and "
                "have their reason in place of an answer:\n"
                + table.list_rows(self.failed, 5),
                err=True,
            )
            raise click.exceptions.Exit(1)
