"""The network's layers, written once for NumPy arrays and for torch's tensors."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from skqspr._jit import kernel
from skqspr._types import Array, Integers

from ._nodes import Nodes

_TYPICAL_ATOMS = 16
# The arrays of so many molecules stay in the processor's cache.
_CHUNK = 64


class Layers:
    """The forward pass in NumPy. Training overrides the steps that it calls."""

    def __init__(self, weights: Mapping[str, Any]) -> None:
        self.weights = weights

    def run(self, nodes: Nodes) -> tuple[Any, Any]:
        """Return the standardized outputs and the last hidden layer."""
        w = self.weights
        state = self.dense(nodes.features, w["atoms"], w["atoms_bias"])
        for gates, first, first_bias, second, second_bias in zip(
            w["gates"], w["first"], w["first_bias"], w["second"], w["second_bias"],
            strict=True,
        ):  # fmt: skip
            inner = self.dense(self.messages(state, gates, nodes), first, first_bias)
            state = state + self.dense(self.relu(inner), second, second_bias)
        size = np.add.reduceat(nodes.copies, nodes.first_nodes[:-1])[:, None]
        size /= _TYPICAL_ATOMS
        total = self.pool(state, nodes) / _TYPICAL_ATOMS
        hidden = self.dense(self.summary(total, size), w["readout"], w["readout_bias"])
        hidden = self.relu(self.dense(self.relu(hidden), w["last"], w["last_bias"]))
        # Many properties simply add up over the atoms.
        outputs = total @ w["additive"] + self.dense(hidden, w["out"], w["out_bias"])
        return outputs, hidden

    def summary(self, total: Any, size: Any) -> Any:
        """Set side by side the sum over the atoms, their mean and their number."""
        return np.hstack([total, total / size, np.log(size)])

    def dense(self, values: Any, matrix: Any, bias: Any) -> Any:
        """Multiply by a matrix and add a bias."""
        values = values @ matrix
        values += bias
        return values

    def relu(self, values: Any) -> Any:
        """Set the negative values to 0, in place."""
        return np.maximum(values, 0, out=values)

    def messages(self, state: Any, gates: Any, nodes: Nodes) -> Any:
        """Return what each node hears from itself and its neighbours."""
        return gather(state, gates, *nodes.bonds)[0]

    def pool(self, state: Any, nodes: Nodes) -> Any:
        """Sum over the atoms of each molecule."""
        return membership(nodes) @ state


def membership(nodes: Nodes) -> csr_array:
    """Return how many atoms of each molecule each node stands for."""
    used = nodes.first_nodes[-1]
    parts = nodes.copies[:used], np.arange(used), nodes.first_nodes
    return csr_array(parts, shape=(len(nodes.first_nodes) - 1, len(nodes.copies)))


def run_network(weights: Mapping[str, Array], nodes: Nodes) -> tuple[Array, Array]:
    """Return the standardized outputs and the last hidden layer of any batch."""
    count = len(nodes.first_nodes) - 1
    outputs = np.empty((count, len(weights["out_bias"])))
    hidden = np.empty((count, len(weights["last_bias"])))
    for start in range(0, count, _CHUNK):
        rows = np.arange(start, min(start + _CHUNK, count))
        outputs[rows], hidden[rows] = Layers(weights).run(nodes.take(rows))
    return outputs, hidden


@kernel
def gather(
    state: Array,
    gates: Array,
    first_bonds: Integers,
    neighbours: Integers,
    kinds: Integers,
) -> tuple[Array, Array]:
    """Scale each node to a mean square of 1, and sum the messages that it is sent.

    A message is relu(neighbour * gates[0, kind] + gates[1, kind]); the last of
    `gates[0]` weighs the node itself. Also returns each node's scale factor.
    """
    count, width = state.shape
    factors, heard = np.empty(count, np.float32), np.empty_like(state)
    for node in range(count):
        factors[node] = 1 / np.sqrt(np.dot(state[node], state[node]) / width + 1e-5)
    for node in range(count):
        out, own, factor, gate = heard[node], state[node], factors[node], gates[0, -1]
        for k in range(width):
            out[k] = own[k] * factor * gate[k]
        for bond in range(first_bonds[node], first_bonds[node + 1]):
            other, factor = state[neighbours[bond]], factors[neighbours[bond]]
            gate, shift = gates[0, kinds[bond]], gates[1, kinds[bond]]
            for k in range(width):
                out[k] += max(other[k] * factor * gate[k] + shift[k], np.float32(0))
    return heard, factors


@kernel
def gather_gradients(
    upstream: Array,
    state: Array,
    factors: Array,
    gates: Array,
    first_bonds: Integers,
    neighbours: Integers,
    kinds: Integers,
) -> tuple[Array, Array]:
    """Return the gradients of `gather` for the state and for the gates."""
    count, width = state.shape
    of_state, of_gates = np.zeros_like(state), np.zeros_like(gates)
    passed = np.empty(width, np.float32)
    for node in range(count):
        above, own, factor = upstream[node], state[node], factors[node]
        gate, of_gate, of_own = gates[0, -1], of_gates[0, -1], of_state[node]
        for k in range(width):
            of_own[k] += above[k] * gate[k]
            of_gate[k] += above[k] * own[k] * factor
        for bond in range(first_bonds[node], first_bonds[node + 1]):
            other, factor = state[neighbours[bond]], factors[neighbours[bond]]
            gate, shift = gates[0, kinds[bond]], gates[1, kinds[bond]]
            of_gate, of_shift = of_gates[0, kinds[bond]], of_gates[1, kinds[bond]]
            of_other = of_state[neighbours[bond]]
            # One loop with all these arrays would not be vectorized.
            for k in range(width):
                is_open = other[k] * factor * gate[k] + shift[k] > 0
                passed[k] = above[k] * np.float32(is_open)
            for k in range(width):
                of_shift[k] += passed[k]
                of_gate[k] += passed[k] * other[k] * factor
            for k in range(width):
                of_other[k] += passed[k] * gate[k]
    for node in range(count):
        own, of_own, factor = state[node], of_state[node], factors[node]
        along = np.float32(np.dot(own, of_own) * factor * factor / width)
        for k in range(width):
            of_own[k] = (of_own[k] - own[k] * along) * factor
    return of_state, of_gates
