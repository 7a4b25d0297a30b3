"""Kernels that train one small network by BFGS, eight rows at a time.

A table has a row for each input, then ones for the bias, the target, and ones that
mark real rows from padding. A network's weights are one row of a matrix: for each
hidden unit its input weights, bias and output weight, then the output's bias.
"""

import math
from typing import Any

import numpy as np

from skqspr._jit import kernel
from skqspr._lanes import LANES, add_row, dot, load, store, total, where_above, zeros
from skqspr._types import Floats

from ._forward import EXPONENT_LIMIT, UNIT_FUNCTIONS

_IDENTITY, _LOGISTIC, _TANH, _SINE, _EXPONENTIAL = range(len(UNIT_FUNCTIONS))
# Where each activation is a half, the middle of the scaled target.
_HALFWAY = 0.5, 0.0, math.atanh(0.5), math.asin(0.5), math.log(0.5)
_TAYLOR = tuple(1 / math.factorial(power) for power in range(9, -1, -1))
_ROUNDER = 1.5 * 2.0**52
# Up to this many steps, the two-loop recursion is BFGS itself; then it forgets.
_MEMORY = 200
# Rows of the optimizer's state. Pairs of a step and its change of gradient follow.
_BEST, _WEIGHTS, _GRADIENT, _TRIAL, _TRIAL_GRADIENT, _DIRECTION, _ZERO, _PAIRS = range(
    8
)


@kernel
def _exp(x: Any) -> Any:
    """Raise the series of exp(x / 256) to the 256th power: good to about 1e-13."""
    x = where_above(x, EXPONENT_LIMIT, EXPONENT_LIMIT, x)
    x = where_above(x, -EXPONENT_LIMIT, x, -EXPONENT_LIMIT) * (1 / 256)
    value = zeros()
    for coefficient in _TAYLOR:
        value = value * x + coefficient
    for _ in range(8):
        value = value * value
    return value


@kernel
def _sine_and_cosine(x: Any) -> tuple[Any, Any]:
    """Sum the series at a sixteenth of the angle, and double it four times."""
    turns = (x * (1 / math.tau) + _ROUNDER) - _ROUNDER
    x = (x - turns * math.tau) * (1 / 16)
    sine, cosine = zeros(), zeros()
    for i in range(0, len(_TAYLOR), 2):
        sine, cosine = _TAYLOR[i] - sine * (x * x), _TAYLOR[i + 1] - cosine * (x * x)
    sine = sine * x
    for _ in range(4):
        sine, cosine = 2.0 * sine * cosine, 1.0 - 2.0 * sine * sine
    return sine, cosine


@kernel
def _activate(activation: int, x: Any) -> tuple[Any, Any]:
    """Return an activation function's value and slope."""
    if activation == _IDENTITY:
        return x, zeros() + 1.0
    if activation == _SINE:
        return _sine_and_cosine(x)
    power = _exp(x * (2.0 if activation == _TANH else 1.0))
    if activation == _EXPONENTIAL:
        return power, where_above(x, EXPONENT_LIMIT, 0.0, power)
    rest = 1.0 / (1.0 + power)
    if activation == _LOGISTIC:
        return power * rest, power * rest * rest
    return 1.0 - 2.0 * rest, 4.0 * power * rest * rest


@kernel
def squared_error(
    table: Floats,
    shape: tuple[int, int, int],
    state: Floats,
    row: int,
    into: int,
    scratch: Floats,
) -> float:
    """Sum the squared errors of the weights `state[row]`.

    Unless `into` is negative, the gradient goes to `state[into]`.
    """
    n_hidden, hidden, output = shape
    n_inputs, stride = len(table) - 2, len(table) - 1
    last = n_hidden * stride
    values, slopes = last + 1, last + 1 + n_hidden
    for i in range(last + 1):
        store(scratch, (i, 0), zeros())
    squares = zeros()
    for at in range(0, table.shape[1], LANES):
        signal = zeros() + state[row, last]
        for unit in range(n_hidden):
            first, x = unit * stride, zeros()
            for i in range(n_inputs):
                x = x + load(table, (i, at)) * state[row, np.uintp(first + i)]
            value, slope = _activate(hidden, x)
            store(scratch, (values + unit, 0), value)
            store(scratch, (slopes + unit, 0), slope * state[row, first + n_inputs])
            signal = signal + value * state[row, first + n_inputs]
        value, slope = _activate(output, signal)
        error = (value - load(table, (n_inputs, at))) * load(table, (n_inputs + 1, at))
        squares = squares + error * error
        if into < 0:
            continue
        delta = 2.0 * error * slope
        store(scratch, (last, 0), load(scratch, (last, 0)) + delta)
        for unit in range(n_hidden):
            first, back = unit * stride, delta * load(scratch, (slopes + unit, 0))
            for i in range(n_inputs):
                part = back * load(table, (i, at))
                store(scratch, (first + i, 0), load(scratch, (first + i, 0)) + part)
            place = first + n_inputs, 0
            part = delta * load(scratch, (values + unit, 0))
            store(scratch, place, load(scratch, place) + part)
    if into >= 0:
        for i in range(last + 1):
            state[into, i] = total(load(scratch, (i, 0)))
    return total(squares)


@kernel
def _aim(state: Floats, n_pairs: int, notes: Floats, scale: float) -> None:
    """Apply the inverse Hessian that the stored pairs imply to the gradient."""
    row, oldest = np.intp(_DIRECTION), max(n_pairs - _MEMORY, 0)
    add_row(state, row, np.intp(_ZERO), -1.0, np.intp(_GRADIENT))
    for pair in range(n_pairs - 1, oldest - 1, -1):
        slot = pair % _MEMORY
        notes[slot, 1] = notes[slot, 0] * dot(state, _PAIRS + 2 * slot, row)
        add_row(state, row, row, -notes[slot, 1], _PAIRS + 2 * slot + 1)
    add_row(state, row, np.intp(_ZERO), scale, row)
    for pair in range(oldest, n_pairs):
        slot = pair % _MEMORY
        back = notes[slot, 0] * dot(state, _PAIRS + 2 * slot + 1, row)
        add_row(state, row, row, notes[slot, 1] - back, _PAIRS + 2 * slot)


@kernel
def _descend(
    table: Floats,
    held_out: Floats,
    shape: tuple[int, int, int],
    max_iter: int,
    patience: int,
    state: Floats,
    notes: Floats,
    scratch: Floats,
) -> int:
    """Leave the weights that do best on `held_out` in `state`; return their epoch."""
    # Plain integers, or numba would compile each helper anew for each constant.
    best, weights, gradient = np.intp(_BEST), np.intp(_WEIGHTS), np.intp(_GRADIENT)
    trial, trial_gradient = np.intp(_TRIAL), np.intp(_TRIAL_GRADIENT)
    direction, zero, nowhere = np.intp(_DIRECTION), np.intp(_ZERO), np.intp(-1)
    loss = squared_error(table, shape, state, weights, gradient, scratch)
    scale = 0.1 / (math.sqrt(dot(state, gradient, gradient)) + 1e-300)
    n_pairs, best_epoch, best_loss = np.intp(0), 0, math.inf
    for epoch in range(1, max_iter + 1):
        _aim(state, n_pairs, notes, scale)
        slope = dot(state, gradient, direction)
        if not slope < -1e-14 * loss:
            break
        # Bisect for the weak Wolfe conditions, which keep the Hessian positive.
        low, high, step = 0.0, math.inf, 1.0
        for _ in range(40):
            add_row(state, trial, weights, step, direction)
            new = squared_error(table, shape, state, trial, trial_gradient, scratch)
            if not new <= loss + 1e-4 * step * slope:
                high = step
            elif dot(state, trial_gradient, direction) < 0.9 * slope:
                low = step
            else:
                break
            step = min(4 * step, (low + high) / 2)
        else:
            break
        slot = n_pairs % _MEMORY
        moved, change = _PAIRS + 2 * slot, _PAIRS + 2 * slot + 1
        add_row(state, moved, zero, step, direction)
        add_row(state, change, trial_gradient, -1.0, gradient)
        notes[slot, 0] = 1 / dot(state, moved, change)
        if n_pairs == 0:
            scale = 1 / (notes[slot, 0] * dot(state, change, change))
        add_row(state, weights, trial, 0.0, zero)
        add_row(state, gradient, trial_gradient, 0.0, zero)
        n_pairs, loss = n_pairs + 1, new
        held_loss = squared_error(held_out, shape, state, weights, nowhere, scratch)
        if held_loss < best_loss:
            best_epoch, best_loss = epoch, held_loss
            add_row(state, best, weights, 0.0, zero)
        elif epoch - best_epoch >= patience:
            break
    return best_epoch


def train(
    table: Floats,
    held_out: Floats,
    max_iter: int,
    patience: int,
    networks: list[list[int]],
) -> list[tuple[Floats, int]]:
    """Return the weights of each network, and the epoch at which they were kept.

    A network is given by its hidden units, their activation, the output's, and a seed.
    """
    n_inputs, results = len(table) - 2, []
    for n_hidden, hidden, output, seed in networks:
        start = np.random.default_rng(seed).normal(size=(n_hidden, n_inputs + 1))
        start[:, :-1] *= 0.3 / math.sqrt(n_inputs)
        start[:, -1] *= 0.1 / math.sqrt(n_hidden)
        n_weights = start.size + 1
        state = np.empty((_PAIRS + 2 * _MEMORY, -(-n_weights // LANES) * LANES))
        state[:_PAIRS] = 0
        state[: _WEIGHTS + 1, : start.size] = start.ravel()
        state[: _WEIGHTS + 1, start.size] = _HALFWAY[output]
        work = np.empty((_MEMORY, 2)), np.empty((n_weights + 2 * n_hidden, LANES))
        shape = n_hidden, hidden, output
        epoch = _descend(table, held_out, shape, max_iter, patience, state, *work)
        results.append((state[_BEST, :n_weights].copy(), epoch))
    return results
