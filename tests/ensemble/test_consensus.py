import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_friedman1
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import parametrize_with_checks

from skqspr import CompositionTransformer, ConsensusRegressor, ElementCountTransformer
from skqspr.ensemble._columns import RankBlend


def error(model, X, y, n_train, **params):
    predicted = model.fit(X[:n_train], y[:n_train], **params).predict(X[n_train:])
    return np.abs(predicted - y[n_train:]).mean()


def weight_on(part, model):
    return sum(w for name, w in model.member_weights_.items() if name.endswith(part))


@parametrize_with_checks([ConsensusRegressor(effort=0.25)])
def test_sklearn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("shape", [np.positive, np.exp])
def test_beats_trees_alone_on_a_smooth_target(shape):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(700, 15))
    y = shape(X @ rng.normal(size=15) / 5)
    trees = error(ExtraTreesRegressor(30, random_state=0), X, y, 300)
    assert error(ConsensusRegressor(0), X, y, 300) < 0.5 * trees


def test_n_jobs_and_the_order_of_rows_change_nothing():
    X, y = make_friedman1(60, random_state=0)
    one = ConsensusRegressor(0).fit(X, y)
    two = ConsensusRegressor(0, n_jobs=2).fit(X[::-1], y[::-1])
    assert_allclose(one.predict(X, return_std=True), two.predict(X, return_std=True))


def test_constant_columns_and_target():
    model = ConsensusRegressor(0).fit(np.ones((60, 3)), np.full(60, 4.0))
    assert_allclose(model.predict([[1, 2, 3]]), 4)
    X, _ = make_friedman1(60, random_state=0)
    assert_allclose(model.fit(X, np.full(60, 4.0)).predict(X + 1), 4)


def test_ranks_do_not_jump_at_a_tie():
    column = np.repeat([0.0, 1, 2], 30)[:, None]
    blended = RankBlend().fit(column).transform(np.array([[1 - 1e-12], [1 + 1e-12]]))
    assert np.ptp(blended) < 1e-9


def describe(formulas):
    shares = ElementCountTransformer(normalize=True).transform(formulas)
    return np.hstack([CompositionTransformer().transform(formulas), shares])


@pytest.fixture(scope="module")
def steels():
    """Dilute alloys, whose made-up strength depends on a few additions."""
    rng = np.random.default_rng(0)
    most = {"C": 2, "Mn": 1, "Si": 2, "Cr": 15, "Ni": 18, "Mo": 4, "V": 1, "Co": 14}
    most |= {"Nb": 0.2, "W": 0.6, "Al": 2, "Ti": 2}
    u = rng.random((250, len(most))) ** 2
    y = np.sqrt(u[:, 1]) + u[:, 8] * u[:, 9] + np.abs(u[:, 6] - 0.3)
    formulas = [
        {"Fe": 100 - row.sum(), **dict(zip(most, row, strict=True))}
        for row in u * list(most.values())
    ]
    width = len(CompositionTransformer().get_feature_names_out())
    model = ConsensusRegressor(0, blocks=[("descriptors", width), ("shares", 118)])
    return formulas, y, model.fit(describe(formulas), y)


def test_bare_shares_win_on_dilute_alloys(steels):
    assert weight_on("shares", steels[2]) > 0.7


@pytest.mark.parametrize("element", ["Nb", "K", "O"])
def test_a_trace_moves_a_prediction_little(steels, element):
    formulas, y, model = steels
    doped = [f | {element: f.get(element, 0) + 1e-3} for f in formulas]
    rows, width = describe(formulas), model.blocks[0][1]
    # The descriptors' own continuity is tested with them.
    moved = np.hstack([rows[:, :width], describe(doped)[:, width:]])
    assert np.abs(model.predict(moved) - model.predict(rows)).max() < 0.01 * np.ptp(y)


def test_weights_follow_the_block_that_holds_the_answer():
    rng = np.random.default_rng(0)
    X = np.hstack([rng.normal(size=(300, 100)), rng.poisson(0.3, (300, 20))])
    model = ConsensusRegressor(0, blocks=[("descriptors", 100), ("counts", 20)])
    assert weight_on("counts", model.fit(X, X[:, 100:].sum(axis=1))) > 0.7
    assert weight_on("counts", model.fit(X, X[:, :3].sum(axis=1))) == 0
    assert list(model.members_) <= ["trees", "kernel"]


def test_blocks_of_another_table_are_ignored():
    X, y = make_friedman1(60, random_state=0)
    model = ConsensusRegressor(0, blocks=[("descriptors", 4), ("shares", 103)])
    plain = ConsensusRegressor(0).fit(X, y)
    assert_array_equal(model.fit(X, y).predict(X + 0.1), plain.predict(X + 0.1))


def test_one_measured_column_counts_among_hundreds():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 301))
    y = np.cos(2 * X[:, -1])
    # With more effort, the kernel finds the column by itself.
    told, untold = (
        error(ConsensusRegressor(0, effort=0.5, blocks=blocks), X, y, 100)
        for blocks in ([("descriptors", 300)], None)
    )
    assert told < 0.7 * untold


@pytest.mark.parametrize("is_given", [True, False])
def test_relatives_are_held_out_together(is_given):
    """Descriptors can only recognize a compound, and shares explain most of it."""
    rng = np.random.default_rng(0)
    compounds = np.hstack([rng.normal(size=(60, 150)), rng.random((60, 3))])
    values = np.sin(6 * compounds[:, -1]) + rng.normal(0, 0.2, 60)
    groups = np.repeat(np.arange(60), 5)
    X, y = np.column_stack([compounds[groups], rng.random(300)]), values[groups]
    if is_given:
        X[:, -2] += rng.normal(0, 1e-6, 300)
    model = ConsensusRegressor(0, blocks=[("descriptors", 150), ("shares", 3)])
    together = weight_on("shares", model.fit(X, y, groups if is_given else None))
    assert together > 0.7 > 0.3 > weight_on("shares", model.fit(X, y, np.arange(300)))


def test_rows_of_little_weight_count_for_little():
    X, y = make_friedman1(500, random_state=0)
    weight = np.where(np.arange(300) % 2, 1e-4, 1)
    spoiled = y + np.append(30 * (weight < 1), np.zeros(200))
    clean = error(ConsensusRegressor(0), X, y, 300, sample_weight=weight == 1)
    assert (
        error(ConsensusRegressor(0), X, spoiled, 300, sample_weight=weight)
        < 1.2 * clean
    )


def test_a_gap_is_information():
    X, y = make_friedman1(400, random_state=0)
    is_gap = np.arange(400) % 3 == 0
    X[is_gap, 7], X[:, 8], X[-1, 9] = np.nan, np.nan, np.nan
    assert error(ConsensusRegressor(0), X, y + 20 * is_gap, 300) < 1.5


@pytest.mark.parametrize("wild", [1e9, -1e9, 1e300])
def test_a_wild_target_changes_nothing(wild):
    X, y = make_friedman1(81, random_state=0)
    clean = ConsensusRegressor(0).fit(X[1:], y[1:])
    y[0] = wild
    assert_allclose(ConsensusRegressor(0).fit(X, y).predict(X), clean.predict(X))
    assert clean.transformer_ is None


@pytest.mark.parametrize("n_zeros", [0, 3])
def test_a_target_that_spans_many_orders_is_learned_at_each(n_zeros):
    X, exponent = make_friedman1(500, random_state=0)
    y = 10 ** (exponent / 2 - 12)
    y[np.argsort(y[:300])[:n_zeros]] = 0
    model = ConsensusRegressor(0).fit(X[:300], y[:300])
    predicted, spread = model.predict(X[300:], return_std=True)
    assert np.median(np.abs(predicted / y[300:] - 1)) < 0.7
    assert predicted.min() >= 0
    assert np.median(spread / y[300:]) < 1
    scale = model.transformer_
    assert_allclose(scale.inverse_transform(scale.transform(y)), y, atol=1e-20)


def test_networks_join_on_request():
    X, y = make_friedman1(80, random_state=0)
    model = ConsensusRegressor(0, effort=0.1, members="networks").fit(X, y)
    assert model.weights_.tolist() == [0, 1, 0]
    assert model.score(X, y) > 0.5
    assert b"torch" not in pickle.dumps(model)


def test_a_grid_search_sweeps_effort_and_members():
    X, y = make_friedman1(120, random_state=0)
    grid = {"effort": [0.03, 2], "members": [("trees",), ("trees", "kernel")]}
    search = GridSearchCV(ConsensusRegressor(0), grid, cv=3).fit(pd.DataFrame(X), y)
    assert search.best_params_ == {"effort": 2, "members": ("trees", "kernel")}


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"effort": 0}, "effort == 0"),
        ({"members": ["forest"]}, "must be one of 'trees'"),
        ({"members": []}, "must be one of 'trees'"),
        ({"blocks": [("bits", 3)]}, "kind of a block"),
        ({"blocks": [("counts", -1)]}, "width of a block"),
    ],
)
def test_bad_settings_are_named(params, message):
    with pytest.raises(ValueError, match=message):
        ConsensusRegressor(**params).fit(*make_friedman1(20, random_state=0))


def test_a_curve_along_a_mixture_of_many_columns_is_learned():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(800, 40))
    y = np.tanh(X @ rng.normal(size=40) / 4)
    line = error(RidgeCV(), X, y, 400)
    assert error(ConsensusRegressor(0), X, y, 400) < 0.7 * line
