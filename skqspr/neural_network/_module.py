"""Many FC+BatchNorm networks of one shape as a single torch module."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ._forward import BATCH_NORM_EPSILON, Layer
from ._scaling import Array

_STATISTICS = "mean", "variance"


class BatchedNetworks(nn.Module):
    """Independent networks that are computed together.

    Activations are (nets, units, rows): a layer is one batched product, and to
    BatchNorm every unit of every network is a channel. All parameters are views of
    `flat`, a row for each network, so that an optimizer's step is one operation.
    """

    def __init__(
        self,
        layers: list[Layer],
        activation: str,
        dropout: Sequence[float],
        generator: torch.Generator,
    ) -> None:
        super().__init__()
        self.activation = getattr(torch, activation, None) or functional.silu
        self.generator = generator
        device, n_nets = generator.device, len(dropout)
        learned = [
            array.reshape(n_nets, -1)
            for layer in layers
            for name, array in layer.items()
            if name not in _STATISTICS
        ]
        self.flat = torch.tensor(np.hstack(learned), dtype=torch.float32, device=device)
        self.flat.grad = torch.zeros_like(self.flat)
        self.is_weight = torch.zeros_like(self.flat[0])
        start = 0
        for depth, layer in enumerate(layers):
            for name, array in layer.items():
                if name in _STATISTICS:
                    tensor = self.flat.new_tensor(array).flatten()
                    self.register_buffer(f"{name}_{depth + 1}", tensor)
                else:
                    part = slice(start, start := start + array[0].size)
                    shape = *array.shape[:2], -1
                    tensor = nn.Parameter(self.flat[:, part].view(shape))
                    tensor.grad = self.flat.grad[:, part].view(shape)
                    self.is_weight[part] = name == "weight"
                    self.register_parameter(f"{name}_{depth + 1}", tensor)
        self._names = [list(layer) for layer in layers]
        rate = self.flat.new_tensor(dropout).view(-1, 1, 1)
        self._drops = any(dropout)
        self._threshold = (rate * 2**16 - 2**15).to(torch.int16)
        self._boost = 1 / (1 - rate)

    def _drop(self, x: Tensor) -> Tensor:
        # One 64-bit draw decides four units; bernoulli_ would cost as much as a layer.
        bits = x.new_empty(-(-x.numel() // 4), dtype=torch.int64)
        bits.random_(-(2**63), None, generator=self.generator)
        noise = bits.view(torch.int16)[: x.numel()].view_as(x)
        return x * noise.ge_(self._threshold).float().mul_(self._boost)

    def forward(self, x: Tensor) -> Tensor:
        """Map scaled inputs (nets, rows, features) to outputs (nets, 1, rows)."""
        x = x.mT
        tensors = self._parameters | self._buffers
        for depth, names in enumerate(self._names, 1):
            x = torch.baddbmm(tensors[f"bias_{depth}"], tensors[f"weight_{depth}"], x)
            if depth == len(self._names):
                break
            x = self.activation(x)
            if "gamma" in names:
                x = functional.batch_norm(
                    x.view(1, -1, x.shape[2]),
                    tensors[f"mean_{depth}"],
                    tensors[f"variance_{depth}"],
                    tensors[f"gamma_{depth}"].flatten(),
                    tensors[f"beta_{depth}"].flatten(),
                    self.training,
                    eps=BATCH_NORM_EPSILON,
                ).view_as(x)
            if self.training and self._drops:
                x = self._drop(x)
        return x

    def export(self) -> list[Layer]:
        """Return a copy of the weights and statistics as NumPy arrays."""
        state = {k: v.cpu().numpy().copy() for k, v in self.state_dict().items()}
        return [
            {
                name: array if name == "weight" else array.reshape(len(self.flat), -1)
                for name in names
                for array in [state[f"{name}_{depth}"]]
            }
            for depth, names in enumerate(self._names, 1)
        ]


class AveragedNetworks(nn.Module):
    """The whole fitted model: raw (rows, features) to (rows, 1) in the units of y."""

    def __init__(self, networks: BatchedNetworks, scaling: dict[str, Array]) -> None:
        super().__init__()
        self.networks = networks
        for name, array in scaling.items():
            self.register_buffer(name, networks.flat.new_tensor(array))

    def forward(self, X: Tensor) -> Tensor:
        X = (X - self.x_mean) / self.x_scale.where(self.x_scale > 0, torch.inf)
        X = X.to(self.x_mean.dtype).expand(len(self.networks.flat), -1, -1)
        return self.networks(X).mean(0).T * self.y_scale + self.y_mean
