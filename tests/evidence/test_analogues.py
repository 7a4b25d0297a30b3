import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline

from skqspr import (
    AssessedClassifier,
    AssessedRegressor,
    ElementCountTransformer,
    MMCITransformer,
    RowError,
)
from skqspr.datasets import load_solvents
from skqspr.evidence import analogues
from skqspr.pipelines import with_measured_columns

SOLVENTS = load_solvents("d")
SMILES, Y = SOLVENTS.data.smiles, SOLVENTS.target
SALTS = [m + x for m in ("Li", "Na", "K", "Cu", "Ag") for x in ("F", "Cl", "Br")]


@pytest.fixture(scope="module")
def model():
    pipeline = make_pipeline(MMCITransformer(), Ridge())
    return AssessedRegressor(pipeline, random_state=0).fit(SMILES, Y)


def test_a_molecule_finds_itself_however_it_is_written(model):
    found = analogues(model, ["OCC", "C1=CC=CC=C1"], (SMILES, Y), n=3)
    assert found["row"].tolist() == [0, 0, 0, 1, 1, 1]
    assert found["similarity"][[0, 3]].tolist() == [1, 1]
    assert found["structure"][0] == "CCO"
    rows = found["training_row"]
    assert found["measured"].tolist() == Y[rows].tolist()
    assert found["held_out"].tolist() == model.out_of_fold_[rows].tolist()


def test_similarity_is_the_tanimoto_index_of_counts():
    X, y = ["CCC", "CC", "CO"], [1, 2, 3]
    plain = make_pipeline(MMCITransformer(), Ridge()).fit(X, y)
    found = analogues(plain, ["CC"], (X, y), n=10)
    # Ethane has two CH3 and one bond. Methanol has CH3, OH and another bond; propane
    # has two CH3, CH2, and three larger environments.
    assert found["similarity"].tolist() == pytest.approx([1, 2 / 7, 1 / 5])
    assert found["held_out"].isna().all()


@pytest.mark.parametrize(
    "table",
    [(SMILES[::-1], Y[::-1]), (SMILES[1:], Y[1:]), (SMILES, Y.mask(Y.index == 3, 1))],
)
def test_another_table_is_refused(model, table):
    with pytest.raises(ValueError, match="not those that the model was fitted on"):
        analogues(model, ["CCO"], table)


def test_mistakes(model):
    with pytest.raises(ValueError, match=r"training=\(X, y\)"):
        analogues(model, ["CCO"])
    with pytest.raises(RowError, match=r"row 1.*ring 1"):
        analogues(model, ["CCO", "C1CC"], (SMILES, Y))
    assert analogues(model, [], (SMILES, Y)).empty


def test_measured_columns_categories_and_names():
    rows = [(s, t, p) for s in SALTS for t in (20, 80) for p in ("cast", "spun")]
    X = pd.DataFrame(rows, columns=["formula", "T", "process"])
    X["Name"], y = [f"sample {i}" for i in X.index], np.arange(len(X))
    inner = make_pipeline(ElementCountTransformer(), Ridge())
    inner = with_measured_columns(inner, "formula", ["T"], ["process"])
    model = AssessedRegressor(inner, random_state=0).fit(X, y)
    new = pd.DataFrame({"formula": ["BrK"], "T": [65], "process": ["Spun"]})
    best = analogues(model, new, (X, y)).iloc[0]
    row = rows.index(("KBr", 80, "spun"))
    assert (best["training_row"], best["name"]) == (row, f"sample {row}")
    assert best["similarity"] == pytest.approx((1 + (0.75 + 1) / 2) / 2)


def test_a_classifier_gives_classes():
    y = ["fluoride" if "F" in salt else "other" for salt in SALTS]
    inner = make_pipeline(ElementCountTransformer(), LogisticRegression(C=100))
    model = AssessedClassifier(inner, random_state=0).fit(SALTS, y)
    best = analogues(model, ["RbF"], (SALTS, y)).iloc[0]
    assert best[["structure", "measured", "held_out"]].tolist() == ["KF", *y[:1] * 2]
