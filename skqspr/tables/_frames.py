"""Table files to and from pandas."""

import os

import pandas as pd

from ._read import read_cells
from ._table import KINDS, Table
from ._write import open_writer


def read_table(
    path: str | os.PathLike[str], *, encoding: str = "utf-8", sheet: str | None = None
) -> pd.DataFrame:
    """Read a table file, with every cell as it was typed."""
    table = read_cells(path, KINDS, encoding, sheet)
    frame = pd.DataFrame(dict(enumerate(table.columns)))
    return frame.set_axis(table.header, axis=1)


def write_table(frame: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write a .csv, .tsv or .xlsx file whole or not at all. Text stays text."""
    with open_writer(path) as write:
        write(Table([], [], range(len(frame)), "row"), [frame])
