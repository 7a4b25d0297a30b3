"""Trees as plain arrays, which open under any scikit-learn, and their predictor."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from ._base import Estimator
from ._jit import kernel
from ._types import Array, Floats

_LEAF = -1
# Rows descend a tree side by side, so that none waits for another's memory.
_ROWS_ABREAST = 64


class Forest(Estimator):
    """Regression trees, end to end.

    A node splits on its column in `columns_` at its threshold in `numbers_`, where a
    leaf (column -1) has its value instead. Its left child stands `children_` places
    after the tree's root, and its right child next to that.
    """

    @classmethod
    def of(cls, forest: Any) -> Self:
        """Export a fitted forest of scikit-learn's, with one output."""
        states = (member.tree_.__getstate__() for member in forest.estimators_)
        return cls.from_nodes((s["nodes"], s["values"][:, 0, 0]) for s in states)

    @classmethod
    def from_nodes(cls, trees: Iterable[tuple[Array, Floats]]) -> Self:
        """Take each tree as scikit-learn's table of nodes, and their values."""
        parts, roots = [], [0]
        for nodes, values in trees:
            is_split = nodes["left_child"] >= 0
            pairs = np.column_stack([nodes["left_child"], nodes["right_child"]])
            order = np.append(0, pairs[is_split])
            parts.append(
                [
                    np.where(is_split, nodes["feature"], _LEAF)[order].astype(np.int32),
                    np.where(is_split, _as_single(nodes["threshold"]), values)[order],
                    (is_split * (2 * is_split.cumsum() - 1))[order].astype(np.int32),
                    (is_split & (nodes["missing_go_to_left"] == 0))[order],
                ]
            )
            roots.append(roots[-1] + len(order))
        joined = map(np.concatenate, zip(*parts, strict=True))
        return cls.from_arrays(np.array(roots[:-1]), *joined)

    @classmethod
    def from_arrays(
        cls, roots: Array, columns: Array, numbers: Array, children: Array, right: Array
    ) -> Self:
        """Take the arrays as they are, in any width of integer and float."""
        self = cls()
        self.roots_, self.columns_, self.numbers_ = roots, columns, numbers
        self.children_, self.gaps_go_right_ = children, right
        return self

    def votes(self, X: Array) -> Floats:
        """Return every tree's answer, with shape (n_trees, n_samples)."""
        table = np.ascontiguousarray(X, dtype=np.float32)
        if table.shape[1] <= self.columns_.max():  # The kernel checks no bounds.
            raise ValueError(f"X has too few columns for these trees: {table.shape}.")
        votes = np.empty((len(self.roots_), len(table)))
        nodes = self.columns_, self.numbers_, self.children_, self.gaps_go_right_
        _descend(*nodes, self.roots_, table, votes)
        return votes

    def predict(self, X: Array) -> Floats:
        """Return the mean of the trees' answers."""
        return self.votes(X).mean(axis=0)


def _as_single(thresholds: Floats) -> Array:
    """Round down to float32, which moves no input across and compresses better."""
    near = thresholds.astype(np.float32)
    return np.where(near > thresholds, np.nextafter(near, np.float32(-np.inf)), near)


@kernel
def _descend(
    columns: Array,
    numbers: Floats,
    children: Array,
    gaps_go_right: Array,
    roots: Array,
    X: Array,
    votes: Floats,
) -> None:
    rows, nodes = np.empty(_ROWS_ABREAST, np.int64), np.empty(_ROWS_ABREAST, np.int64)
    for tree, root in enumerate(roots):
        for start in range(0, len(X), _ROWS_ABREAST):
            n_open = min(_ROWS_ABREAST, len(X) - start)
            for i in range(n_open):
                rows[i], nodes[i] = start + i, root
            while n_open:
                n_left = 0
                for i in range(n_open):
                    row, node = rows[i], nodes[i]
                    votes[tree, row] = numbers[node]
                    x = X[row, max(columns[node], 0)]
                    is_right = gaps_go_right[node] if x != x else x > numbers[node]
                    rows[n_left], nodes[n_left] = row, root + children[node] + is_right
                    n_left += columns[node] != _LEAF
                n_open = n_left
