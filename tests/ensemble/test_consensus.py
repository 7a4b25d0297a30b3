import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_friedman1
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.utils.estimator_checks import parametrize_with_checks

from skqspr import ConsensusRegressor
from skqspr.ensemble._members import RankBlend


@parametrize_with_checks([ConsensusRegressor()])
def test_sklearn_checks(estimator, check, monkeypatch):
    # The checks fit some seventy times, so let every table count as long.
    monkeypatch.setattr("skqspr.ensemble._consensus._ROWS_AT_FULL_EFFORT", 0.5)
    check(estimator)


@pytest.mark.parametrize("shape", [np.positive, np.exp])
def test_beats_trees_alone_and_weighs_them_down_on_a_smooth_target(shape):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(700, 15))
    y = shape(X @ rng.normal(size=15) / 5)
    ours, trees = ConsensusRegressor(0), ExtraTreesRegressor(random_state=0)
    errors = [
        np.abs(model.fit(X[:300], y[:300]).predict(X[300:]) - y[300:]).mean()
        for model in (ours, trees)
    ]
    assert errors[0] < 0.5 * errors[1]
    assert ours.weights_[0] < 0.2


def test_n_jobs_changes_nothing():
    X, y = make_friedman1(60, random_state=0)
    one, two = (ConsensusRegressor(0, n_jobs=n).fit(X, y) for n in (1, 2))
    assert_array_equal(one.predict(X, return_std=True), two.predict(X, return_std=True))


def test_constant_columns_and_target():
    model = ConsensusRegressor(0).fit(np.ones((60, 3)), np.full(60, 4.0))
    assert_allclose(model.predict([[1, 2, 3]]), 4)


def test_ranks_do_not_jump_at_a_tie():
    column = np.repeat([0.0, 1, 2], 30)[:, None]
    blended = RankBlend().fit(column).transform(np.array([[1 - 1e-12], [1 + 1e-12]]))
    assert np.ptp(blended) < 1e-9
