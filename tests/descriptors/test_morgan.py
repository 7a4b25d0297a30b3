import numpy as np
import pytest
from rdkit import Chem
from rdkit.Chem.rdFingerprintGenerator import GetMorganGenerator

from skqspr import MorganTransformer


def test_counts_are_rdkits_for_any_spelling():
    plain = "CC(N)c1ccc[nH]1"
    mol = Chem.MolFromSmiles(plain)
    expected = GetMorganGenerator(2, fpSize=512).GetCountFingerprintAsNumPy(mol)
    spellings = [plain, "N1C=CC=C1[C@H](N)C", "[13CH3]C(N)c1ccc[nH]1", Chem.AddHs(mol)]
    found = MorganTransformer(n_columns=512).fit_transform(spellings)
    assert (found == expected).all()


def test_a_bad_row_keeps_its_place():
    with pytest.warns(UserWarning, match="row 0"):
        found = MorganTransformer(on_error="nan").transform(["C1C", "C"])
    assert np.isnan(found[0]).all()
    assert found[1].sum() == 1


def test_rdkit_prints_nothing(capfd):
    MorganTransformer().transform(["[H+].[Cl-].CCN", "[H-].[Na+]"])
    assert capfd.readouterr().err == ""
