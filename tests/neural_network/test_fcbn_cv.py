import numpy as np
import pytest
from joblib import parallel_config
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_friedman1
from sklearn.exceptions import FitFailedWarning
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from skqspr import FCBNRegressor, FCBNRegressorCV
from skqspr.neural_network._fcbn_cv import _modules

X, y = make_friedman1(203, noise=1, random_state=0)
NET = FCBNRegressor((16,), max_epochs=20, learning_rate=0.02, random_state=0)
SHAPES = {"activation": ["relu", "tanh"], "alpha": [0.1, 10]}


@parametrize_with_checks(
    [FCBNRegressorCV(FCBNRegressor(max_epochs=10), {"alpha": [0.1, 1]}, cv=2)]
)
def test_sklearn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("optimizer", ["adam", "adamw"])
def test_agrees_with_grid_search(optimizer):
    grid = [
        {"learning_rate": [0.0003, 0.02], "dropout": [0, 0.7]},
        {"alpha": [200 if optimizer == "adam" else 20]},
    ]
    model = FCBNRegressor(**NET.get_params() | {"n_nets": 8, "optimizer": optimizer})
    ours, theirs = (
        search(model, grid, cv=3, scoring="neg_mean_absolute_error").fit(X, y)
        for search in (FCBNRegressorCV, GridSearchCV)
    )
    assert ours.cv_results_.keys() == theirs.cv_results_.keys()
    assert ours.cv_results_["params"] == theirs.cv_results_["params"]
    scores = [search.cv_results_["mean_test_score"] for search in (ours, theirs)]
    assert_allclose(*scores, rtol=0.08)
    assert ours.best_params_ == theirs.best_params_
    assert_array_equal(ours.predict(X), theirs.predict(X))


@pytest.mark.parametrize("option", ["batch_norm", "early_stopping", "whiten"])
def test_held_out_rows_touch_nothing(option):
    def first_fold(X, y):
        models = []
        search = FCBNRegressorCV(
            NET,
            {"alpha": [0.1, 1], option: [True]},
            scoring=lambda model, X, y: models.append(model) or 0,
            refit=False,
        )
        search.fit(X, y)
        return [
            [array for part in [m.scaling_, *m.layers_] for array in part.values()]
            for m in models
        ]

    held_out = next(KFold(5).split(X))[1]
    other_X, other_y = X.copy(), y.copy()
    other_X[held_out] = 1e3 * X[held_out] + 50
    other_y[held_out] = -1e3
    same = [
        all(map(np.array_equal, *pair))
        for pair in zip(first_fold(X, y), first_fold(other_X, other_y), strict=True)
    ]
    assert same == [True] * 2 + [False] * 8


def test_one_diverging_candidate_spoils_no_other():
    grid = {"learning_rate": [1e9, 0.02], "optimizer": ["sgd"]}
    with pytest.warns(FitFailedWarning, match="1 of 2"):
        search = FCBNRegressorCV(NET, grid).fit(X, y)
    assert np.isnan(search.cv_results_["mean_test_score"][0])
    assert search.best_score_ > 0.5


def test_groups_and_several_scores():
    search = FCBNRegressorCV(
        NET, SHAPES, GroupKFold(3), ["r2", "neg_max_error"], refit="neg_max_error"
    ).fit(X, y, groups=np.arange(len(X)) // 7)
    assert search.best_score_ == search.cv_results_["mean_test_neg_max_error"].max()
    assert search.score(X, y) == -np.abs(search.predict(X) - y).max()


@pytest.mark.parametrize(
    "scoring",
    ["neg_max_error", lambda model, X, y: -np.abs(model.predict(X) - y).max()],
)
def test_a_scorer_without_weights_goes_without(scoring):
    weights = np.arange(len(X)) % 3
    search = FCBNRegressorCV(NET, {}, 2, {"worst": scoring, "r2": "r2"}, refit="worst")
    with pytest.warns(UserWarning, match="worst=.* does not support sample_weight"):
        search.fit(X, y, weights)
        assert search.score(X, y, weights) == -np.abs(search.predict(X) - y).max()
    assert search.best_score_ < 0 < search.cv_results_["mean_test_r2"][0]


def test_modules_stay_small_on_a_large_grid():
    models = [FCBNRegressor((300,), alpha=a) for a in range(200)]
    batches = list(_modules(models, list(KFold(5).split(X)), width=100))
    assert sum(map(len, batches)) == 1000
    assert max(map(len, batches)) * 300 * 101 <= 400_000


def test_dask_gives_the_local_scores(cluster):
    local = FCBNRegressorCV(NET, SHAPES).fit(X, y).cv_results_
    with parallel_config(backend="dask"):
        spread = FCBNRegressorCV(NET, SHAPES).fit(X, y).cv_results_
    assert_array_equal(local["mean_test_score"], spread["mean_test_score"])


def test_a_pipeline_is_turned_inside_out():
    with pytest.raises(TypeError, match="make_pipeline"):
        FCBNRegressorCV(make_pipeline(NET), {}).fit(X, y)
