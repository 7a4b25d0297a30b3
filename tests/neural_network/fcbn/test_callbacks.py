import json
import pickle
from unittest.mock import Mock

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_friedman1
from skorch import callbacks

from skqspr import FCBNRegressor

X, y = make_friedman1(130, random_state=0)
NOISE = np.random.default_rng(0).normal(size=len(X))


def fit(*hooks, y=y, **settings):
    settings = {"max_epochs": 6, "n_nets": 2, "random_state": 0} | settings
    return FCBNRegressor((16, 8), callbacks=list(hooks), **settings).fit(X, y)


def hook(**methods):
    return type("Hook", (callbacks.Callback,), methods)()


@pytest.mark.parametrize(
    "settings",
    [
        {"n_nets": 1, "loss": "huber", "whiten": True},
        {"optimizer": "adamw", "early_stopping": True, "batch_norm": False},
        {"optimizer": "sgd", "loss": "absolute_error", "alpha": 20},
    ],
)
def test_skorchs_steps_train_as_ours_do(settings):
    weights = np.arange(len(X)) % 3
    plain, watched = (
        FCBNRegressor(max_epochs=4, n_nets=3, random_state=0, callbacks=hooks)
        .set_params(**settings)
        .fit(X * 1e100 + 1e109, y + 1e9, weights)
        for hooks in (None, [callbacks.Callback()])
    )
    for ours, theirs in zip(plain.layers_, watched.layers_, strict=True):
        assert_allclose(ours["weight"], theirs["weight"], atol=1e-4)
    for ours, theirs in zip(plain.history_, watched.history_, strict=True):
        assert ours == pytest.approx({key: theirs[key] for key in ours}, rel=1e-4)


@pytest.mark.parametrize("optimizer", ["adam", "adamw", "rmsprop", "sgd"])
def test_frozen_weights_stay(optimizer):
    start = fit(callbacks.Freezer("*"), optimizer=optimizer, max_epochs=1).layers_
    hooks = callbacks.Freezer("*weight_[12]"), callbacks.Unfreezer("*weight_2", at=3)
    end = fit(*hooks, optimizer=optimizer).layers_
    same = [(a["weight"] == b["weight"]).all() for a, b in zip(start, end, strict=True)]
    assert same == [True, False, False]


def test_initializers_see_one_network():
    start = callbacks.Initializer("*weight_1", torch.nn.init.orthogonal_)
    for weight in fit(start, callbacks.Freezer("*")).layers_[0]["weight"]:
        assert_allclose(weight.T @ weight, np.eye(10), atol=1e-5)


@pytest.mark.parametrize("kind", [callbacks.EarlyStopping, callbacks.Checkpoint])
@pytest.mark.parametrize("monitor", ["valid_loss", "train_loss"])
def test_load_best_loads_the_best(kind, monitor, tmp_path):
    options = {"monitor": monitor, "patience": 40, "threshold": 0}
    if kind is callbacks.Checkpoint:
        options = {"monitor": f"{monitor}_best", "dirname": tmp_path}
    seen = []

    def note(self, net, **_):
        seen.append((net.history[-1, monitor], net.predict(X)[:, 0]))

    hooks = kind(load_best=True, **options), hook(on_epoch_end=note)
    settings = {"early_stopping": True, "schedule": "constant", "learning_rate": 0.1}
    model = fit(*hooks, y=NOISE, max_epochs=16, **settings)
    best = np.argmin([loss for loss, _ in seen])
    assert best < 15
    assert_allclose(model.predict(X), seen[best][1], atol=1e-4)


def test_early_stopping_alone_loads_its_best():
    stop = callbacks.EarlyStopping("train_loss", 3, threshold=0, load_best=True)
    settings = {"y": NOISE, "schedule": "constant", "learning_rate": 0.1}
    model = fit(stop, max_epochs=99, **settings)
    shorter = fit(max_epochs=len(model.history_) - 3, **settings)
    assert_array_equal(model.predict(X), shorter.predict(X))


@pytest.mark.parametrize("whiten", [False, True])
def test_checkpoints_hold_the_fitted_model(tmp_path, whiten):
    end = callbacks.TrainEndCheckpoint(dirname=tmp_path, f_pickle="net.pkl")
    model = fit(end, y=NOISE, early_stopping=True, learning_rate=0.1, whiten=whiten)
    other = fit(whiten=whiten).to_skorch()
    other.load_params(tmp_path / "train_end_params.pt")
    for net in other, pickle.loads((tmp_path / "train_end_net.pkl").read_bytes()):
        assert_allclose(net.predict(X)[:, 0], model.predict(X), atol=1e-4)
    assert len(json.loads((tmp_path / "train_end_history.json").read_text())) == 6


def test_training_goes_on_from_a_checkpoint(tmp_path):
    end = callbacks.TrainEndCheckpoint(dirname=tmp_path)
    first = fit(end, learning_rate=0.02)
    again = fit(callbacks.LoadInitState(end), y=y + 1)
    assert [row["epoch"] for row in again.history_] == list(range(1, 13))
    assert again.score(X, y + 1) > first.score(X, y)


def test_scores_are_in_the_units_of_y():
    model = fit(
        callbacks.BatchScoring("neg_mean_squared_error", name="batch", on_train=True),
        callbacks.EpochScoring("neg_mean_squared_error", name="epoch_score"),
        callbacks.EpochScoring("r2", on_train=True, use_caching=False),
        callbacks.GradientNormClipping(1.0),
        callbacks.LRScheduler("StepLR", step_size=1, gamma=0.9),
        early_stopping=True,
        learning_rate=0.03,
    )
    last, variance = model.history_[-1], model.scaling_["y_scale"] ** 2
    assert -last["batch"] == pytest.approx(last["train_loss"] * variance, rel=1e-4)
    assert -last["epoch_score"] == pytest.approx(last["valid_loss"] * variance, 1e-4)
    assert last["r2"] > 0.3
    assert last["event_lr"] == pytest.approx(0.03 * 0.9**5)


def test_logs_are_written(capsys):
    writer = Mock(["add_scalar", "close"])
    hooks = callbacks.PrintLog, callbacks.EpochTimer(), callbacks.ProgressBar()
    fit(*hooks, ("board", callbacks.TensorBoard(writer)))
    out, err = capsys.readouterr()
    assert out.split()[:3] == ["epoch", "train_loss", "dur"]
    assert "0/5" in err
    assert writer.add_scalar.call_count == 12


def test_a_users_changes_take_effect():
    def clamp(self, net, **_):
        for parameter in net.module_.parameters():
            parameter.data = parameter.data.clamp(min=0)

    def flip(self, net, batch, **_):
        batch[1].neg_().add_(2 * y.mean())

    halt = hook(on_train_begin=lambda self, net, **_: net.set_params(lr=0.0))
    start = fit(callbacks.Freezer("*")).layers_[0]["weight"]
    assert_array_equal(fit(halt).layers_[0]["weight"], start)
    clamped = fit(hook(on_batch_end=clamp)).layers_[0]["weight"]
    assert clamped.min() == 0 < np.abs(clamped - start.clip(0)).max()
    flipped = fit(hook(on_batch_begin=flip), learning_rate=0.03).predict(X)
    assert np.corrcoef(flipped, y)[0, 1] < -0.5


@pytest.mark.parametrize(
    ("callback", "reason"),
    [
        (callbacks.InputShapeSetter(), "width"),
        (callbacks.Freezer("dense*"), "'dense.' matches none of networks.weight_1"),
        (callbacks.Checkpoint(), "early_stopping=True"),
        (callbacks.EarlyStopping(), "early_stopping=True"),
        (callbacks.BatchScoring("r2"), "early_stopping=True"),
        (callbacks.EpochScoring("r2"), "early_stopping=True"),
        (callbacks.WandbLogger(Mock()), "early_stopping=True"),
    ],
)
def test_what_cannot_work_is_refused_before_training(callback, reason):
    began = Mock()
    with pytest.raises(ValueError, match=f"{type(callback).__name__}: .*{reason}"):
        fit(hook(on_train_begin=began), callback)
    began.assert_not_called()


def test_ctrl_c_is_not_swallowed():
    with pytest.raises(KeyboardInterrupt):
        fit(hook(on_batch_end=Mock(side_effect=KeyboardInterrupt)))
