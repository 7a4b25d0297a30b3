"""Checks of parameters that `sklearn.utils.check_scalar` does not cover."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ._types import Array


def check_choice(value: object, name: str, choices: Iterable[object]) -> None:
    """Raise unless the parameter `name` is one of `choices`."""
    choices = list(choices)
    if value not in choices:
        listed = ", ".join(map(repr, choices))
        raise ValueError(f"{name} must be one of {listed}; got {value!r}.")


def check_weights(sample_weight: Any, n_rows: int) -> Array:
    """Return one finite, non-negative weight for each row."""
    weight = np.asarray(1.0 if sample_weight is None else sample_weight, np.float64)
    if weight.shape not in ((), (n_rows,)):
        raise ValueError(f"sample_weight has shape {weight.shape}, not ({n_rows},).")
    weight = np.broadcast_to(weight, n_rows)
    if len(bad := np.flatnonzero(~np.isfinite(weight) | (weight < 0))):
        raise ValueError(
            f"sample_weight must be finite and not negative; row {bad[0]} has "
            f"{weight[bad[0]]}."
        )
    if not weight.any():
        raise ValueError("Every sample_weight is zero.")
    return weight
