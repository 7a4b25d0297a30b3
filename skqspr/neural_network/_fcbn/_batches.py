"""Shuffled batches for networks that each have their own training rows."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from skqspr._types import Integers

from ._rows import Rows, Scaling


class Batches:
    """Scaled tables stacked on the device, and which of them each network reads.

    A batch has the same number of rows for every network. Where a table does not
    fill an epoch's batches, a few of its rows are seen twice.
    """

    def __init__(
        self,
        tables: Sequence[Rows],
        scalings: Sequence[Scaling],
        table_of: Integers,
        most_rows: int,
        device: str,
    ) -> None:
        self.X, self.y, self.weight = (
            torch.tensor(np.concatenate(parts, dtype=np.float32), device=device)
            for parts in zip(*map(Rows.scaled, tables, scalings), strict=True)
        )
        self.tables, self.table_of = tables, table_of
        longest = max(len(table.y) for table in tables)
        self.steps = math.ceil(longest / most_rows)
        self.n_rows = max(math.ceil(longest / self.steps), 2)  # BatchNorm needs two.
        if self.steps > 1 and 0.95 * most_rows <= self.n_rows < most_rows:
            self.n_rows = most_rows  # Products of 32 rows take half the time of 31.

    def epoch(self, rng: np.random.Generator) -> Tensor:
        """Return row numbers with shape (steps, nets, rows in a batch)."""
        places, start = np.arange(self.steps * self.n_rows), 0
        order = np.empty((len(self.table_of), len(places)), np.int64)
        for i, table in enumerate(self.tables):
            nets, size = np.flatnonzero(self.table_of == i), len(table.y)
            rows = np.tile(np.arange(start, start := start + size), (len(nets), 1))
            order[nets] = rng.permuted(rows, axis=1)[:, places % size]
        by_step = order.reshape(-1, self.steps, self.n_rows).transpose(1, 0, 2)
        return torch.from_numpy(np.ascontiguousarray(by_step)).to(self.X.device)

    def inputs(self, rows: Tensor) -> Tensor:
        """Return the (nets, rows, features) inputs of one batch."""
        return self.X.index_select(0, rows.view(-1)).view(*rows.shape, -1)
