"""Evaluating a trained small network in NumPy, so that predicting needs no numba."""

from collections.abc import Callable

import numpy as np

from skqspr._types import Floats

# An exponential unit is flat beyond this input.
EXPONENT_LIMIT = 36.0
UNIT_FUNCTIONS: dict[str, Callable[[Floats], Floats]] = {
    "identity": lambda x: x,
    "logistic": lambda x: 0.5 + 0.5 * np.tanh(0.5 * x),
    "tanh": np.tanh,
    "sine": np.sin,
    "exponential": lambda x: np.exp(np.minimum(x, EXPONENT_LIMIT)),
}


def forward(weights: Floats, hidden: str, output: str, X: Floats) -> Floats:
    """Evaluate a network whose weights are laid out as the kernels train them."""
    units = weights[:-1].reshape(-1, X.shape[1] + 2)
    values = UNIT_FUNCTIONS[hidden](units[:, :-2] @ X.T + units[:, -2:-1])
    return UNIT_FUNCTIONS[output](units[:, -1] @ values + weights[-1])
