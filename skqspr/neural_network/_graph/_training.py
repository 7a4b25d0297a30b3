"""Training under skorch. Only `fit` imports this module, and with it torch."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from skorch import NeuralNet
from torch import Tensor, nn

from skqspr._types import Array

from ._forward import Layers, gather, gather_gradients, membership
from ._nodes import N_BOND_KINDS, N_FEATURES, Nodes
from ._optimizer import FAST_TYPE, Muon

# The matrix library compiles a kernel for each new shape, so batches are padded.
_PADDING = 64
_FEWEST_BATCHES = 8
# Errors below this many standard deviations are squared, and larger ones are not.
_SMOOTH_BELOW = 0.1
_INNER_MATRICES = "first", "second", "readout", "last"


def train(
    nodes: Nodes,
    targets: Array,
    weights: Array,
    *,
    width: int,
    depth: int,
    max_epochs: int,
    batch_size: int,
    learning_rate: float,
    weight_decay: float,
    seed: int,
) -> tuple[dict[str, Array], list[float]]:
    """Fit standardized targets; return the network's weights and each epoch's loss."""
    count = len(targets)
    n_batches = min(max(-(-count // batch_size), _FEWEST_BATCHES), count)
    start = _first_weights(width, depth, targets.shape[1], seed)
    net = _Net(
        _Module(nodes, start),
        criterion=nn.SmoothL1Loss(reduction="none", beta=_SMOOTH_BELOW),
        optimizer=Muon,
        optimizer__decay=weight_decay,
        optimizer__n_steps=max_epochs * n_batches,
        optimizer__param_groups=[
            (f"weights.{name}", {"orthogonal": True}) for name in _INNER_MATRICES
        ],
        lr=learning_rate,
        max_epochs=max_epochs,
        iterator_train=_Batches,
        iterator_train__n_batches=n_batches,
        iterator_train__random=np.random.RandomState(seed),
        train_split=None,
        callbacks="disable",
    )
    wanted = np.stack([targets, weights / weights.sum(axis=1).mean()], axis=1)
    dataset = torch.utils.data.TensorDataset(
        torch.arange(count), torch.from_numpy(wanted).float()
    )
    with torch.enable_grad():
        net.fit(dataset)
    if len(net.history[-1, "batches"]) < n_batches or len(net.history) < max_epochs:
        raise KeyboardInterrupt  # skorch swallows it, and would leave half a network.
    losses = np.mean(net.history[:, "batches", :, "train_loss"], axis=1).tolist()
    return {k: w.detach().numpy() for k, w in net.module_.weights.items()}, losses


def _first_weights(
    width: int, depth: int, n_outputs: int, seed: int
) -> dict[str, Tensor]:
    generator = torch.Generator().manual_seed(seed)

    def drawn(*shape: int, gain: float = 1) -> Tensor:
        values = torch.randn(shape, generator=generator, dtype=torch.float32)
        return values * gain / shape[-2] ** 0.5

    matrices = {
        "atoms": drawn(N_FEATURES, width, gain=2),
        "first": drawn(depth, width, 2 * width, gain=0.7),
        "second": drawn(depth, 2 * width, width, gain=0.3),
        "readout": drawn(2 * width + 1, 2 * width),
        "last": drawn(2 * width, width),
        "out": drawn(width, n_outputs, gain=0.1),
    }
    biases = {f"{k}_bias": torch.zeros_like(m[..., 0, :]) for k, m in matrices.items()}
    gates = drawn(depth, 2, N_BOND_KINDS + 1, width)
    gates[:, 0] += 1
    additive = torch.zeros_like(matrices["out"])
    return matrices | biases | {"gates": gates, "additive": additive}


@dataclass
class _Batches:
    """Shuffled batches of nearly equal size, in place of a DataLoader."""

    dataset: Any
    n_batches: int
    random: np.random.RandomState
    batch_size: int  # skorch passes one to every loader.

    def __iter__(self) -> Iterator[tuple[Tensor, Tensor]]:
        order = self.random.permutation(len(self.dataset))
        return (self.dataset[rows] for rows in np.array_split(order, self.n_batches))


class _Net(NeuralNet):
    def get_loss(self, y_pred: Tensor, y_true: Tensor, *_: Any, **__: Any) -> Tensor:
        targets, weights = y_true.unbind(1)
        return (self.criterion_(y_pred, targets) * weights).sum() / len(targets)


class _Module(nn.Module):
    """Answers for the training molecules, which it is given by row number."""

    def __init__(self, nodes: Nodes, weights: dict[str, Tensor]) -> None:
        super().__init__()
        self.nodes, self.weights = nodes, nn.ParameterDict(weights)

    def forward(self, rows: Tensor) -> Tensor:
        nodes = self.nodes.take(rows.numpy(), _PADDING)
        with torch.autocast("cpu", enabled=torch.bfloat16 == FAST_TYPE):
            return _TorchLayers(self.weights).run(nodes)[0].float()


class _TorchLayers(Layers):
    def summary(self, total: Tensor, size: Array) -> Tensor:
        sizes = torch.from_numpy(size)
        return torch.hstack([total, total / sizes, sizes.log()])

    def dense(self, values: Any, matrix: Tensor, bias: Tensor) -> Tensor:
        return torch.addmm(bias, torch.as_tensor(values), matrix)

    def relu(self, values: Tensor) -> Tensor:
        return values.relu_()

    def messages(self, state: Tensor, gates: Tensor, nodes: Nodes) -> Tensor:
        return _Messages.apply(state.float(), gates, nodes)

    def pool(self, state: Tensor, nodes: Nodes) -> Tensor:
        return torch.from_numpy(membership(nodes).toarray()) @ state


class _Messages(torch.autograd.Function):
    """The compiled kernels, several times faster than indexing tensors by bond."""

    @staticmethod
    def forward(ctx: Any, state: Tensor, gates: Tensor, nodes: Nodes) -> Tensor:
        values, weights = state.detach().numpy(), gates.detach().numpy()
        heard, factors = gather(values, weights, *nodes.bonds)
        ctx.arrays = values, factors, weights, *nodes.bonds
        return torch.from_numpy(heard)

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor | None, ...]:
        gradients = gather_gradients(upstream.contiguous().numpy(), *ctx.arrays)
        return *map(torch.from_numpy, gradients), None
