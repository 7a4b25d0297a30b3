"""The search is exact, however the table is made and the work is divided."""

import math
import os
import signal
import threading
from itertools import combinations

import joblib
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skqspr.linear_model import BestSubsetRegressor, _search
from skqspr.linear_model._problem import UsableColumns

pytestmark = pytest.mark.filterwarnings("ignore:The (Topliss|equation has)")


def correlated(rows, columns, seed=0, own=1.0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 3)) @ rng.normal(size=(3, columns))
    X += own * rng.normal(size=(rows, columns))
    return X, X @ rng.normal(size=columns) + own * rng.normal(size=rows)


def brute_force(X, y, k, include=()):
    """Return 1 − r² of every independent subset, best first, and those subsets."""
    X, y = X - X.mean(axis=0), y - y.mean()
    X, y = X / np.linalg.norm(X, axis=0), y / np.linalg.norm(y)
    every = combinations(range(X.shape[1]), k)
    subsets = np.array([subset for subset in every if set(include) <= set(subset)])
    u, values, _ = np.linalg.svd(X.T[subsets].mT, full_matrices=False)
    shares = np.square(y - np.einsum("sij,sj->si", u, y @ u)).sum(axis=1)
    order = [i for i in np.argsort(shares) if values[i, -1] > 1e-9]
    return shares[order], subsets[order]


@pytest.fixture
def short_tasks(monkeypatch):
    """Make small searches stop and resume many times."""
    monkeypatch.setattr(_search, "_FIRST_WORK", 1e3)
    monkeypatch.setattr(_search, "_TASK_WORK", 2e4)


@settings(max_examples=150)
@given(
    rows=st.sampled_from([9, 12, 20, 80]),
    columns=st.integers(7, 12),
    k=st.integers(1, 7),
    n_sums=st.integers(0, 2),
    n_included=st.integers(0, 2),
    n_best=st.sampled_from([1, 3, 25]),
    own=st.sampled_from([1.0, 1e-2, 1e-4]),
    seed=st.integers(0, 1000),
)
def test_matches_brute_force(rows, columns, k, n_sums, n_included, n_best, own, seed):
    X, y = correlated(rows, columns, seed, own)
    X = np.column_stack([X, X[:, :n_sums] - 2 * X[:, 2 : 2 + n_sums]])
    include = [5, 1][: min(n_included, k)]
    expected = brute_force(X, y, k, include)[0][:n_best]

    untidy = np.column_stack([X, 7 - 3 * X[:, 4], np.full(rows, 0.1), X[:, 0]])
    untidy *= 10.0 ** np.random.default_rng(seed).integers(-200, 200, untidy.shape[1])
    model = BestSubsetRegressor(k, n_best, include).fit(untidy, y)
    np.testing.assert_allclose(1 - model.subsets_["r2"], expected, 1e-7, 2e-12)
    assert model.subset_indices_.max() < X.shape[1]
    assert model.support_[include].all()


@pytest.mark.parametrize("n_jobs", [1, 2])
@pytest.mark.parametrize(
    ("rows", "columns", "k"), [(10, 35, 3), (12, 19, 5), (40, 17, 8)]
)
def test_resumed_search_ranks_like_brute_force(short_tasks, rows, columns, k, n_jobs):
    X, y = correlated(rows, columns)
    model = BestSubsetRegressor(k, n_best=40, n_jobs=n_jobs).fit(X, y)
    np.testing.assert_array_equal(model.subset_indices_, brute_force(X, y, k)[1][:40])


def test_finds_nearly_equal_columns_whose_difference_matters():
    X, _ = correlated(60, 30)
    hidden = np.random.default_rng(1).normal(size=60)
    X[:, 20] = X[:, 7] + 2e-5 * hidden
    for k in 2, 3, 6:
        model = BestSubsetRegressor(k).fit(X, hidden + 0.01 * np.sin(np.arange(60)))
        assert model.support_[[7, 20]].all()


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_ties_go_to_earlier_columns(short_tasks, n_jobs):
    X, _ = correlated(30, 14)
    X[:, 9] = X[:, 2] + X[:, 5]
    y = X[:, [2, 5, 11, 12]] @ [3, -4, 5, 2] + 0.1 * np.cos(np.arange(30))
    model = BestSubsetRegressor(4, n_jobs=n_jobs).fit(X, y)
    tied = [[2, 5, 11, 12], [2, 9, 11, 12], [5, 9, 11, 12]]
    assert model.subset_indices_.tolist() == tied


@pytest.mark.parametrize("rows", [25, 200])
def test_perfect_fits_end_the_search_the_same_way(short_tasks, rows):
    X, _ = correlated(rows, 44)
    y = X[:, [4, 30, 41]] @ [1, -2, 3]
    one, two = (
        BestSubsetRegressor(13, n_jobs=n, max_seconds=20).fit(X, y) for n in (1, 2)
    )
    assert one.r2_ == pytest.approx(1)
    np.testing.assert_array_equal(one.subset_indices_, two.subset_indices_)


def test_bounds_hold_with_dependent_columns():
    X, y = correlated(200, 40)
    X = np.column_stack([X, X[:, :3] + X[:, 3:6]])
    search = _search.Search(UsableColumns(X, y, np.array([], dtype=int)), 13, 1)
    # Plain enumeration would count over a hundred times this work.
    assert search.run(max_work=3e8) is not None


@pytest.mark.parametrize(("rows", "columns", "k"), [(45, 400, 9), (100, 150, 18)])
def test_hopeless_search_is_refused(rows, columns, k):
    with pytest.raises(ValueError, match=r"would take about .* raise max_seconds"):
        BestSubsetRegressor(k).fit(*correlated(rows, columns))


def test_limit_can_be_raised():
    X, y = correlated(20, 100)
    with pytest.raises(ValueError, match="max_seconds=1e-05"):
        BestSubsetRegressor(5, max_seconds=1e-5).fit(X, y)
    assert BestSubsetRegressor(5, max_seconds=math.inf).fit(X, y).n_terms_ == 5


@pytest.mark.parametrize(("rows", "columns", "k"), [(30, 110, 5), (300, 50, 12)])
def test_forecast_is_near_the_work_done(rows, columns, k):
    table = UsableColumns(*correlated(rows, columns), np.array([], dtype=int))
    search = _search.Search(table, k, 1)
    search.run()
    problem, rng = table.problem(k), np.random.default_rng(0)
    arguments = problem, search.root, search.ranking, math.inf
    guesses = [_search.explore(*arguments, rng.random(200))[2] for _ in range(2000)]
    assert 1 / 3 < np.mean(guesses) / _search.explore(*arguments)[2] < 3


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_ctrl_c_stops_an_endless_search(n_jobs):
    model = BestSubsetRegressor(n_jobs=n_jobs, max_seconds=math.inf)
    model.fit(*correlated(45, 9))
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT])
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            model.set_params(n_terms=12).fit(*correlated(45, 200))
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, previous)


def test_dask_workers_share_the_search(cluster, monkeypatch):
    from distributed import get_task_stream

    monkeypatch.setattr(_search, "_FIRST_WORK", 1e3)
    X, y = correlated(30, 90)
    local = BestSubsetRegressor().fit(X, y)
    with joblib.parallel_config(backend="dask"), get_task_stream(cluster) as stream:
        remote = BestSubsetRegressor().fit(X, y)
    np.testing.assert_array_equal(remote.subset_indices_, local.subset_indices_)
    assert len({task["worker"] for task in stream.data}) == 2


def test_search_outlives_a_killed_dask_worker(monkeypatch):
    from distributed import Client, LocalCluster

    monkeypatch.setattr(_search, "_FIRST_WORK", 1e3)
    X, y = correlated(30, 90)
    local = BestSubsetRegressor(6, n_best=20).fit(X, y)
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    killed, done = [], threading.Event()

    def kill_a_busy_worker():
        while not (killed or done.wait(0.005)):
            busy = [address for address, tasks in client.processing().items() if tasks]
            if busy:
                killed.append(pids[busy[0]])
                os.kill(killed[0], signal.SIGKILL)

    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, protocol="tcp://", **loopback
        ) as own,
        Client(own, set_as_default=False) as client,
        client.as_current(),
        joblib.parallel_config(backend="dask", client=client),
    ):
        pids = client.run(os.getpid)
        watcher = threading.Thread(target=kill_a_busy_worker)
        watcher.start()
        try:
            remote = BestSubsetRegressor(6, n_best=20).fit(X, y)
        finally:
            done.set()
            watcher.join()
    assert killed
    np.testing.assert_array_equal(remote.subset_indices_, local.subset_indices_)
