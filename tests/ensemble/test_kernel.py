import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist

from skqspr.ensemble import _kernel
from skqspr.ensemble._distances import column_sums, distances
from skqspr.ensemble._rows import Rows, Settings


def settings_for(effort):
    return Settings(np.ones(6, int), effort, True, np.random.default_rng(0))


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(1, 300), st.integers(1, 21))
def test_compiled_sums_equal_scipy_and_numpy(n_rows, width):
    rng = np.random.default_rng(n_rows)
    X = rng.normal(size=(n_rows, width)).astype(np.float32)
    expected = cdist(X, X, "cityblock")
    assert_allclose(distances(X[:7], X.T.copy(), False), expected[:7], rtol=1e-5)
    assert_allclose(np.tril(distances(X, X.T.copy(), True)), np.tril(expected), 1e-5)
    weights = rng.random((2, n_rows, n_rows), np.float32)
    sums = np.tensordot(np.tril(weights), np.abs(X[:, None] - X).astype(float))
    assert_allclose(column_sums(X, *weights), sums, rtol=1e-4)


@pytest.fixture
def rows():
    X = np.random.default_rng(0).normal(size=(600, 6)).astype(np.float32)
    y = np.sin(2 * X[:, 0], dtype=float) + X[:, 1] / 2
    return Rows(X, y, np.ones(600), np.arange(600) % 5)


def test_held_out_answers_equal_a_refit_without_the_fold(rows):
    _, held_out = _kernel._fit_one(rows, np.full(6, 0.25), settings_for(1))
    K = np.exp(-cdist(rows.X, rows.X, "cityblock") / 4)
    test, y = rows.fold == 2, rows.y - rows.y.mean()
    coef = np.linalg.solve(K[~test][:, ~test] + _kernel._NOISE * np.eye(480), y[~test])
    assert_allclose(held_out[test], K[test][:, ~test] @ coef + rows.y.mean(), atol=2e-3)


def test_idle_columns_lose_their_weight(rows):
    model, _ = _kernel._fit_one(rows, np.full(6, 0.25), settings_for(3))
    assert model.weights_[2:].max() < 0.1 * model.weights_[:2].min()


def test_halves_are_accurate_and_meet_without_a_step(rows, monkeypatch):
    monkeypatch.setattr(_kernel, "_MOST_ROWS", 250)
    model, held_out = _kernel.fit_kernel(rows, settings_for(1))
    assert isinstance(model.halves_[0], _kernel.Halves)
    assert 0.01 < np.abs(held_out - rows.y).mean() < 0.1
    line = np.linspace(-1.5, 1.5, 3001)[:, None] * [1, -1, 1, 1, 1, 1]
    predicted = model.predict(line)
    assert np.abs(predicted - np.sin(2 * line[:, 0]) - line[:, 1] / 2).mean() < 0.1
    assert np.abs(np.diff(predicted)).max() < 0.01
