import csv
import datetime
import io
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook
from rdkit import Chem

from skqspr.tables._numbers import read_numbers
from skqspr.tables._read import read_cells, read_delimited
from skqspr.tables._table import KINDS, TableError

CLEAN = [["007", "NA"], ["NaCl", "CuSO4·5H2O"], [801.5, 1110.0]]
SAVED = {
    "plain": "id,formula,mp\n007,NaCl,801.5\nNA,CuSO4·5H2O,1110\n",
    "german": "\ufeffID;Formula;MP\r\n007;NaCl;801,5\r\nNA;CuSO4·5H2O;1.110\r\n",
    "tabs": "id\t FORMULA \tmp\r007\tNaCl\t801.5\rNA\tCuSO4·5H2O\t1,110",
    "title": 'Formula\n"Salts, 2020",,\n\nid,formula,mp\n007,NaCl,801.5\n'
    ",,\n\nNA,CuSO4·5H2O,1 110",
    "margins": "sep=;\n;id;formula;mp;;\n;007;NaCl;8,015E+02;;\n;NA;CuSO4·5H2O;+1110\n",
    "quoted": '"id","formula","mp"\n"007","NaCl","801,5"\n"NA","CuSO4·5H2O","1110"\n',
}


def contents(table):
    values, bad = read_numbers(table, table.find("mp"))
    assert not bad
    column, _ = table.find_structures(None, None)
    return [table.columns[table.find("id")], table.columns[column], values.tolist()]


@pytest.mark.parametrize("way", SAVED)
def test_saved_ways_give_the_clean_table(way, tmp_path):
    (tmp_path / "t.csv").write_bytes(SAVED[way].encode())
    assert contents(read_cells(tmp_path / "t.csv", KINDS)) == CLEAN


@pytest.mark.parametrize(
    "text",
    [
        "\tformula\n0\tKI\n",
        "Formula\n\nformula\nKI\n",
        "Formula, mp\na,formula,b\n1,KI,2\n",
    ],
)
def test_the_header_is_told_from_lookalikes(text):
    table = read_delimited(text, KINDS)
    assert table.columns[table.find("formula")] == ["KI"]


def test_molecule_files_lose_no_cell(tmp_path):
    (tmp_path / "t.smi").write_text("smiles\tname\n\tNO\n")
    assert read_cells(tmp_path / "t.smi", KINDS).columns == [[""], ["NO"]]
    block = Chem.MolToMolBlock(Chem.MolFromSmiles("C"))
    (tmp_path / "t.sdf").write_text(f"{block}> <mp>\n1\n\n> <mp>\n2\n\n$$$$\n")
    table = read_cells(tmp_path / "t.sdf", KINDS)
    assert (table.header[2:], table.columns[2:]) == (["mp", "mp (2)"], [["1"], ["2"]])


def test_one_column_is_not_split():
    assert read_delimited("formula\n(Mg,Fe)O\n", KINDS).columns == [["(Mg,Fe)O"]]


@pytest.mark.parametrize(
    ("separator", "cells", "decimal", "expected"),
    [
        (";", ["1,359", "1,501"], None, [1.359, 1.501]),
        (",", ["1.359", "−0.5", "４７．５"], None, [1.359, -0.5, 47.5]),
        (";", ["1.234,5", "1.234"], None, [1234.5, 1234]),
        (",", ["1,234.5", "1,234"], None, [1234.5, 1234]),
        (",", ["1,234", "12"], ",", [1.234, 12]),
        (",", ["1,234", "12"], None, "--decimal"),
        (",", ["2.000", "2.137", "2,16"], None, "--decimal"),
        (";", ["1.234", "12"], None, "--decimal"),
        (";", ["1.234", "1.5", "1,5"], None, "--decimal"),
        *[
            (",", [c], None, "not a plain")
            for c in (">300", "dec.", "inf", "1_0", "5-7", "1e999")
        ],
    ],
)
def test_numbers(separator, cells, decimal, expected):
    text = f"formula{separator}x\n" + "".join(f'H2{separator}"{c}"\n' for c in cells)
    values, bad = read_numbers(read_delimited(text, KINDS), 1, decimal)
    if isinstance(expected, str):
        assert expected in bad[0]
    else:
        assert values.tolist() == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"formula\n", "no rows"),
        (b"name,mp\nNaCl,801\n", "columns are 'name', 'mp'"),
        (b"formula,SMILES\nCO,CO\n", "'formula', 'SMILES'"),
        (b'formula\tnote\nNaCl\t"\nKCl\t"\n', "ditto"),
        (b"name,formula\n1,2-diol,H2\n", "Line 2 has 3 cells"),
        (b'name,formula\n"open,H2\nb,O2\n', "Line 2 has a double quote"),
        ("formula\nCuSO4·5H2O\n".encode("cp1252"), "--encoding"),
        ("formula\nNaCl\n".encode("utf-16"), "--encoding"),
        ("formula\nNaCl\n".encode("utf-16-le"), "--encoding"),
    ],
)
def test_rejections_name_the_cause(run, content, cause):
    result = run("describe -i -", content)
    assert (result.status, result.out) == (2, "")
    assert cause in result.err


def test_encoding_column_and_kind(run):
    content = "salt\nCuSO4·5H2O\n".encode("cp1252")
    line = "describe -i - --encoding cp1252 --column SALT -d element-count"
    assert "--kind" in run(line, content).err
    assert run(f"{line} --kind formula", content).rows[0]["O"] == "9.0"


def test_workbook(run):
    book = Workbook()
    day = datetime.date(2020, 1, 2)
    for row in ["Salts"], [], ["ID", "Formula", "mp", "note"], [7, "NaCl", 801.5, day]:
        book.active.append(row)
    book.active.append(["NA", "CuSO4·5H2O", "1110", "=A1"])
    book.active["A4"].number_format = "000"
    book.create_sheet("empty")
    book.save("t.xlsx")
    table = read_cells(Path("t.xlsx"), KINDS)
    assert (contents(table), table.columns[3]) == (CLEAN, [day, "=A1"])
    assert table.places == [4, 5]

    book.create_sheet("more").append(["formula"])
    book["more"].append(["KBr"])
    book.save("t.xlsx")
    assert "--sheet among 'Sheet', 'more'" in run("describe -i t.xlsx").err
    assert run("describe -i t.xlsx --sheet More").rows[0]["formula"] == "KBr"
    Path("t.xlsx").write_text("formula\nKBr\n")
    assert "not a readable .xlsx" in run("describe -i t.xlsx").err


def test_sdf_keeps_broken_records(run):
    ethanol = Chem.MolToMolBlock(Chem.AddHs(Chem.MolFromSmiles("CCO")))
    five_bonds = Chem.MolToMolBlock(
        Chem.MolFromSmiles("C(C)(C)(C)(C)C", sanitize=False)
    )
    blocks = [
        "ethanol" + ethanol,
        five_bonds,
        ethanol.replace(" C ", " ? ")[:90] + "\nM  END\n",
    ]
    text = "".join(f"{b}>  <id>\n00{i}\n\n$$$$\n" for i, b in enumerate(blocks))
    Path("t.sdf").write_text(text, newline="\r\n")
    result = run("describe -i t.sdf -d mmci")
    assert [(r["name"], r["smiles"], r["id"]) for r in result.rows] == [
        ("ethanol", "CCO", "000"),
        ("", "", "001"),
        ("", "", "002"),
    ]
    assert "valence" in result.rows[1]["error"]
    assert "record 3: Cannot read this record's atoms" in result.err


@pytest.mark.parametrize("header", ["", "SMILES Name\n", "smiles\tname\n"])
def test_smi(run, header):
    Path("t.smi").write_text(f"{header}# note\nCCO\tethyl alcohol\n\nC(\t007\nO\n")
    rows = [list(row.values())[:2] for row in run("describe -i t.smi -d mmci").rows]
    assert rows == [["CCO", "ethyl alcohol"], ["C(", "007"], ["O", ""]]


@settings(max_examples=400)
@given(
    st.lists(st.sampled_from([*',;\t|"\n\r \x1fa1.', "formula", "SMILES"])).map("".join)
)
def test_any_text_gives_a_table_or_our_error(text):
    with suppress(TableError):
        table = read_delimited(text, KINDS)
        column, _ = table.find_structures(None, None)
        assert len(read_numbers(table, column)[0]) == len(table)
        assert all(len(cells) == len(table) for cells in table.columns)


CELLS = st.text(st.characters(exclude_characters="\0", codec="utf-8"), max_size=8)


@given(st.lists(CELLS, min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_cells_come_back_as_typed(cells, separator):
    cells = [f"a{cell}" for cell in cells]  # A line break at the start is refused.
    file = io.StringIO(newline="")
    rows = [["note", "formula"], *([cell, "H2"] for cell in cells)]
    csv.writer(file, delimiter=separator).writerows(rows)
    assert read_delimited(file.getvalue(), KINDS).columns[0] == cells
