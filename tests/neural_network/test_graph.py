import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rdkit import Chem
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from skqspr import AssessedRegressor, GraphNetworkRegressor, RowError, chem
from skqspr.datasets import load_organic
from skqspr.neural_network._graph import _forward, _nodes

SMALL = {"width": 32, "depth": 2}
AWKWARD = [
    "C12C3C4C1C5C2C3C45",
    "c1ccc2c(c1)[nH]c1ccccc12",
    "O=c1cccc[nH]1",
    "C1CCCCCCCCCCC1.C1CCCCC1.C1CCCCC1",
    "CC(C)(C)c1cc(C)cc(C(C)(C)C)c1O",
    "C[N+](C)(C)CC(=O)[O-]",
    "[NH3]->[Pt](Cl)(Cl)<-[NH3]",
    "[Na+].[O-]S(=O)(=O)c1ccccc1",
    "OCC" * 100 + "c1ccccc1",
]


@pytest.fixture(scope="module")
def table():
    X, y = load_organic("surface_tension", return_X_y=True)
    return X.tolist(), y.to_numpy()


@pytest.fixture(scope="module")
def model(table):
    X, y = table
    return GraphNetworkRegressor(0, max_epochs=20, **SMALL).fit(X[:400], y[:400])


def test_it_learns(table, model):
    X, y = table
    assert model.score(X[400:], y[400:]) > 0.65
    assert model.loss_curve_[-1] < model.loss_curve_[0] / 3


@settings(max_examples=30)
@given(st.sampled_from(AWKWARD), st.integers(1, 1000), st.booleans(), st.booleans())
def test_any_order_of_atoms_gives_the_same_answer(model, smiles, seed, kekule, with_h):
    mol = Chem.MolFromSmiles(smiles)
    mol = Chem.AddHs(mol) if with_h else mol
    other = Chem.MolToRandomSmilesVect(mol, 1, seed, kekuleSmiles=kekule)[0]
    assert model.predict([other]) == model.predict([smiles]) == model.predict([mol])


@pytest.mark.parametrize(
    "spellings",
    [
        ["CS(C)=O", "C[S+](C)[O-]", "InChI=1S/C2H6OS/c1-4(2)3/h1-2H3"],
        ["CN(=O)=O", "C[N+]([O-])=O"],
        ["CN=[N+]=[N-]", "C[N-][N+]#N"],
        ["C[C@H](N)CC", "[2H]C([13CH3])(N)CC", "[CH3:1]C(N)CC"],
    ],
)
def test_other_notations_give_the_same_answer(model, spellings):
    assert len({model.predict([smiles]).item() for smiles in spellings}) == 1


def test_equivalent_atoms_are_one_node_and_rings_are_sized():
    nodes = _nodes.to_nodes(map(chem.read_molecule, ["Cc1ccc(C)cc1", "C1CC12CCCC2"]))
    assert sorted(nodes.copies[: nodes.first_nodes[1]]) == [2, 2, 4]
    rings = nodes.features[nodes.first_nodes[1] :, _nodes._RING : _nodes._RING_BONDS]
    assert (nodes.copies[nodes.first_nodes[1] :] @ rings).tolist()[:4] == [3, 0, 5, 0]


def test_an_answer_does_not_depend_on_the_other_rows(table, model):
    X = table[0]
    assert model.predict(X)[::-7] == pytest.approx(model.predict(X[::-7]), rel=1e-5)


def test_the_message_kernels_agree_with_autograd():
    import torch

    nodes = _nodes.to_nodes(map(chem.read_molecule, AWKWARD[:6]))
    rng = np.random.default_rng(0)
    values, upstream = rng.normal(size=(2, len(nodes.copies), 8)).astype("f4")
    gates = rng.normal(size=(2, _nodes.N_BOND_KINDS + 1, 8)).astype("f4")
    state, weights = (torch.tensor(a, requires_grad=True) for a in (values, gates))
    scaled = torch.nn.functional.rms_norm(state, [8], eps=1e-5)
    sent = scaled[nodes.neighbours] * weights[0, nodes.kinds] + weights[1, nodes.kinds]
    receivers = np.arange(len(values)).repeat(np.diff(nodes.first_bonds))
    heard = (scaled * weights[0, -1]).index_add(0, torch.tensor(receivers), sent.relu())
    heard.backward(torch.tensor(upstream))

    ours, factors = _forward.gather(values, gates, *nodes.bonds)
    found = _forward.gather_gradients(upstream, values, factors, gates, *nodes.bonds)
    expected = heard.detach(), state.grad, weights.grad
    for one, other in zip((ours, *found), expected, strict=True):
        np.testing.assert_allclose(one, other, atol=1e-4)


def test_several_targets_with_gaps(table):
    X = table[0]
    counts = chem.Molecules(X).counts.toarray()
    y = np.column_stack([counts[:, 5], 1e6 * counts[:, 7], np.full(len(X), 3.0)])
    gappy = np.where(np.random.default_rng(0).random(y.shape) < 0.5, np.nan, y)
    model = GraphNetworkRegressor(0, max_epochs=15, **SMALL).fit(X, pd.DataFrame(gappy))
    assert model.predict(X)[:, 2] == pytest.approx(3)
    assert model.score(X, np.where(np.isnan(gappy), y, np.nan)) > 0.9


def test_weightless_rows_change_nothing_and_a_seed_repeats(table):
    X, y = table
    model = GraphNetworkRegressor(0, max_epochs=1, **SMALL)
    plain = model.fit(X[:40], y[:40]).predict(X[:9])
    model.fit(X[:50], [*y[:40], *[1e9] * 10], sample_weight=np.arange(50) < 40)
    assert model.predict(X[:9]) == pytest.approx(plain, rel=1e-4)


def test_bad_input_is_named(model):
    with pytest.raises(RowError, match="row 2050: Cannot read 'C1C'"):
        model.predict(["C"] * 2050 + ["C1C"])
    with pytest.raises(RowError, match="row 1: Cannot read 'xyz'"):
        GraphNetworkRegressor().fit(["C", "xyz"], [1, 2])
    with pytest.raises(ValueError, match="y contains NaN"):
        GraphNetworkRegressor().fit(["C", "CC"], [1, np.nan])
    with pytest.raises(ValueError, match="Column 1 of y has no value"):
        GraphNetworkRegressor().fit(["C", "CC"], [[1, np.nan], [2, np.nan]])
    assert model.predict([]).shape == (0,)


def test_in_a_search_and_with_intervals(table):
    X, y = pd.DataFrame({"smiles": table[0]}), table[1]
    network = make_pipeline(GraphNetworkRegressor(0, **SMALL))
    grid = {"graphnetworkregressor__max_epochs": [1, 6]}
    best = GridSearchCV(network, grid, cv=2).fit(X, y).best_estimator_
    assert best[0].max_epochs == 6
    assessed = AssessedRegressor(best, cv=3, random_state=0).fit(X[:400], y[:400])
    low, high = assessed.predict_interval(X[400:]).T
    assert np.mean((low < y[400:]) & (y[400:] < high)) > 0.8
    reasons = assessed.assess(["CCCCCO", "C(Br)(I)" * 8, "C1"])["reason"]
    assert reasons[0] == ""
    assert "far from the training set" in reasons[1]
    assert "Cannot read" in reasons[2]


def test_it_predicts_without_torch(model):
    script = (
        "import pickle, sys; print(pickle.load(sys.stdin.buffer).predict(['CCO'])[0]);"
        "assert 'torch' not in sys.modules"
    )
    command = [sys.executable, "-c", script]
    output = subprocess.check_output(command, input=pickle.dumps(model))
    assert float(output) == model.predict(["CCO"])[0]
