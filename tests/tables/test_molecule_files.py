import pytest
from rdkit import Chem

METHANE = Chem.MolToMolBlock(Chem.MolFromSmiles("C"))


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("> <mp>\n1\n\n> <mp>\n2\n\n", {"mp": "1", "mp (2)": "2"}),
        ("> <note>\na\n\nb\n\n> <mp>\n1\n", {"note": "a\n\nb", "mp": "1"}),
        ("> DT12\n5\n\n>  <_id>  (1)\n7\n\n", {"DT12": "5", "_id": "7"}),
        ("> <mp>\n>300\n\n> <bp>\n> 400\n\n", {"mp": ">300", "bp": "> 400"}),
        ("> <a>\n> <b>\n1\n\n>\n2\n\n", {"a": "", "b": "1", "unnamed field": "2"}),
        ("stray\n\n> <b>\n1\n\n", {"unnamed field": "stray", "b": "1"}),
    ],
)
def test_no_field_is_lost(text, fields, read):
    table = read(f"{METHANE}{text}$$$$\n", "t.sdf")
    assert table.header == ["name", "smiles", *fields]
    assert table.columns == [[cell] for cell in ["", "C", *fields.values()]]


def test_records_that_ran_together_are_an_error(read):
    table = read(f"{METHANE}> <a>\n1\n\n{METHANE}$$$$\n\n{METHANE}$$$$\n", "t.sdf")
    assert table.columns[1] == ["", "C"]
    assert "$$$$ is missing" in table.unreadable[0]


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("smiles\tname\n\tNO", ["", "NO"]),
        ("SMILES,id\nCCO,7", ["CCO", "7"]),
        ("canonical_smiles id\nCCO 7", ["CCO", "7"]),
        ("CCO\tno smiles", ["CCO", "no smiles"]),
        ("SMILES mp name\nCO -98 methyl alcohol", ["CO", "-98", "methyl alcohol"]),
        ("SMILES name mp\nCO\tmethyl alcohol\t-98", ["CO", "methyl alcohol", "-98"]),
        ("SMILES name mp\nCO methanol", ["CO", "methanol", ""]),
        ("SMILES name mp\nCO methyl alcohol -98", None),
        ("SMILES mp bp\nCO 65", None),
    ],
)
def test_smi_columns_never_shift(text, cells, read):
    table = read(f"# a comment\n{text}\n", "t.smi")
    assert list(table.skipped) == [1]
    assert list(table.unreadable) == ([] if cells else [0])
    assert table.columns == [[c] for c in cells or [text.split("\n")[1], "", ""]]
