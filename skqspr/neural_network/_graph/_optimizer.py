"""The optimizer, which needs a fraction of the epochs that AdamW alone does."""

from typing import Any

import numpy as np
import torch
from llvmlite.binding import get_host_cpu_features
from torch import Tensor

# Where the processor lacks bfloat16, it is many times slower instead of faster.
FAST_TYPE = torch.float32
if get_host_cpu_features().get("avx512bf16"):
    FAST_TYPE = torch.bfloat16
_WARM_UP, _MOMENTUM, _ADAM_DECAY = 0.05, 0.9, 0.01
_ITERATIONS, _QUINTIC = 4, (3.4445, -4.775, 2.0315)


class Muon(torch.optim.AdamW):
    """Muon (Jordan et al. 2024) for the groups marked `orthogonal`, else AdamW.

    The learning rate rises to `lr`, then falls in a straight line to 0. Unlike torch's
    own Muon, it steps the stacked matrices of all layers at once.
    """

    def __init__(self, groups: Any, lr: float, decay: float, n_steps: int) -> None:
        super().__init__(groups, lr, (0.9, 0.99), weight_decay=_ADAM_DECAY, fused=True)
        done = (np.arange(n_steps) + 0.5) / n_steps
        self.rates = iter(lr * np.minimum(done / _WARM_UP, (1 - done) / (1 - _WARM_UP)))
        self.decay = decay
        self.momenta: dict[Tensor, Tensor] = {}

    def step(self, closure: Any) -> Any:
        """Compute the gradients by `closure`, and take one step."""
        loss, rate = closure(), float(next(self.rates))
        for group in self.param_groups:
            group["lr"] = rate
            if group.get("orthogonal"):
                self._step_orthogonally(group["params"][0], rate)
        super().step()
        return loss

    @torch.no_grad()
    def _step_orthogonally(self, matrices: Tensor, rate: float) -> None:
        gradient, matrices.grad = matrices.grad, None  # AdamW then passes over it.
        if matrices not in self.momenta:
            self.momenta[matrices] = torch.zeros_like(gradient)
        momentum = self.momenta[matrices].lerp_(gradient, 1 - _MOMENTUM)
        update = _orthogonalized(gradient.lerp_(momentum, _MOMENTUM))
        # With this size, a step is about as long as one of AdamW.
        size = 0.2 * max(matrices.shape[-2:]) ** 0.5
        matrices.mul_(1 - rate * self.decay).add_(update, alpha=-rate * size)


def _orthogonalized(matrices: Tensor) -> Tensor:
    """Bring the singular values near 1, by the Newton-Schulz iteration."""
    if matrices.shape[-2] > matrices.shape[-1]:
        return _orthogonalized(matrices.mT).mT
    x = matrices.reshape(-1, *matrices.shape[-2:])
    x = (x / (x.norm(dim=(1, 2), keepdim=True) + 1e-12)).to(FAST_TYPE).contiguous()
    linear, cubic, quintic = _QUINTIC
    for _ in range(_ITERATIONS):
        gram = x @ x.mT
        factor = torch.baddbmm(gram, gram, gram, beta=cubic, alpha=quintic)
        x = torch.baddbmm(x, factor, x, beta=linear)
    return x.reshape(matrices.shape)
