"""Fitting one or many `FCBNRegressor`s in a single batched module."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from sklearn.utils import check_random_state

from .._scaling import Array, Rows, mean_and_scale, merge_copies, standardize
from ._batches import StackedRows
from ._forward import Layer
from ._module import AveragedNetworks, BatchedNetworks
from ._skorch_net import Plan, Trainer

if TYPE_CHECKING:
    from . import FCBNRegressor

# Predicting the mean has a loss of about 1, since y is standardized.
_DIVERGED_LOSS = 100


@contextmanager
def _one_thread() -> Iterator[None]:
    """Threads slow such small layers, and their number would change the sums."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def build_module(
    layers: list[Layer],
    scaling: dict[str, Array],
    activation: str,
    dropout: Sequence[float],
    device: str,
    seed: int,
) -> AveragedNetworks:
    """Put weights into a torch module with a random generator of its own."""
    if torch.device(device).type == "cuda" and not torch.cuda.is_available():
        raise ValueError(f"device is {device!r}, but torch finds no GPU; use 'cpu'.")
    generator = torch.Generator(device).manual_seed(seed)
    networks = BatchedNetworks(layers, activation, dropout, generator)
    return AveragedNetworks(networks, scaling)


def _new_layers(
    sizes: list[int], n_nets: int, batch_norm: bool, rng: np.random.Generator
) -> list[Layer]:
    layers = []
    for depth, (inputs, outputs) in enumerate(pairwise(sizes), 2):
        zeros, ones = np.zeros((n_nets, outputs)), np.ones((n_nets, outputs))
        layer = {
            "weight": rng.uniform(-1, 1, (n_nets, outputs, inputs)) / inputs**0.5,
            "bias": rng.uniform(-1, 1, (n_nets, outputs)) / inputs**0.5,
        }
        if batch_norm and depth < len(sizes):
            layer |= {"gamma": ones, "beta": zeros, "mean": zeros, "variance": ones}
        layers.append(layer)
    return layers


def _split(rows: Rows, model: "FCBNRegressor", seed: int) -> tuple[Rows, Rows | None]:
    rows = merge_copies(rows)
    if not model.early_stopping or len(rows.y) < 3:
        return rows, rows if model.early_stopping else None
    order = np.random.default_rng(seed).permutation(len(rows.y))
    n_valid = np.clip(round(model.validation_fraction * len(order)), 1, len(order) - 2)
    return rows.take(order[n_valid:]), rows.take(order[:n_valid])


def _learn_scaling(rows: Rows) -> dict[str, Array]:
    names = "x_mean", "x_scale", "y_mean", "y_scale"
    x, y = mean_and_scale(rows.X, rows.weight), mean_and_scale(rows.y, rows.weight)
    return dict(zip(names, map(np.asarray, x + y), strict=True))


def _scaled(rows: Rows, scaling: dict[str, Array]) -> Rows:
    X = standardize(rows.X, scaling["x_mean"], scaling["x_scale"]).astype(np.float32)
    y = standardize(rows.y, scaling["y_mean"], scaling["y_scale"])
    return Rows(X, y, rows.weight)


def _history(trainer: Trainer, nets: Array, before: int) -> list[dict[str, Any]]:
    losses = {
        name: np.array(past)[:, nets].mean(1) for name, past in trainer.losses_.items()
    }
    return [
        {k: v for k, v in entry.items() if isinstance(v, int | float | str)}
        | {name: float(means[epoch]) for name, means in losses.items()}
        | {"epoch": before + epoch + 1}
        for epoch, entry in enumerate(trainer.history[: trainer.epochs_[nets].max()])
    ]


def fit_together(
    models: Sequence["FCBNRegressor"], tables: Sequence[Rows], table_of: Sequence[int]
) -> list[bool]:
    """Fit each model on its table, and return whether each has diverged.

    The models may differ in `alpha`, `dropout` and `learning_rate` alone. A single
    model that has weights goes on from them. One that diverges is left as it was.
    """
    first = models[0]
    resumes = hasattr(first, "layers_")
    past = first.history_ if resumes else []
    seed = check_random_state(first.random_state).randint(2**31) + len(past)
    rng = np.random.default_rng(seed)
    trains, valids = zip(
        *[_split(t, first, seed - len(past)) for t in tables], strict=True
    )
    scalings = [first.scaling_] if resumes else list(map(_learn_scaling, trains))

    model_of = np.repeat(np.arange(len(models)), first.n_nets)
    net_table = np.asarray(table_of)[model_of]
    alpha, dropout, rate = np.array(
        [(m.alpha, m.dropout, m.learning_rate) for m in models], dtype=float
    )[model_of].T
    total_weight = np.array([rows.weight.sum() for rows in trains])[net_table]
    sizes = [tables[0].X.shape[1], *first._hidden_sizes(), 1]
    layers = (
        first.layers_
        if resumes
        else _new_layers(sizes, len(model_of), first.batch_norm, rng)
    )
    module = build_module(
        layers, scalings[0], first.activation, dropout.tolist(), first.device, seed
    )

    n_rows = max(len(rows.y) for rows in trains)

    def on_device(parts: Sequence[Rows]) -> StackedRows:
        scaled = list(map(_scaled, parts, scalings))
        return StackedRows(scaled, net_table, first._batch_rows(n_rows), first.device)

    plan = Plan(
        train=on_device(trains),
        valid=on_device(valids) if first.early_stopping else None,
        steps=first._steps(n_rows),
        valid_steps=-(-len(valids[0].y) // 4096) if first.early_stopping else 0,
        learning_rate=rate,
        decay=alpha * rate if first.optimizer == "adamw" else 2 * alpha / total_weight,
        optimizer=first.optimizer,
        loss=first.loss,
        schedule=first.schedule,
        patience=first.n_iter_no_change,
        rng=rng,
    )
    trainer = Trainer(
        module,
        plan,
        max_epochs=first.max_epochs,
        callbacks=first.callbacks,
        device=first.device,
    )
    with _one_thread():
        layers = trainer.train(trains[0], valids[0])

    diverged = []
    for i, model in enumerate(models):
        nets = np.flatnonzero(model_of == i)
        own = [{name: array[nets] for name, array in layer.items()} for layer in layers]
        last = np.array(trainer.losses_["train_loss"])[trainer.epochs_[nets] - 1, nets]
        is_finite = all(np.isfinite(a).all() for layer in own for a in layer.values())
        diverged.append(not (is_finite and (last < _DIVERGED_LOSS).all()))
        if not diverged[-1]:
            model.layers_, model.scaling_ = own, scalings[table_of[i]]
            model.history_ = past + _history(trainer, nets, len(past))
    return diverged
