import pytest
from hypothesis import given
from hypothesis import strategies as st
from rdkit import Chem

from skqspr import MMCITransformer, RDKitTransformer, RowError
from skqspr.chem import Molecules, molecule_key

LINKS = [
    "C",
    "O",
    "C(Cl)",
    "C(=O)",
    "N",
    "c1ccc(cc1)",
    "c1cc(F)c(cc1)",
    "C=C",
    "[C@H](C)",
]


@given(
    st.lists(st.sampled_from(LINKS), min_size=1, max_size=5),
    st.integers(0, 4),
    st.integers(1, 3),
    st.integers(0, 99),
)
def test_any_cut_or_multiple_is_one_polymer(links, start, copies, seed):
    turned = (links * 2)[start % len(links) :][: len(links)]
    other = Chem.MolFromSmiles(f"[*:2]{''.join(turned * copies)}[1*]")
    (spelled,) = Chem.MolToRandomSmilesVect(other, 1, randomSeed=seed + 1)
    chains = Molecules([f"*{''.join(links)}*", spelled, other]).molecules()
    first, *others = map(Chem.MolToSmiles, chains)
    assert others == [first] * 2


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("*C=C*", "*=CC=*", True),
        ("*CC(*)C(=O)[O-].[Na+]", "*CC(C(=O)[O-])CC(*)C(=O)[O-].[Na+].[Na+]", True),
        ("*CC(*)Cl", "*CC(Cl)C(Cl)C*", False),  # Head to head.
        ("*c1ccc(*)cc1", "*c1cccc(*)c1", False),
    ],
)
def test_which_units_are_one_polymer(one, other, is_same):
    assert (molecule_key(one) == molecule_key(other)) == is_same


def test_the_chain_is_the_unit_repeated():
    (chain,) = Molecules(["*OCC*"]).molecules()
    assert Chem.MolToSmiles(chain) == Chem.CanonSmiles("C" + "CCO" * 13 + "C")


@pytest.mark.parametrize(
    "text",
    "*CC *C(*)C* ** *C.C* *CC=* C*C* *C~C* *C(* [*+]CC* *CC[*H] *[H]* *->CC*".split(),  # noqa: SIM905
)
def test_other_wildcards_are_refused(text):
    with pytest.raises(RowError, match="row 0: Cannot read"):
        RDKitTransformer(polymers=True).transform([text])


@pytest.mark.parametrize("descriptor", [RDKitTransformer(), MMCITransformer()])
def test_a_descriptor_reads_polymers_only_on_request(descriptor):
    with pytest.raises(RowError, match=r"row 1: .*make_smiles_model"):
        descriptor.transform(["CC", "*CC*"])
