"""Reading .xlsx cell by cell.

openpyxl's own rows are padded out to the last formatted cell, lose merged cells and
garble escaped characters, so its parser is used directly.
"""

import io
from collections.abc import Iterator
from typing import Any

from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import WorkSheetParser
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS
from openpyxl.xml.functions import iterparse

from ._sheets import Rows, Sheet, as_shown, open_zip, raised

_NS = f"{{{SHEET_MAIN_NS}}}"
_IS_RAISED = f"{_NS}rPr/{_NS}vertAlign[@val='superscript']"


def _text(element: Any) -> str:
    text = element.findtext(f"{_NS}t", "")
    for run in element.findall(f"{_NS}r"):
        part = run.findtext(f"{_NS}t", "")
        text += part if run.find(_IS_RAISED) is None else raised(unescape(part))
    if "_x" not in text:
        return text
    # Two escapes may be the halves of one character.
    return unescape(text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


class _Reader(ExcelReader):
    def read_strings(self) -> None:
        if part := self.package.find(SHARED_STRINGS):
            with self.archive.open(part.PartName[1:]) as file:
                for _, element in iterparse(file):
                    if element.tag == f"{_NS}si":
                        self.shared_strings.append(_text(element))
                        element.clear()


class _Parser(WorkSheetParser):
    def parse_cell(self, element: Any) -> dict[str, Any]:
        if (inline := element.find(f"{_NS}is")) is not None:
            element.remove(inline)
        cell = super().parse_cell(element)
        if inline is not None:
            cell["value"] = _text(inline)
        elif cell["value"] is None and cell["data_type"] != "str":
            # A formula that was never calculated keeps its text.
            formula = element.findtext(f"{_NS}f")
            cell["value"] = None if formula is None else f"={formula}"
        return cell


def _rows(sheet: Any, merged: list[tuple[int, int, int]]) -> Rows:
    def value(cell: dict[str, Any]) -> Any:
        if isinstance(cell["value"], str):
            return cell["value"]
        shown = ReadOnlyCell(sheet, **cell).number_format if cell["style_id"] else ""
        return as_shown(cell["value"], shown)

    book = sheet.parent
    with sheet._get_source() as file:
        formats = book.epoch, book._date_formats, book._timedelta_formats
        parser = _Parser(file, sheet._shared_strings, True, *formats)
        for number, cells in parser.parse():
            yield (
                number,
                {c["column"]: value(c) for c in cells if c["value"] is not None},
            )
    for span in parser.merged_cells.mergeCell if parser.merged_cells else ():
        merged.append((span.min_row, span.min_col, span.max_row))


def sheets(data: bytes) -> Iterator[Sheet]:
    open_zip(data)
    reader = _Reader(io.BytesIO(data), read_only=True, keep_links=False)
    reader.read()
    for sheet in reader.wb.worksheets:
        merged: list[tuple[int, int, int]] = []
        is_visible = sheet.sheet_state == "visible"
        yield Sheet(sheet.title, is_visible, _rows(sheet, merged), merged)
