"""Numbers as people type them, with either decimal mark and no guessing."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skqspr._errors import quote

from ._table import Table, is_blank

_ROWS_OF_EVIDENCE = 2000
_PLAIN = str.maketrans(
    "−–\u00a0\u202f\u2009’０１２３４５６７８９．，－", "--   '0123456789.,-"
)


def _pattern(mark: str, group: str) -> re.Pattern[str]:
    decimals = f"(?:[{mark}][0-9]*)?"
    plain = f"(?:[0-9]+{decimals}|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+)?"
    grouped = rf"[1-9][0-9]{{0,2}}([{group} '])[0-9]{{3}}(?:\1[0-9]{{3}})*{decimals}"
    return re.compile(f"[-+]?(?:{plain}|{grouped})")


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}


def _readings(cell: Any) -> dict[str, float]:
    """Return the cell's value under each decimal mark that fits it."""
    if type(cell) in (int, float):
        return dict.fromkeys(_PATTERNS, float(cell))
    if not isinstance(cell, str) or len(cell) > 100:
        return {}
    text = cell.translate(_PLAIN).strip()
    return {
        mark: value
        for mark, pattern in _PATTERNS.items()
        if pattern.fullmatch(text)
        and math.isfinite(
            value := float(re.sub(f"[^-+0-9eE{mark}]", "", text).replace(",", "."))
        )
    }


def _marks_shown(readings: Iterable[dict[str, float]]) -> Counter[str]:
    return Counter(
        mark for reading in readings if len(reading) == 1 for mark in reading
    )


def _settle(table: Table, readings: list[dict[str, float]]) -> dict[str, str]:
    """Say under which decimal mark to read "1,234" and "1.234", where that is safe."""
    shown = _marks_shown(readings)
    unclear = sum(len(set(reading.values())) > 1 for reading in readings)
    if len(shown) == 1 and shown.total() >= unclear:
        # Only most of a column, never one slip, makes the other mark a thousands mark.
        return dict.fromkeys(_PATTERNS, *shown)
    if unclear and not shown and table.separator != ",":
        cells = (
            cell for column in table.columns for cell in column[:_ROWS_OF_EVIDENCE]
        )
        shown = _marks_shown(map(_readings, cells))
    marks = list(shown) or ["," if table.separator == ";" else "."]
    return {marks[0]: marks[0]} if len(marks) == 1 else {}


def read_numbers(
    table: Table, column: int, decimal: str | None = None
) -> tuple[NDArray[np.float64], dict[int, str]]:
    """Return a column's numbers, and why rows have none. Both kinds of gap are NaN.

    A blank cell has no reason against it.
    """
    cells, name = table.columns[column], table.header[column]
    readings = list(map(_readings, cells))
    settled = _settle(table, readings)
    values, reasons = np.full(len(cells), np.nan), {}
    for row, (cell, reading) in enumerate(zip(cells, readings, strict=True)):
        options = {v for mark, v in reading.items() if decimal in (None, mark)}
        if len(options) == 1:
            values[row] = options.pop()
        elif options and (mark := settled.get("," if "," in cell else ".")):
            values[row] = reading[mark]
        elif options:
            reasons[row] = (
                f"{quote(cell)} in column {name!r} may be {reading['.']:g} or "
                f"{reading[',']:g}; say which with --decimal . or --decimal ,"
            )
        elif not is_blank(cell):
            reasons[row] = f"{quote(cell)} in column {name!r} is not a plain number."
    return values, reasons
