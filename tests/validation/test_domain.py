import numpy as np
import pandas as pd
import polars
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn.compose import ColumnTransformer
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.pipeline import make_pipeline

from skqspr import AssessedRegressor, ElementCountTransformer, MMCITransformer
from skqspr.pipelines import with_measured_columns
from skqspr.validation import ApplicabilityDomain

MOLECULES = ["C" * n + end for n in range(2, 14) for end in ("", "O", "N", "Cl")]


def assessed(model):
    return AssessedRegressor(model, random_state=0, error_model=Ridge())


def test_it_works_alone_and_knows_its_neighbours():
    X, new = np.split(
        np.random.default_rng(0).normal(size=(1200, 4)) * [1, 9, 1, 1], [200]
    )
    domain = ApplicabilityDomain(random_state=0).fit(X)
    assert 0.94 < domain.predict(new).mean() < 1
    assert domain.reasons([[9, 0, 0, 0]])[0].startswith("far from")
    expected = cdist(new, X, "seuclidean", V=X.var(axis=0))
    distances, rows = domain.neighbours(new, 2)
    assert (rows == expected.argsort(axis=1)[:, :2]).all()
    assert_allclose(distances[:, 0], expected.min(axis=1), rtol=1e-5)


@pytest.mark.parametrize(
    ("smiles", "reason"),
    [
        ("CCN(CC)CC.Cl", "it is a salt"),
        ("CCO.O", "it is a mixture"),
        ("CCCCCC.CCCCCC", "it is a mixture"),
        ("CCCC[NH3+]", "it is an ion"),
        ("C", "smaller in size than any training molecule (2 to 14 heavy atoms)"),
        ("C" * 15, "larger in size"),
    ],
)
def test_forms_and_sizes_that_training_lacks(smiles, reason):
    model = assessed(make_pipeline(MMCITransformer(), Ridge()))
    y = list(map(len, MOLECULES))
    assert reason in model.fit(MOLECULES, y).assess([smiles])["reason"][0]
    model.fit([*MOLECULES, smiles, "C" + smiles], [*y, 5, 5])
    assert reason[:14] not in model.assess([smiles])["reason"][0]


@pytest.mark.parametrize("frame", [pd.DataFrame, polars.DataFrame])
@pytest.mark.parametrize("is_ours", [True, False])
def test_a_condition_beyond_its_training_range(frame, is_ours):
    formulas = [f"Fe{n}Ni{40 - n}" for n in range(1, 40)] * 3
    X = frame(
        {"id": range(117), "f": formulas, "T": [10] * 39 + [300] * 39 + [1200] * 39}
    )
    model = make_pipeline(ElementCountTransformer(), Ridge())
    parts = [("f", model[0], "f"), ("T", "passthrough", ["T"])]
    theirs = make_pipeline(ColumnTransformer(parts), Ridge())
    model = assessed(with_measured_columns(model, "f", ["T"]) if is_ours else theirs)
    model.fit(X, np.arange(117) % 39)
    new = frame({"id": [999] * 3, "f": ["Fe20Ni20"] * 3, "T": [300, 2000, -200]})
    inside, hot, cold = model.assess(new)["reason"]
    assert inside == ""
    assert "column 'T' is outside the training range (10 to 1200)" in hot
    assert "column 'T'" in cold


def test_a_prediction_beyond_the_training_targets():
    t = np.linspace(0, 1, 60)
    X = np.column_stack([t, np.random.default_rng(0).normal(1 - t, 0.05)])
    model = assessed(LinearRegression()).fit(X, X.sum(axis=1))
    assert "the prediction is outside" in model.assess([[0.9, 0.9]])["reason"][0]


def test_many_columns_leave_ordinary_rows_inside():
    X = np.random.default_rng(0).normal(size=(600, 80))
    model = assessed(Ridge()).fit(X[:150], X[:150, 0])
    assert model.assess(X[150:])["in_domain"].mean() > 0.85


def test_an_unseen_category_or_gap_is_outside():
    X = pd.DataFrame({"f": [f"Fe{n}Ni{61 - n}" for n in range(1, 61)], "T": 1.0})
    X = X.assign(way=["cast", "rolled"] * 30, lot=[1, 3] * 30, size=[2, 2, None] * 20)
    model = make_pipeline(ElementCountTransformer(), Ridge())
    model = with_measured_columns(model, "f", ["T", "size"], ["way", "lot"], True)
    model = assessed(model).fit(X, range(60))
    changes = [
        {"way": " CAST", "size": None},
        {"way": "forged"},
        {"way": None},
        {"lot": 2},
        {"T": None},
    ]
    new = pd.DataFrame([dict(X.iloc[30]) | change for change in changes])
    assert model.assess(new)["reason"].str.split(";").str[0].tolist() == [
        "",
        "'forged' in column 'way' is unseen in training",
        "column 'way' is empty, as it never was in training",
        "'2' in column 'lot' is unseen in training",
        "column 'T' is empty, as it never was in training",
    ]
