"""Branch and bound over one part of the tree of subsets.

A node marks each column as free, taken or dropped. Its two branches take and drop one
free column. No subset beats the fit on all the columns not dropped, which prunes tall
tables; on wide ones the speed comes from screening the last three places at once.
Work is counted in nominal nanoseconds, so that budgets do not depend on the clock.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._jit import kernel
from .._lanes import LANES
from .._types import Floats, Integers
from ._problem import RESOLUTION, Problem
from ._ranking import offer
from ._steps import DIAGONAL, MIN_PIVOT, TARGET, drop, screen_pairs, swap, take

Node = NDArray[np.int8]
FREE, TAKEN, DROPPED = 0, 1, 2

# How much a column's own gain counts in branching, beside the cost of dropping it.
_OWN_GAIN = 0.03
# Nominal nanoseconds of each step: for the call, a free column, and a cell it touches.
# They decide where a budget ends, and so how many terms "auto" tries, but no ranking.
_REFIT, _PICK = (0.0, 4.0, 0.1), (20.0, 3.0, 0.0)
_TAKE, _SCREEN = (0.0, 2.0, 0.1), (20.0, 0.5, 0.05)
_HIT_WORK = 20.0


class _Path(NamedTuple):
    """The way down from a node. A level is a number of columns taken below it."""

    subset: Integers  # The columns taken, those of the node first.
    columns: Integers  # `columns[level, : n_free[level]]` are free.
    n_free: Integers
    last: Integers  # The column that a level took last and is yet to drop, or -1.
    grams: Floats  # By level, as `_steps` describes them.
    rss: Floats  # The residual sum of squares of the columns taken,
    bound: Floats  # and of the latest fit on all that are not dropped.
    source: Integers  # The level whose `duals` and `fits` hold that fit.
    duals: Floats
    fits: Floats
    rows: Floats  # Room for `screen_pairs`.
    hits: Integers


@kernel
def _work(step: tuple[float, float, float], n_free: int, width: int) -> float:
    return step[0] + n_free * (step[1] + step[2] * width)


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
        merit = cost + _OWN_GAIN * b * b / (abs(left) + MIN_PIVOT) + (cost > gap)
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
    work = _HIT_WORK * len(hits)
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
def _enter(problem: Problem, node: Node, path: _Path) -> int:
    """Set level 0 to a node; count the columns it takes, or -1 if dependent."""
    grams, columns, fits = path.grams, path.columns, path.fits
    n_taken, m = 0, len(node)
    root = np.intp(0)  # For a literal 0, numba would compile each step a second time.
    path.rss[0], path.bound[0] = problem.total, problem.bound
    for place in range(m - 1, -1, -1):
        if node[place] == FREE:
            continue
        m -= 1
        swap(grams, columns, root, place, m)
        if node[place] == TAKEN:
            if not grams[0, DIAGONAL, m] > MIN_PIVOT:
                return -1
            path.rss[0] -= grams[0, TARGET, m] ** 2 / grams[0, DIAGONAL, m]
            take(grams, root, root, m)
            path.subset[n_taken] = place
            n_taken += 1
        elif len(problem.duals):
            path.bound[0] += fits[0, place, 2]
            drop(path.duals, fits, root, root, columns[0, :m], place)
    path.n_free[0], path.source[0], path.last[0] = m, 0, -1
    return n_taken


@kernel
def _walk(
    problem: Problem,
    node: Node,
    ranking: Integers,
    budget: float,
    dice: Floats,
    path: _Path,
) -> tuple[float, int]:
    """Search below `node`, and return the work done and the last level left open.

    With `dice`, follow one random branch at each step, and weigh its work by the
    inverse of its chance: Knuth's estimate of the work of the whole search. It shares
    this loop so that it prunes just as the search does.
    """
    subset, columns, size, last, grams, rss, bound, source = path[:8]
    duals, fits, rows, hits = path[8:]
    has_bounds, width = len(problem.duals) > 0, duals.shape[2]
    n_taken = _enter(problem, node, path)
    if n_taken < 0:
        return 0.0, -1
    if len(subset) - n_taken == 1:
        for i in range(size[0]):
            subset[-1] = columns[0, i]
            offer(problem.vectors, subset, ranking)
        return 0.0, -1

    level, work, weight, n_throws = np.intp(0), 0.0, 1.0, 0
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
            work += weight * _work(_REFIT, m, width)
        if places > 3 or (places == 3 and last[level] < 0):
            free = columns[level, :m]
            place, n_needed = _pick(grams, level, free, fits, source[level], gap)
            if n_needed > places:
                level -= 1
                continue
            swap(grams, columns, level, place, m - 1)
            work += weight * _work(_PICK, m, m)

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
            work += weight * _work(_TAKE, m, m)
        else:
            needed = left - _limit(ranking)
            n_hits = screen_pairs(grams, level, m, inverse, needed, rows, hits)
            work += weight * _work(_SCREEN, m, m)
            if n_hits and not len(dice):
                gram, free, found = grams[level], columns[level, :m], hits[:n_hits]
                work += _judge_pairs(
                    problem, gram, free, left, rows, found, subset, ranking
                )
    return work, int(level)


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
    path = _Path(
        subset=np.empty(k, dtype=np.int64),
        columns=np.tile(np.arange(p), (n_levels, 1)),
        n_free=np.empty(n_levels, dtype=np.int64),
        last=np.empty(n_levels, dtype=np.int64),
        grams=_aligned(n_levels, *problem.gram.shape),
        rss=np.empty(n_levels),
        bound=np.empty(n_levels),
        source=np.empty(n_levels, dtype=np.int64),
        duals=_aligned(n_levels, *problem.duals.shape),
        fits=np.zeros((n_levels, p, 3)),
        rows=_aligned(5, problem.gram.shape[1]),
        hits=np.empty((p * (p // LANES + 1), 3), dtype=np.int64),
    )
    path.grams[0], path.duals[0] = problem.gram, problem.duals
    if len(problem.duals):
        lengths = np.einsum("ij,ij->i", problem.duals, problem.duals)
        path.fits[0].T[:] = problem.coef, lengths, problem.coef**2 / lengths
    dice = np.empty(0) if dice is None else dice
    work, last_open = _walk(problem, node, ranking, float(budget), dice, path)
    nodes = np.full((last_open + 1, p), DROPPED, dtype=np.int8)
    for level, rest in enumerate(nodes):
        rest[path.columns[level, : path.n_free[level]]] = FREE
        rest[path.subset[: len(taken) + level]] = TAKEN
    return ranking, list(nodes), work
