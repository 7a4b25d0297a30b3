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
    rows = np.arange(len(X)).astype(np.uint32)
    low, high = np.empty(n_tries, np.float32), np.empty(n_tries, np.float32)
    cuts, sums, masses = np.empty_like(low), np.empty_like(low), np.empty_like(low)
    step, zero, lightest = np.float32(_STEP), np.float32(0), np.float32(least)

    # Numba inlines these. Passing them arrays or slices would double a tree's time.
    # Unsigned indices need no check for negatives, so the inner loops are vectorized.
    def draw_cuts(start: int, stop: int, first: Any, draw: Any) -> None:
        for j in range(n_tries):
            low[j], high[j] = np.inf, -np.inf
        for i in range(start, stop):
            row = rows[i]
            for j in range(n_tries):
                x = X[row, first + np.uint64(j)]
                low[j] = x if x < low[j] else low[j]
                high[j] = x if x > high[j] else high[j]
        for j in range(n_tries):
            cut = low[j] + (high[j] - low[j]) * noise[draw + np.uint64(j)]
            cuts[j] = (np.floor(cut / step) + np.float32(0.5)) * step

    def best_cut(start: int, stop: int, first: Any, mean: Any, mass: Any) -> int:
        for j in range(n_tries):
            sums[j] = masses[j] = 0
        for i in range(start, stop):
            row = rows[i]
            share, moment = weight[row], weight[row] * (y[row] - mean)
            for j in range(n_tries):
                is_left = X[row, first + np.uint64(j)] <= cuts[j]
                sums[j] += moment if is_left else zero
                masses[j] += share if is_left else zero
        for j in range(n_tries):
            left, right = masses[j], mass - masses[j]
            is_split = (cuts[j] < high[j]) & (left >= lightest) & (right >= lightest)
            sums[j] = sums[j] * sums[j] / (left * right) if is_split else np.float32(-1)
        best, gain = -1, np.float32(-1)
        for j in range(n_tries):
            if sums[j] > gain:
                best, gain = j, sums[j]
        return best

    stops[0], n_nodes = len(X), 1
    for node in range(most_nodes):
        if node == n_nodes:
            break
        start, stop = starts[node], stops[node]
        mass, total, is_pure = 0.0, 0.0, True
        for i in range(start, stop):
            mass += weight[rows[i]]
            total += weight[rows[i]] * y[rows[i]]
            is_pure &= y[rows[i]] == y[rows[start]]
        mean = np.float32(total / mass)
        columns[node], numbers[node] = -1, np.rint(total / mass / _STEP) * _STEP
        if is_pure or mass < 2 * least:
            continue
        seed = seed * _LEHMER_FACTOR % _LEHMER_MODULUS
        draw = np.uint64(seed // width % (len(noise) - n_tries))
        # Later runs of columns are tried only while none so far can be cut.
        for offset in range(0, width, n_tries):
            first = (seed + offset) % width
            draw_cuts(start, stop, np.uint64(first), draw)
            best = best_cut(start, stop, np.uint64(first), mean, np.float32(mass))
            if best >= 0:
                break
        if best < 0:
            continue
        middle = start
        for i in range(start, stop):
            row = rows[i]
            rows[i], rows[middle] = rows[middle], row
            middle += X[row, first + best] <= cuts[best]
        columns[node], numbers[node], children[node] = first + best, cuts[best], n_nodes
        saved[first + best] += sums[best] * mass
        starts[n_nodes], stops[n_nodes] = start, middle
        starts[n_nodes + 1], stops[n_nodes + 1] = middle, stop
        n_nodes += 2
    return columns[:n_nodes], numbers[:n_nodes], children[:n_nodes], saved
