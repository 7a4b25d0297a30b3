from importlib.resources import files

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.base import clone

from skqspr import load_pretrained
from skqspr.chem import SYMBOLS
from skqspr.datasets import INORGANIC_ENDPOINTS, load_inorganic
from skqspr.pretrained import predict_properties

ORGANIC = "C6H6 C2H5OH CH4 CHCl3 C6H12O6 C8H10N4O2 C9H8O4 CH3COOH C6H5NO2 C2H6OS C20H42"


@pytest.mark.parametrize(
    ("endpoint", "measured"),
    [
        ("boiling_point", {"NaCl": 1465, "TiCl4": 136, "SiH4": -112}),
        ("melting_point", {"NaCl": 801, "Al2O3": 2054, "PCl3": -93}),
        ("solubility", {"NaCl": 0.79, "BaSO4": -4.9, "AgBr": -6.1}),
        ("pyrolysis_point", {"CuSO4·5H2O": 110, "Ag2O": 200, "MgSO3·6H2O": 200}),
        ("density", {"NaCl": 2.17, "PbS": 7.6, "Br2": 3.1}),
        ("formation_enthalpy", {"NaCl": -411, "Al2O3": -1676, "CuSO4·5H2O": -2280}),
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
    table = table.drop(columns=table.filter(like="_measured"))
    reacts = table["solubility_reason"].str.contains("water")
    table.loc[reacts, table.filter(regex="^solubility.*_L$").columns] = 0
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
    assert len((files("skqspr.pretrained") / "formula.npz").read_bytes()) < 15e6
    model = load_pretrained("melting_point")
    domain = model.assessor_.domain_
    rows = model.estimator_[0].transform(load_inorganic("melting_point").data)
    rows = rows[:, model.estimator_[-1].dense_columns_]
    assert cdist(domain.standardize(rows), domain.references_).min() > 0.01


def test_another_endpoint_is_another_model():
    model = load_pretrained("melting_point").set_params(endpoint="solubility")
    expected = load_pretrained("solubility").assess(["NaCl"])
    pd.testing.assert_frame_equal(model.assess(["NaCl"]), expected)
    assert clone(model).unit == "log10 mol/L"
    assert load_pretrained("melting_point").unit == "°C"


@pytest.mark.parametrize("rows", [[], ["?"]])
def test_a_table_with_nothing_to_answer_has_every_column(rows):
    assert list(predict_properties(rows)) == list(predict_properties(["NaCl"]))
