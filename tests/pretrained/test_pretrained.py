from importlib.resources import files

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from skqspr import CompositionTransformer, load_pretrained
from skqspr.chem import SYMBOLS
from skqspr.datasets import INORGANIC_ENDPOINTS, load_inorganic
from skqspr.pretrained import (
    PretrainedModel,
    make_recipe,
    predict_properties,
    to_arrays,
)
from skqspr.pretrained._storage import from_arrays

ORGANIC = "C6H6 C2H5OH CH4 CHCl3 C6H12O6 C8H10N4O2 C9H8O4 CH3COOH C6H5NO2 C2H6OS C20H42"


@pytest.mark.parametrize(
    ("endpoint", "measured"),
    [
        ("boiling_point", {"NaCl": 1465, "TiCl4": 136, "SiH4": -112}),
        ("melting_point", {"NaCl": 801, "Al2O3": 2054, "PCl3": -93}),
        ("solubility", {"NaCl": 0.79, "BaSO4": -4.9, "AgBr": -6.1}),
        ("pyrolysis_point", {"CuSO4·5H2O": 110, "Ag2O": 200, "MgSO3·6H2O": 200}),
    ],
)
def test_textbook_values_are_in_their_intervals(endpoint, measured):
    table = load_pretrained(endpoint).assess(list(measured))
    assert pd.Series(measured.values()).between(table["lower"], table["upper"]).all()


@pytest.mark.parametrize("endpoint", INORGANIC_ENDPOINTS)
def test_organic_formulas_are_out_of_domain(endpoint):
    assert not load_pretrained(endpoint).assess(ORGANIC.split())["in_domain"].any()


@settings(max_examples=30)
@given(
    st.lists(
        st.dictionaries(
            st.sampled_from(SYMBOLS[:103]), st.floats(1e-9, 1e9), min_size=1
        ),
        min_size=1,
    )
)
def test_answers_are_finite_and_above_absolute_zero(compositions):
    table = predict_properties([*compositions, "He", "H2"])
    assert np.isfinite(table.select_dtypes(float)).all(axis=None)
    assert (table.filter(regex="_C$") >= -273.15).all(axis=None)


def test_other_organic_kinds_are_out_where_few_were_seen():
    formulas = ["C3H5N3O9", "C6F6", "C6H7BO2", "C18H35NaO2"]
    assert not load_pretrained("boiling_point").assess(formulas)["in_domain"].any()


def test_conditions_are_labelled():
    attrs = load_pretrained("boiling_point").assess(["NaCl"]).attrs
    assert attrs == {"unit": "°C", "condition": "only if it boils"}


def test_it_cannot_be_refitted():
    with pytest.raises(TypeError, match="make_formula_model"):
        load_pretrained("solubility").fit(["NaCl"], [1])


def test_files_are_small_and_hold_no_rows():
    paths = [p for p in files("skqspr.pretrained").iterdir() if p.name.endswith(".npz")]
    assert len(paths) == 4
    assert sum(len(path.read_bytes()) for path in paths) < 15e6
    domain = load_pretrained("melting_point").domain_
    rows = CompositionTransformer().transform(load_inorganic("melting_point").data)
    assert cdist(domain.standardize(rows), domain.references_).min() > 0.01


def test_the_recipe_survives_storage(tmp_path):
    X, y = load_inorganic("melting_point", return_X_y=True)
    recipe = make_recipe(n_invented=200).set_params(cv=2).fit(X[:45], y[:45] + 5000)
    np.savez(tmp_path / "m.npz", **to_arrays(recipe))
    arrays = dict(np.load(tmp_path / "m.npz"))
    model = PretrainedModel("melting_point")
    vars(model).update(from_arrays(arrays))
    pd.testing.assert_frame_equal(model.assess(X[:99]), recipe.assess(X[:99]))
