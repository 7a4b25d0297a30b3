"""The skorch net that trains a `BatchedNetworks`."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import groupby
from typing import Any, Self

import numpy as np
import torch
from skorch import NeuralNetRegressor
from skorch.callbacks import Callback, LRScheduler, PrintLog
from skorch.dataset import Dataset
from torch import Tensor, nn

from skqspr._parallel import progress
from skqspr._types import Array, Floats

from ._batches import Batches
from ._callbacks import adapted, check_callbacks, needs_skorchs_steps
from ._module import AveragedNetworks, Tape
from ._settings import Settings

_HUBER_WIDTH = 0.1  # In deviations of y.
_WARM_UP = 0.1  # The share of training in which the cosine schedule rises.
# Each loss, and its slope at a residual.
_LOSSES: dict[str, tuple[Any, Any]] = {
    "squared_error": (nn.MSELoss, lambda r: r + r),
    "absolute_error": (nn.L1Loss, torch.sign),
    "huber": (
        partial(nn.SmoothL1Loss, beta=_HUBER_WIDTH),
        lambda r: (r / _HUBER_WIDTH).clamp_(-1, 1),
    ),
}
_OPTIMIZERS: dict[str, Any] = {
    "adam": partial(torch.optim.Adam, fused=True),
    "adamw": partial(torch.optim.Adam, fused=True),  # The decay is applied here.
    "rmsprop": torch.optim.RMSprop,
    "sgd": partial(torch.optim.SGD, momentum=0.9, fused=True),
}


def _cosine(done: float) -> float:
    if done < _WARM_UP:
        return done / _WARM_UP
    return (1 + math.cos(math.pi * (done - _WARM_UP) / (1 - _WARM_UP))) / 2


class SkorchNet(NeuralNetRegressor):
    """A skorch net whose networks each have their own rows, rate and penalty.

    Its own steps skip autograd and the batch history, which take most of the time on
    layers this small. For a callback that may need either, it takes skorch's steps.

    After `train`, `losses_` maps "train_loss" and "valid_loss" to a list with each
    epoch's losses by network, and `epochs_` holds each network's number of epochs.
    """

    def __init__(
        self,
        module: AveragedNetworks,
        settings: Settings,
        batches: dict[str, Batches],
        rates: Floats,
        decays: Floats,
        rng: np.random.Generator,
    ) -> None:
        super().__init__(
            module,
            criterion=_LOSSES[settings.loss][0](reduction="none"),
            lr=settings.learning_rate,
            max_epochs=settings.max_epochs,
            batch_size=batches["train"].n_rows,
            train_split=None,
            callbacks=list(map(adapted, settings.callbacks or [])),
            device=settings.device,
            iterator_valid__batch_size=batches.get("valid", batches["train"]).n_rows,
            iterator_valid__generator=torch.Generator(),  # Or predict takes torch's.
        )
        self.settings, self.batches, self.rng = settings, batches, rng
        self.rates, self.decays = rates, decays

    def __setstate__(self, state: dict[str, Any]) -> None:
        # torch 2.16 refuses skorch's default here, and a pickle runs code anyway.
        chosen = state.get("torch_load_kwargs")
        super().__setstate__(state | {"torch_load_kwargs": {"weights_only": False}})
        self.torch_load_kwargs = chosen

    def get_default_callbacks(self) -> list[Callback]:
        return []

    def initialize_optimizer(self, triggered_directly: bool | None = None) -> Self:
        """Optimize `flat` for our own steps, and the named parameters for skorch's."""
        networks, groups, start = self.module_.networks, [], 0
        decays = networks.flat.new_tensor(self.decays)[:, None]
        self._is_watched = any(needs_skorchs_steps(c) for _, c in self.callbacks_)
        if self._is_watched:
            weights, parameters = networks.separate(), list(networks.parameters())
            self._penalized = [(weight, decays[..., None]) for weight in weights]
            fused = self.settings.optimizer != "sgd"  # That fails after an Unfreezer.
            groups.append({"params": parameters, "lr": self.lr, "fused": fused})
        else:
            self._penalized = [(networks.flat, decays * networks.is_weight)]
            for rate, nets in groupby(self.rates.tolist()):
                rows = slice(start, start := start + len(list(nets)))
                part = networks.flat[rows]
                part.grad = networks.flat.grad[rows]
                groups.append({"params": [part], "lr": rate})
        for group in groups:
            group["peak_lr"] = group["scheduled_lr"] = group["lr"]
        self.optimizer_ = _OPTIMIZERS[self.settings.optimizer](groups)
        return self

    def train(self) -> Self:
        """Run all epochs. Unlike `fit`, this lets Ctrl-C through."""
        check_callbacks(self.initialize(), validates="valid" in self.batches)
        rows = self.batches["train"].tables[0]
        data = {"dataset_valid": None} | {
            f"dataset_{name}": Dataset(part.tables[0].X, part.tables[0].y[:, None])
            for name, part in self.batches.items()
        }
        self.notify("on_train_begin", X=rows.X, y=rows.y)
        with progress(range(self.max_epochs), label="Training") as epochs:
            for _ in epochs:
                self.notify("on_epoch_begin", **data)
                for name, batches in self.batches.items():
                    self._record(f"{name}_loss", self._pass(batches, name))
                try:
                    self.notify("on_epoch_end", **data)
                except KeyboardInterrupt:  # How a skorch callback ends training.
                    if not self.callbacks_:
                        raise
                    break
                if not self._is_running.any():
                    break
        self.notify("on_train_end", X=rows.X, y=rows.y)
        return self

    def on_train_begin(self, net: Self, **_: Any) -> None:
        callbacks = [callback for _, callback in self.callbacks_]
        self.verbose = int(any(isinstance(c, PrintLog) for c in callbacks))
        self._is_scheduled = self.settings.schedule == "cosine" and not any(
            isinstance(c, LRScheduler) for c in callbacks
        )
        self._keeps_best = "valid" in self.batches and not any(
            getattr(c, "load_best", False) for c in callbacks
        )
        self._best = self.module_.networks.export()
        self._n_steps, self._is_running = 0, np.ones(len(self.rates), bool)
        self.epochs_ = np.zeros(len(self.rates), int)
        self.losses_: dict[str, list[Array]] = {}

    def on_epoch_end(self, net: Self, **_: Any) -> None:
        """Stop each network that has diverged or no longer improves."""
        self.epochs_ += self._is_running
        self._is_running &= np.isfinite(self.losses_["train_loss"][-1])
        if past := self.losses_.get("valid_loss"):
            stale = len(past) - 1 - np.argmin(past, axis=0)
            if (improved := self._is_running & (stale == 0)).any():
                now = self.module_.networks.export()
                for best, layer in zip(self._best, now, strict=True):
                    for name, array in layer.items():
                        best[name][improved] = array[improved]
            self._is_running &= stale < self.settings.n_iter_no_change

    def on_train_end(self, net: Self, **_: Any) -> None:
        if self._keeps_best:
            self.module_.networks.load(self._best)

    def on_grad_computed(self, net: Self, **_: Any) -> None:
        """Set this step's learning rate, and apply the penalty on the weights."""
        groups = self.optimizer_.param_groups
        done = (self._n_steps + 0.5) / (self.max_epochs * self.batches["train"].steps)
        self._n_steps += 1
        for group in groups:
            # A callback that has set a rate takes over from the schedule.
            self._is_scheduled &= group["lr"] == group["scheduled_lr"]
            if self._is_scheduled:
                group["lr"] = group["scheduled_lr"] = group["peak_lr"] * _cosine(done)
        for weights, decay in self._penalized:
            if weights.grad is None:  # Frozen.
                continue
            if self.settings.optimizer == "adamw":
                share = groups[0]["lr"] / self.rates[0]
                weights.data.addcmul_(weights.data, decay, value=-share)
            else:
                weights.grad.addcmul_(weights.data, decay)

    def _record(self, name: str, losses: Tensor) -> None:
        past = self.losses_.setdefault(name, [])
        past.append(losses.cpu().numpy())
        self.history.record(name, float(past[-1].mean()))
        if self.callbacks_:
            is_best = np.mean(past, axis=1).argmin() == len(past) - 1
            self.history.record(f"{name}_best", bool(is_best))

    def _pass(self, batches: Batches, name: str) -> Tensor:
        """Go through the "train" or "valid" rows once; return each network's loss."""
        order, learns = batches.epoch(self.rng), name == "train"
        weights = batches.weight[order].unsqueeze(2) / batches.n_rows
        self._residuals: list[Tensor] = []
        with torch.set_grad_enabled(self._is_watched):
            if self._is_watched:
                step = self.train_step if learns else self.validation_step
                feed = self._feed(batches, order, weights)
                self.run_single_epoch(feed, learns, name, step, own_rows=True)
            else:
                self._own_steps(batches, order, weights, learns)
        return self._losses(torch.stack(self._residuals), weights) / batches.steps

    def _losses(self, residuals: Tensor, weights: Tensor) -> Tensor:
        """Sum the losses of (steps, nets, 1, rows) residuals for each network."""
        losses = self.criterion_(residuals, torch.zeros_like(residuals))
        return (losses * weights).sum((0, 2, 3))

    def _own_steps(
        self, batches: Batches, order: Tensor, weights: Tensor, learns: bool
    ) -> None:
        networks = self.module_.train(learns).networks
        slope = _LOSSES[self.settings.loss][1]
        targets = batches.y[order].unsqueeze(2)
        for rows, y, weight in zip(order, targets, weights, strict=True):
            tape: Tape = []
            self._residuals.append(networks.forward(batches.inputs(rows), tape) - y)
            if learns:
                networks.backward(tape, slope(self._residuals[-1]).mul_(weight))
                self.on_grad_computed(self)
                self.optimizer_.step()

    def _feed(
        self, batches: Batches, order: Tensor, weights: Tensor
    ) -> Iterator[tuple[Tensor, Tensor]]:
        """Yield all networks' rows as one batch, in the user's units."""
        X, y, *_ = batches.tables[0]
        for step, rows in enumerate(order.flatten(1).cpu().numpy()):
            self._weights = weights[step]  # A skorch batch has no room for them.
            yield torch.from_numpy(X[rows]), torch.from_numpy(y[rows, None])

    def get_loss(self, y_pred: Tensor, y_true: Tensor, *_: Any, **__: Any) -> Tensor:
        """Return the networks' mean loss, with the gradient of their sum."""
        scale = self.module_.y_scale
        errors = (y_pred - y_true.to(y_pred)) / scale.where(scale > 0, torch.inf)
        residuals = errors.float().view_as(self._weights)
        self._residuals.append(residuals.detach())
        losses = self._losses(residuals[None], self._weights)
        loss = losses.sum() + (losses.mean() - losses.sum()).detach()
        return loss.requires_grad_()  # It would not, with every parameter frozen.
