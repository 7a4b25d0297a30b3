import pytest
from hypothesis import given
from hypothesis import strategies as st
from rdkit import Chem
from rdkit.Chem.rdMolDescriptors import CalcMolFormula

from skqspr import chem
from skqspr.chem._names import has_check_digit, names_no_one_structure, read_cas


@pytest.mark.parametrize("text", ["7732-18-5", " 007732–18–5", "CAS No. 7732 - 18 - 5"])
def test_spellings_of_a_cas_number(text):
    assert read_cas(text) == "7732-18-5"


def test_one_check_digit_in_ten_is_right():
    assert [d for d in range(10) if has_check_digit(f"7732-18-{d}")] == [5]


@pytest.mark.parametrize(
    ("name", "is_indefinite"),
    [
        ("poly(vinyl chloride)", True),
        ("fatty acids, c16-18", True),
        ("isooctyl acrylate", True),
        ("isodecanol", True),
        ("isooctane", False),
        ("sodium tripolyphosphate", False),
        ("naphthalene", False),
    ],
)
def test_names_of_mixtures_and_polymers(name, is_indefinite):
    assert names_no_one_structure(name) is is_indefinite


@pytest.mark.parametrize(
    ("smiles", "name"),
    [
        ("O=[Pr]", "praseodymium oxide"),
        ("[Co].[Sb].[Sb]", "cobalt antimonide"),
        ("[O-]P=O.[Na+]", "sodium hypophosphite"),
        ("O.[Cl-].[Cl-].[Mg+2]", "magnesium chloride hexahydrate"),
        ("O.[Cl-].[Cl-].[Mg+2]", "magnesium chloride"),
        ("C[Si](C)Cl", "chlorodimethylsilane"),
        ("NC(N)=N", "guanidine hydrochloride"),
        ("C=O.Oc1ccccc1", "phenol formaldehyde"),
        ("CC(=O)[O-]", "acetate"),
    ],
)
def test_broken_database_structures_are_caught(smiles, name):
    assert not chem.is_sound(smiles, name)


@pytest.mark.parametrize("smiles", ["ClC(Cl)Cl", "OCCBr", "CB(C)C", "[K+].[C-]#N"])
def test_hill_order_is_that_of_rdkit(smiles):
    expected = CalcMolFormula(Chem.MolFromSmiles(smiles))
    assert chem.hill_formula(chem.molecule_counts(smiles)) == expected


@given(st.lists(st.dictionaries(st.sampled_from(chem.SYMBOLS), st.floats(1e-3, 99))))
def test_many_formulas_are_written_as_one_is(rows):
    counts, _ = chem.count_atoms(rows, as_written=True)
    assert chem.format_formulas(counts).tolist() == list(map(chem.format_formula, rows))
