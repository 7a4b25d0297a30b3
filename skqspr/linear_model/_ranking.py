"""The kernel that judges a subset and keeps the best ones.

A ranking has a row for each subset: its score, then its columns in rising order. Rows
are sorted, so ties go to the earlier columns. A score depends on the subset alone, not
on the path that led to it, so any division of the search gives the same ranking.
"""

import numpy as np

from .._jit import kernel
from .._lanes import LANES, add_row, dot, load, store
from .._types import Floats, Integers
from ._problem import MAX_INFLATION, RESOLUTION

# The score of an empty row: worse than explaining nothing.
EMPTY = int(2 / RESOLUTION)
# Nominal nanoseconds for an offer, each product of its columns, and each cell of those.
_OFFER_WORK, _PRODUCT_WORK, _CELL_WORK = 200, 10, 0.05


@kernel
def _score(vectors: Floats, row: Integers) -> int:
    """Score the columns `row[1:]` by Gram–Schmidt; `EMPTY` if they are dependent."""
    k, length = len(row) - 1, vectors.shape[1]
    basis, weights = np.empty((k + 1, length)), np.empty((k + 1, k + 1))
    for i in range(k + 1):
        source = row[i + 1] if i < k else len(vectors) - 1
        for at in range(0, length, LANES):
            store(basis, (i, at), load(vectors, (source, at)))
        for j in range(k + 1):
            weights[i, j] = 1.0 if i == j else 0.0
    # Row i of `weights` makes row i of `basis` from the columns, and ends in its norm.
    for i in range(k):
        weights[i, k] = dot(basis, i, i)
        if not weights[i, k] * MAX_INFLATION >= 1:
            return EMPTY
        for j in range(i + 1, k + 1):
            factor = dot(basis, i, j) / weights[i, k]
            add_row(basis, j, j, -factor, i)
            for column in range(i + 1):
                weights[j, column] -= factor * weights[i, column]
    for column in range(k):
        inflation = 0.0
        for i in range(column, k):
            inflation += weights[i, column] * weights[i, column] / weights[i, k]
        if inflation > MAX_INFLATION:
            return EMPTY
    return int(dot(basis, k, k) / RESOLUTION + 0.5)


@kernel
def offer(vectors: Floats, subset: Integers, ranking: Integers) -> float:
    """Put a subset in the ranking if it belongs there, and return the work done."""
    k = len(subset)
    row = np.empty(k + 1, dtype=np.int64)
    for column in subset:
        place = 1
        for other in subset:
            place += other < column
        row[place] = column
    row[0] = _score(vectors, row)
    work = _OFFER_WORK + k * k * (_PRODUCT_WORK + _CELL_WORK * vectors.shape[1])
    if row[0] == EMPTY:
        return work
    low, high = 0, len(ranking)
    while low < high:
        middle, at = (low + high) // 2, 0
        while at <= k and ranking[middle, at] == row[at]:
            at += 1
        if at > k:
            return work
        if ranking[middle, at] < row[at]:
            low = middle + 1
        else:
            high = middle
    if low < len(ranking):
        cells, width = ranking.reshape(-1), k + 1
        for at in range(len(cells) - 1, (low + 1) * width - 1, -1):
            cells[np.uintp(at)] = cells[np.uintp(at - width)]
        for at in range(width):
            ranking[low, at] = row[at]
    return work + (len(ranking) - low) * k
