"""Parquet files, through pyarrow."""

import datetime
from decimal import Decimal
from typing import Any

from ._table import Table, TableError, check_bytes, check_shape

_ROWS_AT_ONCE = 1024


def _cell(value: Any) -> Any:
    if value is None or value != value:
        return ""
    if isinstance(value, str | int | float | datetime.date):
        return value
    return float(value) if isinstance(value, Decimal) else str(value)


def read_parquet(data: bytes) -> Table:
    try:
        import pyarrow
        from pyarrow.parquet import ParquetFile
    except ImportError:
        raise TableError(
            "Reading .parquet needs pyarrow, which the extra skqspr[parquet] installs."
        ) from None
    try:
        file = ParquetFile(pyarrow.BufferReader(data))
        facts, header = file.metadata, file.schema_arrow.names
        check_shape(facts.num_rows, len(header))
        groups = map(facts.row_group, range(facts.num_row_groups))
        check_bytes(sum(group.total_byte_size for group in groups))
        columns: list[list[Any]] = [[] for _ in header]
        size = 0
        for batch in file.iter_batches(_ROWS_AT_ONCE, use_threads=False):
            check_bytes(size := size + batch.nbytes)  # A repeated value is stored once.
            for column, values in zip(columns, batch.columns, strict=True):
                column.extend(map(_cell, values.to_pylist()))
    except (TableError, MemoryError):
        raise
    except Exception as error:  # A damaged file fails in many ways.
        raise TableError(
            f"The input is not a readable .parquet file ({error})."
        ) from None
    return Table(header, columns, range(1, facts.num_rows + 1), "row")
