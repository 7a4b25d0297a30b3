import numpy as np
import pytest

from skqspr._targets import wild_rows


@pytest.mark.parametrize("slips", [[1e9], [-1e9], [1e6, 1e9], [99999, 99999]])
def test_slips_are_wild(slips):
    y = np.append(np.random.default_rng(0).normal(800, 600, 80), slips)
    assert wild_rows(y).nonzero()[0].tolist() == list(range(80, len(y)))


@pytest.mark.parametrize("decades", [0.1, 1, 3])
def test_real_spreads_are_hardly_ever_wild(decades):
    tables = 10 ** np.random.default_rng(0).normal(0, decades, (300, 80))
    assert np.mean([wild_rows(y).any() for y in tables]) < 0.03


def test_mostly_zero_is_not_wild():
    assert not wild_rows(np.array([0.0] * 90 + [1, 5, 90])).any()
