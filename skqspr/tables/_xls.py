"""Reading .xls, through xlrd."""

import io
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import xlrd

from ._sheets import Rows, Sheet, as_shown, raised


def sheets(data: bytes) -> Iterator[Sheet]:
    book = xlrd.open_workbook(
        file_contents=data,
        formatting_info=True,
        ragged_rows=True,
        logfile=io.StringIO(),
    )

    def value(sheet: Any, row: int, column: int) -> Any:
        cell = sheet.cell(row, column)
        if runs := sheet.rich_text_runlist_map.get((row, column)):
            return cell.value[: runs[0][0]] + "".join(
                (raised if book.font_list[font].escapement == 1 else str)(
                    cell.value[i:j]
                )
                for (i, font), (j, _) in pairwise([*runs, (None, None)])
            )
        if cell.ctype == xlrd.XL_CELL_DATE:
            return as_shown(xlrd.xldate_as_datetime(cell.value, book.datemode))
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return bool(cell.value)
        style = book.format_map.get(book.xf_list[cell.xf_index].format_key)
        return as_shown(cell.value, getattr(style, "format_str", None) or "")

    def rows(sheet: Any) -> Rows:
        for i in range(sheet.nrows):
            cells = enumerate(sheet.row_values(i))
            yield i + 1, {j: value(sheet, i, j) for j, cell in cells if cell != ""}

    for sheet in book.sheets():
        merged = [(top + 1, left, end) for top, end, left, _ in sheet.merged_cells]
        yield Sheet(sheet.name, not sheet.visibility, rows(sheet), merged)
