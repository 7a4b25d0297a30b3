"""Answering a table block by block."""

from collections.abc import Callable, Iterator
from typing import Any

import click
import numpy as np
import pandas as pd

from skqspr._parallel import progress, run_tasks
from skqspr.tables import Table

_ROWS_AT_ONCE = 8192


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
