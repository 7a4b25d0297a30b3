import pickle

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.datasets import make_friedman1
from sklearn.utils.estimator_checks import parametrize_with_checks

from skqspr import FCBNRegressor
from skqspr.neural_network._fcbn._module import BatchedNetworks

X, y = make_friedman1(260, random_state=0)


def net(**settings):
    return FCBNRegressor(**{"max_epochs": 8, "random_state": 0} | settings)


@parametrize_with_checks([FCBNRegressor(max_epochs=15)])
def test_sklearn_checks(estimator, check):
    check(estimator)


def test_defaults_learn_an_unscaled_table():
    wild = np.column_stack([X * np.logspace(-200, 200, 10), np.full(len(X), 0.1)])
    model = FCBNRegressor(random_state=0).fit(wild[:200], 1e6 * y[:200] + 1e9)
    wild[:, -1] = 1e9  # A column that was constant has taught nothing.
    assert model.score(wild[200:], 1e6 * y[200:] + 1e9) > 0.85


@pytest.mark.parametrize(
    "settings",
    [
        {"activation": "relu", "optimizer": "rmsprop", "loss": "absolute_error"},
        {"activation": "tanh", "optimizer": "adamw", "loss": "huber", "n_nets": 3},
        {"activation": "sigmoid", "optimizer": "sgd", "hidden_layer_sizes": 20},
        {"batch_norm": False, "schedule": "constant"},
        {"whiten": True},
    ],
)
def test_numpy_predicts_what_torch_does(settings):
    model = net(max_epochs=25, **settings).fit(X, y)
    assert model.score(X, y) > 0.6
    through_torch = model.to_skorch().predict(X.astype("float32"))
    assert_allclose(model.predict(X), through_torch[:, 0], rtol=1e-4)


def test_training_matches_plain_torch():
    """Full batches without dropout leave nothing to chance after the start."""
    settings = {"hidden_layer_sizes": (6,), "activation": "tanh", "dropout": 0}
    model = net(
        batch_size=len(X), schedule="constant", alpha=3, max_epochs=1, **settings
    )
    hidden, last = model.fit(X, y).layers_
    plain = torch.nn.Sequential(
        torch.nn.Linear(10, 6),
        torch.nn.Tanh(),
        torch.nn.BatchNorm1d(6, eps=1e-3),
        torch.nn.Linear(6, 1),
    )
    start = [hidden[k] for k in ("weight", "bias", "gamma", "beta")] + list(
        last.values()
    )
    for parameter, array in zip(plain.parameters(), start, strict=True):
        parameter.data = torch.tensor(array[0])
    inputs, target = (torch.tensor((v - v.mean(0)) / v.std(0)).float() for v in (X, y))
    optimizer = torch.optim.Adam(plain.parameters(), 0.005)
    for _ in range(20):
        optimizer.zero_grad()
        penalty = sum(plain[i].weight.square().sum() for i in (0, 3))
        loss = (plain(inputs)[:, 0] - target).square().sum() + 3 * penalty
        (loss / len(X)).backward()
        optimizer.step()
    model.set_params(warm_start=True, max_epochs=20).fit(X, y)
    assert_allclose(model.layers_[0]["weight"][0], plain[0].weight.data, atol=1e-4)


@pytest.mark.parametrize("activation", ["relu", "tanh", "sigmoid", "silu"])
@pytest.mark.parametrize(("n_nets", "batch_norm"), [(1, True), (3, True), (2, False)])
def test_gradients_are_autograds(activation, n_nets, batch_norm):
    model = net(
        activation=activation, n_nets=n_nets, batch_norm=batch_norm, max_epochs=1
    )
    networks = model.fit(X, y).to_skorch().module_.networks.train()
    rows, tape = torch.tensor(X[:20]).float().expand(n_nets, -1, -1), []
    output = networks(rows, tape)
    slope = torch.linspace(-1, 2, output.numel()).view_as(output)
    expected = torch.autograd.grad(output, list(networks.parameters()), slope)
    with torch.no_grad():
        networks.backward(tape, slope)
    for parameter, gradient in zip(networks.parameters(), expected, strict=True):
        assert_allclose(parameter.grad, gradient, rtol=1e-3, atol=1e-4)


def test_each_network_drops_its_own_share():
    model = net(n_nets=3, max_epochs=1).fit(X, y)
    networks = BatchedNetworks(model.layers_, "relu", [0, 0.1, 0.5], torch.Generator())
    dropped = networks._mask(torch.ones(3, 200, 501)).numpy()
    assert_allclose((dropped == 0).mean((1, 2)), [0, 0.1, 0.5], atol=0.01)
    assert_allclose(dropped.mean((1, 2)), 1, atol=0.02)


@pytest.mark.parametrize("n_rows", [2, 3, 33, 129])
@pytest.mark.parametrize("batch_size", [1, 2, 32, 128])
def test_any_number_of_rows_trains(n_rows, batch_size):
    model = net(batch_size=batch_size, max_epochs=2, early_stopping=n_rows % 3 > 0)
    assert np.ptp(model.fit(X[:n_rows], y[:n_rows]).predict(X)) > 0


def test_weights_decide_between_conflicting_rows():
    weights = np.repeat([9, 1], 100)
    model = net(max_epochs=40).fit(
        np.tile(X[:100], (2, 1)), np.repeat([0, 10], 100), weights
    )
    assert model.predict(X[:100]).mean() == pytest.approx(1, abs=0.3)


def test_torch_is_left_as_it_was():
    state, threads = torch.get_rng_state(), torch.get_num_threads()
    with torch.no_grad():
        net(random_state=None, early_stopping=True).fit(X, y).to_skorch()
    assert torch.equal(state, torch.get_rng_state())
    assert torch.get_num_threads() == threads


@pytest.mark.parametrize("optimizer", ["sgd", "adam"])
def test_divergence_is_an_error(optimizer):
    with pytest.raises(ValueError, match=r"diverged.*lower learning_rate"):
        net(optimizer=optimizer, learning_rate=1e6).fit(X, y)


def test_early_stopping_keeps_the_best_epoch():
    noise = np.random.default_rng(0).normal(size=len(X))
    settings = {"schedule": "constant", "early_stopping": True, "n_iter_no_change": 5}
    model = net(max_epochs=200, **settings).fit(X, noise)
    best = np.argmin([epoch["valid_loss"] for epoch in model.history_])
    assert len(model.history_) == best + 6
    shorter = net(max_epochs=best + 1, **settings).fit(X, noise)
    assert_array_equal(model.predict(X), shorter.predict(X))


def test_warm_start_goes_on():
    model = net(warm_start=True).fit(X, y).fit(X, y)
    assert [epoch["epoch"] for epoch in model.history_] == list(range(1, 17))
    assert model.history_[8]["train_loss"] < model.history_[0]["train_loss"] / 2
    with pytest.raises(ValueError, match="warm_start cannot change"):
        model.set_params(n_nets=2).fit(X, y)


def test_whitening_finds_a_small_difference_of_columns():
    close = X[:, :1] + 0.05 * X
    target = close[:, 1] - close[:, 2]
    plain, white = (net(whiten=flag).fit(close, target) for flag in (False, True))
    assert 1 - white.score(close, target) < (1 - plain.score(close, target)) / 2
    assert white.scaling_.keys() == plain.scaling_.keys()
    before = white.predict(close)
    white.set_params(warm_start=True, learning_rate=1e-9, dropout=0).fit(close, target)
    assert_allclose(white.predict(close), before, atol=0.2 * target.std())


def test_whitening_takes_constant_columns():
    model = net(whiten=True).fit(np.ones((20, 3)), y[:20])
    assert y[:20].min() < model.predict([[5, 0, 1]])[0] < y[:20].max()


def test_layer_outputs_follow_the_layers():
    outputs = net(hidden_layer_sizes=(7,), activation="tanh").fit(X, y).layer_outputs(X)
    assert list(outputs) == ["input", "fc_1", "activation_1", "batch_norm_1"]
    assert_allclose(outputs["activation_1"], np.tanh(outputs["fc_1"]))
    assert outputs["batch_norm_1"].shape == (len(X), 7)


@pytest.mark.parametrize(
    "setting",
    [
        {"activation": "elu"},
        {"dropout": 1},
        {"hidden_layer_sizes": (0,)},
        {"alpha": -1},
    ],
)
def test_bad_settings_are_named(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        net(**setting).fit(X, y)


def test_cuda_trains_or_says_why_not():
    model = net(device="cuda")
    if not torch.cuda.is_available():
        with pytest.raises(ValueError, match="no GPU"):
            model.fit(X, y)
    else:
        assert b"torch" not in pickle.dumps(model.fit(X, y))
        assert model.score(X, y) > 0.6


def test_a_seed_fixes_the_result():
    first = net().fit(X, y)
    assert_array_equal(first.predict(X), clone(first).fit(X, y).predict(X))
    assert (first.predict(X) != net(random_state=1).fit(X, y).predict(X)).all()
