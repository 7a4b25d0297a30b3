import random
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rdkit import Chem, RDConfig, rdBase
from rdkit.Chem import rdDepictor

from skqspr.chem import MoleculeError, molecule_counts, molecule_key, read_molecule

PIECES = [
    *"CCNOSPFcccnos()==#11.:/",
    "Cl",
    "[nH]",
    "[N+]",
    "[O-]",
    "[H]",
    "[Fe]",
    "[C]",
]


def graph(mol):
    atoms = [atom for atom in mol.GetAtoms() if atom.GetAtomicNum() > 1]
    return [
        (
            atom.GetAtomicNum(),
            atom.GetTotalNumHs(True),
            sorted(other.GetIdx() for other in atom.GetNeighbors()),
        )
        for atom in atoms
    ]


def assert_agrees_with_rdkit(text):
    with rdBase.BlockLogs():
        expected = Chem.MolFromSmiles(text)
    if expected is None or not expected.GetNumHeavyAtoms():
        with pytest.raises(MoleculeError):
            read_molecule(text, graph_only=True)
        return False
    assert graph(read_molecule(text, graph_only=True)) == graph(expected), text
    return True


def test_the_short_parse_agrees_with_the_full_one_on_edited_molecules():
    rng = random.Random(0)
    real = Path(RDConfig.RDDataDir, "NCI", "first_5K.smi").read_text().split()[::2]
    edited = []
    for text in real[::2]:
        cut = rng.randrange(len(text))
        edited.append(text[:cut] + rng.choice(PIECES) + text[cut + rng.randrange(2) :])
    valid = [assert_agrees_with_rdkit(text) for text in real[::5] + edited]
    assert 0.2 < sum(valid) / len(valid) < 0.8


@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
def test_the_short_parse_agrees_with_the_full_one_on_random_text(text):
    assert_agrees_with_rdkit(text)


@given(st.text() | st.text("CHO123/ch,-()").map("InChI=1S/".__add__))
def test_any_text_gives_a_molecule_or_our_error(text):
    try:
        assert read_molecule(text).GetNumHeavyAtoms()
    except MoleculeError as error:
        assert str(error).startswith("Cannot read")


@pytest.mark.parametrize(
    ("item", "reason"),
    [
        ("CC(C", "parentheses"),
        ("C1CC", "ring 1 is never closed"),
        ("water", "'w' at position 1"),
        ("CCl₄", r"U\+2084"),
        ("CCO ethanol", "space"),
        ("CC[CH2] |^1:2|", "CXSMILES"),
        ("CCC |(0,0,;1,0,;2,0,),^1:2|", "CXSMILES"),
        ("CCC |$;;R1$|", "CXSMILES"),
        ("CCO |Sg:n:1::ht|", "CXSMILES"),
        ("CCO |(0,0,;1,0,;2,0,)| ethanol", "space"),
        ("CC>>C=C", "reaction"),
        ("C~C", "unknown order"),
        ("[#0]C", "wildcard"),
        ("c1ccnc1", r"\[nH\]"),
        ("FC(F)(F)(F)F", "valence"),
        ("[Fe](", "parentheses"),
        ("InChI=1S/C2H6O/c1-2-3", "incomplete"),
        ("InChI=1S/", "not an InChI"),
        (b"CC", "not a SMILES"),
        (None, "missing"),
        (Chem.Mol(), "no atom"),
        (Chem.MolFromSmarts("[C,N]C"), "wildcard"),
        (Chem.MolFromSmiles("C(C)(C)(C)(C)C", sanitize=False), "valence"),
    ],
)
def test_a_refusal_says_why(item, reason, capfd):
    for graph_only in False, True:
        with pytest.raises(MoleculeError, match=reason):
            read_molecule(item, graph_only=graph_only)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("smiles", ["CCO", "C[C@H](N)C(=O)[O-].[Na+]", "C1=CCCCCCC1"])
def test_a_drawing_after_the_smiles_is_ignored(smiles):
    mol = Chem.MolFromSmiles(smiles)
    rdDepictor.Compute2DCoords(mol)
    Chem.WedgeMolBonds(mol, mol.GetConformer())
    drawn = Chem.MolToCXSmiles(mol)
    assert "|(" in drawn
    for text in drawn, f"{smiles} |$;;$,c:0,2,lp:2:2,f:0.1,&1:1,r|":
        assert Chem.MolToSmiles(read_molecule(text)) == Chem.CanonSmiles(smiles)


def test_size_limits():
    assert read_molecule("C(" * 4999 + "Cl" + ")" * 4999).GetNumAtoms() == 5000
    inchi = Chem.MolToInchi(Chem.MolFromSmiles("C" * 1500), options="-LargeMolecules")
    assert read_molecule(inchi).GetNumAtoms() == 1500
    for item, reason in [
        ("C" * 5001, "5,000 heavy atoms"),
        ("C1CC1" * 20_000, "5,000 heavy atoms"),
        (Chem.MolFromSmiles("C" * 5001), "5,000 heavy atoms"),
        ("InChI=1S/3000C2H6", "5,000 heavy atoms"),
        ("C" * 10**7, "100,000 characters"),
        ("C" + "(" * 99_000, "parentheses"),
    ]:
        with pytest.raises(MoleculeError, match=reason) as caught:
            read_molecule(item)
        assert len(str(caught.value)) < 200


def test_a_mol_is_not_changed():
    mol = Chem.MolFromSmiles("C1=CC=CC=C1", sanitize=False)
    assert read_molecule(mol).GetAtomWithIdx(0).GetIsAromatic()
    assert not mol.GetAtomWithIdx(0).GetIsAromatic()


@pytest.mark.parametrize(
    "smiles",
    [
        "CC(N)=O",
        "NC(N)=S",
        "O=c1cccc[nH]1",
        "CCNc1nc(Cl)nc(NC(C)C)n1",
        "Nc1ccncc1",
        "C[C@H](N)C(=O)NCC(=O)NCC(=O)O",
    ],
)
def test_an_inchi_gives_the_usual_tautomer(smiles):
    inchi = Chem.MolToInchi(Chem.MolFromSmiles(smiles))
    assert Chem.MolToSmiles(read_molecule(inchi)) == Chem.CanonSmiles(smiles)


def test_keys_are_equal_within_a_compound_and_differ_between():
    compounds = [
        ["Oc1ccccc1", "[H]OC1=CC=CC=C1", "[OH:4]c1cc[cH:1]cc1", "[2H]Oc1ccccc1"],
        ["c1cnc[nH]1", "InChI=1S/C3H4N2/c1-2-5-3-4-1/h1-3H,(H,4,5)"],
        ["CC=CC", "C/C=C/C", r"C/C=C\C"],
        ["C=CCC"],
        ["CC(=O)[O-].[Na+]", "O.[Na+].O.[O-]C(C)=O", "[H]O[H].CC(=O)O[Na]"],
        ["CC(=O)O"],
        ["O", "O.O", "[OH2:1]"],
        ["[OH-]"],
        ["OCC" * 100, "CCO" * 100 + ".O"],
    ]
    keys = [set(map(molecule_key, ways)) for ways in compounds]
    assert [len(one) for one in keys] == [1] * len(compounds)
    assert len(set.union(*keys)) == len(compounds)


def test_counts_include_every_hydrogen():
    assert molecule_counts("[2H]Oc1ccccc1.[NH4+]") == {"C": 6, "H": 10, "N": 1, "O": 1}
    assert molecule_counts("c1cc[nH]c1") == {"C": 4, "H": 5, "N": 1}
