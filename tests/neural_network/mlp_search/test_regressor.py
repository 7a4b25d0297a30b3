from itertools import product

import joblib
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from sklearn.linear_model import LinearRegression
from sklearn.utils.estimator_checks import parametrize_with_checks

from skqspr._lanes import padded
from skqspr.neural_network import MLPSearchRegressor
from skqspr.neural_network._mlp_search._bfgs import squared_error
from skqspr.neural_network._mlp_search._forward import UNIT_FUNCTIONS, forward


def curved(rows, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.uniform(-2, 2, size=(rows, 4))
    return X, X[:, 0] * X[:, 1] + np.sin(2 * X[:, 2]) + 0.05 * rng.normal(size=rows)


@pytest.fixture(scope="module")
def model():
    return MLPSearchRegressor(random_state=0).fit(*curved(150))


@parametrize_with_checks([MLPSearchRegressor()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(("hidden", "output"), list(product(range(5), repeat=2)))
def test_kernel_agrees_with_numpy_and_finite_differences(hidden, output):
    X, y = curved(13)
    names = list(UNIT_FUNCTIONS)
    weights = np.random.default_rng(1).normal(size=(3, 6)) * [1, 1, 1, 1, 1, 0.02]
    weights = np.append(weights, 0.3)

    def loss(weights):
        return np.square(forward(weights, names[hidden], names[output], X) - y).sum()

    table = padded(np.vstack([X.T, np.ones(13), y, np.ones(13)]))
    state, scratch = padded(np.vstack([weights, weights])), np.empty((25, 8))
    found = squared_error(table, (3, hidden, output), state, 0, 1, scratch)
    assert found == pytest.approx(loss(weights), rel=1e-9)
    gradient = approx_fprime(weights, loss, 1e-8)
    np.testing.assert_allclose(state[1, :19], gradient, atol=1e-4 * abs(gradient).max())


def test_learns_what_a_line_cannot(model):
    X, y = curved(500, seed=1)
    assert model.score(X, y) > 0.98
    assert LinearRegression().fit(X, y).score(X, y) < 0.2


def test_identity_networks_reach_the_least_squares_line():
    X, _ = curved(40)
    y = X @ [1, -2, 3, 0] + 5
    only = ["identity"]
    model = MLPSearchRegressor(3, hidden_activations=only, output_activations=only)
    np.testing.assert_allclose(
        model.set_params(random_state=0).fit(X, y).predict(X), y, atol=1e-6
    )


def test_table_of_networks(model):
    X, y = curved(150)
    networks, held = model.networks_, model.validation_mask_
    assert (len(networks), held.sum()) == (40, 30)
    assert networks["validation_rmse"].is_monotonic_increasing
    assert networks["hidden_units"].between(3, 11).all()
    squares = np.square(model.predict(X, "best") - y)
    errors = np.sqrt([squares[~held].mean(), squares[held].mean()])
    np.testing.assert_allclose(
        networks.loc[0, ["train_rmse", "validation_rmse"]].tolist(), errors
    )


def test_every_size_and_activation_is_drawn():
    networks = MLPSearchRegressor(n_keep=100, random_state=0).fit(*curved(20)).networks_
    assert set(networks["hidden_units"]) == set(range(3, 12))
    assert set(networks["hidden_activation"]) == set(UNIT_FUNCTIONS)
    assert set(networks["output_activation"]) == set(UNIT_FUNCTIONS)


def test_winner_for_a_clean_curve_and_average_for_noise():
    X, y = curved(150)
    model = MLPSearchRegressor(n_keep=100, random_state=0).fit(X, y)
    assert model.predictor_ == "best"
    best, average = model.predict(X), model.predict(X, "average")
    assert np.std(best - y) < np.std(average - y) / 2
    model.set_params(predictor="average").fit(X, y)
    np.testing.assert_array_equal(model.predict(X), average)
    np.testing.assert_array_equal(model.predict(X, "best"), best)
    noise = np.random.default_rng(2).normal(size=150)
    assert MLPSearchRegressor(random_state=0).fit(X, noise).predictor_ == "average"


def test_sensitivities_are_ratios_of_errors(model):
    X, y = curved(150)
    without = np.column_stack([np.full(150, X[:, 0].mean()), X[:, 1:]])
    worse, full = (np.square(model.predict(rows) - y).sum() for rows in (without, X))
    assert model.sensitivities_[0] == pytest.approx(worse / full)
    assert model.sensitivities_[3] < 2 < 20 < model.sensitivities_[:3].min()


@settings(max_examples=25)
@given(
    st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=4, max_size=4)
)
def test_exponential_units_stay_finite_far_away(row):
    X, y = curved(30)
    only = ["exponential"]
    model = MLPSearchRegressor(5, hidden_activations=only, output_activations=only)
    (value,) = model.set_params(random_state=0).fit(X * 1e-3, y).predict([row])
    assert abs(value - (y.min() + y.max()) / 2) <= 1.5001 * np.ptp(y)


def test_units_of_measure_do_not_matter(model):
    X, y = curved(150)
    scales = 2.0 ** np.array([-600, 0, 600, 30])
    scaled = MLPSearchRegressor(random_state=0).fit(X * scales, y * 2.0**40)
    np.testing.assert_allclose(scaled.predict(X * scales), model.predict(X) * 2.0**40)


def test_same_answer_on_threads_and_dask(model, cluster):
    X, y = curved(150)
    threads = MLPSearchRegressor(random_state=0, n_jobs=2).fit(X, y)
    with joblib.parallel_config(backend="dask"):
        remote = MLPSearchRegressor(random_state=0).fit(X, y)
    for other in threads, remote:
        np.testing.assert_array_equal(other.predict(X), model.predict(X))


@pytest.mark.parametrize(
    "bad",
    [
        {"n_networks": 0},
        {"hidden_range": (5, 3)},
        {"hidden_range": 5},
        {"hidden_activations": ["relu"]},
        {"output_activations": "tanh"},
        {"validation_fraction": 1},
        {"predictor": "median"},
    ],
)
def test_bad_settings_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        MLPSearchRegressor(**bad).fit(*curved(10))
