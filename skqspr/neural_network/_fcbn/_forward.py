"""Running fitted networks in NumPy, so that prediction needs no torch."""

from collections.abc import Callable, Iterator

import numpy as np
from sklearn.utils import gen_batches

from skqspr._types import Array

# Arrays whose first axis is the network: "weight" (nets, outputs, inputs), "bias",
# and with BatchNorm "gamma", "beta", "mean" and "variance", each (nets, outputs).
Layer = dict[str, Array]

# Larger than torch's default, so that a unit that hardly varies is not blown up.
BATCH_NORM_EPSILON = 1e-3
_ROWS_IN_CACHE = 256


def _sigmoid(x: Array) -> Array:
    # Several times faster than scipy.special.expit.
    out = np.tanh(0.5 * x)
    out += 1
    out *= 0.5
    return out


ACTIVATIONS: dict[str, Callable[[Array], Array]] = {
    "relu": lambda x: np.maximum(x, 0),
    "tanh": np.tanh,
    "sigmoid": _sigmoid,
    "silu": lambda x: x * _sigmoid(x),
}


def stages(
    layers: list[Layer], activation: str, x: Array
) -> Iterator[tuple[str, Array]]:
    """Yield the name and the (nets, rows, units) values of each step, in order."""
    for depth, layer in enumerate(layers, 1):
        x = x @ layer["weight"].transpose(0, 2, 1)
        x += layer["bias"][:, None]
        if depth == len(layers):
            yield "output", x
            return
        yield f"fc_{depth}", x
        x = ACTIVATIONS[activation](x)
        yield f"activation_{depth}", x
        if "gamma" in layer:
            factor = layer["gamma"] / np.sqrt(layer["variance"] + BATCH_NORM_EPSILON)
            x = x * factor[:, None]
            x += (layer["beta"] - layer["mean"] * factor)[:, None]
            yield f"batch_norm_{depth}", x


def run_networks(layers: list[Layer], activation: str, x: Array) -> Array:
    """Return each network's output for scaled rows, with shape (nets, rows)."""
    layers = [
        {name: array.astype(x.dtype, copy=False) for name, array in layer.items()}
        for layer in layers
    ]
    outputs = np.empty((len(layers[0]["bias"]), len(x)))
    for rows in gen_batches(len(x), _ROWS_IN_CACHE):
        *_, (_, last) = stages(layers, activation, x[rows])
        outputs[:, rows] = last[..., 0]
    return outputs
