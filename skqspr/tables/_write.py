"""Writing the user's columns and ours to a file, a pipe or a terminal."""

import csv
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

import pandas as pd

from skqspr._files import atomic_path
from skqspr._headings import fold

from ._table import Table, TableError

_SEPARATORS = {".csv": ",", "": ",", ".tsv": "\t", ".txt": "\t"}
# What a spreadsheet would calculate. A lone sign or a number with a unit is safe.
_is_active = re.compile(
    r"[\t\r]|\s*(?:[=@]|[-+](?![-+]*\Z|[0-9.,' ]+(?:[eE][-+]?[0-9]+)?[ °%\w]*\Z))"
).match


def inert(cell: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    return f"'{cell}" if isinstance(cell, str) and _is_active(cell) else cell


def _new_names(header: Sequence[str], names: Iterable[str]) -> list[str]:
    taken, new = set(map(fold, header)), []
    for name in names:
        while fold(name) in taken:
            name = f"skqspr_{name}"
        new.append(name)
    return new


def _rows(
    table: Table, blocks: Iterable[pd.DataFrame], text: Callable[[Any], Any]
) -> Iterator[Sequence[Any]]:
    """Yield the header, then each input row with its results."""
    start = 0
    for number, block in enumerate(blocks):
        if not number:
            yield list(
                map(text, table.header + _new_names(table.header, block.columns))
            )
        rows = slice(start, start := start + len(block))
        columns = [list(map(text, column[rows])) for column in table.columns]
        for _, column in block.items():
            cells = column.to_numpy(object, na_value=None).tolist()
            columns.append(
                cells if column.dtype.kind in "fb" else list(map(text, cells))
            )
        yield from zip(*columns, strict=True)


def _write_csv(file: TextIO, rows: Iterable[Sequence[Any]], separator: str) -> None:
    csv.writer(file, delimiter=separator).writerows(rows)


Write = Callable[[Table, Iterable[pd.DataFrame]], None]


@contextmanager
def open_writer(path: str | os.PathLike[str] | TextIO) -> Iterator[Write]:
    """Claim a file now, and yield a function that writes a table and its results.

    The results come as blocks of rows. An open text file gets CSV.
    """
    if not isinstance(path, str | os.PathLike):
        yield lambda table, blocks: _write_csv(path, _rows(table, blocks, inert), ",")
        return
    suffix = Path(path).suffix.lower()
    if suffix not in chain(_SEPARATORS, [".xlsx"]):
        raise TableError(f"Cannot write a {suffix} file; use .csv, .tsv or .xlsx.")
    with atomic_path(path) as temporary:

        def to_file(table: Table, blocks: Iterable[pd.DataFrame]) -> None:
            if suffix == ".xlsx":
                from ._write_xlsx import for_workbook, write_workbook

                table = for_workbook(table)
                return write_workbook(
                    temporary, _rows(table, blocks, lambda cell: cell)
                )
            with temporary.open("w", encoding="utf-8", newline="") as file:
                return _write_csv(
                    file, _rows(table, blocks, inert), _SEPARATORS[suffix]
                )

        yield to_file
