import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numba import njit
from numpy.testing import assert_allclose, assert_array_equal

from skqspr import _lanes
from skqspr._lanes import LANES, bits_at_least, load, store, total, where_above, zeros


@njit
def each_operation(rows, number):
    """Work on the eight floats from column 1, so that none is aligned."""
    a, b = load(rows, (0, 1)), load(rows, (1, 1))
    store(rows, (2, 1), a + b)
    store(rows, (3, 1), number - a)
    store(rows, (4, 1), a * number)
    store(rows, (5, 1), a / b)
    store(rows, (6, 1), where_above(a, b, a, number))
    store(rows, (7, 1), zeros())
    return bits_at_least(a, b), total(a)


@given(arrays(float, (2, LANES), elements=st.floats()), st.floats())
def test_operations_are_numpys_and_touch_eight_floats(pair, number):
    rows, (a, b) = np.full((8, LANES + 2), 7.0), pair
    rows[:2, 1:-1] = pair
    bits, _ = each_operation(rows, number)
    with np.errstate(all="ignore"):
        expected = a + b, number - a, a * number, a / b, np.where(a > b, a, number)
    assert_array_equal(rows[2:, 1:-1], [*expected, np.zeros(LANES)])
    assert (rows[:, [0, -1]] == 7).all()
    assert bits == (a >= b) @ 2 ** np.arange(LANES)


def test_total_counts_each_lane_once():
    rows = np.tile(2.0 ** np.arange(-1, LANES + 1), (8, 1))
    assert each_operation(rows, 0.0)[1] == 2**LANES - 1


@given(st.integers(1, 40))
def test_padded_rows_of_any_length(length):
    rows = np.random.default_rng(length).normal(size=(3, length))
    matrix = _lanes.padded(rows)
    assert matrix.shape[1] % LANES == 0
    assert_allclose(_lanes.dot(matrix, 0, 2), rows[0] @ rows[2], atol=1e-13)
    _lanes.add_row(matrix, 1, 0, -2.5, 1)
    rows[1] = rows[0] - 2.5 * rows[1]
    assert_allclose(matrix[:, :length], rows, atol=1e-14)
    assert not matrix[:, length:].any()
