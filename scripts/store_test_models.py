"""Store a small pickle of each estimator under tests/stored, once for each format.

The tests open every stored format. Never rewrite one that has been released.
"""

from pathlib import Path

import joblib
import numpy as np
import sklearn
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline

import skqspr
from skqspr._base import FORMAT_VERSION

FOLDER = Path(__file__).parents[1] / "tests" / "stored" / f"format_{FORMAT_VERSION}"


def fitted_models():
    """Yield each estimator, fitted on made-up values, and rows to ask it about."""
    rng = np.random.default_rng(0)
    X = rng.random((24, 3))
    y = X @ [3, -2, 1] + X[:, 0] ** 2
    formulas = [
        f"{m}{a}{n}" for m in ("Na", "Fe", "Si") for a in "OFSN" for n in (2, 3)
    ]
    smiles = ["CCO", "c1ccccc1Cl", "CC(=O)[O-].[Na+]"]
    net = skqspr.FCBNRegressor((4,), max_epochs=5, n_nets=2, random_state=0)
    search = skqspr.MLPSearchRegressor(6, 3, random_state=0)
    roles = make_pipeline(skqspr.CompositionTransformer(), Ridge())
    for model, rows in [
        (skqspr.ElectronConfigTransformer(normalize=True), formulas),
        (skqspr.ElementCountTransformer(), formulas),
        (skqspr.CompositionTransformer(), formulas),
        (skqspr.FormulaEncoder(), formulas),
        (skqspr.MMCITransformer(mci=True), smiles),
        (skqspr.RDKitTransformer(), smiles),
        (skqspr.MorganTransformer(n_columns=64), smiles),
        (skqspr.GraphNetworkRegressor(0, width=8, max_epochs=2), smiles),
        (skqspr.RandomVariables(3, random_state=0), X),
        (skqspr.MeasuredColumns(), X),
        (net, X),
        (skqspr.FCBNRegressorCV(net, {"alpha": [0.1, 1]}, cv=2), X),
        (skqspr.BestSubsetRegressor(2), X),
        (search, X),
        (skqspr.SubsetMLPRegressor(2, random_state=0, mlp_search=search), X),
        (skqspr.ConsensusRegressor(0), X),
        (
            skqspr.AssessedRegressor(roles, random_state=0, error_model=Ridge()),
            formulas,
        ),
    ]:
        yield model.fit(rows, y[: len(rows)]), rows[:5]
    yield skqspr.ConsensusClassifier(0).fit(X, y > 1), X[:5]
    yield skqspr.load_pretrained("melting_point"), formulas[:5]


if __name__ == "__main__":
    FOLDER.mkdir(parents=True)
    (FOLDER / "scikit-learn.txt").write_text(f"{sklearn.__version__}\n")
    for model, rows in fitted_models():
        methods = [
            m
            for m in ("transform", "predict", "predict_proba", "predict_interval")
            if hasattr(model, m)
        ]
        answers = {method: getattr(model, method)(rows) for method in methods}
        path = FOLDER / f"{type(model).__name__}.joblib"
        joblib.dump((model, rows, answers), path, compress=9)
