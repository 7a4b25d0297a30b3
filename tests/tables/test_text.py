import csv
import gzip
import io
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skqspr.tables import TableError, read_numbers

CLEAN = [["007", "NA"], ["NaCl", "CuSO4·5H2O"], [801.5, 1110.0]]
SAVED = {
    "plain": "id,formula,mp\n007,NaCl,801.5\nNA,CuSO4·5H2O,1110\n",
    "german": "\ufeffID;Formula;MP\r\n007;NaCl;801,5\r\nNA;CuSO4·5H2O;1.110\r\n",
    "tabs": "id\t FORMULA \tmp\r007\tNaCl\t801.5\rNA\tCuSO4·5H2O\t1,110",
    "title": 'Formula\n"Salts, 2020",,\n\nid,formula,mp\n007,NaCl,801.5\n'
    ",,\n\nNA,CuSO4·5H2O,1 110",
    "margins": "sep=;\n;id;formula;mp;;\n;007;NaCl;8,015E+02;;\n;NA;CuSO4·5H2O;+1110\n",
    "quoted": '"id","formula","mp"\n"007","NaCl","801,5"\n"NA","CuSO4·5H2O","1110"\n',
    "units": "id,formula,mp\n,-,[°C]\n007,NaCl,801.5\nNA,CuSO4·5H2O,1110\n"
    "Total,,1911.5",
    "joined": "id,formula,mp\n007,NaCl,801.5\nID,Formula,MP\nNA,CuSO4·5H2O,1110\n",
    "fenced": "```csv\nid,formula,mp\n007,NaCl,801.5\nNA,CuSO4·5H2O,1110\n```\n",
}


def contents(table):
    values, bad = read_numbers(table, table.find("mp"))
    assert not bad
    column, _ = table.find_structures(None, None)
    return [table.columns[table.find("id")], table.columns[column], values.tolist()]


@pytest.mark.parametrize("way", SAVED)
def test_saved_ways_give_the_clean_table(way, read):
    assert contents(read(SAVED[way])) == CLEAN
    assert contents(read(gzip.compress(SAVED[way].encode()), "t.csv.GZ")) == CLEAN


def test_one_column_is_not_split(read):
    assert read("formula\n(Mg,Fe)O\n").columns == [["(Mg,Fe)O"]]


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
        ("\t", ["2.852", "801", "2.613"], None, "--decimal"),
        (";", ["2,852", "801", "−39"], None, "--decimal"),
        (",", ["1.064", "98"], None, "--decimal"),
        ("\t", ["2.852", "801"], ",", [2852, 801]),
        ("\t", ["2.165", "3", "11"], None, [2.165, 3, 11]),
        (",", ["2.852", "801", "97.8"], None, [2.852, 801, 97.8]),
        *[
            (",", [c], None, "not a plain")
            for c in (">300", "dec.", "inf", "1_0", "5-7", "1e999", "1565³")
        ],
    ],
)
def test_numbers(separator, cells, decimal, expected, read):
    text = f"formula{separator}x\n" + "".join(f'H2{separator}"{c}"\n' for c in cells)
    values, bad = read_numbers(read(text), 1, decimal)
    if isinstance(expected, str):
        assert expected in bad[0]
    else:
        assert values.tolist() == expected


def test_words_for_a_gap_are_gaps(read):
    values, bad = read_numbers(read("formula,x\nH2,NA\nH2,#N/A\nH2,\nH2,1\n"), 1)
    assert (str(values.tolist()), bad) == ("[nan, nan, nan, 1.0]", {})


@pytest.mark.parametrize(
    "text",
    [
        'formula\tnote\nNaCl\t"\nKCl\t"\n',
        'name,note,formula\na,",nacl\nb,",kcl\n',
        'formula,note\nNaCl,"a bar\nKCl,lump\nKBr,cut to 5"\n',
    ],
)
def test_stray_quotes_swallow_no_row(text, read):
    with pytest.raises(TableError, match="Line 2 has a double quote"):
        read(text)


@pytest.mark.parametrize("cell", ["\nfirst, second", "\r\na,b\r\n"])
def test_a_quoted_cell_may_start_with_a_line_break(cell, read):
    assert read(f'formula,note\nNaCl,"{cell}"\n').columns[1] == [cell]
    assert read(f'note,formula\n"{cell}",NaCl\n').columns[0] == [cell]


CELLS = st.text(st.characters(exclude_characters="\0", codec="utf-8"), max_size=8)


@given(st.lists(CELLS, min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_cells_come_back_as_typed(read, cells, separator):
    file = io.StringIO(newline="")
    rows = [["note", "formula"], *([cell, "H2"] for cell in cells)]
    csv.writer(file, delimiter=separator).writerows(rows)
    assert read(file.getvalue()).columns[0] == cells


def test_memory_follows_the_file(read):
    read("formula\nKI\n")
    tracemalloc.start()
    read("formula\nKI\n")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2**22


def test_limits_hold_for_what_a_file_unpacks_to(read, monkeypatch):
    for module in "_read", "_table":
        monkeypatch.setattr(f"skqspr.tables.{module}.MAX_BYTES", 1000)
    with pytest.raises(TableError, match="limit of 1 GiB"):
        read(gzip.compress(b"formula\n" + b"KI\n" * 400), "t.csv.gz")
    with pytest.raises(TableError, match=r"not a whole \.gz"):
        read(gzip.compress(b"formula\nKI\n")[:-9], "t.csv.gz")


def test_a_wide_header_over_short_rows_is_refused(read):
    with pytest.raises(TableError, match="100,000,000 cells"):
        read("formula" + ",x" * 16_000 + "\nKI" * 7000)
