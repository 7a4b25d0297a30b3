"""Store a small pickle of each estimator under tests/stored, once for each format.

The tests open every stored format. Never rewrite one that has been released.
"""

import subprocess
import sys
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import joblib
import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline

import skqspr
from skqspr._base import FORMAT_VERSION

FOLDER = Path(__file__).parents[1] / "tests" / "stored" / f"format_{FORMAT_VERSION}"
METHODS = "transform", "predict", "predict_proba", "predict_interval"
FORMULAS = [f"{m}{a}{n}" for m in ("Na", "Fe", "Si") for a in "OFSN" for n in (2, 3)]
SMILES = ["C" * n + end for n in range(1, 9) for end in ("O", "N.Cl", "c1ccccc1")]
NUMBERS = np.random.default_rng(0).random((24, 3))
TARGET = NUMBERS @ [3, -2, 1] + NUMBERS[:, 0] ** 2


def estimators():
    """Yield each estimator, fitted on made-up values, and rows to ask it about."""
    net = skqspr.FCBNRegressor((4,), max_epochs=5, n_nets=2, random_state=0)
    search = skqspr.MLPSearchRegressor(6, 3, random_state=0)
    roles = make_pipeline(skqspr.CompositionTransformer(), Ridge())
    classifier = skqspr.ConsensusClassifier(0, effort=0.2)
    for model, rows in [
        (skqspr.ElectronConfigTransformer(normalize=True), FORMULAS),
        (skqspr.ElementCountTransformer(), FORMULAS),
        (skqspr.CompositionTransformer(), FORMULAS),
        (skqspr.FormulaEncoder(), FORMULAS),
        (skqspr.MMCITransformer(mci=True), SMILES),
        (skqspr.RDKitTransformer(), SMILES),
        (skqspr.MoleculeEncoder(), SMILES),
        (skqspr.MorganTransformer(n_columns=64), SMILES),
        (skqspr.GraphNetworkRegressor(0, width=8, max_epochs=2), SMILES),
        (skqspr.RandomVariables(3, random_state=0), NUMBERS),
        (skqspr.MeasuredColumns(), NUMBERS),
        (net, NUMBERS),
        (skqspr.FCBNRegressorCV(net, {"alpha": [0.1, 1]}, cv=2), NUMBERS),
        (skqspr.BestSubsetRegressor(2), NUMBERS),
        (search, NUMBERS),
        (skqspr.SubsetMLPRegressor(2, random_state=0, mlp_search=search), NUMBERS),
        (skqspr.ConsensusRegressor(0), NUMBERS),
        (skqspr.AssessedRegressor(roles, random_state=0), FORMULAS),
        (classifier, NUMBERS),
        (skqspr.AssessedClassifier(classifier, random_state=0), NUMBERS),
    ]:
        y = TARGET > 1 if is_classifier(model) else TARGET
        yield type(model).__name__, model.fit(rows, y), rows[:5]
    yield "shipped_formula", skqspr.load_pretrained("solubility"), FORMULAS[:5]
    yield "shipped_smiles", skqspr.load_pretrained("viscosity"), SMILES[:5]


def from_the_command():
    """Yield the models that `skqspr fit` stores."""
    conditions = {"T": [25, 400, np.nan] * 8, "way": ["cast", "rolled"] * 12}
    for name, columns, options in [
        ("formula", {"formula": FORMULAS}, "--min -5"),
        (
            "smiles",
            {"smiles": SMILES, **conditions},
            "--features T --categories way --allow-gaps",
        ),
    ]:
        with TemporaryDirectory() as folder:
            pd.DataFrame(columns).assign(y=TARGET).to_csv(
                f"{folder}/t.csv", index=False
            )
            command = f"-m skqspr fit t.csv --target y -o m.joblib {options}".split()
            subprocess.run([sys.executable, *command], cwd=folder, check=True)
            model = skqspr.load_model(f"{folder}/m.joblib")
        # Lists, unlike a DataFrame, open under any pandas.
        rows = {heading: cells[:5] for heading, cells in columns.items()}
        yield f"command_{name}", model, rows if len(rows) > 1 else rows[name]


if __name__ == "__main__":
    FOLDER.mkdir(parents=True)
    for name, model, rows in chain(estimators(), from_the_command()):
        X = pd.DataFrame(rows) if isinstance(rows, dict) else rows
        answers = {m: getattr(model, m)(X) for m in METHODS if hasattr(model, m)}
        if hasattr(model, "assess"):
            answers["assess"] = model.assess(X)["reason"].tolist()
        joblib.dump((model, rows, answers), FOLDER / f"{name}.joblib", compress=9)
