import joblib
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.pipeline import make_pipeline

from skqspr.validation import y_scrambling

X, NOISE = np.split(np.random.default_rng(0).normal(size=(40, 101)), [100], axis=1)
Y = 3 * X[:, 0] + NOISE[:, 0]
MODEL = make_pipeline(SelectKBest(f_regression, k=3), LinearRegression())


def scramble(y=Y, **params):
    return y_scrambling(MODEL, X, y, **{"n_rounds": 9, "random_state": 0} | params)


def test_a_real_signal_stands_out_even_with_one_row_a_group():
    result = scramble(groups=np.arange(40))
    assert result.q2 > 0.7
    assert result.scrambled_q2.max() < 0.3
    assert result.p_value == 0.1
    # Three columns fixed in advance would fit a tenth of the variance of noise.
    assert result.scrambled_r2.mean() > 0.3


def test_noise_does_not_stand_out():
    targets = np.random.default_rng(1).normal(size=(6, 40))
    p_values = [scramble(y, cv=2).p_value for y in targets]
    assert 0.3 < np.mean(p_values) < 0.8  # They are uniform on 0.1 to 1.


def test_the_score_is_that_of_the_pooled_predictions():
    predicted = cross_val_predict(MODEL, X, Y, cv=KFold(3))
    for given in None, predicted:
        result = scramble(cv=KFold(3), out_of_fold=given, n_rounds=1)
        assert result.q2 == pytest.approx(r2_score(Y, predicted))
    train, test = next(KFold(3).split(X))
    result = scramble(cv=[(train, test)], out_of_fold=predicted, n_rounds=1)
    assert result.q2 == pytest.approx(r2_score(Y[test], predicted[test]))


def test_a_time_budget_keeps_the_first_rounds():
    assert_array_equal(
        scramble(max_seconds=0).scrambled_q2, scramble().scrambled_q2[:3]
    )


def test_a_cluster_gives_the_local_answer(cluster):
    with joblib.parallel_config(backend="dask"):
        spread = scramble(n_rounds=4, n_jobs=2)
    assert spread.scrambled_q2 == pytest.approx(scramble(n_rounds=4).scrambled_q2)
