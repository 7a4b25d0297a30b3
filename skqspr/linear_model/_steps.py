"""Kernels for the steps of the search: take a column, drop one, try all pairs.

`grams[level]` is laid out like `Problem.gram`. Its first m columns are the free ones,
after the columns taken so far have been projected out.
"""

import numpy as np

from .._jit import kernel
from .._lanes import LANES, bits_at_least, load, store, total, where_above, zeros
from .._types import Floats, Integers
from ._problem import MAX_INFLATION

# With less of its variance left, a column is surely dependent on those taken.
MIN_PIVOT = 0.25 / MAX_INFLATION
TARGET, DIAGONAL = -2, -1


@kernel
def swap(grams: Floats, columns: Integers, level: int, i: int, last: int) -> None:
    """Exchange free column i with the last one."""
    if i == last:
        return
    columns[level, i], columns[level, last] = columns[level, last], columns[level, i]
    for at in range(0, last + 1, LANES):
        kept = load(grams, (level, i, at))
        store(grams, (level, i, at), load(grams, (level, last, at)))
        store(grams, (level, last, at), kept)
    for row in range(TARGET, last + 1):
        value = grams[level, row, i]
        grams[level, row, i] = grams[level, row, last]
        grams[level, row, last] = value


@kernel
def take(grams: Floats, level: int, into: int, m: int) -> None:
    """Project column m out of the m before it: one Schur complement."""
    p = grams.shape[1] - 2
    inverse = 1 / grams[level, p + 1, m]
    for row in range(m + 1):
        i = row if row < m else p
        factor = grams[level, i, m] * inverse
        for at in range(0, m, LANES):
            rest = load(grams, (level, i, at)) - load(grams, (level, m, at)) * factor
            store(grams, (into, i, at), rest)
    for i in range(m):
        grams[into, p + 1, i] = grams[into, i, i]


@kernel
def drop(
    duals: Floats, fits: Floats, source: int, into: int, free: Integers, column: int
) -> None:
    """Refit on all allowed columns after `column` is ruled out.

    `fits[level, j]` holds column j's coefficient, the squared length of its dual
    vector, and what dropping it would add to the residual sum of squares.
    """
    coef, inverse = fits[source, column, 0], 1 / fits[source, column, 1]
    for place in range(len(free)):
        j = free[place]
        products = zeros()
        for at in range(0, duals.shape[2], LANES):
            dual = load(duals, (source, column, at))
            products = products + dual * load(duals, (source, j, at))
        factor = total(products) * inverse
        squares = zeros()
        for at in range(0, duals.shape[2], LANES):
            dual = load(duals, (source, column, at))
            rest = load(duals, (source, j, at)) - dual * factor
            store(duals, (into, j, at), rest)
            squares = squares + rest * rest
        new, length = fits[source, j, 0] - factor * coef, total(squares)
        fits[into, j, 0], fits[into, j, 1] = new, length
        fits[into, j, 2] = new * new / length


@kernel
def screen_pairs(
    grams: Floats,
    level: int,
    m: int,
    inverse: float,
    needed: float,
    rows: Floats,
    hits: Integers,
) -> int:
    """Count and list the pairs of the first m columns that may gain `needed`.

    Column m, with a diagonal of `1 / inverse`, is projected out on the way. Columns
    with Gram matrix G and target products b gain that much just if G − bbᵀ / needed
    is not positive definite, which takes no division to see. A hit is a column, the
    start of a block of earlier ones, and a bit for each of those.
    """
    p = grams.shape[1] - 2
    reach, keep = (1 / needed, 1.0) if needed > 0 else (0.0, 0.0)
    slope = grams[level, p, m] * inverse
    for at in range(0, m, LANES):
        u = load(grams, (level, m, at))
        b = load(grams, (level, p, at)) - u * slope
        left = load(grams, (level, p + 1, at)) - u * u * inverse
        room = left * keep - b * b * reach
        room = where_above(room, 0.0, room, 0.0)
        store(rows, (0, at), u * inverse)
        store(rows, (1, at), b * reach)
        store(rows, (2, at), where_above(left, MIN_PIVOT, room, np.nan))
        store(rows, (3, at), b)
        store(rows, (4, at), left)
    n_hits = 0
    for at in range(0, m - 1, LANES):
        u, b = load(grams, (level, m, at)), load(rows, (3, at))
        room = load(rows, (2, at))
        earlier = 0
        for i in range(np.uintp(at + 1), np.uintp(m)):
            earlier = earlier << 1 | 1
            cross = load(grams, (level, i, at)) - u * rows[0, i] - b * rows[1, i]
            bits = bits_at_least(cross * cross, room * rows[2, i]) & earlier
            if bits:
                hits[n_hits, 0], hits[n_hits, 1], hits[n_hits, 2] = i, at, bits
                n_hits += 1
    return n_hits
