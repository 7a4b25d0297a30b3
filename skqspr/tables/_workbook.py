"""Reading and writing Excel workbooks."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from openpyxl import Workbook, load_workbook
from openpyxl.cell import WriteOnlyCell

from ._table import (
    HEADER_WITHIN,
    Table,
    TableError,
    assemble,
    filled,
    find_header,
    listed,
)

_MOST_ROWS, _MOST_CHARACTERS = 1_048_575, 32_767
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def _value(cell: Any) -> Any:
    value = cell.value
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date()
    if type(value) is int and re.fullmatch("00+", cell.number_format):
        return f"{value:0{len(cell.number_format)}d}"  # The 7 that is shown as 007.
    return "" if value is None else getattr(value, "text", value)


def _cells(sheet: Any) -> Iterable[Sequence[Any]]:
    sheet.reset_dimensions()  # Some programs record a wrong size.
    return sheet.iter_rows()


def _choose_sheet(book: Any, name: str | None) -> Any:
    if name is None:
        sheets = [
            sheet
            for sheet in book.worksheets
            if any(cell.value is not None for row in _cells(sheet) for cell in row)
        ]
    else:
        sheets = [s for s in book.worksheets if s.title.casefold() == name.casefold()]
    if len(sheets) == 1:
        return sheets[0]
    if name is None and not sheets:
        raise TableError("The workbook is empty.")
    problem = "has several sheets" if name is None else f"has no sheet {name!r}"
    titles = listed(sheet.title for sheet in sheets or book.worksheets)
    raise TableError(f"The workbook {problem}. Choose with --sheet among {titles}.")


def _rows(data: bytes, name: str | None, most_bytes: int) -> list[list[Any]]:
    if (
        sum(f.file_size for f in zipfile.ZipFile(io.BytesIO(data)).infolist())
        > most_bytes
    ):
        raise TableError("The workbook unpacks to more than the limit of 1 GiB.")
    sheet = _choose_sheet(load_workbook(io.BytesIO(data), read_only=True), name)
    rows, formulas = [], set()
    for i, cells in enumerate(_cells(sheet)):
        rows.append(list(map(_value, cells)))
        formulas |= {(i, j) for j, cell in enumerate(cells) if cell.data_type == "f"}
    if formulas:  # One that was never calculated keeps its text.
        results = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        for i, cells in enumerate(_cells(results[sheet.title])):
            for j, cell in enumerate(cells):
                if (i, j) in formulas and (
                    cell.value is not None or cell.data_type == "str"
                ):
                    rows[i][j] = _value(cell)
    return rows


def read_workbook(
    data: bytes, wanted: Sequence[str], sheet: str | None, most_bytes: int
) -> Table:
    """Read the named sheet, or the only one that holds anything."""
    try:
        with warnings.catch_warnings(action="ignore"):  # About styles that we skip.
            rows = _rows(data, sheet, most_bytes)
    except TableError:
        raise
    except Exception as error:  # A damaged file fails in openpyxl in many ways.
        raise TableError(
            f"The input is not a readable .xlsx workbook ({error})."
        ) from None
    start = find_header(rows[:HEADER_WITHIN], wanted)
    if start is None:
        sizes = list(map(filled, rows[:HEADER_WITHIN])) or [0]
        start = sizes.index(max(sizes))
    return assemble(enumerate(rows[start:] or [[]], start + 1), "row")


def check_fits_workbook(table: Table) -> None:
    """Refuse what Excel would cut short or fail to open."""
    if len(table) > _MOST_ROWS:
        raise TableError(
            f"A workbook holds {_MOST_ROWS:,} rows at most; write a .csv file."
        )
    for name, column in zip(table.header, table.columns, strict=True):
        for row, cell in enumerate([name, *column], -1):
            if isinstance(cell, str) and (
                len(cell) > _MOST_CHARACTERS or _NOT_XML.search(cell)
            ):
                place = (
                    f"{table.place} {table.places[row]}" if row >= 0 else "the header"
                )
                raise TableError(
                    f"A cell of column {name!r} in {place} is too long for a workbook, "
                    "or holds a control character; write a .csv file."
                )


def write_workbook(path: Path, rows: Iterable[Sequence[Any]]) -> None:
    """Write rows in which text stays text, even if it starts with "="."""
    book = Workbook(write_only=True)
    sheet = book.create_sheet("skqspr")
    sheet.freeze_panes = "A2"

    def cell(value: Any) -> Any:
        if not isinstance(value, str) or not value.startswith(("=", "#")):
            return None if value == "" else value
        text = WriteOnlyCell(sheet, value)
        text.data_type, text.quotePrefix = "s", True
        return text

    for row in rows:
        sheet.append(list(map(cell, row)))
    book.save(path)
