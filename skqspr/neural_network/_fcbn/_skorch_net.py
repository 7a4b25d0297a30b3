"""The skorch net that trains a `BatchedNetworks`."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np
import torch
from skorch import NeuralNetRegressor
from skorch.callbacks import Callback, LRScheduler
from skorch.dataset import Dataset
from torch import Tensor

from skqspr._parallel import progress

from .._scaling import Array, Rows
from ._batches import StackedRows
from ._forward import Layer
from ._module import AveragedNetworks, Tape

_HUBER_WIDTH = 0.1  # In deviations of y.
_WARM_UP = 0.1


def _huber(residual: Tensor) -> Tensor:
    zero = torch.zeros_like(residual)
    return torch.nn.functional.smooth_l1_loss(
        residual, zero, reduction="none", beta=_HUBER_WIDTH
    )


# Each loss of a residual, and its slope.
_LOSSES: dict[str, tuple[Callable[[Tensor], Tensor], Callable[[Tensor], Tensor]]] = {
    "squared_error": (torch.square, lambda r: r + r),
    "absolute_error": (torch.abs, torch.sign),
    "huber": (_huber, lambda r: (r / _HUBER_WIDTH).clamp_(-1, 1)),
}
_OPTIMIZERS: dict[str, tuple[Any, dict[str, Any]]] = {
    "adam": (torch.optim.Adam, {"fused": True}),
    "adamw": (torch.optim.Adam, {"fused": True}),  # The decay is applied here.
    "rmsprop": (torch.optim.RMSprop, {}),
    "sgd": (torch.optim.SGD, {"momentum": 0.9, "fused": True}),
}


@dataclass
class Plan:
    """What to train on and how. The arrays have an entry for each network."""

    train: StackedRows
    valid: StackedRows | None
    steps: int
    valid_steps: int
    learning_rate: Array
    decay: Array
    optimizer: str
    loss: str
    schedule: str
    patience: int
    rng: np.random.Generator


def _cosine(done: float) -> float:
    if done < _WARM_UP:
        return done / _WARM_UP
    return (1 + math.cos(math.pi * (done - _WARM_UP) / (1 - _WARM_UP))) / 2


class Trainer(NeuralNetRegressor):
    """A skorch net whose epochs slice tensors, with no DataLoader or batch history.

    After `train`, `losses_` maps "train_loss" and "valid_loss" to a list with each
    epoch's losses by network, and `epochs_` holds each network's number of epochs.
    """

    def __init__(self, module: AveragedNetworks, plan: Plan, **settings: Any) -> None:
        super().__init__(module, train_split=None, verbose=0, **settings)
        self.plan = plan

    def get_default_callbacks(self) -> list[Callback]:
        return []

    def initialize_optimizer(self, triggered_directly: bool | None = None) -> "Trainer":
        flat, groups, start = self.module_.networks.flat, [], 0
        for rate, nets in groupby(self.plan.learning_rate.tolist()):
            rows = slice(start, start := start + len(list(nets)))
            part = flat[rows]
            part.grad = flat.grad[rows]
            groups.append({"params": [part], "lr": rate})
        optimizer, options = _OPTIMIZERS[self.plan.optimizer]
        self.optimizer_ = optimizer(groups, **options)
        return self

    def train(self, train: Rows, valid: Rows | None) -> list[Layer]:
        """Run all epochs and return the weights. The rows are for the callbacks."""
        self.initialize()
        self._prepare()
        plan = self.plan
        data = {
            f"dataset_{name}": rows and Dataset(rows.X, rows.y[:, None])
            for name, rows in [("train", train), ("valid", valid)]
        }
        self.notify("on_train_begin", X=train.X, y=train.y)
        with progress(range(self.max_epochs), label="Training") as epochs:
            for epoch in epochs:
                self.notify("on_epoch_begin", **data)
                self._record("train_loss", self._pass(plan.train, plan.steps, epoch))
                if plan.valid:
                    losses = self._pass(plan.valid, plan.valid_steps, None)
                    self._record("valid_loss", losses)
                self._note_progress(epoch)
                try:
                    self.notify("on_epoch_end", **data)
                except KeyboardInterrupt:  # How a skorch callback ends training.
                    if not self.callbacks_:
                        raise
                    break
                if not self._is_running.any():
                    break
        self.notify("on_train_end", X=train.X, y=train.y)
        return self._best if self.plan.valid else self.module_.networks.export()

    def _prepare(self) -> None:
        networks, plan = self.module_.networks, self.plan
        callbacks = [callback for _, callback in self.callbacks_]
        self._batch_hooks = any(
            getattr(type(callback), hook) is not getattr(Callback, hook)
            for callback in callbacks
            for hook in ("on_batch_begin", "on_batch_end", "on_grad_computed")
        )
        self._scheduled = plan.schedule == "cosine" and not any(
            isinstance(callback, LRScheduler) for callback in callbacks
        )
        self._rates = [group["lr"] for group in self.optimizer_.param_groups]
        self._decay = networks.flat.new_tensor(plan.decay)[:, None] * networks.is_weight
        self._is_running = np.ones(len(plan.decay), bool)
        self._best = networks.export()
        self.epochs_ = np.zeros(len(plan.decay), int)
        self.losses_: dict[str, list[Array]] = {}

    def _record(self, name: str, losses: Tensor) -> None:
        past = self.losses_.setdefault(name, [])
        past.append(losses.cpu().numpy())
        self.history.record(name, float(past[-1].mean()))
        if self.callbacks_:
            is_best = np.mean(past, axis=1).argmin() == len(past) - 1
            self.history.record(f"{name}_best", bool(is_best))

    def _note_progress(self, epoch: int) -> None:
        """Stop each network that has diverged or no longer improves."""
        self.epochs_ += self._is_running
        self._is_running &= np.isfinite(self.losses_["train_loss"][-1])
        if self.plan.valid:
            stale = epoch - np.argmin(self.losses_["valid_loss"], axis=0)
            improved = self._is_running & (stale == 0)
            if improved.any():
                now = self.module_.networks.export()
                for best, layer in zip(self._best, now, strict=True):
                    for name, array in layer.items():
                        best[name][improved] = array[improved]
            self._is_running &= stale < self.plan.patience

    def _notify_batch(self, hook: str, x: Tensor, y: Tensor, **facts: Any) -> None:
        """Show callbacks all networks' rows as one batch, in the user's units."""
        model = self.module_
        if "y_pred" in facts:
            scaled = facts["y_pred"].reshape(-1, 1)
            facts["loss"] = _LOSSES[self.plan.loss][0](scaled - y.reshape(-1, 1)).mean()
            facts["y_pred"] = scaled * model.y_scale + model.y_mean
        batch = (
            x.flatten(0, 1) * model.x_scale + model.x_mean,
            y.reshape(-1, 1) * model.y_scale + model.y_mean,
        )
        self.notify(hook, batch=batch, training=model.training, **facts)

    @torch.no_grad()
    def _pass(self, tables: StackedRows, steps: int, epoch: int | None) -> Tensor:
        """Go through the rows once, learning unless `epoch` is None."""
        self.module_.train(epoch is not None)
        networks = self.module_.networks
        loss, slope = _LOSSES[self.plan.loss]
        order = tables.epoch(steps, self.plan.rng)
        targets = tables.y[order].unsqueeze(2)
        weights = tables.weight[order].unsqueeze(2) / order.shape[2]
        residuals = []
        for step, (rows, y, weight) in enumerate(
            zip(order.unbind(), targets.unbind(), weights.unbind(), strict=True)
        ):
            x = tables.inputs(rows)
            if self._batch_hooks:
                self._notify_batch("on_batch_begin", x, y)
            tape: Tape = []
            output = networks.forward(x, tape)
            residuals.append(output - y)
            if epoch is not None:
                done = (epoch * steps + step + 0.5) / (self.max_epochs * steps)
                self._learn(tape, slope(residuals[-1]).mul_(weight), done, x, y)
            if self._batch_hooks:
                self._notify_batch("on_batch_end", x, y, y_pred=output)
        return (loss(torch.stack(residuals)) * weights).sum((0, 2, 3)) / steps

    def _learn(
        self, tape: Tape, slope: Tensor, done: float, x: Tensor, y: Tensor
    ) -> None:
        flat, groups = self.module_.networks.flat, self.optimizer_.param_groups
        if self._scheduled:
            for group, rate in zip(groups, self._rates, strict=True):
                group["lr"] = rate * _cosine(done)
        self.module_.networks.backward(tape, slope)
        if self._batch_hooks:
            parameters = list(self.module_.named_parameters())
            self._notify_batch("on_grad_computed", x, y, named_parameters=parameters)
        if self.plan.optimizer == "adamw":
            flat.addcmul_(flat, self._decay, value=-groups[0]["lr"] / self._rates[0])
        else:
            flat.grad.addcmul_(flat, self._decay)
        self.optimizer_.step()
