import datetime
import io
import tracemalloc
import zipfile

import pyarrow as pa
import pytest
import xlwt
from openpyxl import Workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.xml.constants import SHARED_STRINGS
from pyarrow import parquet

from skqspr.tables import TableError

DAY = datetime.date(2020, 1, 2)
# What each format's test file shows. The second formula is a merged cell.
SHOWN = [["007", "b"], ["NaCl", "NaCl"], [801, "1565³"], [DAY, "KBrᵃ"]]
HEADER = ["id", "formula", "mp", "note"]


def saved(book):
    book.save(file := io.BytesIO())
    return file.getvalue()


def book_of(*rows):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    return book


def xlsx():
    def marked(text, mark):
        return CellRichText(text, TextBlock(InlineFont(vertAlign="superscript"), mark))

    rows = [7, "NaCl", 801, DAY], ["b", None, marked("1565", "3"), marked("KBr", "a")]
    book = book_of(["Salts"], [], HEADER, *rows)
    book.active["A4"].number_format = "000"
    book.active.merge_cells("B4:B5")
    book.create_sheet("lists").append(["formula"])
    book["lists"].sheet_state = "hidden"
    book.create_sheet("empty")
    return saved(book)


def xls():
    book, up = xlwt.Workbook(), xlwt.easyfont("escapement superscript")
    sheet, lists = book.add_sheet("Sheet"), book.add_sheet("lists")
    sheet.write(0, 0, "Salts")
    for column, name in enumerate(HEADER):
        sheet.write(2, column, name)
    sheet.write(3, 0, 7, xlwt.easyxf(num_format_str="000"))
    sheet.write_merge(3, 4, 1, 1, "NaCl")
    sheet.write(3, 2, 801)
    sheet.write(3, 3, DAY, xlwt.easyxf(num_format_str="yyyy-mm-dd"))
    sheet.write(4, 0, "b")
    sheet.write_rich_text(4, 2, ["1565", ("3", up)])
    sheet.write_rich_text(4, 3, ["KBr", ("a", up)])
    lists.write(0, 0, "formula")
    lists.visibility = 1
    return saved(book)


def ods(gap=1):
    def text(content, more=""):
        start = f'<table:table-cell office:value-type="string"{more}>'
        return f"{start}<text:p>{content}</text:p></table:table-cell>"

    def row(*cells):
        return f"<table:table-row>{''.join(cells)}</table:table-row>"

    up = '{}<text:span text:style-name="T1">{}</text:span>'.format
    rows = [
        row(text("Salts")),
        f'<table:table-row table:number-rows-repeated="{gap}"><table:table-cell/>',
        "</table:table-row>",
        row(*map(text, HEADER)),
        row(
            text("007"),
            text("NaCl", ' table:number-rows-spanned="2"'),
            '<table:table-cell office:value-type="float" office:value="801"/>',
            f'<table:table-cell office:value-type="date" office:date-value="{DAY}"/>',
        ),
        row(
            text("b"),
            "<table:covered-table-cell/>",
            *map(text, [up(1565, 3), up("KBr", "a")]),
        ),
    ]
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            '<office:document-content><style:style style:name="T1" style:family="text">'
            '<style:text-properties style:text-position="33% 58%"/></style:style>'
            f'<table:table table:name="Sheet">{"".join(rows)}</table:table>'
            f'<table:table table:name="lists">{row(text("yes"))}</table:table>'
            "</office:document-content>",
        )
    return file.getvalue()


@pytest.mark.parametrize("make", [xlsx, xls, ods])
def test_a_workbook_is_read_as_it_is_shown(make, read):
    table = read(make(), f"t.{make.__name__}")
    assert (table.header, table.columns, table.places) == (HEADER, SHOWN, [4, 5])
    assert table.list_skipped().splitlines() == [
        "Skipped row 1, a title: 'Salts'",
        "Skipped the sheet 'lists'",
    ]


@pytest.mark.parametrize("suffix", [".xlsx", ".xls", ".ods", ".parquet"])
def test_a_damaged_file(suffix, read):
    with pytest.raises(TableError, match=f"not a readable {suffix}"):
        read("formula\nKBr\n", f"t{suffix}")


def test_shared_strings_and_results_as_excel_stores_them(read):
    source = zipfile.ZipFile(io.BytesIO(saved(book_of(["formula"]))))
    main = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    strings = [
        "<t>formula</t>",
        '<r><t>KBr</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>2</t></r>',
        "<t>a_x000D_ _x005F_x000D_ _xD83D__xDE00_</t><rPh><t>reading aid</t></rPh>",
    ]
    cells = '<c t="s"><v>1</v></c><c t="s"><v>2</v></c><c><f>1+1</f><v>2</v></c>'
    parts = {name: source.read(name).decode() for name in source.namelist()}
    parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace(
        "</Types>",
        f'<Override PartName="/xl/sharedStrings.xml" ContentType="{SHARED_STRINGS}"/>'
        "</Types>",
    )
    parts["xl/sharedStrings.xml"] = (
        f"<sst {main}><si>{'</si><si>'.join(strings)}</si></sst>"
    )
    parts["xl/worksheets/sheet1.xml"] = (
        f'<worksheet {main}><sheetData><row><c t="s"><v>0</v></c></row>'
        f"<row>{cells}<c><f>A1</f></c></row></sheetData></worksheet>"
    )
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    table = read(file.getvalue(), "t.xlsx")
    assert table.columns == [["KBr²"], ["a\r _x000D_ 😀"], [2], ["=A1"]]


def test_a_merged_header(read):
    book = book_of(
        ["Formula", "Identity", None], [None, "name", "CAS"], ["KI", "a", "b"]
    )
    for cells in "A1:A2", "B1:C1":
        book.active.merge_cells(cells)
    table = read(saved(book), "t.xlsx")
    assert table.header == ["Formula", "Identity name", "Identity CAS"]
    assert table.places == [3]


def test_a_side_note_is_no_header(read):
    note = ["KBr", 734, None, "Formula", "as sold"]
    book = book_of(["formula", "mp"], note, ["KI", 681, None, "NaCl"])
    assert read(saved(book), "t.xlsx").columns[0] == ["KBr", "KI"]


def test_far_cells_cost_no_memory(read):
    book = book_of(["formula"], *[["KI"]] * 200)
    for row in range(1, 202):
        book.active.cell(row, 16_383).number_format = "0.0"
    book.active["XFD1048576"] = "x"
    data = saved(book)
    read(data, "t.xlsx")
    tracemalloc.start()
    table = read(data, "t.xlsx")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (table.places[-1], table.columns[1][-1]) == (1_048_576, "x")
    assert peak < 2**22
    with pytest.raises(TableError, match=r"limit for \.ods"):
        read(ods(gap=10**7), "t.ods")


def as_parquet(**columns):
    parquet.write_table(pa.table(columns), file := io.BytesIO())
    return file.getvalue()


def test_parquet(read):
    data = as_parquet(formula=["KI", None], mp=[681.5, float("nan")], tags=[[1], []])
    assert read(data, "t.parquet").columns == [["KI", ""], [681.5, ""], ["[1]", "[]"]]


def test_limits_hold_for_what_a_file_unpacks_to(read, monkeypatch):
    monkeypatch.setattr("skqspr.tables._table.MAX_BYTES", 50_000)
    monkeypatch.setattr("skqspr.tables._read.MAX_BYTES", 50_000)
    cells = ["C" * 1000] * 100
    files = saved(book_of(cells)), as_parquet(formula=cells)
    for data, name in zip(files, ["t.xlsx", "t.parquet"], strict=True):
        assert len(data) < 50_000
        with pytest.raises(TableError, match="limit of 1 GiB"):
            read(data, name)
