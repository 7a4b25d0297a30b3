"""Compiled sums over the city-block distances between rows."""

import numpy as np

from skqspr._jit import kernel
from skqspr._types import Array

# This many columns of distances stay in the cache while rows pass by.
_TILE = 256


@kernel
def distances(A: Array, B: Array, lower: bool) -> Array:
    """Return the distances from the rows of `A` to the columns of `B`.

    With `lower`, most of those above the diagonal are left at 0.
    """
    out = np.zeros((len(A), B.shape[1]), A.dtype)
    width = A.shape[1]
    for start in range(0, B.shape[1], _TILE):
        tile = np.ascontiguousarray(B[:, start : start + _TILE])
        for i in range(start if lower else 0, len(A)):
            sums = out[i, start : start + _TILE]
            for k in range(0, width - 3, 4):
                a, b, c, d = A[i, k], A[i, k + 1], A[i, k + 2], A[i, k + 3]
                for j in range(len(sums)):
                    sums[j] += (abs(a - tile[k, j]) + abs(b - tile[k + 1, j])) + (
                        abs(c - tile[k + 2, j]) + abs(d - tile[k + 3, j])
                    )
            for k in range(width - width % 4, width):
                a = A[i, k]
                for j in range(len(sums)):
                    sums[j] += abs(a - tile[k, j])
    return out


@kernel
def column_sums(X: Array, P: Array, Q: Array) -> Array:
    """Sum each column's distances over pairs of rows, weighted by `P` and by `Q`.

    Only their lower triangles are read, and the diagonals count for nothing.
    """
    totals = np.zeros((2, X.shape[1]))
    p, q = np.empty(X.shape[1], X.dtype), np.empty(X.shape[1], X.dtype)
    for i in range(len(X)):
        for k in range(len(p)):
            p[k] = q[k] = 0
        for j in range(0, i, 4):
            # Past the diagonal, a row is paired with itself, at distance 0.
            a, b, c = min(j + 1, i), min(j + 2, i), min(j + 3, i)
            pj, pa, pb, pc = P[i, j], P[i, a], P[i, b], P[i, c]
            qj, qa, qb, qc = Q[i, j], Q[i, a], Q[i, b], Q[i, c]
            for k in range(len(p)):
                x = X[i, k]
                dj, da = abs(x - X[j, k]), abs(x - X[a, k])
                db, dc = abs(x - X[b, k]), abs(x - X[c, k])
                p[k] += (pj * dj + pa * da) + (pb * db + pc * dc)
                q[k] += (qj * dj + qa * da) + (qb * db + qc * dc)
        for k in range(len(p)):
            totals[0, k] += p[k]
            totals[1, k] += q[k]
    return totals
