from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook

from skqspr.tables import TableError, open_writer, read_table, write_table


@pytest.fixture
def path(tmp_path):
    return tmp_path / "t.csv"


def test_numbers_become_numbers_and_the_rest_stays_as_typed(path):
    path.write_text("Salts\nid;salt;mp;n;bp\n007;NaCl;800,7;2;>300\n8;KI;NA;3;\n")
    with pytest.warns(UserWarning, match="Skipped line 1, a title: 'Salts'"):
        frame = read_table(path)
    expected = {"id": ["007", "8"], "salt": ["NaCl", "KI"], "mp": [800.7, np.nan]}
    expected |= {"n": [2, 3], "bp": [">300", None]}
    pd.testing.assert_frame_equal(frame, pd.DataFrame(expected))
    with pytest.raises(TableError, match="line 3: '>300'"):
        read_table(path, numbers=["bp"])


def test_an_error_names_the_parameter(path):
    path.write_text("formula\tmp\nNaCl\t801\nMgO\t2.852\n")
    with pytest.raises(TableError, match=r'line 3: .* decimal="\." or decimal=","'):
        read_table(path)
    assert read_table(path, decimal=",")["mp"].tolist() == [801, 2852]


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx"])
def test_a_frame_comes_back(path, suffix):
    frame = pd.DataFrame({"formula": ["KI", "KBr"], "id": ["007", None]})
    frame["mp"], frame["n"] = [681.5, np.nan], [1, 2]
    write_table(frame.set_index("formula"), path.with_suffix(suffix))
    pd.testing.assert_frame_equal(read_table(path.with_suffix(suffix)), frame)


def test_typed_numbers_are_numbers_in_a_workbook(read, tmp_path):
    text = 'formula,mp,id,key,refs\nKI,681.5,007,1E5,"3,4"\nKBr,>700,12,2,5\n'
    with open_writer(tmp_path / "t.xlsx") as write:
        write(read(text), [pd.DataFrame({"new": [np.inf, np.nan]})])
    assert list(load_workbook(tmp_path / "t.xlsx").active.values)[1:] == [
        ("KI", 681.5, "007", "1E5", "3,4", "inf"),
        ("KBr", ">700", "12", "2", "5", None),
    ]


PIECES = st.sampled_from(["_x000D_", "_x005F", "_", "\r", "\n", "\x01", "=", " ", "é"])


@settings(max_examples=20)
@given(st.lists(st.lists(PIECES).map("".join), min_size=1))
def test_any_text_survives_a_workbook(tmp_path_factory, cells):
    path = Path(tmp_path_factory.getbasetemp(), "any.xlsx")
    frame = pd.DataFrame({"formula": "KI", "note": [f"{cell}a" for cell in cells]})
    write_table(frame, path)
    pd.testing.assert_frame_equal(read_table(path), frame)


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (pd.DataFrame(np.zeros((1, 16_385))), "16,384 columns"),
        (pd.DataFrame({"a": ["\r" * 5000]}), "too long"),
    ],
)
def test_what_excel_cannot_hold_is_refused(tmp_path, frame, cause):
    with pytest.raises(TableError, match=cause):
        write_table(frame, tmp_path / "t.xlsx")
    assert not list(tmp_path.iterdir())
