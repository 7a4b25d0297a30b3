from datetime import date

import pandas as pd
import pytest

from skqspr import chem
from skqspr.datasets import load_inorganic
from skqspr.pretrained import predict_properties
from skqspr.pretrained._identify import identify


def one(**cells):
    return identify(
        pd.DataFrame([cells]).reindex(columns=["formula", "smiles", "cas", "name"])
    ).iloc[0]


@pytest.mark.parametrize(
    ("cells", "by", "formula"),
    [
        ({"smiles": "[Na+].[Cl-]"}, "smiles", "NaCl"),
        ({"smiles": "[H][H]", "cas": "1333-74-0"}, "smiles", "H2"),
        ({"smiles": "IB(I)I"}, "smiles", "B1I3"),
        ({"smiles": "O", "formula": "H2O", "cas": "7732-18-5"}, "smiles", "H2O"),
        ({"formula": "KBr", "name": "toluene", "cas": "proprietary"}, "formula", "KBr"),
        ({"formula": "n/a", "cas": 7647145.0, "name": "xylene"}, "cas", "NaCl"),
        ({"name": "Diantimony trioxide"}, "name", "Sb2O3"),
        ({"name": "aluminium  oxide"}, "name", "Al2O3"),
        ({"name": "Iron (II) sulphate heptahydrate"}, "name", "FeSO4·7H2O"),
        # The database has C2H9Br, a peptide, PrO and a monohydrate for these.
        ({"cas": "12006-80-3"}, "cas", "Cr2B"),
        ({"cas": "12032-78-9"}, "cas", "MnP"),
        ({"cas": "12036-32-7"}, "cas", "Pr2O3"),
        ({"cas": "7791-18-6"}, "cas", "MgCl2·6H2O"),
    ],
)
def test_inorganic_rows(cells, by, formula):
    row = one(**cells)
    assert (row["kind"], row["identified_by"], row["warning"]) == ("formula", by, "")
    assert chem.parse_formula(row["structure"]) == chem.parse_formula(formula)


@pytest.mark.parametrize(
    ("cells", "by", "smiles"),
    [
        ({"cas": "108-88-3", "name": "Sample 4"}, "cas", "Cc1ccccc1"),
        ({"formula": "C2H6O", "cas": "115-10-6"}, "cas", "COC"),
        ({"formula": "C2H6O", "name": "Ethanol"}, "name", "CCO"),
        ({"smiles": "CC(O)=CC(C)=O", "cas": "123-54-6"}, "smiles", "CC(O)=CC(C)=O"),
        ({"name": "bisphenol A"}, "name", "CC(C)(c1ccc(O)cc1)c1ccc(O)cc1"),
        ({"name": "THF"}, "name", "C1CCOC1"),
        ({"name": "maleic acid"}, "name", r"OC(=O)/C=C\C(O)=O"),
        ({"cas": "56-23-5"}, "cas", "ClC(Cl)(Cl)Cl"),
        ({"cas": "557-05-1"}, "cas", f"{'C' * 17}C(=O)[O-]." * 2 + "[Zn+2]"),
    ],
)
def test_organic_rows(cells, by, smiles):
    row = one(**cells)
    assert (row["kind"], row["identified_by"]) == ("smiles", by)
    assert chem.inchi_keys(row["structure"]) == chem.inchi_keys(smiles)


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"formula": "NaCl", "cas": "7647-14-6"}, "check digit"),
        ({"formula": "KCl", "cas": "7647-14-5"}, "different substances"),
        ({"formula": "Ca(OH)2", "cas": "1305-78-8"}, "different substances"),
        ({"formula": "C2H2", "cas": "71-43-2"}, "different substances"),
        ({"smiles": "COC", "cas": "64-17-5"}, "different substances"),
        ({"smiles": "CC=CC", "cas": "106-98-9"}, "different substances"),
        ({"smiles": "CCO", "formula": "C2H4"}, "different substances"),
        ({"smiles": "C=C", "formula": "CH3CH2OH"}, "different substances"),
        ({"name": "butanol"}, "ambiguous"),
        ({"name": "dichlorobenzene"}, "ambiguous"),
        ({"name": "tridecylamine"}, "ambiguous"),
        ({"name": "copper chloride"}, "ambiguous"),
        ({"name": "polyethylene"}, "no one structure"),
        ({"cas": "25154-52-3"}, "no one structure"),
        ({"cas": "9005-65-6"}, "no one structure"),
        ({"formula": "Unspecified", "cas": "7631-86-9"}, "no one structure"),
        ({"formula": "C8H10", "cas": "1330-20-7"}, "no one structure"),
        ({"smiles": "*CC*", "name": "ethylene"}, "no one structure"),
        ({"formula": "(C2H4)n", "cas": "74-85-1"}, "variable"),
        ({"formula": "nacl", "name": "water"}, "letter case"),
        ({"smiles": "[Na+]"}, "an ion"),
        ({"cas": date(7440, 9, 7)}, "become the date"),
        ({"cas": "64-17-5; 67-56-1"}, "not one CAS number"),
        ({"name": " "}, "no CAS number or name"),
    ],
)
def test_errors_of_a_row(cells, cause):
    row = one(**cells)
    assert cause in row["error"]
    assert row["kind"] == row["structure"] == ""


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"formula": "CuSO4·5H2O", "cas": "7758-98-7"}, "water of crystallization"),
        ({"formula": "P4O10", "cas": "1314-56-3"}, "formula unit"),
        ({"formula": "nacl", "cas": "7647-14-5"}, "Cannot read 'nacl'"),
    ],
)
def test_doubts_are_warnings(cells, cause):
    row = one(**cells)
    assert cause in row["warning"]
    assert row["kind"] == "formula"


def test_no_row_of_our_table_is_taken_for_another():
    table = load_inorganic("boiling_point").frame[:100]
    for column in "cas", "name":
        found = identify(table[[column]]).query("kind == 'formula'")
        assert len(found) > 90
        for row, text in found["structure"].items():
            assert chem.parse_formula(text) == chem.parse_formula(table["formula"][row])


def test_a_table_keeps_its_index_and_gets_the_chosen_endpoints():
    X = pd.DataFrame(
        {"CAS No.": ["7647-14-5", "1"], "Amount": [1, 2]}, index=["b", "b"]
    )
    table = predict_properties(X, ["melting_point"])
    assert table.index.tolist() == ["b", "b"]
    assert table.filter(regex="boil|solub").empty
    alone = predict_properties(["NaCl"])
    assert table["melting_point_C"].iloc[0] == alone["melting_point_C"][0]
    with pytest.raises(ValueError, match="melting_point"):
        predict_properties(X, ["colour"])
    with pytest.raises(ValueError, match="formula, smiles, cas or name"):
        predict_properties(X.set_axis(["a", "b"], axis=1))


@pytest.mark.parametrize("heading", [None, "compound", "substance", "Formula"])
def test_a_lone_column_holds_formulas(heading):
    table = predict_properties(pd.Series(["KBr"], name=heading), ["melting_point"])
    assert table["hill_formula"].tolist() == ["BrK"]


def test_measured_values_are_of_this_very_substance():
    formulas = ["ClNa", "H2O", "D2O", "Na2Cl2", "TiO2", "CCl4"]
    table = predict_properties(formulas, ["melting_point"])
    values = table["melting_point_measured_C"]
    assert values.notna().tolist() == [True, True, False, False, True, False]
    assert values[:2].tolist() == pytest.approx([801, 0], abs=0.5)
    assert table["melting_point_trained_on"].tolist()[:3] == [True, True, pd.NA]
    sources = table["melting_point_measured_source"]
    assert sources[0] == "CRC: Sodium chloride"
    assert sources[4].startswith("CRC: median of")
    assert "which isomer" in table["warning"][5]


@pytest.mark.parametrize("name", ["silicone", "benzine", "control", "Sample 1", "nacl"])
def test_labels_and_trade_names_are_not_read(name):
    assert "not in our tables" in one(name=name)["error"]
