"""Counting a table's simplest formulas at once, in a few passes over their bytes."""

import re
from collections.abc import Sequence
from string import ascii_letters, ascii_lowercase
from typing import Any

import numpy as np

from skqspr._types import Floats, Integers

from ._elements import INDEX
from ._grammar import SYMBOL
from ._lookalikes import is_suspect

_FEWEST_ROWS = 100  # Fewer are quicker to count one by one.
_IN_RANGE = r"(?:0|[1-9][0-9]{0,8}+)(?:\.[0-9]{1,20}+)?+"
_is_flat = re.compile(rf"(?:{SYMBOL}(?:{_IN_RANGE})?+ ?+){{1,20}}+(?<! )").fullmatch
_NUMBERS_ONLY = bytes.maketrans(ascii_letters.encode(), b" " * len(ascii_letters))
# The column of the symbol that starts with two given bytes, or -1.
_COLUMNS = np.full((128, 128), -1, np.int32)
for _symbol, _column in INDEX.items():
    for _second in _symbol[1:].encode() or set(range(128)) - set(
        ascii_lowercase.encode()
    ):
        _COLUMNS[ord(_symbol[0]), _second] = _column


def count_flat(cells: Sequence[Any]) -> tuple[Integers, Integers, Floats]:
    """Return the row, column and count of each atom in the rows that can be read so.

    Any other row is left out, for `read_formula`.
    """
    chosen = [
        row
        for row, cell in enumerate(cells if len(cells) >= _FEWEST_ROWS else ())
        if isinstance(cell, str) and _is_flat(cell) and not is_suspect(cell)
    ]
    if not chosen:
        return np.empty(0, int), np.empty(0, int), np.empty(0)
    text = "".join([f"{cells[row]}\n" for row in chosen]).encode()
    codes = np.frombuffer(text, np.uint8)
    starts = np.flatnonzero((codes >= ord("A")) & (codes <= ord("Z")))
    columns = _COLUMNS[codes[starts], codes[starts + 1]]
    after = codes[starts + 1 + (codes[starts + 1] >= ord("a"))]
    amounts = np.ones(len(starts))
    numbers = text.translate(_NUMBERS_ONLY).split()
    amounts[(after >= ord("0")) & (after <= ord("9"))] = list(map(float, numbers))
    lengths = np.diff(starts.searchsorted(np.flatnonzero(codes == 10)), prepend=0)
    rows = np.repeat(chosen, lengths)

    is_kept = np.ones(len(cells), bool)
    is_kept[rows[(columns < 0) | (amounts == 0)]] = False
    keys = np.sort(rows * 128 + columns % 128)
    is_kept[keys[1:][keys[1:] == keys[:-1]] // 128] = False  # An element recurs.
    kept = is_kept[rows]
    return rows[kept], columns[kept], amounts[kept]
