"""The parameters of an `FCBNRegressor`, checked, as its training reads them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from sklearn.utils import check_scalar

from skqspr._checks import check_choice

from ._forward import ACTIVATIONS


@dataclass(frozen=True)
class Settings:
    """How one model's networks are shaped and trained."""

    hidden_layer_sizes: Sequence[int] | int
    activation: str
    optimizer: str
    learning_rate: float
    alpha: float
    dropout: float
    batch_norm: bool
    loss: str
    max_epochs: int
    batch_size: int | str
    early_stopping: bool
    n_nets: int
    device: str
    random_state: Any
    schedule: str
    validation_fraction: float
    n_iter_no_change: int
    warm_start: bool
    callbacks: Sequence[Any] | None

    @classmethod
    def of(cls, model: object) -> Self:
        return cls(*(getattr(model, field.name) for field in fields(cls)))

    def __post_init__(self) -> None:
        check_choice(self.activation, "activation", ACTIVATIONS)
        check_choice(self.optimizer, "optimizer", ["adam", "adamw", "rmsprop", "sgd"])
        check_choice(self.loss, "loss", ["squared_error", "absolute_error", "huber"])
        check_choice(self.schedule, "schedule", ["cosine", "constant"])
        for name in "batch_norm", "early_stopping", "warm_start":
            check_choice(getattr(self, name), name, [True, False])
        for size in self.hidden_sizes:
            check_scalar(size, "hidden_layer_sizes", Integral, min_val=1)
        counts = ["max_epochs", "n_nets", "n_iter_no_change"]
        for name in counts if self.batch_size == "auto" else [*counts, "batch_size"]:
            check_scalar(getattr(self, name), name, Integral, min_val=1)
        for name, limit, bounds in [
            ("learning_rate", np.inf, "neither"),
            ("alpha", np.inf, "left"),
            ("dropout", 1, "left"),
            ("validation_fraction", 1, "neither"),
        ]:
            value = getattr(self, name)
            check_scalar(
                value, name, Real, min_val=0, max_val=limit, include_boundaries=bounds
            )

    @property
    def hidden_sizes(self) -> list[int]:
        return np.atleast_1d(self.hidden_layer_sizes).tolist()

    def batch_rows(self, n_rows: int) -> int:
        auto = min(max(math.ceil(n_rows / 12), 32), 512)
        return auto if self.batch_size == "auto" else int(self.batch_size)
