import numpy as np
import pandas as pd
import pytest
from rdkit import Chem
from rdkit.Chem.Descriptors import MolWt
from sklearn.linear_model import LinearRegression

from skqspr.chem import MEANS
from skqspr.datasets import SOLVENT_PROPERTIES, load_solvent_equations, load_solvents
from skqspr.descriptors import MMCITransformer

EQUATIONS = {one["eq"]: one for one in load_solvent_equations().equations}
SIZES = [63, 63, 62, 61, 41, 39, 41, 37, 35, 32, 20]


@pytest.mark.parametrize(("target", "size"), list(zip(SOLVENT_PROPERTIES, SIZES)))  # noqa: B905
def test_a_property_is_never_its_own_input(target, size):
    X, y = load_solvents(target, return_X_y=True)
    assert X.shape == (size, 12)
    assert target not in X
    assert y.name == target
    assert y.notna().all()


def test_structures_have_the_printed_mass():
    frame = load_solvents("Tb").frame
    masses = [MolWt(Chem.MolFromSmiles(smiles)) for smiles in frame.smiles]
    assert masses == pytest.approx(frame.M.tolist(), abs=0.1)


def test_evaluation_rows_depend_on_the_target():
    for target, held_out in ("Tb", True), ("El", False):
        solvents = load_solvents(target)
        assert ("pentane" in set(solvents.frame.name[solvents.evaluation])) is held_out


def test_molar_mass_is_no_target():
    with pytest.raises(ValueError, match="target must be one of 'Tb'"):
        load_solvents("M")


@pytest.mark.parametrize("number", [12, 13, 15, 16, 17])
def test_printed_equations_reproduce(number):
    equation = EQUATIONS[number]
    frame = load_solvents(equation["property"]).frame.set_index("name")
    for cell in equation["data_overrides"]:
        frame.loc[cell["name"], cell["property"]] = cell["value"]
    frame = frame.drop([row["name"] for row in equation["excluded_outliers"]])
    frame = frame[~frame.evaluation]
    means = MMCITransformer(MEANS, valence=equation["valence"], n=equation["n"])
    mci = MMCITransformer(
        (), mci=True, valence=equation["mci_valence"], n=equation["n"]
    )
    parts = [
        t.set_output(transform="pandas").transform(frame.smiles) for t in (means, mci)
    ]
    X = pd.concat([frame, *parts], axis=1)[equation["terms"]].to_numpy()
    y = frame[equation["property"]].to_numpy()
    if equation["symmetry_indicator"]:
        X = X * (y != 0)[:, None]

    fit, printed = LinearRegression().fit(X, y), equation["printed"]
    assert len(y) == printed["N"]
    assert fit.score(X, y) == pytest.approx(printed["r2"], abs=0.001)
    gaps = np.r_[fit.intercept_, fit.coef_] - printed["coefficients"]
    assert (np.abs(gaps) < printed["errors"]).all()
