"""Reading .ods, through calamine, which knows no superscripts or merged cells."""

import io
import re
import zipfile
from collections.abc import Iterator

from python_calamine import CalamineWorkbook, SheetVisibleEnum

from ._sheets import Rows, Sheet, as_shown, open_zip, raised
from ._table import TableError

# calamine takes 64 bytes for each cell up to the last filled row and column.
_MOST_CELLS = 10_000_000
_RAISED_STYLE = re.compile(
    r'style:name="([^"]+)"[^<>]*>\s*<style:text-properties[^<>]*'
    r'text-position="(?:super|[1-9])'
)
_SPAN = re.compile(r'(<text:span text:style-name="([^"]+)">)([^<&]+)')
_ROW_OR_CELL = re.compile(r"<table:(?:covered-)?table-(row|cell)\b(?!-)([^<>]*)")
_EMPTY_CELLS = re.compile(
    r"(?:<table:(?:covered-)?table-cell(?![^<>]*value-type)[^<>]*/>\s*)++"
    r"(</table:table-row>)?"
)
_COUNT = re.compile(r"number-(rows-spanned|\w+-repeated)=.(\d+)")


def _with_superscripts(xml: str) -> str:
    styles = set(_RAISED_STYLE.findall(xml))
    return _SPAN.sub(lambda s: s[1] + raised(s[3]) if s[2] in styles else s[0], xml)


def _survey(xml: str) -> tuple[int, list[tuple[int, int, int]]]:
    """Return how many cells a sheet spans, and its merged ones."""
    row = column = height = width = 0
    merged = []
    for tag in _ROW_OR_CELL.finditer(xml):
        counts = {name: int(count) for name, count in _COUNT.findall(tag[2])}
        if tag[1] == "row":
            row, column = row + counts.get("rows-repeated", 1), 0
            continue
        if counts.get("rows-spanned", 1) > 1:
            merged.append((row, column, row + counts["rows-spanned"] - 1))
        column += counts.get("columns-repeated", 1)
        if "office:value-type" in tag[2]:
            height, width = row, max(width, column)
    return height * width, merged


def sheets(data: bytes) -> Iterator[Sheet]:
    archive, plain = open_zip(data), io.BytesIO()
    content = archive.read("content.xml").decode()
    surveys = list(map(_survey, re.split(r"<table:table\s", content)[1:]))
    if sum(size for size, _ in surveys) > _MOST_CELLS:
        raise TableError(
            f"The workbook spans more than {_MOST_CELLS:,} cells, the limit for .ods. "
            "Delete stray cells far from the table, or save it as .xlsx."
        )
    # calamine would also keep every formatted cell at the end of a row.
    content = _EMPTY_CELLS.sub(lambda run: run[1] or run[0], content)
    with zipfile.ZipFile(plain, "w") as copy:
        for name in "mimetype", "META-INF/manifest.xml":
            copy.writestr(name, archive.read(name))
        copy.writestr("content.xml", _with_superscripts(content))
    book = CalamineWorkbook.from_filelike(io.BytesIO(plain.getvalue()))

    def rows(title: str) -> Rows:
        grid = book.get_sheet_by_name(title).to_python(skip_empty_area=False)
        for number, cells in enumerate(grid, 1):
            yield number, {j: as_shown(c) for j, c in enumerate(cells) if c != ""}

    for sheet, (_, merged) in zip(book.sheets_metadata, surveys, strict=False):
        is_visible = sheet.visible == SheetVisibleEnum.Visible
        yield Sheet(sheet.name, is_visible, rows(sheet.name), merged)
