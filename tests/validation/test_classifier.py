import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from skqspr import AssessedClassifier, ElementCountTransformer, RowError


@parametrize_with_checks([AssessedClassifier(LogisticRegression(tol=1e-12), 0.5, 2)])
def test_sklearn_checks(estimator, check):
    check(estimator)


def phases(n, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 3))
    return X, np.array(["bcc", "fcc", "hcp"])[rng.normal(X).argmax(axis=1)]


@pytest.mark.parametrize("level", [0.8, 0.95])
def test_sets_hold_the_truth_as_often_as_asked(level):
    model = AssessedClassifier(LogisticRegression(), level, random_state=0)
    X, y = phases(3000, seed=1)
    table = model.fit(*phases(900)).assess(X)
    covered = [
        truth in found for truth, found in zip(y, table["candidates"], strict=True)
    ]
    assert np.mean(covered) == pytest.approx(level, abs=0.03)
    assert (table["candidates"].str[0] == model.predict(X)).all()
    assert_allclose(table["probability"], model.predict_proba(X).max(axis=1))


@pytest.mark.filterwarnings("ignore:Number of classes in training fold")
def test_a_class_that_a_fold_never_saw_has_no_chance_there():
    X, y = phases(60)
    y[0] = "amo"
    model = AssessedClassifier(LogisticRegression(), cv=KFold(3)).fit(X, y)
    expected = cross_val_predict(
        model.estimator, X, y, cv=KFold(3), method="predict_proba"
    )
    assert_allclose(model.out_of_fold_, expected)


def test_copies_the_domain_and_bad_rows_are_as_for_numbers():
    X = [f"Fe{n * k}B{(50 - n) * k}" for n in range(1, 41) for k in (1, 2)]
    y = np.arange(80) // 2 % 2
    model = make_pipeline(ElementCountTransformer(True), KNeighborsClassifier(1))
    model = AssessedClassifier(model, random_state=0).fit(X, y)
    assert (model.out_of_fold_.argmax(axis=1) == y).mean() < 0.5
    table = model.assess(pd.Series(["Fe2B48", "FeNi", "fe"], list("abc")))
    assert list(table) == [
        "prediction",
        "probability",
        "candidates",
        "in_domain",
        "reason",
    ]
    assert table["prediction"].tolist()[::2] == [1, None]
    assert table["candidates"]["c"] == ()
    assert table["reason"].str[:12].tolist() == ["", "Ni is unseen", "Cannot read "]
    assert model.assess(["?"])["prediction"].isna().all()
    with pytest.raises(RowError, match="row 0"):
        model.predict(["fe"])


def test_a_regressor_or_a_missing_class_is_refused():
    X, y = phases(30)
    with pytest.raises(TypeError, match="AssessedRegressor"):
        AssessedClassifier(Ridge()).fit(X, y)
    with pytest.raises(RowError, match="row 29: The class is missing"):
        AssessedClassifier(LogisticRegression()).fit(X, [*y[1:], None])


@pytest.mark.parametrize("dtype", ["Int64", "boolean", "object", "category"])
def test_classes_keep_their_type(dtype):
    x = np.arange(40.0)
    y = pd.Series((x > 20) * 1).astype(dtype)
    model = AssessedClassifier(LogisticRegression()).fit(x[:, None], y)
    assert repr(model.predict([[0], [39]]).tolist()) == repr(y[[0, 39]].tolist())


def test_a_gap_in_a_list_of_words_is_no_class():
    with pytest.raises(RowError, match="row 1: The class is missing"):
        AssessedClassifier(LogisticRegression()).fit(np.eye(12), ["a", np.nan, "b"] * 4)
