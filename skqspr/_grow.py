"""Growing extremely randomized trees, trying many columns in one pass over a row."""

from typing import Any

import numpy as np

from ._jit import kernel
from ._trees import Forest
from ._types import Array, Floats

# Trees share one shuffled copy of the table, and a node tries a run of its columns.
_TREES_PER_SHUFFLE = 8
# A whole number of vector registers.
_LANES = 8
# A leaf needs this share of the mean weight, so a row of little weight gets none.
_LEAST_MASS = 0.05
# Inputs, cuts and values lie on this grid, which halves a compressed file.
_STEP = 2.0**-10
_LEHMER_FACTOR, _LEHMER_MODULUS = 48271, 2**31 - 1


def grow_forest(
    X: Array,
    y: Array,
    weight: Array,
    n_trees: int,
    rng: np.random.Generator,
    *,
    tried: float = 0.25,
    repeats: Array | int = 1,
    least_rows: int = 1,
) -> tuple[Forest, Floats]:
    """Return extra trees (Geurts et al. 2006), and the squared error each column saves.

    `X` and `y` must be finite and standardized, and `weight` positive. A node tries
    the share `tried` of the columns, where a column counts `repeats` times. A leaf
    weighs about as much as `least_rows` mean rows, or more.
    """
    table = (np.round(X / _STEP) * _STEP).astype(np.float32)
    y, weight = y.astype(np.float32), (weight / weight.mean()).astype(np.float32)
    pool = np.repeat(np.arange(X.shape[1]), repeats)
    n_tries = min(len(pool), _LANES * max(round(tried * len(pool) / _LANES), 1))
    trees, gains = [], np.zeros(X.shape[1])
    least = least_rows - 1 + _LEAST_MASS
    for tree in range(n_trees):
        if tree % _TREES_PER_SHUFFLE == 0:
            order = np.resize(rng.permutation(pool), len(pool) + n_tries)
            shuffled = table.take(order, axis=1)
            noise = rng.random(n_tries + 4096, np.float32)
        seed = rng.integers(1, _LEHMER_MODULUS)
        places, numbers, children, saved = _grow(
            shuffled, y, weight, least, n_tries, noise, seed
        )
        trees.append((np.where(places < 0, -1, order[places]), numbers, children))
        gains += np.bincount(order, saved)
    columns, numbers, children = map(np.concatenate, zip(*trees, strict=True))
    forest = Forest.from_arrays(
        np.cumsum([0, *(len(tree[0]) for tree in trees[:-1])]),
        columns.astype(np.int16 if X.shape[1] < 2**15 else np.int32),
        numbers,
        children,
        np.zeros(len(columns), bool),
    )
    return forest, gains / n_trees


@kernel
def _grow(
    X: Array,
    y: Array,
    weight: Array,
    least: float,
    n_tries: int,
    noise: Array,
    seed: int,
) -> tuple[Array, Array, Array, Floats]:
    """Grow a tree breadth first. The last `n_tries` columns of `X` repeat the first."""
    width, most_nodes = X.shape[1] - n_tries, 2 * len(X)
    columns, children = np.empty(most_nodes, np.int32), np.zeros(most_nodes, np.int32)
    numbers, saved = np.empty(most_nodes, np.float32), np.zeros(X.shape[1])
    starts, stops = np.zeros(most_nodes, np.int64), np.empty(most_nodes, np.int64)
    rows, scratch = np.empty(len(X), np.uint32), np.empty((5, n_tries), np.float32)
    for i in range(len(X)):
        rows[i] = i
    stops[0], n_nodes = len(X), 1
    for node in range(most_nodes):
        if node == n_nodes:
            break
        here = rows[starts[node] : stops[node]]
        mass, total, is_pure = 0.0, 0.0, True
        for row in here:
            mass += weight[row]
            total += weight[row] * y[row]
            is_pure &= y[row] == y[here[0]]
        columns[node], numbers[node] = -1, np.rint(total / mass / _STEP) * _STEP
        if is_pure or mass < 2 * least:
            continue
        seed = seed * _LEHMER_FACTOR % _LEHMER_MODULUS
        draws = noise[seed // width % (len(noise) - n_tries) :]
        # Later runs of columns are tried only while all so far are constant.
        for offset in range(0, width, n_tries):
            first = (seed + offset) % width
            best, cut, gain = _best_cut(
                X, first, here, y, weight, total / mass, mass, least, draws, scratch
            )
            if best >= 0:
                break
        if best < 0:
            continue
        n_left = 0
        for i in range(len(here)):
            row = here[i]
            here[i], here[n_left] = here[n_left], row
            n_left += X[row, first + best] <= cut
        columns[node], numbers[node], children[node] = first + best, cut, n_nodes
        saved[first + best] += gain
        starts[n_nodes], stops[n_nodes + 1] = starts[node], stops[node]
        stops[n_nodes] = starts[n_nodes + 1] = starts[node] + n_left
        n_nodes += 2
    return columns[:n_nodes], numbers[:n_nodes], children[:n_nodes], saved


@kernel
def _best_cut(
    X: Array,
    first: int,
    rows: Array,
    y: Array,
    weight: Array,
    mean: float,
    mass: float,
    least: float,
    draws: Array,
    scratch: Array,
) -> tuple[int, Any, Any]:
    """Cut each column of a run at random; return the best's place, cut and gain."""
    low, high, cuts = scratch[0], scratch[1], scratch[2]
    sums, masses = scratch[3], scratch[4]
    # Unsigned indices need no check for negatives, so the inner loops are vectorized.
    n_tries, start, zero = len(low), np.uint64(first), np.float32(0)
    for j in range(n_tries):
        low[j], high[j], sums[j], masses[j] = np.inf, -np.inf, 0, 0
    for row in rows:
        for j in range(n_tries):
            x = X[row, start + np.uint64(j)]
            low[j] = x if x < low[j] else low[j]
            high[j] = x if x > high[j] else high[j]
    step = np.float32(_STEP)
    for j in range(n_tries):
        cut = low[j] + (high[j] - low[j]) * draws[j]
        cuts[j] = (np.floor(cut / step) + np.float32(0.5)) * step
    for row in rows:
        share = weight[row]
        moment = share * (y[row] - np.float32(mean))
        for j in range(n_tries):
            is_left = X[row, start + np.uint64(j)] <= cuts[j]
            sums[j] += moment if is_left else zero
            masses[j] += share if is_left else zero
    whole, lightest = np.float32(mass), np.float32(least)
    for j in range(n_tries):
        left, right = masses[j], whole - masses[j]
        is_split = (cuts[j] < high[j]) & (left >= lightest) & (right >= lightest)
        sums[j] = sums[j] * sums[j] / (left * right) if is_split else np.float32(-1)
    best, gain = -1, np.float32(-1)
    for j in range(n_tries):
        if sums[j] > gain:
            best, gain = j, sums[j]
    return best, cuts[best], gain * mass
