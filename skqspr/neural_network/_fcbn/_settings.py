"""The parameters of an `FCBNRegressor`, checked, as its training reads them."""

import math
from numbers import Integral, Real
from types import SimpleNamespace
from typing import Self

import numpy as np
from sklearn.utils import check_scalar

from skqspr._checks import check_choice

from ._forward import ACTIVATIONS


class Settings(SimpleNamespace):
    """A model's parameters by name: how its networks are shaped and trained."""

    def checked(self) -> Self:
        check_choice(self.activation, "activation", ACTIVATIONS)
        check_choice(self.optimizer, "optimizer", ["adam", "adamw", "rmsprop", "sgd"])
        check_choice(self.loss, "loss", ["squared_error", "absolute_error", "huber"])
        check_choice(self.schedule, "schedule", ["cosine", "constant"])
        for name in "batch_norm", "early_stopping", "whiten", "warm_start":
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
        return self

    @property
    def hidden_sizes(self) -> list[int]:
        return np.atleast_1d(self.hidden_layer_sizes).tolist()

    def batch_rows(self, n_rows: int) -> int:
        auto = min(max(math.ceil(n_rows / 12), 32), 512)
        return auto if self.batch_size == "auto" else int(self.batch_size)
