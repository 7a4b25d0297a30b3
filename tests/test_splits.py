import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from sklearn.model_selection import KFold, LeaveOneOut, ShuffleSplit

from skqspr import (
    BestSubsetRegressor,
    FCBNRegressor,
    FCBNRegressorCV,
    MLPSearchRegressor,
    SubsetMLPRegressor,
)
from skqspr._splits import group_codes, hold_out, inner_folds

pytestmark = [
    pytest.mark.filterwarnings("error::UserWarning"),
    pytest.mark.filterwarnings("ignore:The Topliss"),
]

LABELS = st.lists(st.integers(0, 9), min_size=6, max_size=40)
SPLITTERS = [3, None, KFold(3), ShuffleSplit(2, random_state=0), LeaveOneOut()]

# Noise, with each of 30 compounds entered four times, a hair apart.
rng = np.random.default_rng(0)
GROUPS = rng.permutation(np.arange(120) % 30)
X = rng.normal(size=(30, 12))[GROUPS] + 1e-6 * rng.normal(size=(120, 12))
y = rng.normal(size=30)[GROUPS]
NET = FCBNRegressor(
    dropout=0, alpha=0, max_epochs=30, learning_rate=0.02, early_stopping=True
).set_params(validation_fraction=0.25, random_state=0)
MLP = MLPSearchRegressor(10, random_state=0)


@given(LABELS, st.integers(1, 5))
def test_whole_groups_are_held_out(labels, n_rows):
    codes = group_codes(labels, len(labels))
    held = hold_out(codes, n_rows, np.random.default_rng(0))
    assert 0 < held.sum() <= max(n_rows, np.bincount(codes).min())
    assert not set(codes[held]) & set(codes[~held])


@given(LABELS, st.sampled_from(SPLITTERS))
def test_no_fold_trains_on_a_group_that_it_tests(labels, cv):
    labels = np.array(labels)
    for train, test in inner_folds(cv, labels[:, None], labels, labels):
        assert len(train) and len(test)
        assert len(set(labels)) == 1 or not set(labels[train]) & set(labels[test])


def test_a_splitter_keeps_its_test_rows_and_sees_the_table():
    class Halves:
        def split(self, X, y, groups):
            assert groups[0] == "0"
            yield X[:, 0] > 1, X[:, 0] <= 1

    names = [str(i // 2) for i in range(8)]
    rows = np.arange(8.0)[:, None] - 1
    ((train, test),) = inner_folds(Halves(), rows, rows[:, 0], names)
    assert (train.tolist(), test.tolist()) == ([4, 5, 6, 7], [0, 1, 2])


def test_groups_of_the_wrong_length_are_refused():
    with pytest.raises(ValueError, match="groups has 3 labels, but X has 120 rows"):
        MLP.fit(X, y, [1, 2, 3])


def subset_search(cv):
    return BestSubsetRegressor("auto", cv=cv, max_terms=12)


SHUFFLED = KFold(10, shuffle=True, random_state=0)
# Each model, and its own estimate of its squared error.
MODELS = [
    (NET, lambda m: min(epoch["valid_loss"] for epoch in m.history_)),
    (FCBNRegressorCV(NET, {}, 3, "neg_mean_squared_error"), lambda m: -m.best_score_),
    (
        FCBNRegressorCV(NET, {}, KFold(2)),
        lambda m: min(epoch["valid_loss"] for epoch in m.best_estimator_.history_),
    ),
    (MLP, lambda m: m.validation_rmse_**2),
    (
        SubsetMLPRegressor(5, 6, 0, mlp_search=MLP),
        lambda m: m.subsets_["validation_rmse"].max() ** 2,
    ),
    (subset_search(5), lambda m: m.cv_results_["rmse"].min() ** 2),
    (subset_search(SHUFFLED), lambda m: m.cv_results_["rmse"].min() ** 2),
    (
        SubsetMLPRegressor(
            "auto", 1, 0, subset_search=subset_search(5), mlp_search=MLP
        ),
        lambda m: m.linear_.cv_results_["rmse"].min() ** 2,
    ),
]


@pytest.mark.parametrize(("model", "error"), MODELS)
def test_copies_do_not_vouch_for_each_other(model, error):
    flattered, expected = error(model.fit(X, y)), model.predict(X)
    assert error(model.fit(X, y, groups=GROUPS)) > 1.3 * flattered
    for groups in np.zeros(120), np.arange(120)[::-1]:  # Neither says anything.
        assert_array_equal(model.fit(X, y, groups=groups).predict(X), expected)
