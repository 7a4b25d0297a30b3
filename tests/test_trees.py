import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.ensemble import ExtraTreesRegressor, RandomForestRegressor

from skqspr._trees import Forest


@pytest.mark.parametrize("learner", [ExtraTreesRegressor, RandomForestRegressor])
@pytest.mark.parametrize("leaves", [None, 9])
def test_every_tree_votes_as_in_scikit_learn(learner, leaves):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(300, 5)).astype(np.float32), rng.normal(size=300)
    X[rng.random(X.shape) < 0.1] = np.nan
    forest = learner(7, max_leaf_nodes=leaves, random_state=0).fit(X[:150], y[:150])
    # Rows on the thresholds themselves show any rounding.
    X[-20:] = forest[0].tree_.threshold[:20, None].clip(-9, 9).repeat(2, 0)[:20]
    assert_array_equal(Forest.of(forest).votes(X), [t.predict(X) for t in forest])


def test_a_stump_and_too_few_columns():
    X = np.arange(8.0).reshape(4, 2)
    flat = Forest.of(ExtraTreesRegressor(2).fit(X, [3] * 4))
    assert flat.predict(X).tolist() == [3] * 4
    with pytest.raises(ValueError, match="too few columns"):
        Forest.of(ExtraTreesRegressor(random_state=0).fit(X, range(4))).votes(X[:, :1])
