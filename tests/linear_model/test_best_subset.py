import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GroupKFold, KFold, LeaveOneOut, cross_val_predict
from sklearn.utils.estimator_checks import parametrize_with_checks

from skqspr.linear_model import BestSubsetRegressor, ToplissCostelloWarning, _auto

pytestmark = pytest.mark.filterwarnings("ignore:The (Topliss|equation has)")


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(5, 2, size=(40, 12)), columns=list("abcdefghijkl"))
    y = 10 + 3 * X["b"] - 2 * X["e"] + X["k"] + 0.2 * rng.normal(size=40)
    return X, y.rename("Tb")


@parametrize_with_checks([BestSubsetRegressor(), BestSubsetRegressor("auto")])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_statistics_match_the_textbook(table):
    X, y = table
    model = BestSubsetRegressor(3).fit(X, y)
    chosen = X[["b", "e", "k"]]
    plain = LinearRegression().fit(chosen, y)
    rss = np.square(y - plain.predict(chosen)).sum()
    design = np.column_stack([np.ones(40), chosen])
    errors = np.sqrt(np.linalg.inv(design.T @ design).diagonal() * rss / 36)
    left_out = cross_val_predict(LinearRegression(), chosen, y, cv=LeaveOneOut())

    np.testing.assert_allclose(model.predict(X), plain.predict(chosen))
    np.testing.assert_allclose(model.coef_[[1, 4, 10]], plain.coef_)
    np.testing.assert_allclose(model.coef_errors_[[1, 4, 10]], errors[1:])
    assert np.count_nonzero(model.coef_) == np.count_nonzero(model.coef_errors_) == 3
    assert model.intercept_error_ == pytest.approx(errors[0])
    assert model.s_ == pytest.approx(np.sqrt(rss / 36))
    assert model.r2_ == pytest.approx(plain.score(chosen, y), abs=1e-12)
    assert 1 - model.q2_ == pytest.approx(np.mean((y - left_out) ** 2) / np.var(y))
    best = model.subsets_.iloc[0].tolist()
    assert best == [("b", "e", "k"), pytest.approx(rss), model.r2_, model.q2_]


def test_equation_and_selection_keep_the_names(table):
    X, _ = table
    y = (10 + 3 * X["b"] - 0.25 * X["e"]).rename("Tb")
    model = BestSubsetRegressor(2).set_output(transform="pandas").fit(X, y)
    assert model.equation() == "Tb = 10 + 3 b - 0.25 e"
    pd.testing.assert_frame_equal(model.transform(X), X[["b", "e"]])


def test_include_takes_names_and_wins_over_an_earlier_copy(table):
    X, y = table
    model = BestSubsetRegressor(4, include=["copy"]).fit(X.assign(copy=X["a"]), y)
    assert model.get_feature_names_out().tolist() == ["b", "e", "k", "copy"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"include": ["z"]}, "'z', which is neither"),
        ({"include": [99]}, "99, which is neither"),
        ({"include": "a"}, "must be a list"),
        ({"include": ["flat"]}, "'flat', which is constant"),
        ({"include": ["a", "b", "sum"]}, "depend on one another"),
        ({"include": ["a", "b"], "n_terms": 1}, "too many"),
        ({"n_terms": 0}, "n_terms must be"),
        ({"n_terms": "all"}, "n_terms must be"),
        ({"n_best": 0}, "n_best"),
    ],
)
def test_bad_settings_are_explained(table, settings, message):
    X, y = table
    with pytest.raises((ValueError, TypeError), match=message):
        BestSubsetRegressor(**settings).fit(X.assign(flat=1, sum=X["a"] + X["b"]), y)


def test_too_many_columns_are_refused():
    X = np.random.default_rng(0).normal(size=(8, 5001))
    with pytest.raises(ValueError, match="at most 5,000"):
        BestSubsetRegressor(1).fit(X, X[:, 0])


def test_fewer_terms_where_the_table_has_no_more(table):
    X, y = table
    X = X[["b", "e"]].assign(sum=X["b"] + X["e"], flat=2.0)
    with pytest.warns(UserWarning, match="2 terms, not 5"):
        assert BestSubsetRegressor().fit(X, y).n_terms_ == 2
    only_flat = BestSubsetRegressor().fit(X[["flat"]], y)
    np.testing.assert_allclose(only_flat.predict(X[["flat"]]), y.mean())


def test_constant_target(table):
    X, _ = table
    model = BestSubsetRegressor().fit(X, np.full(40, 0.1))
    np.testing.assert_allclose(model.predict(X), 0.1)


def test_topliss_costello_rule(table):
    X, y = table
    with pytest.warns(ToplissCostelloWarning, match="40 rows for 9 terms"):
        BestSubsetRegressor(9).fit(X, y)
    with pytest.warns(ToplissCostelloWarning, match=r"r² of 0\.[0-6]"):
        BestSubsetRegressor(1).fit(X.drop(columns="b"), y)
    with warnings.catch_warnings(action="error"):
        BestSubsetRegressor(8).fit(X, y)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_auto_finds_the_true_terms_and_few_others(table, n_jobs):
    X, y = table
    model = BestSubsetRegressor("auto", n_jobs=n_jobs).fit(X, y)
    assert {"b", "e", "k"} <= set(model.get_feature_names_out())
    assert model.n_terms_ <= 4
    assert model.fit(X, X["b"] - X["e"]).n_terms_ == 2


@pytest.mark.parametrize("groups", [None, np.arange(40) // 4])
def test_auto_repeats_the_search_in_each_fold(table, groups):
    X, y = table
    results = BestSubsetRegressor("auto", max_terms=5).fit(X, y, groups).cv_results_
    cv = KFold(shuffle=True, random_state=0) if groups is None else GroupKFold()
    assert results["n_terms"].tolist() == [1, 2, 3, 4, 5]
    for k, rmse in zip(results["n_terms"], results["rmse"], strict=True):
        guess = cross_val_predict(BestSubsetRegressor(k), X, y, groups=groups, cv=cv)
        assert rmse == pytest.approx(np.sqrt(np.mean((y - guess) ** 2)))


def test_auto_keeps_five_rows_a_term(table):
    X, y = table
    assert BestSubsetRegressor("auto").fit(X[:14], y[:14]).n_terms_ <= 2


def test_auto_stops_where_the_search_gets_slow(monkeypatch):
    monkeypatch.setattr(_auto, "_QUICK_WORK", 1e5)
    X = np.random.default_rng(0).normal(size=(80, 200))
    y = X[:, :4] @ [8, 4, 2, 1]
    assert BestSubsetRegressor("auto").fit(X, y).n_terms_ == 3
    assert BestSubsetRegressor("auto", max_terms=4).fit(X, y).n_terms_ == 4
