"""CI runs this file under other versions of scikit-learn too."""

import pickle
import subprocess
import sys
import warnings
import zlib
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
import rdkit
from numpy.testing import assert_allclose
from sklearn.compose import make_column_transformer
from sklearn.exceptions import InconsistentVersionWarning
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import skqspr
from skqspr import ChangedAnswersWarning, _base, load_model
from skqspr.chem import _rdkit

STORED = Path(__file__).parent / "stored"
CURRENT = sorted((STORED / f"format_{_base.FORMAT_VERSION}").glob("*.joblib"))
ALCOHOLS = ["C" * n + "O" for n in range(1, 13)]


def check_answers(model, rows, answers):
    rows = pd.DataFrame(rows) if isinstance(rows, dict) else rows
    assert answers
    for method, expected in answers.items():
        found = getattr(model, method)(rows)
        if method == "assess":
            assert found["reason"].tolist() == expected
        else:
            assert_allclose(
                found, expected, rtol=1e-5, atol=1e-6 * np.abs(expected).max()
            )


@pytest.mark.parametrize(
    "path", sorted(STORED.glob("*/*.joblib")), ids=lambda p: f"{p.parent.name}-{p.stem}"
)
def test_stored_models_give_their_answers(path, tmp_path):
    with warnings.catch_warnings(action="error"):
        # Only a learner that the user brought may still belong to another version.
        if path.stem.startswith(("own_", "AssessedRegressor")):
            warnings.simplefilter("ignore", InconsistentVersionWarning)
        try:
            stored = load_model(path)
        except ChangedAnswersWarning as warning:
            assert "RDKit was" in str(warning)
            pytest.xfail("This RDKit computes a descriptor differently, as we warn.")
        check_answers(*stored)
        joblib.dump(stored, tmp_path / "again.joblib")
        check_answers(*load_model(tmp_path / "again.joblib"))


def test_every_estimator_is_stored():
    public = {name: getattr(skqspr, name) for name in skqspr.__all__}
    estimators = {name for name, kind in public.items() if hasattr(kind, "fit")}
    assert estimators <= {path.stem for path in CURRENT}


def test_a_newer_format_is_refused(monkeypatch):
    with monkeypatch.context() as future:
        future.setattr(_base, "FORMAT_VERSION", 99)
        data = pickle.dumps(skqspr.FCBNRegressor())
    with pytest.raises(ValueError, match=r"format 99.*Upgrade skqspr"):
        pickle.loads(data)


@pytest.fixture
def stored(tmp_path):
    model = make_pipeline(skqspr.RDKitTransformer(), Ridge())
    model = skqspr.AssessedRegressor(model).fit(ALCOHOLS, np.arange(12) + 1234.5)
    joblib.dump(model, tmp_path / "m.joblib", compress=True)
    return tmp_path / "m.joblib"


def test_a_model_holds_no_training_structure_and_no_compiled_tree(stored):
    content = zlib.decompress(stored.read_bytes())
    assert ALCOHOLS[-1].encode() not in content
    assert b"sklearn.tree" not in content


@pytest.mark.parametrize("load", [load_model, joblib.load])
def test_an_upgrade_that_changes_answers_is_named(stored, monkeypatch, load):
    monkeypatch.setattr(rdkit, "__version__", "2099.01")
    with warnings.catch_warnings(action="error"):
        load(stored)
    monkeypatch.setitem(_rdkit._CALLS, "TPSA", lambda mol: 1.0)
    with pytest.warns(
        ChangedAnswersWarning, match="RDKit was .* now 2099.01"
    ) as caught:
        model = load(stored)
    assert len({str(warning.message) for warning in caught}) == 1
    joblib.dump(model, stored)  # Storing it again does not make it right.
    with pytest.warns(ChangedAnswersWarning):
        load(stored)


def test_a_change_in_the_users_learner_is_named(stored, monkeypatch):
    monkeypatch.setattr(Ridge, "predict", lambda self, X: np.zeros(len(X)))
    with pytest.warns(ChangedAnswersWarning, match="scikit-learn"):
        load_model(stored)


def test_a_model_with_the_users_own_encoder_has_probes_too(tmp_path, monkeypatch):
    table = pd.DataFrame({"smiles": ALCOHOLS, "way": ["cast", "rolled"] * 6})
    columns = make_column_transformer(
        (skqspr.MMCITransformer(), "smiles"), (OneHotEncoder(), ["way"])
    )
    model = skqspr.AssessedRegressor(make_pipeline(columns, Ridge()))
    joblib.dump(model.fit(table, range(12)), tmp_path / "m.joblib")
    monkeypatch.setattr(Ridge, "predict", lambda self, X: np.zeros(len(X)))
    with pytest.warns(ChangedAnswersWarning, match="scikit-learn"):
        load_model(tmp_path / "m.joblib")


SCRIPT = """
import sys, pandas, skqspr
assert not {"torch", "rdkit", "numba", "matplotlib"} & set(sys.modules)
for path in sys.argv[1:]:
    model, rows, answers = skqspr.load_model(path)
    rows = pandas.DataFrame(rows) if isinstance(rows, dict) else rows
    [getattr(model, method)(rows) for method in answers]
assert "torch" not in sys.modules
"""


def test_a_new_process_predicts_without_torch():
    subprocess.run([sys.executable, "-c", SCRIPT, *CURRENT], check=True)
