"""Choosing the sheet of a workbook, and making a table of it."""

import warnings
from importlib import import_module
from itertools import islice
from typing import Any

from ._header import HEADER_WITHIN, Wanted, find_header
from ._layout import arrange
from ._sheets import Rows, Sheet
from ._table import Line, Table, TableError, check_shape, is_blank, listed

READERS = {".xlsx": "._xlsx", ".xlsm": "._xlsx", ".xls": "._xls", ".ods": "._ods"}


def _not_blank(rows: Rows) -> Rows:
    return (row for row in rows if not all(map(is_blank, row[1].values())))


def _lines(rows: list[tuple[int, dict[int, Any]]]) -> tuple[list[Line], list[int]]:
    """Lay rows out over the columns that hold something, and return those too."""
    used = sorted({column for _, cells in rows for column in cells})
    check_shape(len(rows), len(used))
    return [Line(n, [cells.get(j, "") for j in used]) for n, cells in rows], used


def _choose(titles: list[str], fitting: list[str], name: str | None) -> str:
    chosen = fitting
    if name is not None:
        chosen = [title for title in titles if title.casefold() == name.casefold()]
    if len(chosen) == 1:
        return chosen[0]
    if not titles:
        raise TableError("The workbook is empty.")
    problem = "several sheets" if name is None else f"no filled sheet {name!r}"
    raise TableError(
        f"The workbook has {problem}. Choose with --sheet among {listed(titles)}."
    )


def _read(
    data: bytes, suffix: str, wanted: Wanted, name: str | None
) -> tuple[Sheet, list[tuple[int, dict[int, Any]]], list[str]]:
    """Return the sheet, its rows, and the titles of the others that hold something."""
    reader = import_module(READERS[suffix], __package__)
    sheets = {sheet.title: sheet for sheet in reader.sheets(data)}
    tops = {
        title: top
        for title, sheet in sheets.items()
        if (top := list(islice(_not_blank(sheet.rows), HEADER_WITHIN)))
    }
    fitting = [title for title in tops if sheets[title].is_visible] or list(tops)
    if len(fitting) > 1:
        headed = [t for t in fitting if find_header(_lines(tops[t])[0], wanted).keys]
        fitting = headed or fitting
    sheet = sheets[_choose(list(tops), fitting, name)]
    rows = [*tops.pop(sheet.title), *_not_blank(sheet.rows)]
    return sheet, rows, list(tops)


def read_workbook(data: bytes, suffix: str, wanted: Wanted, name: str | None) -> Table:
    """Read the named sheet, or the only visible one that has a wanted heading."""
    try:
        with warnings.catch_warnings(action="ignore"):  # About styles that we skip.
            sheet, rows, others = _read(data, suffix, wanted, name)
    except (TableError, MemoryError):
        raise
    except Exception as error:  # A damaged file fails in a library in many ways.
        raise TableError(
            f"The input is not a readable {suffix} workbook ({error})."
        ) from None
    lines, used = _lines(rows)
    position = {column: i for i, column in enumerate(used)}
    merged = {
        (top, position[column]): bottom
        for top, column, bottom in sheet.merged
        if column in position
    }
    table = arrange(lines, wanted, "row", merged=merged)
    table.skipped_sheets = others
    return table
