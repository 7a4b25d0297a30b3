"""A trained network of dense layers, as plain arrays."""

from typing import Any

import numpy as np
from sklearn.utils import gen_batches

from skqspr._types import Array, Floats

# "layers" are pairs of weight and bias, with SiLU between. "x_mean" and "x_weight"
# scale the inputs, and "y_scale" and "y_mean" the outputs.
Network = dict[str, Any]

MOST_DEVIATIONS = 6
_ROWS_IN_CACHE = 256


def scale_inputs(network: Network, X: Array) -> Array:
    """Standardize and clip rows, in single precision."""
    values = np.subtract(X, network["x_mean"], dtype=np.float32)
    values *= network["x_weight"]
    return np.clip(values, -MOST_DEVIATIONS, MOST_DEVIATIONS, out=values)


def run_network(network: Network, X: Array) -> Floats:
    """Return the outputs for each row."""
    layers = [(weight.astype(np.float32), bias) for weight, bias in network["layers"]]
    outputs = np.empty((len(X), len(network["y_mean"])))
    for rows in gen_batches(len(X), _ROWS_IN_CACHE) if len(X) else ():
        values = scale_inputs(network, X[rows])
        for depth, (weight, bias) in enumerate(layers):
            if depth:
                values *= 0.5
                values *= 1 + np.tanh(values)  # Far faster than expit.
            values = values @ weight
            values += bias
        outputs[rows] = values
    return outputs * network["y_scale"] + network["y_mean"]
