"""Training the networks of one or many models in a single batched module."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import torch
from sklearn.utils import check_random_state

from skqspr._types import Array, Integers

from ._batches import Batches
from ._forward import Layer
from ._module import AveragedNetworks, BatchedNetworks
from ._rows import Rows, Scaling
from ._settings import Settings
from ._skorch_net import SkorchNet

# Predicting the mean has a loss of about 1, since y is standardized.
_DIVERGED_LOSS = 100
_VALIDATED_AT_ONCE = 4096


class Trained(NamedTuple):
    """The fitted state of one `FCBNRegressor`."""

    layers: list[Layer]
    scaling: Scaling
    history: list[dict[str, Any]]


@contextmanager
def _one_thread() -> Iterator[None]:
    """Threads slow such small layers, and their number would change the sums."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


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


def _with_inputs_mapped(layers: list[Layer], matrix: Array) -> list[Layer]:
    """Return layers that do to `x` what these do to `x @ matrix`."""
    weight = (layers[0]["weight"] @ matrix.T).astype(np.float32)
    return [layers[0] | {"weight": weight}, *layers[1:]]


def _history(net: SkorchNet, nets: Integers, before: int) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]]
    if net.callbacks_:  # Then the module is one model's, and so is skorch's history.
        rows = [
            {k: v for k, v in row.items() if isinstance(v, Real | str)}
            for row in net.history
        ]
    else:
        means = {k: np.array(past)[:, nets].mean(1) for k, past in net.losses_.items()}
        rows = [
            {"epoch": i + 1} | {name: float(loss[i]) for name, loss in means.items()}
            for i in range(net.epochs_[nets].max())
        ]
    return [row | {"epoch": before + row["epoch"]} for row in rows]


def train_together(
    models: Sequence[Settings],
    tables: Sequence[Rows],
    table_of: Sequence[int],
    start: Trained | None = None,
) -> list[Trained | None]:
    """Train each model on its table; None stands for one that has diverged.

    The models may differ in `alpha`, `dropout` and `learning_rate` alone. A single
    model may go on from `start`.
    """
    shared, past = models[0], start.history if start else []
    if torch.device(shared.device).type == "cuda" and not torch.cuda.is_available():
        raise ValueError(
            f"device is {shared.device!r}, but torch finds no GPU; use 'cpu'."
        )
    seed = check_random_state(shared.random_state).randint(2**31)
    parts: dict[str, Sequence[Rows]] = {"train": [rows.merged() for rows in tables]}
    if shared.early_stopping:
        pairs = [t.split(shared.validation_fraction, seed) for t in parts["train"]]
        parts["train"], parts["valid"] = zip(*pairs, strict=True)
    scalings = [start.scaling] if start else [t.scaling() for t in parts["train"]]
    if shared.whiten:
        both = zip(parts["train"], scalings, strict=True)
        scalings = [own | {"whitening": rows.whitening(own)} for rows, own in both]

    model_of = np.repeat(np.arange(len(models)), shared.n_nets)
    net_table = np.asarray(table_of)[model_of]
    most = {"train": shared.batch_rows(max(len(t.y) for t in parts["train"]))}
    batches = {
        name: Batches(
            part, scalings, net_table, most.get(name, _VALIDATED_AT_ONCE), shared.device
        )
        for name, part in parts.items()
    }
    alpha, dropout, rates = np.array(
        [(m.alpha, m.dropout, m.learning_rate) for m in models], dtype=float
    )[model_of].T
    total_weight = np.array([t.weight.sum() for t in parts["train"]])[net_table]
    decays = alpha * rates if shared.optimizer == "adamw" else 2 * alpha / total_weight

    seed += len(past)  # A warm start keeps its held-out rows, but not its batches.
    rng = np.random.default_rng(seed)
    sizes = [tables[0].X.shape[1], *shared.hidden_sizes, 1]
    if not start:
        layers = _new_layers(sizes, len(model_of), shared.batch_norm, rng)
    elif shared.whiten:
        undo = np.linalg.inv(scalings[0]["whitening"])
        layers = _with_inputs_mapped(start.layers, undo)
    else:
        layers = start.layers
    generator = torch.Generator(shared.device).manual_seed(seed)
    networks = BatchedNetworks(layers, shared.activation, dropout.tolist(), generator)
    module = AveragedNetworks(networks, scalings[0])
    with _one_thread():
        net = SkorchNet(module, shared, batches, rates, decays, rng).train()

    # A callback may have loaded other weights, and the scaling that goes with them.
    layers, scalings[0] = networks.export(), module.scaling()
    last = np.array(net.losses_["train_loss"])[net.epochs_ - 1, range(len(model_of))]
    results: list[Trained | None] = []
    for i, table in enumerate(table_of):
        nets = np.flatnonzero(model_of == i)
        own = [{name: array[nets] for name, array in layer.items()} for layer in layers]
        is_finite = all(np.isfinite(a).all() for layer in own for a in layer.values())
        scaling = dict(scalings[table])
        if shared.whiten:
            own = _with_inputs_mapped(own, scaling.pop("whitening"))
        trained = Trained(own, scaling, past + _history(net, nets, len(past)))
        has_converged = is_finite and (last[nets] < _DIVERGED_LOSS).all()
        results.append(trained if has_converged else None)
    return results
