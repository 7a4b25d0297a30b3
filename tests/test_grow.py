import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.datasets import make_friedman1
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.preprocessing import scale

from skqspr._grow import grow_forest


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(1, 80), st.integers(1, 70), st.sampled_from([0.02, 0.5]))
def test_each_leaf_is_the_weighted_mean_of_equal_rows(n_rows, width, density):
    rng = np.random.default_rng(n_rows)
    X = (rng.random((n_rows, width)) < density) * 1.0
    y, weight = rng.normal(size=n_rows), rng.uniform(0.5, 2, n_rows)
    forest, _ = grow_forest(X, y, weight, 9, rng)
    equal = (X[:, None] == X).all(axis=2) * weight
    assert_allclose(forest.votes(X) - equal @ y / equal.sum(axis=1), 0, atol=1e-3)


def test_errors_and_importances_match_scikit_learn():
    X, y = map(scale, make_friedman1(900, 32, random_state=0))
    theirs = ExtraTreesRegressor(100, max_features=8, random_state=0)
    theirs.fit(X[:400], y[:400])
    ours, gains = grow_forest(
        X[:400], y[:400], np.ones(400), 400, np.random.default_rng(0)
    )
    errors = [np.abs(m.predict(X[400:]) - y[400:]).mean() for m in (ours, theirs)]
    assert_allclose(*errors, rtol=0.06)
    assert_allclose(gains / gains.sum(), theirs.feature_importances_, atol=0.04)
    assert_allclose(gains.sum(), 400 * y[:400].var(), rtol=1e-3)


def test_no_leaf_has_fewer_rows_than_asked():
    X, y = map(scale, make_friedman1(200, random_state=0))
    rng = np.random.default_rng(0)
    forest, _ = grow_forest(X, y, np.ones(200), 5, rng, least_rows=5)
    sizes = [np.unique(votes, return_counts=True)[1] for votes in forest.votes(X)]
    assert np.concatenate(sizes).min() == 5
