import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from skqspr.validation import leverage


def textbook(train, rows):
    train, rows = (np.c_[np.ones(len(table)), table] for table in (train, rows))
    return np.diag(rows @ np.linalg.inv(train.T @ train) @ rows.T)


def test_anscombes_fourth_set():
    assert_allclose(leverage(np.c_[[8] * 10 + [19]]), [0.1] * 10 + [1])


@given(st.integers(0, 1000), st.integers(-200, 200))
def test_redundant_columns_and_scale_change_nothing(seed, exponent):
    X = np.random.default_rng(seed).normal(size=(25, 3))
    rounded = (X[:, 0] + 0.3) - X[:, 0]
    redundant = X[:, 0], X[:, 1] - 2 * X[:, 2], X[:, 1] + 1e8, rounded, 0 * rounded
    wide = np.column_stack([X[:, 0] * 10.0**exponent, X[:, 1:], *redundant])
    assert_allclose(leverage(wide[:20]), textbook(X[:20], X[:20]), rtol=1e-6)
    assert_allclose(leverage(wide[:20], wide[20:]), textbook(X[:20], X[20:]), rtol=1e-6)


def test_a_direction_unseen_in_training_is_infinitely_far():
    train = [[0, 5], [1, 5], [2, 5]]
    assert leverage(train, [[1, 5], [1, 5.1]]) == pytest.approx([1 / 3, np.inf])


def test_a_wide_table_needs_components():
    X = np.random.default_rng(0).normal(size=(10, 30))
    assert_allclose(leverage(X), 1)
    components = PCA(2).fit_transform(scale(X))
    assert_allclose(leverage(X, X, max_components=2), textbook(components, components))


def test_constant_rows_share_the_intercept():
    assert leverage(np.ones((4, 2))).tolist() == [0.25] * 4
