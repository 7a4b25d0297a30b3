"""What skorch's callbacks need of a training run, and those that it cannot serve."""

from collections.abc import Callable
from copy import copy
from functools import partial
from typing import Any

from skorch import NeuralNet
from skorch import callbacks as stock
from torch import Tensor

_SCORERS = stock.BatchScoring, stock.EpochScoring, stock.PassthroughScoring
_BETWEEN_EPOCHS = (
    stock.EarlyStopping,
    stock.EpochTimer,
    stock.LRScheduler,
    stock.PrintLog,
)


def needs_skorchs_steps(callback: Any) -> bool:
    """Say whether a callback may look at or change anything within an epoch."""
    is_known = type(callback) in _BETWEEN_EPOCHS
    return not is_known or getattr(callback, "step_every", "epoch") != "epoch"


def _each_network(function: Callable[[Tensor], Any], parameter: Tensor) -> None:
    for own in parameter.data:
        function(own)


def adapted(entry: Any) -> Any:
    """Show an `Initializer` one network at a time, or it would miscount the fan-in."""
    if isinstance(entry, tuple | list):
        return entry[0], adapted(entry[1])
    if isinstance(entry, stock.Initializer):
        entry = copy(entry)
        entry.fn = partial(_each_network, entry.fn)
    return entry


def _objection(callback: Any, net: NeuralNet, validates: bool) -> str | None:
    if isinstance(callback, stock.InputShapeSetter):
        return "the network already takes its width from X"
    if not validates and (
        str(getattr(callback, "monitor", "")).startswith("valid_")
        or (isinstance(callback, _SCORERS) and not callback.on_train)
        or (isinstance(callback, stock.WandbLogger) and callback.save_model)
    ):
        return "it reads the held-out rows' scores, which needs early_stopping=True"
    if isinstance(callback, stock.ParamMapper):
        parameters = dict(callback.named_parameters(net))
        for pattern in callback.patterns:
            if not list(callback.filter_parameters([pattern], parameters.items())):
                return f"{pattern!r} matches none of {', '.join(parameters)}"
    return None


def check_callbacks(net: NeuralNet, validates: bool) -> None:
    """Refuse, by name, a callback that would fail or do nothing."""
    for _, callback in net.callbacks_:
        if reason := _objection(callback, net, validates):
            raise ValueError(f"Cannot use {type(callback).__name__}: {reason}.")
