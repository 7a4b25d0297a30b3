"""What the two descriptors of molecules have in common."""

import json
from functools import partial
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from rdkit import Chem
from sklearn.utils import InputTags, check_array
from sklearn.utils.estimator_checks import parametrize_with_checks
from sklearn.utils.validation import validate_data

from skqspr._errors import RowError
from skqspr.descriptors import MMCITransformer, RDKitTransformer

CASES = json.loads((Path(__file__).parent / "data" / "smiles.json").read_text())
DRUGS = [
    "CN1C=NC2=C1C(=O)N(C)C(=O)N2C",
    "CC1(C)S[C@@H]2[C@H](NC(=O)Cc3ccccc3)C(=O)N2[C@H]1C(=O)[O-].[K+]",
    "C=C[C@H]1CN2CC[C@H]1C[C@H]2[C@H](O)c1ccnc2ccc(OC)cc12",
    "O=[N+]([O-])c1cccc2c1ccc1[nH]ccc12",
    "C/C=C(/Cl)P(=O)(O)OC[Si](C)(C)C.O",
]
BOTH = pytest.mark.parametrize(
    "make",
    [
        partial(MMCITransformer, mci=True, log_products=True),
        partial(RDKitTransformer, spectral=True),
    ],
    ids=["mmci", "rdkit"],
)


@BOTH
@pytest.mark.parametrize("case", CASES["cases"], ids=lambda case: case["kind"])
def test_cases_are_read_or_refused_in_silence(make, case, capfd):
    if case["same_as"] is None:
        with pytest.raises(RowError, match="row 1: Cannot read"):
            make().transform(["C", case["text"]])
    else:
        transformer = make().set_output(transform="pandas")
        table = transformer.transform([case["text"], case["same_as"]])
        if case["kind"] == "isotope":
            table = table.loc[:, ~table.columns.str.contains("TSM|MolWt")]
        assert np.isfinite(table).all(axis=None)
        assert_allclose(table.iloc[0], table.iloc[1], rtol=1e-9, atol=1e-12)
    assert capfd.readouterr() == ("", "")


@BOTH
@settings(max_examples=30)
@given(data=st.data(), kekule=st.booleans(), explicit=st.booleans())
def test_the_way_of_writing_changes_nothing(make, data, kekule, explicit):
    smiles = data.draw(st.sampled_from(DRUGS))
    mol = Chem.MolFromSmiles(smiles)
    mol = Chem.AddHs(mol) if explicit else mol
    mol = Chem.RenumberAtoms(mol, data.draw(st.permutations(range(mol.GetNumAtoms()))))
    text = Chem.MolToSmiles(mol, canonical=False, kekuleSmiles=kekule)
    first, *others = make().transform([smiles, text, mol])
    assert_allclose(others, [first, first], rtol=1e-9, atol=1e-12)


@BOTH
def test_bad_rows_are_nan_in_place(make):
    rows = pd.Series(["C(", "CCO", None, "CCN"], index=list("wxyz"))
    with pytest.warns(UserWarning, match=r"2 of 4 rows(.|\n)*label 'y'"):
        values = make(on_error="nan").transform(rows)
    assert np.isnan(values[[0, 2]]).all()
    assert_array_equal(values[[1, 3]], make().transform(["CCO", "CCN"]))
    with pytest.warns(UserWarning, match="1 of 1 rows"):
        assert np.isnan(make(on_error="nan").transform(["C("])).all()


@BOTH
def test_a_cluster_gives_the_local_answer(make, cluster):
    rows = [f"{'C' * (i % 9)}C(N){'O' * (i % 4)}C" for i in range(300)]
    rows[-1] = Chem.MolFromSmiles(DRUGS[1])
    with joblib.parallel_config(backend="dask"):
        spread = make(n_jobs=2).transform(rows)
    assert_array_equal(spread, make().transform(rows))


class FromNumbers(MMCITransformer):
    """Turns rows of numbers into alcohols, so that all of scikit-learn's checks run."""

    def fit(self, X, y=None):
        validate_data(self, X)
        return super().fit(X)

    def transform(self, X):
        validate_data(self, X, reset=False)
        return super().transform(X)

    def _rows(self, X):
        sizes = np.abs(check_array(X)[:, 0] * 3) % 7
        return super()._rows(["C" * int(size) + "O" for size in sizes])

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags = InputTags()
        return tags


@parametrize_with_checks([FromNumbers()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)
