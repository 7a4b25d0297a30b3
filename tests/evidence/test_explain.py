import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.compose import TransformedTargetRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline

from skqspr import (
    AssessedRegressor,
    ElementCountTransformer,
    RDKitTransformer,
    RowError,
    chem,
    make_equation_model,
)
from skqspr.datasets import load_solvents
from skqspr.evidence import explain, plain_name
from skqspr.evidence._groups import Groups
from skqspr.evidence._shapley import shapley
from skqspr.pipelines import with_measured_columns

SOLVENTS = load_solvents("d")
AMOUNTS = np.random.default_rng(0).integers(1, 9, (60, 3))
ALLOYS = [f"Fe{a}Ni{b}B{c}" for a, b, c in AMOUNTS]


def test_shapley_values_of_the_glove_game():
    # One right glove and two left ones: a pair is worth 1.
    start, gains = shapley(lambda has: 1.0 * has[:, 0] * has[:, 1:].any(axis=1), 3, 8)
    assert (start, *gains) == pytest.approx((0, 2 / 3, 1 / 6, 1 / 6))


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(0, 20), st.integers(1, 100))
def test_sampled_orders_are_exact_where_only_pairs_interact(n, most):
    pairs = np.random.default_rng(n).normal(size=(n, n))
    _, gains = shapley(lambda has: (has @ pairs * has).sum(axis=1), n, most)
    assert gains == pytest.approx((pairs + pairs.T).sum(axis=1) / 2)


def test_elements_of_an_additive_property():
    y = AMOUNTS @ [10, -3, 1]
    model = make_pipeline(ElementCountTransformer(), LinearRegression()).fit(ALLOYS, y)
    X = pd.Series({"a": "Fe2Ni5B0.5", "b": "Fe4Ni"})
    table = explain(model, X)
    assert table.sum(axis=1).to_dict() == pytest.approx({"a": 5.5, "b": 37})
    assert (table["Fe"] - table["Ni"]).tolist() == pytest.approx([35, 43])
    assert table.loc["b", "B"] == 0
    table = explain(model, ["FeH20"])  # Alone, H20 would be taken for mistyped water.
    assert table.loc[0, "Fe"] - table.loc[0, "H"] == pytest.approx(10)

    table = explain(AssessedRegressor(model).fit(ALLOYS, y), X[:1])
    expected = ([2, 5, 0.5] - AMOUNTS.mean(axis=0)) * [10, -3, 1]
    assert table.loc["a", ["Fe", "Ni", "B"]].tolist() == pytest.approx(expected)
    assert table.loc["a", "baseline"] == pytest.approx(y.mean())


class MolarMass(KNeighborsRegressor):
    def predict(self, X):
        return X[:, 0]


def test_groups_of_molar_mass():
    model = make_pipeline(RDKitTransformer(polymers=True), MolarMass()).fit(["C"], [16])
    table = explain(model, ["Oc1ccc(Cl)cc1", "CC(=O)OC", "*CC(*)Cl"])
    O, Cl, C, H = 15.999, 35.453, 12.011, 1.008  # noqa: E741
    expected = {"phenol": O, "chlorine": Cl - H, "aromatic rings": -6 * H}
    assert table.loc[0, list(expected)].to_dict() == pytest.approx(expected, abs=0.01)
    # Methyl acetate less its ester is butane.
    assert table.loc[1, "ester"] == pytest.approx(2 * O - C - 4 * H, abs=0.01)
    assert table.loc[2, "chlorine"] > 5 * Cl


@pytest.mark.parametrize(
    ("smiles", "names", "skeleton"),
    [
        ("CC(=O)[O-].[Na+]", "carboxylate, sodium", "CC"),
        ("O=N(=O)c1cccs1", "aromatic rings, aromatic sulfur, nitro group", "C1CCCC1"),
        ("CCOP(=O)(OC)OC", "phosphate or thiophosphate", "CCCC(CC)CC"),
        ("C=CC#N", "C=C bonds, nitrile", "CCC"),
        ("[2H]O[2H]", "water", "C"),
    ],
)
def test_a_molecule_without_its_groups(smiles, names, skeleton):
    groups = Groups(next(chem.Molecules([smiles]).molecules()))
    assert ", ".join(groups.names) == names
    assert groups.having([False] * len(groups.names)) == skeleton


def test_measured_columns_and_categories_on_a_logarithmic_scale():
    X = pd.DataFrame({"formula": ALLOYS, "B": np.linspace(0, 1, 60)})
    X["process"] = np.where(np.arange(60) % 3, "cast", "spun")
    y = np.exp(AMOUNTS[:, 0] / 10 + X["B"] + (X["process"] == "spun"))
    learner = TransformedTargetRegressor(
        LinearRegression(), func=np.log, inverse_func=np.exp
    )
    inner = make_pipeline(ElementCountTransformer(), learner)
    inner = with_measured_columns(inner, "formula", ["B"], ["process"])
    model = AssessedRegressor(inner, random_state=0).fit(X, y)
    usual = X["B"][29]
    new = pd.DataFrame(
        {"formula": "Fe5Ni", "B": [usual, 2], "process": ["spun", "cast"]}
    )
    table = explain(model, new, by="parts")
    plain = np.exp(0.5 + usual)
    assert table["process"].tolist() == pytest.approx([plain * (np.e - 1), 0])
    assert table["column B"].tolist() == pytest.approx([0, np.exp(2.5) - plain])
    assert table["baseline"].tolist() == pytest.approx([y.mean()] * 2)
    assert table.sum(axis=1).tolist() == pytest.approx(model.predict(new))


def test_two_columns_of_structures():
    X = pd.DataFrame({"solute": SOLVENTS.data.smiles, "solvent": "CCO"})
    inner = make_pipeline(RDKitTransformer(), KNeighborsRegressor())
    inner = with_measured_columns(inner, ["solute", "solvent"], [])
    model = inner.fit(X, SOLVENTS.target)
    table = explain(model, pd.DataFrame({"solute": ["ClC(Cl)Cl"], "solvent": ["CO"]}))
    assert table.loc[0, "solute: chlorine"] > 0.3


@pytest.mark.filterwarnings("ignore:.*Topliss")
def test_an_equation_is_explained_by_its_terms():
    X, y = load_solvents("FP").frame, load_solvents("FP").target
    model = make_equation_model(2, columns=["Tb"]).fit(X, y)
    table = explain(model, X[:1], (X, y))
    slope = model[-1].coef_[-1]
    assert table.shape == (1, 3)
    assert table.loc[0, "Tb"] == pytest.approx(slope * (X["Tb"][0] - X["Tb"].mean()))
    with pytest.raises(ValueError, match=r"Pass training"):
        explain(model, X[:1])


def test_a_bare_table_of_numbers():
    model = LinearRegression().fit(AMOUNTS, AMOUNTS @ [2, 0, -1])
    table = explain(model, [[1, 1, 1], [2, 2, 2], [5, 5, 5]])
    assert table["column 0"].tolist() == pytest.approx([-2, 0, 6])


def test_mistakes():
    model = make_pipeline(ElementCountTransformer(), LogisticRegression())
    with pytest.raises(TypeError, match="takes a regressor"):
        explain(model.fit(ALLOYS, AMOUNTS[:, 0] > 4), ALLOYS)
    model = make_pipeline(ElementCountTransformer(), LinearRegression())
    with pytest.raises(RowError, match="row 1"):
        explain(model.fit(ALLOYS, AMOUNTS[:, 0]), ["Fe", "fe"])
    assert list(explain(model, [])) == ["baseline"]


def test_every_descriptor_has_a_plain_name():
    names = *chem.RDKIT_NAMES, *chem.SPECTRAL_NAMES, *chem.INDEX_NAMES, *chem.ORBITALS
    assert not [name for name in names if plain_name(name) == name]
    assert not [name for name in chem.ROLE_NAMES if "_" in plain_name(name)]
