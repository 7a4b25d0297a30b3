"""Many FC+BatchNorm networks of one shape as a single torch module."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ._forward import BATCH_NORM_EPSILON as EPSILON
from ._forward import Layer
from ._rows import Scaling

Tape = list[dict[str, Any]]

_STATISTICS = "mean", "variance"
_NAMES = "weight", "bias", "gamma", "beta", *_STATISTICS
_MOMENTUM = 0.1
_ATEN = torch.ops.aten
# Each function, and how a slope passes back through it from output y to input x.
_TORCH_UNITS: dict[str, tuple[Any, Any]] = {
    "relu": (torch.relu, lambda s, x, y: _ATEN.threshold_backward.default(s, x, 0)),
    "tanh": (torch.tanh, lambda s, x, y: _ATEN.tanh_backward.default(s, y)),
    "sigmoid": (torch.sigmoid, lambda s, x, y: _ATEN.sigmoid_backward.default(s, y)),
    "silu": (functional.silu, lambda s, x, y: _ATEN.silu_backward.default(s, x)),
}
_UNITS_DRAWN = 50_000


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
        self.activation = activation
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
                    shape = [*array.shape[:2], -1]
                    if name in ("gamma", "beta") and n_nets == 1:
                        shape = [-1]  # As BatchNorm takes it, with no reshaping.
                    tensor = nn.Parameter(self.flat[:, part].view(shape))
                    tensor.grad = self.flat.grad[:, part].view(shape)
                    self.is_weight[part] = name == "weight"
                    self.register_parameter(f"{name}_{depth + 1}", tensor)
        self._keys = [
            [f"{name}_{depth}" for name in _NAMES if name in layer]
            for depth, layer in enumerate(layers, 1)
        ]
        rate = self.flat.new_tensor(dropout).view(-1, 1, 1)
        self._drops = any(dropout)
        self._threshold = (rate * 2**16 - 2**15).to(torch.int16)
        self._boost = 1 / (1 - rate)
        self._masks: dict[torch.Size, list[Tensor]] = {}

    def _mask(self, x: Tensor) -> Tensor:
        masks = self._masks.setdefault(x.shape, [])
        if not masks:
            # Several batches' masks at once, with four units to a 64-bit draw:
            # bernoulli_ would cost as much as a layer.
            n_masks = max(_UNITS_DRAWN // x.numel(), 1)
            bits = x.new_empty(-(-n_masks * x.numel() // 4), dtype=torch.int64)
            bits.random_(-(2**63), None, generator=self.generator)
            noise = bits.view(torch.int16)[: n_masks * x.numel()].view(-1, *x.shape)
            masks += noise.ge_(self._threshold).float().mul_(self._boost).unbind()
        return masks.pop()

    def forward(self, x: Tensor, tape: Tape | None = None) -> Tensor:
        """Map scaled inputs (nets, rows, features) to outputs (nets, 1, rows).

        Each layer adds to `tape` what `backward` needs.
        """
        x, tensors = x.mT, self._parameters | self._buffers
        for depth, keys in enumerate(self._keys, 1):
            weight, bias, *norm = map(tensors.get, keys)
            inputs, x = x, torch.bmm(weight, x).add_(bias)
            note: dict[str, Any] = {"inputs": inputs, "weight": weight, "bias": bias}
            if depth < len(self._keys):
                note["activation"] = x, (x := _TORCH_UNITS[self.activation][0](x))
            if norm:
                gamma, beta, *running = (tensor.flatten() for tensor in norm)
                channels = x.view(1, -1, x.shape[2])
                y, *saved = torch.native_batch_norm(
                    channels, gamma, beta, *running, self.training, _MOMENTUM, EPSILON
                )
                note["norm"] = norm[:2], channels, gamma, saved
                x = y.view_as(x)
            if self.training and self._drops and depth < len(self._keys):
                note["mask"] = self._mask(x)
                x = x * note["mask"]
            if tape is not None:
                tape.append(note)
        return x

    def backward(self, tape: Tape, slope: Tensor) -> None:
        """Fill `flat.grad` from the loss's slope at the outputs.

        On layers this small, autograd's graph would take a third of a step's time.
        """
        for note in reversed(tape):
            if "mask" in note:
                slope.mul_(note["mask"])
            if "norm" in note:
                learned, channels, gamma, saved = note["norm"]
                below, *slopes = _ATEN.native_batch_norm_backward.default(
                    slope.view_as(channels),
                    *(channels, gamma, None, None, *saved, True, EPSILON, [True] * 3),
                )
                for parameter, gradient in zip(learned, slopes, strict=True):
                    parameter.grad.copy_(gradient.view_as(parameter))
                slope = below.view_as(slope)
            if "activation" in note:
                slope = _TORCH_UNITS[self.activation][1](slope, *note["activation"])
            note["weight"].grad.copy_(torch.bmm(slope, note["inputs"].mT))
            torch.sum(slope, 2, keepdim=True, out=note["bias"].grad)
            if note is not tape[0]:
                slope = torch.bmm(note["weight"].mT, slope)

    def separate(self) -> list[Tensor]:
        """Give each parameter its own memory, as callbacks expect; list the weights."""
        for parameter in self.parameters():
            parameter.data, parameter.grad = parameter.data.clone(), None
        return [self.get_parameter(keys[0]) for keys in self._keys]

    def export(self) -> list[Layer]:
        """Return a copy of the weights and statistics as NumPy arrays."""
        state = {k: v.cpu().numpy().copy() for k, v in self.state_dict().items()}
        return [
            {
                name: state[key]
                if name == "weight"
                else state[key].reshape(len(self.flat), -1)
                for name, key in zip(_NAMES, keys, strict=False)
            }
            for keys in self._keys
        ]

    def load(self, layers: list[Layer]) -> None:
        """Take the weights and statistics that `export` gave."""
        state = self.state_dict()
        for keys, layer in zip(self._keys, layers, strict=True):
            for key, array in zip(keys, layer.values(), strict=True):
                state[key].copy_(torch.from_numpy(array).view(state[key].shape))


class AveragedNetworks(nn.Module):
    """The whole fitted model: raw (rows, features) to (rows, 1) in the units of y."""

    def __init__(self, networks: BatchedNetworks, scaling: Scaling) -> None:
        super().__init__()
        self.networks = networks
        for name, array in scaling.items():
            self.register_buffer(name, torch.tensor(array, device=networks.flat.device))

    def forward(self, X: Tensor, own_rows: bool = False) -> Tensor:
        """Average the networks, or with `own_rows` give each its equal part of X."""
        x = (X - self.x_mean) / self.x_scale.where(self.x_scale > 0, torch.inf)
        x = (x @ self.whitening if hasattr(self, "whitening") else x).float()
        shape = len(self.networks.flat), -1, X.shape[1]
        y = self.networks(x.reshape(shape) if own_rows else x.expand(shape))
        y = y.reshape(-1, 1) if own_rows else y.mean(0).T
        return y.to(torch.result_type(X, y)) * self.y_scale + self.y_mean

    def scaling(self) -> Scaling:
        return {k: v.cpu().numpy() for k, v in self.named_buffers(recurse=False)}
