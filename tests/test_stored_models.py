import pickle
import subprocess
import sys
import warnings
import zlib
from pathlib import Path

import joblib
import pytest
import sklearn
from numpy.testing import assert_allclose
from sklearn.exceptions import InconsistentVersionWarning

import skqspr
from skqspr import _base

STORED = Path(__file__).parent / "stored"
CURRENT = sorted((STORED / "format_1").glob("*.joblib"))


def needs_another_sklearn(path):
    """scikit-learn's compiled trees open only in the version that stored them."""
    stored = (path.parent / "scikit-learn.txt").read_text().strip()
    has_trees = b"sklearn.tree" in zlib.decompress(path.read_bytes())
    return has_trees and stored != sklearn.__version__


@pytest.mark.parametrize(
    "path", sorted(STORED.glob("*/*.joblib")), ids=lambda p: f"{p.parent.name}-{p.stem}"
)
def test_stored_models_give_their_answers(path):
    if needs_another_sklearn(path):
        pytest.skip("holds trees of another scikit-learn")
    with warnings.catch_warnings(action="ignore", category=InconsistentVersionWarning):
        model, rows, answers = joblib.load(path)
    assert answers
    for method, expected in answers.items():
        assert_allclose(getattr(model, method)(rows), expected, rtol=1e-6, atol=1e-9)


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


SCRIPT = """
import sys, joblib, numpy, skqspr
assert not {"torch", "rdkit", "numba", "matplotlib"} & set(sys.modules)
*stored, fresh = sys.argv[1:]
for path in stored:
    model, rows, answers = joblib.load(path)
    [getattr(model, method)(rows) for method in answers]
model, rows, expected = joblib.load(fresh)
assert numpy.array_equal(model.predict(rows), expected)
assert "torch" not in sys.modules
"""


def test_a_new_process_predicts_the_same_without_torch(tmp_path):
    rows = ["NaCl", "KBr", "MgO"]
    model = skqspr.make_electron_config_model("solubility").fit(rows, [1, 2, 3])
    joblib.dump((model, rows, model.predict(rows)), tmp_path / "m.joblib")
    stored = [path for path in CURRENT if not needs_another_sklearn(path)]
    subprocess.run(
        [sys.executable, "-c", SCRIPT, *stored, tmp_path / "m.joblib"], check=True
    )
