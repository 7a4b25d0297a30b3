"""Answering a table block by block."""

from collections.abc import Callable, Iterator
from typing import Any

import click
import numpy as np
import pandas as pd

from skqspr._rows import Answers, each_chunk
from skqspr._types import Floats
from skqspr.tables import Table


def round_to_digits(values: Floats, digits: Any) -> Floats:
    """Round to significant digits: one number of them, or one for each value."""
    pairs = zip(
        values.tolist(), np.broadcast_to(digits, len(values)).tolist(), strict=True
    )
    return np.array([float("%.*g" % (n, value)) for value, n in pairs])  # noqa: UP031


class Blocks:
    """The blocks of results for a table, which notes the rows with an `error`.

    `known` has the file reader's own reasons, which say more than the model's would.
    """

    def __init__(
        self,
        answer: Callable[[Any], Answers],
        X: Any,
        known: dict[int, str],
        n_jobs: int | None,
    ) -> None:
        self.answer, self.X, self.known, self.n_jobs = answer, X, known, n_jobs
        self.failed: dict[int, str] = {}

    def __iter__(self) -> Iterator[pd.DataFrame]:
        for rows, block in each_chunk(self.answer, self.X, self.n_jobs, "Rows"):
            errors = block["error"]
            for place in np.flatnonzero(errors != "").tolist():
                row = rows.start + place
                self.failed[row] = errors[place] = self.known.get(row, errors[place])
            yield pd.DataFrame(block, range(rows.start, rows.stop), copy=False)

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
