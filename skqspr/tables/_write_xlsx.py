"""Writing a workbook in which numbers are numbers and text stays text."""

import datetime
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell

from ._numbers import holds_labels, read_numbers
from ._table import MAX_COLUMNS, Table, TableError

_MOST_ROWS, _MOST_CHARACTERS, _LARGEST_WHOLE = 1_048_575, 32_767, 10**15
# What XML cannot hold or would change, and text that looks like such an escape.
_ESCAPED = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def _escape(text: str) -> str:
    """Write characters as ECMA-376 does, so that a carriage return is _x000D_."""
    return _ESCAPED.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def _check(table: Table) -> None:
    """Refuse what Excel would cut short or fail to open."""
    if len(table) > _MOST_ROWS:
        raise TableError(
            f"A workbook holds {_MOST_ROWS:,} rows at most; write a .csv file."
        )
    for name, column in zip(table.header, table.columns, strict=True):
        for row, cell in enumerate([name, *column], -1):
            if isinstance(cell, str) and len(_escape(cell)) > _MOST_CHARACTERS:
                place = (
                    f"{table.place} {table.places[row]}" if row >= 0 else "the header"
                )
                raise TableError(
                    f"A cell of column {name[:60]!r} in {place} is too long for a "
                    "workbook; write a .csv file."
                )


def for_workbook(table: Table) -> Table:
    """Check that a table fits, and turn the numbers of a text file into numbers."""
    _check(table)
    if table.place == "row":  # Its cells have their types already.
        return table
    columns = list(table.columns)
    for i, cells in enumerate(columns):
        if not holds_labels(table, i):
            values = read_numbers(table, i)[0].tolist()
            pairs = zip(cells, values, strict=True)
            columns[i] = [cell if math.isnan(v) else v for cell, v in pairs]
    return replace(table, columns=columns)


def _has_cell_type(value: Any) -> bool:
    if isinstance(value, int | np.integer):
        return abs(int(value)) < _LARGEST_WHOLE
    if isinstance(value, float | np.floating):
        return math.isfinite(value)
    times = datetime.date, datetime.time, datetime.timedelta
    return isinstance(value, times) and not getattr(value, "tzinfo", None)


def write_workbook(path: Path, rows: Iterator[Sequence[Any]]) -> None:
    header = next(rows)
    if len(header) > MAX_COLUMNS:
        raise TableError(
            f"A workbook holds {MAX_COLUMNS:,} columns at most, and this table has "
            f"{len(header):,}; write a .csv file."
        )
    book = Workbook(write_only=True)
    sheet = book.create_sheet("skqspr")
    sheet.freeze_panes = "A2"

    def cell(value: Any) -> Any:
        if value is None or _has_cell_type(value):
            return value
        text = _escape(str(value))
        if not text.startswith(("=", "#")):
            return text or None
        quoted = WriteOnlyCell(sheet, text)
        quoted.data_type, quoted.quotePrefix = "s", True
        return quoted

    for row in chain([header], rows):
        sheet.append(list(map(cell, row)))
    book.save(path)
