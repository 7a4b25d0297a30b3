"""Numbers as people type them, with either decimal mark and no guessing."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skqspr._errors import quote

from ._table import Table, is_blank

_ROWS_OF_EVIDENCE = 2000
_LONGEST_NUMBER = 100
_PLAIN = str.maketrans(
    "−–\u00a0\u202f\u2009’０１２３４５６７８９．，－", "--   '0123456789.,-"
)
# How R, pandas, databases and spreadsheets write a missing number.
_GAPS = {"NA", "NaN", "nan", "N/A", "n/a", "#N/A", "NULL", "null"}
# Labels that a number would spoil: 007, 1E10, or more digits than a float keeps.
_is_label = re.compile(r"\s*(?:[-+]?0\d|\d+[eE]\d+\s*\Z|[-+]?\d{16,}\s*\Z)").match
_is_list = re.compile(r"\s*\d+(?:,\d+)+\s*").fullmatch


def _pattern(mark: str, group: str) -> re.Pattern[str]:
    decimals = f"(?:[{mark}][0-9]*)?"
    plain = f"(?:[0-9]+{decimals}|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+)?"
    grouped = rf"[1-9][0-9]{{0,2}}([{group} '])[0-9]{{3}}(?:\1[0-9]{{3}})*{decimals}"
    return re.compile(f"[-+]?(?:{plain}|{grouped})")


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_TO_PYTHON = {".": str.maketrans("", "", ", '"), ",": str.maketrans(",", ".", ". '")}


@lru_cache(maxsize=1024, typed=True)
def _readings(cell: Any) -> dict[str, float]:
    """Return the cell's value under each decimal mark that fits it."""
    if type(cell) in (int, float):
        return dict.fromkeys(_PATTERNS, float(cell)) if math.isfinite(cell) else {}
    if not isinstance(cell, str) or len(cell) > _LONGEST_NUMBER:
        return {}
    text = cell.translate(_PLAIN).strip()
    return {
        mark: value
        for mark, pattern in _PATTERNS.items()
        if pattern.fullmatch(text)
        and math.isfinite(value := float(text.translate(_TO_PYTHON[mark])))
    }


def is_number(cell: Any) -> bool:
    return bool(_readings(cell))


def is_gap(cell: Any) -> bool:
    return is_blank(cell) or str(cell).strip() in _GAPS


def _marks_shown(readings: Iterable[dict[str, float]]) -> Counter[str]:
    return Counter(
        mark for reading in readings if len(reading) == 1 for mark in reading
    )


def _fits_thousands(readings: list[dict[str, float]]) -> bool:
    """Whether the clear numbers are nearer to 2852 than to 2.852, by ratio."""
    sizes = [list(set(map(abs, reading.values()))) for reading in readings]
    clear = max((size[0] for size in sizes if len(size) == 1), default=0)
    return any(clear * clear > size[0] * size[1] for size in sizes if len(size) == 2)


def _settle(table: Table, readings: list[dict[str, float]]) -> dict[str, str]:
    """Say under which decimal mark to read "1,234" and "1.234", where that is safe."""
    unclear = sum(len(r) > 1 and r["."] != r[","] for r in readings)
    if not unclear:
        return {}
    shown = _marks_shown(readings)
    if len(shown) == 1 and shown.total() >= unclear:
        # Only most of a column, never one slip, makes the other mark a thousands mark.
        return dict.fromkeys(_PATTERNS, *shown)
    if not shown and _fits_thousands(readings):
        return {}
    if not shown and table.separator != ",":
        cells = (
            cell for column in table.columns for cell in column[:_ROWS_OF_EVIDENCE]
        )
        shown = _marks_shown(map(_readings, cells))
    marks = list(shown) or ["," if table.separator == ";" else "."]
    return {marks[0]: marks[0]} if len(marks) == 1 else {}


def read_numbers(
    table: Table, column: int, decimal: str | None = None
) -> tuple[NDArray[np.float64], dict[int, str]]:
    """Return a column's numbers, NaN where there is none, and the reasons by row.

    A gap, which is a blank cell or a word such as `NA`, has no reason against it.
    """
    cells, name = table.columns[column], table.header[column]
    decimal = decimal or table.decimal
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
        elif not is_gap(cell):
            reasons[row] = f"{quote(cell)} in column {name!r} is not a plain number."
        elif row in table.unreadable:
            reasons[row] = table.unreadable[row]
    return values, reasons


def holds_labels(table: Table, column: int) -> bool:
    """Whether a column's digits are not amounts: "007", or "3,4" for two references."""
    has_lists = table.separator == "," and not table.decimal
    return any(
        is_number(cell) and (_is_label(cell) or (has_lists and _is_list(cell)))
        for cell in set(table.columns[column])
        if isinstance(cell, str)
    )
