"""Shuffled batches for networks that each have their own training rows."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from .._scaling import Array, Rows


class StackedRows:
    """Scaled tables stacked on the device, and which of them each network reads.

    A batch has the same number of rows for every network. Where a table does not
    fill an epoch's batches, a few of its rows are seen twice.
    """

    def __init__(
        self, tables: Sequence[Rows], table_of: Array, batch_size: int, device: str
    ) -> None:
        self.X, self.y, self.weight = (
            torch.tensor(np.concatenate(parts, dtype=np.float32), device=device)
            for parts in zip(*[(X, y, w / w.mean()) for X, y, w in tables], strict=True)
        )
        self.table_of, self.batch_size = table_of, batch_size
        self.sizes = np.array([len(table.y) for table in tables])

    def epoch(self, steps: int, rng: np.random.Generator) -> Tensor:
        """Return row numbers with shape (steps, nets, rows in a batch)."""
        batch = max(-(-self.sizes.max() // steps), 2)  # BatchNorm needs two rows.
        if steps > 1 and 0.95 * self.batch_size <= batch < self.batch_size:
            batch = self.batch_size  # Products of 32 rows take half the time of 31.
        order = np.empty((len(self.table_of), steps * batch), np.int64)
        for table, (size, end) in enumerate(
            zip(self.sizes, self.sizes.cumsum(), strict=True)
        ):
            nets = np.flatnonzero(self.table_of == table)
            rows = np.tile(np.arange(end - size, end), (len(nets), 1))
            order[nets] = rng.permuted(rows, axis=1)[:, np.arange(steps * batch) % size]
        by_step = order.reshape(-1, steps, batch).transpose(1, 0, 2)
        return torch.from_numpy(np.ascontiguousarray(by_step)).to(self.X.device)

    def inputs(self, rows: Tensor) -> Tensor:
        """Return the (nets, rows, features) inputs of one batch."""
        return self.X.index_select(0, rows.view(-1)).view(*rows.shape, -1)
