"""Table files to and from pandas."""

import os
import re
import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd

from skqspr._headings import KINDS

from ._numbers import holds_labels, is_gap, is_number, read_numbers
from ._read import read_cells
from ._table import Table, TableError, is_blank
from ._write import open_writer

_OPTION = re.compile(
    r"--(column|kind|sheet|encoding|decimal)\b( (?:[.,]|formula|smiles))?"
)


def _as_parameter(option: re.Match[str]) -> str:
    return f'{option[1]}="{option[2][1:]}"' if option[2] else f"`{option[1]}`"


def _series(table: Table, column: int, is_numbers: bool) -> pd.Series:
    cells = table.columns[column]
    if not is_numbers:
        is_numbers = (
            all(is_number(cell) or is_gap(cell) for cell in cells)
            and any(map(is_number, cells))
            and not holds_labels(table, column)
        )
        if not is_numbers or set(map(type, cells)) == {int}:
            return pd.Series([None if is_blank(cell) else cell for cell in cells])
    values, reasons = read_numbers(table, column)
    reasons = {row: why for row, why in reasons.items() if not is_gap(cells[row])}
    if reasons:
        raise TableError(f"Some numbers cannot be read:\n{table.list_rows(reasons)}")
    is_whole = np.all((values == values.round()) & (abs(values) < 2**53))
    return pd.Series(values.astype(np.int64) if is_whole else values)


def read_table(
    path: str | os.PathLike[str],
    *,
    column: str | None = None,
    kind: str | None = None,
    numbers: Sequence[str] = (),
    decimal: str | None = None,
    sheet: str | None = None,
    encoding: str = "utf-8",
) -> pd.DataFrame:
    """Read a table file as the command does, with a warning for what is skipped.

    A column that has nothing but numbers and gaps becomes numeric. Any other keeps
    its cells as they were typed, so `007` stays text.

    Parameters
    ----------
    path : path
        Delimited text, .xlsx, .xls, .ods, .parquet, .sdf or .smi, perhaps with .gz.
    column : str, optional
        The structures' heading, if it is not one such as `formula` or `SMILES`. It
        tells the header from the titles above it.
    kind : {"formula", "smiles"}, optional
        What the structures are. A file with no header needs it.
    numbers : sequence of str, default=()
        Columns that must be numeric. A cell such as `>300` there is an error.
    decimal : {".", ","}, optional
        The decimal mark, where the numbers do not show it.
    sheet : str, optional
        The sheet, in a workbook that has several tables.
    encoding : str, default="utf-8"

    Returns
    -------
    pandas.DataFrame

    Raises
    ------
    TableError
        With the line and the cause, if the file is damaged or ambiguous.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> folder = tempfile.TemporaryDirectory()
    >>> path = pathlib.Path(folder.name, "salts.csv")
    >>> _ = path.write_text("id;Formula;mp\\n007;NaCl;800,7\\n008;KBr;734\\n")
    >>> read_table(path)
        id Formula     mp
    0  007    NaCl  800.7
    1  008     KBr  734.0
    """
    if kind not in (None, *KINDS) or decimal not in (None, ".", ","):
        raise ValueError('kind is "formula" or "smiles", and decimal is "." or ",".')
    try:
        table = read_cells(path, [column] if column else KINDS, encoding, sheet, kind)
        table.decimal = decimal
        if column:
            table.find(column)
        names = [numbers] if isinstance(numbers, str) else numbers
        numeric = set(map(table.find, names))
        columns = {i: _series(table, i, i in numeric) for i in range(len(table.header))}
    except TableError as error:
        raise TableError(_OPTION.sub(_as_parameter, str(error))) from None
    if skipped := table.list_skipped():
        warnings.warn(skipped, stacklevel=2)
    if table.unreadable:
        listing = table.list_rows(table.unreadable)
        warnings.warn(f"Some rows have no structure:\n{listing}", stacklevel=2)
    return pd.DataFrame(columns).set_axis(table.header, axis=1)


def write_table(frame: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write a .csv, .tsv or .xlsx file, whole or not at all.

    Text that a spreadsheet would calculate stays text. The index is written only if
    it has a name.
    """
    if any(name is not None for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    columns = np.where(frame.isna(), "", frame.to_numpy(object)).T.tolist()
    table = Table(list(map(str, frame)), columns, range(1, len(frame) + 1), "row")
    with open_writer(path) as write:
        write(table, [pd.DataFrame(index=table.places)])
