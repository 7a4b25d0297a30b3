"""What the shipped formula models say, read as a chemist would read it."""

import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.model_selection import GroupKFold, cross_val_predict

from skqspr import chem, load_pretrained, make_formula_model, parse_formula
from skqspr.datasets import load_inorganic
from skqspr.pretrained import predict_properties

RANGES = {
    "boiling_point": 5860,
    "melting_point": 4140,
    "solubility": 14.7,
    "pyrolysis_point": 2165,
    "density": 22,
}


def inside(endpoint, formulas):
    return load_pretrained(endpoint).assess(formulas.split())["in_domain"].to_numpy()


def test_the_default_model_keeps_its_accuracy():
    table = load_inorganic("melting_point")
    predicted = cross_val_predict(
        make_formula_model(0),
        table.data,
        table.target,
        groups=table.groups,
        cv=GroupKFold(5, shuffle=True, random_state=0),
    )
    # Without the encoder's estimates this is about 120.
    assert np.abs(predicted - table.target).mean() < 115


@pytest.mark.parametrize(
    ("endpoint", "held_out", "trained_on"),
    [("boiling_point", 125, 25), ("melting_point", 125, 30)],
)
def test_the_shipped_models_keep_their_accuracy(endpoint, held_out, trained_on):
    model = load_pretrained(endpoint)
    assert model.assessor_.calibration_.typical_error_ < held_out
    X, y = load_inorganic(endpoint, return_X_y=True)
    assert np.abs(model.predict(X) - y).mean() < trained_on


@pytest.mark.parametrize("endpoint", RANGES)
def test_a_trace_moves_a_prediction_by_a_trace(endpoint):
    model = load_pretrained(endpoint)
    for host in "W", "Fe", "NaCl", "SiO2", "H2O", "BaSO4", "CuSO4·5H2O":
        counts = parse_formula(host)
        trace = 1e-5 * sum(counts.values())
        doped = [counts | {s: counts.get(s, 0) + trace} for s in chem.SYMBOLS[:103]]
        moves = np.abs(model.predict(doped) - model.predict([host]))
        assert moves.max() < 0.01 * RANGES[endpoint]


def test_one_substance_has_one_value_at_any_scale():
    table = predict_properties(
        ["CaSO4·½H2O", "2CaSO4·H2O", "HgCl", "Hg2Cl2", "SiC", "Si50C50"]
    )
    for name in "solubility_mg_per_L", "melting_point_C", "density_g_per_cm3":
        assert_allclose(table[name][::2], table[name][1::2], rtol=1e-4)
    enthalpies = table["formation_enthalpy_kJ_per_mol"].to_numpy()
    assert_allclose(enthalpies[1::2] / enthalpies[::2], [2, 2, 50], rtol=1e-4)


def test_what_reacts_with_water_has_no_solubility():
    table = predict_properties(["TiCl4", "PCl3", "Al(C2H5)3", "CaC2", "H2O"])
    assert table[["solubility_log_mol_per_L", "solubility_mg_per_L"]].isna().all(None)
    assert table["solubility_reason"][:4].str.contains("reacts with water").all()
    assert not table["solubility_in_domain"].any()


def test_a_compound_boils_or_decomposes_and_never_both():
    boiling, decomposing = "NaCl KBr SnCl4 MgF2", "NaN3 KClO3 CaCO3 ZnSO4·7H2O"
    assert inside("boiling_point", boiling).all()
    assert not inside("pyrolysis_point", boiling).any()
    assert not inside("boiling_point", decomposing).any()
    assert not inside("melting_point", "NaN3 MnCO3 KMnO4").any()
    table = predict_properties(load_inorganic("melting_point").data[:300])
    assert not (
        table["boiling_point_in_domain"] & table["pyrolysis_point_in_domain"]
    ).any()
    chances = table[["boiling_point_probability", "pyrolysis_point_probability"]]
    assert_allclose(chances.sum(axis=1), 1)


@pytest.mark.parametrize("endpoint", [*RANGES, "formation_enthalpy"])
def test_molecules_and_implausible_formulas_are_outside(endpoint):
    reasons = load_pretrained(endpoint).assess(["CCl4", "C8H24O4Si4", "NaCl2"])[
        "reason"
    ]
    assert reasons[:2].str.contains("SMILES").all()
    assert "implausible" in reasons[2]


def test_a_property_of_a_solid_is_not_given_for_a_gas():
    assert inside("density", "NaCl TiCl4 NH3 SF6").tolist() == [
        True,
        True,
        False,
        False,
    ]
    assert inside("formation_enthalpy", "NaCl TiCl4 NH3").tolist() == [
        True,
        False,
        False,
    ]


def test_prediction_imports_nothing_heavy():
    script = (
        "import sys, skqspr; skqspr.load_pretrained('density').assess(['NaCl']);"
        "assert not {'torch', 'numba', 'rdkit', 'matplotlib'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_nothing_melts_inside_the_domain_after_it_has_decomposed():
    formulas = [*load_inorganic("melting_point").data[:300], "BaSO4"]
    table = predict_properties(formulas)
    both = table[table["melting_point_in_domain"] & table["pyrolysis_point_in_domain"]]
    assert len(both) > 5
    assert (both["pyrolysis_point_C"] >= both["melting_point_C"]).all()
