import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

from skqspr import CompositionTransformer, FormulaEncoder, RowError, chem
from skqspr.datasets import load_inorganic


def frame(formulas, **settings):
    return FormulaEncoder(**settings).set_output(transform="pandas").transform(formulas)


def test_columns_come_in_three_blocks():
    formulas = ["Fe2O3", "W0.999K0.001"]
    table = frame(formulas)
    roles, dense = len(chem.ROLE_NAMES), dict(FormulaEncoder().blocks)["descriptors"]
    assert_array_equal(
        table.iloc[:, :roles], CompositionTransformer().transform(formulas)
    )
    shares = table.iloc[0, dense:]
    assert shares[shares > 0].to_dict() == {"fraction_O": 0.6, "fraction_Fe": 0.4}
    assert FormulaEncoder().transform([]).shape == (0, table.shape[1])


@pytest.mark.parametrize("memory", [True, False])
def test_estimates_agree_with_handbook_values(memory):
    table = frame(["NaCl", "MgO", "Al2O3", "PbS", "CaF2"], memory=memory)
    densities = [2.17, 3.58, 3.98, 7.60, 3.18]
    enthalpies = np.divide([-411, -602, -1676, -100, -1228], [2, 2, 5, 2, 3])
    assert_allclose(np.exp(table["estimated_log_density"]), densities, rtol=0.25)
    assert_allclose(table["estimated_formation_enthalpy"], enthalpies, atol=35)


def test_a_bad_row_is_named_by_transform_and_skipped_by_fit():
    X, y = load_inorganic("boiling_point", return_X_y=True)
    X[:2] = "nacl", "OgF4"
    encoder = FormulaEncoder().fit(X, y)
    with pytest.raises(RowError) as caught:
        encoder.transform(X)
    assert list(caught.value.reasons) == [0, 1]


def test_memory_is_used_only_for_a_target_that_is_not_its_own():
    X, y = load_inorganic("melting_point", return_X_y=True)
    assert FormulaEncoder().fit(X, y).memory_
    own = frame(X, memory=True)
    atoms = chem.count_atoms(X.tolist())[0].sum(axis=1)
    for target in (
        10 ** own["estimated_log_shear_modulus"],
        own["estimated_formation_enthalpy"] * atoms,
        y > 500,
        y.astype(str),
        None,
    ):
        assert not FormulaEncoder().fit(X, target).memory_
    assert not FormulaEncoder().fit(X[:20], y[:20]).memory_
    pd.testing.assert_frame_equal(frame(X), frame(X, memory=False))


@pytest.mark.parametrize("n_rows", [150, 2000])
@pytest.mark.parametrize(
    "name", ["formation_val", "decomposition_val", "gap", "shear_modulus"]
)
def test_its_training_tables_get_no_memory(name, n_rows, shared):
    table = pd.read_csv(
        shared / f"sources/inorganic/crabnet/mp_{name}.csv", keep_default_na=False
    ).sample(n_rows, random_state=0)
    assert not FormulaEncoder().fit(table["formula"], table["target"]).memory_


def test_a_pickle_carries_the_weights_and_a_clone_does_not(monkeypatch):
    expected = FormulaEncoder().transform(["MgO"])
    stored = pickle.dumps(FormulaEncoder())
    assert len(stored) < 900_000
    monkeypatch.setattr("skqspr.encoders._formulas._shipped", dict)
    assert_array_equal(pickle.loads(stored).transform(["MgO"]), expected)
    assert "_networks" not in vars(clone(pickle.loads(stored)))


def test_it_runs_without_torch_numba_or_rdkit():
    script = (
        "import sys, skqspr; skqspr.FormulaEncoder().transform(['NaCl']);"
        "assert not {'torch', 'numba', 'rdkit'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_second_opinion_is_the_network_without_memory():
    formulas = ["MgO", "Fe3Al"]
    both = frame(formulas, memory=True, second_opinion=True)
    first, second = (frame(formulas, memory=memory) for memory in (True, False))
    assert_allclose(both[first.columns], first)
    assert_allclose(both.filter(like="second_"), second.filter(like="estimated_"))
    alone = frame(formulas, memory=False, second_opinion=True)
    assert not alone.filter(like="second_").to_numpy().any()
