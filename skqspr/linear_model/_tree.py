"""Branch and bound over one part of the tree of subsets.

A node marks each column as free, taken or dropped. Its two branches take and drop one
free column. No subset beats the fit on all the columns not dropped, which prunes tall
tables; on wide ones the speed comes from screening the last three places at once.
Work is counted in nominal nanoseconds, so that budgets do not depend on the clock.
"""

import math

import numpy as np
from numpy.typing import NDArray

from .._jit import kernel
from .._lanes import LANES
from ._problem import RESOLUTION, Floats, Integers, Problem
from ._ranking import offer
from ._steps import DIAGONAL, MIN_PIVOT, TARGET, drop, screen_pairs, swap, take

Node = NDArray[np.int8]
FREE, TAKEN, DROPPED = 0, 1, 2


@kernel
def _limit(ranking: Integers) -> float:
    """Return the residual sum of squares above which a subset cannot even tie."""
    return (ranking[-1, 0] + 0.5) * RESOLUTION


@kernel
def _pick(
    grams: Floats, level: int, free: Integers, fits: Floats, source: int, gap: float
) -> tuple[int, int]:
    """Return the place of the column to branch on, and how many are indispensable."""
    place, highest, n_indispensable = 0, -1.0, 0
    for i in range(len(free)):
        cost = fits[source, free[i], 2]
        n_indispensable += cost > gap
        # Where other columns can stand in for any one, its own gain must decide.
        b, left = grams[level, TARGET, i], grams[level, DIAGONAL, i]
        merit = cost + 0.03 * b * b / (abs(left) + MIN_PIVOT) + (cost > gap)
        if merit > highest:
            place, highest = i, merit
    return place, n_indispensable


@kernel
def _judge_pairs(
    problem: Problem,
    gram: Floats,
    free: Integers,
    rss: float,
    rows: Floats,
    hits: Integers,
    subset: Integers,
    ranking: Integers,
) -> float:
    """Offer the hits of `screen_pairs` that still pass, and return the work done."""
    work = 20.0 * len(hits)
    for hit in range(len(hits)):
        i, at, bits = hits[hit, 0], hits[hit, 1], hits[hit, 2]
        for j in range(at, at + LANES):
            if not bits >> (j - at) & 1 or ranking[-1, 0] <= problem.floor + 1:
                continue
            cross = gram[i, j] - rows[0, i] * gram[len(free), j]
            slope = cross / rows[4, i]
            left, b = rows[4, j] - slope * cross, rows[3, j] - slope * rows[3, i]
            gain = rows[3, i] * rows[3, i] / rows[4, i] + b * b / left
            if left > MIN_PIVOT and rss - gain <= _limit(ranking):
                subset[-2], subset[-1] = free[i], free[j]
                work += offer(problem.vectors, subset, ranking)
    return work


@kernel
def _walk(
    problem: Problem,
    node: Node,
    ranking: Integers,
    budget: float,
    dice: Floats,
    grams: Floats,
    duals: Floats,
    fits: Floats,
    rows: Floats,
    hits: Integers,
    columns: Integers,
    counts: Integers,
    sums: Floats,
    subset: Integers,
) -> tuple[float, int]:
    """Search below `node`, and return the work done and the last level left open.

    A level is a number of columns taken below the node; `columns[level, :size]` are
    its free ones. With `dice`, follow one random path instead, and return Knuth's
    estimate of the work of the whole search.
    """
    size, source, last = counts[0], counts[1], counts[2]
    rss, bound = sums[0], sums[1]
    has_bounds, width = len(problem.duals) > 0, duals.shape[2]
    root, n_taken, m = 0 * len(node), 0, len(node)
    rss[0], bound[0] = problem.total, problem.bound
    for place in range(m - 1, -1, -1):
        if node[place] == FREE:
            continue
        m -= 1
        swap(grams, columns, root, place, m)
        if node[place] == TAKEN:
            if not grams[0, DIAGONAL, m] > MIN_PIVOT:
                return 0.0, -1
            rss[0] -= grams[0, TARGET, m] ** 2 / grams[0, DIAGONAL, m]
            take(grams, root, root, m)
            subset[n_taken] = place
            n_taken += 1
        elif has_bounds:
            bound[0] += fits[0, place, 2]
            drop(duals, fits, root, root, columns[0, :m], place)
    size[0], source[0], last[0] = m, 0, -1
    if len(subset) - n_taken == 1:
        for i in range(m):
            subset[-1] = columns[0, i]
            offer(problem.vectors, subset, ranking)
        return 0.0, -1

    level, work, weight, n_throws = root, 0.0, 1.0, 0
    while level >= 0 and work < budget and ranking[-1, 0] > problem.floor + 1:
        m, places = size[level], len(subset) - n_taken - level
        gap = _limit(ranking) + problem.slack - bound[level]
        cost = fits[source[level], last[level], 2] if last[level] >= 0 else 0.0
        if m < places or cost > gap:
            level -= 1
            continue
        # A refit is optional: an older fit, on more columns, still gives a bound.
        is_tall = len(subset) - places + m < problem.n_rows
        if has_bounds and last[level] >= 0 and places > (3 if is_tall else 4):
            drop(duals, fits, source[level], level, columns[level, :m], last[level])
            source[level] = level
            bound[level] += cost
            gap -= cost
            work += weight * m * (4 + 0.1 * width)
        if places > 3 or (places == 3 and last[level] < 0):
            free = columns[level, :m]
            place, n_needed = _pick(grams, level, free, fits, source[level], gap)
            if n_needed > places:
                level -= 1
                continue
            swap(grams, columns, level, place, m - 1)
            work += weight * (20 + 3 * m)

        inverse = 0.0
        if places == 2:  # Only at the top, where there is no third column to take.
            size[level] = 0
        else:
            m -= 1
            size[level] = m
            last[level] = subset[n_taken + level] = columns[level, m]
            if len(dice):
                cost = fits[source[level], last[level], 2]
                chance = min(max(places / (m + 1), cost / gap), 1.0)
                n_throws += 1
                if dice[n_throws] >= chance:
                    weight /= 1 - chance
                    continue
                weight /= chance
                size[level] = 0
            if not grams[level, DIAGONAL, m] > MIN_PIVOT:
                continue
            inverse = 1 / grams[level, DIAGONAL, m]
        left = rss[level] - grams[level, TARGET, m] ** 2 * inverse
        if places > 3:
            take(grams, level, level + 1, m)
            for i in range(m):
                columns[level + 1, i] = columns[level, i]
            level += 1
            size[level], source[level], last[level] = m, source[level - 1], -1
            rss[level], bound[level] = left, bound[level - 1]
            work += weight * m * (2 + 0.1 * m)
        else:
            needed = left - _limit(ranking)
            n_hits = screen_pairs(grams, level, m, inverse, needed, rows, hits)
            work += weight * (20 + m * (0.5 + 0.05 * m))
            if n_hits and not len(dice):
                gram, free, found = grams[level], columns[level, :m], hits[:n_hits]
                work += _judge_pairs(
                    problem, gram, free, left, rows, found, subset, ranking
                )
    return work, level


def _aligned(*shape: int) -> Floats:
    """Allocate an array whose blocks of lanes do not straddle cache lines."""
    memory = np.empty(math.prod(shape) + LANES)
    start = -memory.ctypes.data // memory.itemsize % LANES
    return memory[start : start + math.prod(shape)].reshape(shape)


def explore(
    problem: Problem,
    node: Node,
    ranking: Integers,
    budget: float,
    dice: Floats | None = None,
) -> tuple[Integers, list[Node], float]:
    """Search below a node until the budget is spent.

    Returns the improved ranking, the nodes left to search, and the work done.
    """
    ranking, p, k = ranking.copy(), len(node), ranking.shape[1] - 1
    taken = np.flatnonzero(node == TAKEN)
    n_levels = max(k - len(taken) - 2, 1)
    grams = _aligned(n_levels, *problem.gram.shape)
    duals = _aligned(n_levels, *problem.duals.shape)
    fits = np.zeros((n_levels, p, 3))
    grams[0], duals[0] = problem.gram, problem.duals
    if len(problem.duals):
        lengths = np.einsum("ij,ij->i", problem.duals, problem.duals)
        fits[0].T[:] = problem.coef, lengths, problem.coef**2 / lengths
    rows = _aligned(5, problem.gram.shape[1])
    hits = np.empty((p * (p // LANES + 1), 3), dtype=np.int64)
    columns = np.tile(np.arange(p), (n_levels, 1))
    counts, sums = np.empty((3, n_levels), dtype=np.int64), np.empty((2, n_levels))
    subset = np.empty(k, dtype=np.int64)
    dice = np.empty(0) if dice is None else dice
    state = grams, duals, fits, rows, hits, columns, counts, sums, subset
    work, last_open = _walk(problem, node, ranking, float(budget), dice, *state)
    nodes = np.full((last_open + 1, p), DROPPED, dtype=np.int8)
    for level, rest in enumerate(nodes):
        rest[columns[level, : counts[0, level]]] = FREE
        rest[subset[: len(taken) + level]] = TAKEN
    return ranking, list(nodes), work
