import numpy as np
import pytest

from skqspr import chem
from skqspr.datasets import load_organic
from skqspr.datasets._cache import load_index
from skqspr.datasets._measured import find_measured, molecule_keys, recipe_of


def test_the_index_holds_the_loaders_table():
    frame = load_organic("viscosity").frame
    index = load_index(recipe_of("viscosity", "smiles"))
    assert frame["smiles"][index["place"]].tolist() == index["smiles"]
    found = find_measured("viscosity", "smiles", molecule_keys(frame["smiles"]))
    np.testing.assert_array_equal(found.value, frame["viscosity"])
    has_carbon = ["C" in chem.molecule_counts(smiles) for smiles in frame["smiles"]]
    np.testing.assert_array_equal(found.trained, ~frame["test"].to_numpy() & has_carbon)


def test_a_molecule_is_found_however_it_is_written():
    spellings = "OCC", "InChI=1S/C2H6O/c1-2-3/h3H,2H2,1H3", "CC[C@H](C)O", "[2H]OCC"
    found = find_measured("viscosity", "smiles", molecule_keys(spellings))
    assert 10 ** found.value[:2] == pytest.approx(1.07, abs=0.03)
    assert ["not stated" in source for source in found.source[:3]] == [0, 0, 1]
    assert np.isnan([found.value[3], found.trained[3]]).all()
