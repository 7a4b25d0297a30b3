import pickle

import numpy as np
import pandas as pd
import pytest

from skqspr import (
    MoleculeEncoder,
    MorganTransformer,
    RDKitTransformer,
    make_smiles_model,
)
from skqspr.datasets import load_organic
from skqspr.encoders import _molecules
from skqspr.pipelines import with_measured_columns

SMILES = ["CCO", "c1ccccc1[N+](=O)[O-]", "CC(=O)[O-].[Na+]", "*CC(*)C"]


def test_columns_are_named_and_in_their_blocks():
    encoder = MoleculeEncoder(spectral=True).set_output(transform="pandas")
    table = encoder.transform(SMILES)
    rdkit = RDKitTransformer(spectral=True, allow_gaps=True, polymers=True)
    for part in rdkit, MorganTransformer():
        expected = part.set_output(transform="pandas").transform(SMILES)
        pd.testing.assert_frame_equal(table[expected.columns], expected)
    assert sum(width for _, width in encoder.blocks) == table.shape[1] - 9
    assert table["estimated_boiling_point"][1] > table["estimated_boiling_point"][0]


def test_a_pickle_carries_the_weights(monkeypatch):
    stored, expected = (
        pickle.dumps(MoleculeEncoder()),
        MoleculeEncoder().transform(SMILES),
    )
    monkeypatch.delattr(_molecules, "_shipped")
    np.testing.assert_array_equal(pickle.loads(stored).transform(SMILES), expected)


def test_only_bad_rows():
    with pytest.warns(UserWarning, match="row 0"):
        assert np.isnan(MoleculeEncoder(on_error="nan").transform(["C1"])).all()


def test_it_knows_its_training_compounds_no_better_than_others():
    table = load_organic("refractive_index")
    X, y, test = table.data[:1500], table.target[:1500], table.test[:1500]
    described = MoleculeEncoder().set_output(transform="pandas").transform(X)
    estimates = described["estimated_refractive_index"]
    errors = np.abs(np.polyval(np.polyfit(estimates, y, 1), estimates) - y)
    assert 0.9 * errors[test].median() < errors[~test].median() < 0.006


def test_known_and_new_compounds_share_the_hidden_axes():
    # The tables have the shorter of these alcohols, so several members take turns.
    encoder = MoleculeEncoder().set_output(transform="pandas")
    table = encoder.transform(["C" * n + "O" for n in range(8, 40)]).filter(
        like="hidden"
    )
    steps = np.abs(np.diff(table, axis=0))[:, :8]
    assert 0 < steps.mean() < 0.3  # An axis has a deviation of 1 over all chemistry.


def test_the_default_model_learns_from_few_rows_beside_a_measured_column():
    X, y = load_organic("viscosity", return_X_y=True)
    extra = np.random.default_rng(0).random(len(y))
    table, y = pd.DataFrame({"smiles": X, "extra": extra}), y + extra
    model = with_measured_columns(make_smiles_model(0), "smiles", ["extra"])
    assert model.fit(table[:80], y[:80]).score(table[80:200], y[80:200]) > 0.7
