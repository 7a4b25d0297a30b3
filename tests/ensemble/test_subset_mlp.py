import subprocess
import sys

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from skqspr.ensemble import SubsetMLPRegressor
from skqspr.linear_model import BestSubsetRegressor
from skqspr.neural_network import MLPSearchRegressor

pytestmark = pytest.mark.filterwarnings("ignore:The (Topliss|equation has)")


@pytest.fixture(scope="module")
def table():
    """Column b matters, but no straight line shows it."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.uniform(-1, 1, (80, 14)), columns=list("abcdefghijklmn"))
    X.loc[40:, "b"], X.loc[40:, "a"] = -X["b"][:40].to_numpy(), X["a"][:40].to_numpy()
    return X, X["a"] + X["b"] ** 2


@pytest.fixture(scope="module")
def coupled(table):
    return SubsetMLPRegressor(2, n_subsets=90, random_state=0).fit(*table)


@parametrize_with_checks([SubsetMLPRegressor()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_three_subsets_get_a_full_search_each(table):
    X, y = table
    model = SubsetMLPRegressor(2, random_state=0).fit(X, y)
    linear = BestSubsetRegressor(2).fit(X, y).subsets_["terms"]
    assert model.subsets_["terms"].sort_index().tolist() == linear.tolist()
    alone = MLPSearchRegressor(random_state=model.mlp_.random_state)
    errors = [
        alone.fit(X[list(terms)].to_numpy(), y).validation_rmse_ for terms in linear
    ]
    np.testing.assert_allclose(model.subsets_["validation_rmse"], sorted(errors))
    assert tuple(X.columns[model.support_]) == linear[np.argmin(errors)]


def test_networks_find_what_least_squares_ranks_low(table, coupled):
    X, y = table
    assert coupled.subsets_["terms"].iloc[0] == ("a", "b")
    assert coupled.subsets_.index[0] >= 3
    assert coupled.score(X, y) > 0.999
    assert np.flatnonzero(coupled.sensitivities_ != 1).tolist() == [0, 1]


def test_poor_subsets_are_dropped_early(coupled):
    rounds = coupled.subsets_["rounds"]
    assert [(rounds >= n).sum() for n in range(1, 5)] == [90, 30, 10, 3]


def test_settings_reach_both_searches(table):
    model = SubsetMLPRegressor(
        2,
        subset_search=BestSubsetRegressor(include=["n"]),
        mlp_search=MLPSearchRegressor(n_networks=4),
    ).fit(*table)
    assert model.support_[-1]
    assert len(model.mlp_.networks_) == 4


def test_constant_columns_give_a_constant(table):
    _, y = table
    model = SubsetMLPRegressor(random_state=0).fit(np.ones((80, 2)), y)
    assert model.predict([[1, 1], [9, 9]]) == pytest.approx(y.mean(), abs=0.2)


def test_same_answer_on_threads_and_dask(table, coupled, cluster):
    threads = SubsetMLPRegressor(2, 90, 0, n_jobs=2).fit(*table)
    with joblib.parallel_config(backend="dask"):
        remote = SubsetMLPRegressor(2, 90, 0).fit(*table)
    for other in threads, remote:
        pd.testing.assert_frame_equal(
            other.subsets_, coupled.subsets_, check_exact=True
        )


def test_stored_model_predicts_without_numba(table, coupled, tmp_path):
    X, _ = table
    joblib.dump((coupled, X, coupled.predict(X)), tmp_path / "model.joblib")
    script = """
import sys, joblib
model, X, expected = joblib.load("model.joblib")
model.linear_.predict(X)
print((model.predict(X) == expected).all(), {"numba", "torch"} & set(sys.modules))
"""
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path)
    assert output.strip() == b"True set()"
