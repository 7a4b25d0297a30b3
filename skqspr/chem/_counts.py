"""Element counts of many rows at once, and arithmetic on counts."""

import math
from array import array
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import chain, pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from skqspr._types import Floats

from ._bulk import count_flat
from ._elements import INDEX, SYMBOLS, element_properties
from ._formula import check_counts, read_formula
from ._grammar import Counts
from ._refusals import FormulaError, Refusal


def _read_mapping(item: Any) -> Counts:
    if not isinstance(item, Mapping):
        is_missing = pd.isna(item) is True
        raise Refusal("the value is missing" if is_missing else "it is not text")
    counts: Counts = {}
    for element, amount in item.items():
        # pymatgen's keys are objects, whose text may hold an oxidation state.
        symbol = str(getattr(element, "symbol", element))
        symbol = "H" if symbol in ("D", "T") else symbol
        if symbol not in INDEX:
            raise Refusal(f"{symbol!r} is not an element")
        try:
            amount = math.nan if isinstance(amount, str | bytes) else float(amount)
        except (TypeError, OverflowError):
            amount = math.nan
        if not amount >= 0:
            raise Refusal(f"the amount of {symbol} is not a number of 0 or more")
        counts[symbol] = counts.get(symbol, 0.0) + amount
    return check_counts(counts)


def count_atoms(
    rows: Sequence[Any], *, as_written: bool = False
) -> tuple[csr_array, dict[int, str]]:
    """Count the atoms of formulas or element-to-amount mappings.

    Returns a sparse matrix with a column for each of `SYMBOLS`, and the reason for
    each row that was refused. Such a row is empty. Entries are sorted by element, so
    that sums do not depend on how a formula is written, unless `as_written`.
    """
    rows = list(rows)
    flat_rows, flat_columns, flat_amounts = count_flat(rows)
    lengths = np.bincount(flat_rows, minlength=len(rows))
    others = np.flatnonzero(lengths == 0)
    found, reasons = [], {}
    for row in others.tolist():
        item = rows[row]
        try:
            read = read_formula if isinstance(item, str) else _read_mapping
            found.append(read(item))
        except Refusal as reason:
            found.append({})
            reasons[row] = str(FormulaError.about(item, reason))
    is_flat = lengths > 0
    lengths[others] = list(map(len, found))
    is_flat = is_flat.repeat(lengths)
    columns, amounts = np.empty(len(is_flat), np.int32), np.empty(len(is_flat))
    columns[is_flat], amounts[is_flat] = flat_columns, flat_amounts
    columns[~is_flat] = bytearray(map(INDEX.__getitem__, chain.from_iterable(found)))
    amounts[~is_flat] = array("d", chain.from_iterable(map(dict.values, found)))
    ends = np.append(0, lengths.cumsum()).astype(np.int32)
    matrix = csr_array((amounts, columns, ends), shape=(len(rows), len(SYMBOLS)))
    if not as_written:
        matrix.sort_indices()
    return matrix, reasons


@cache
def _masses() -> dict[str, float]:
    return element_properties()["mass"].to_dict()


def molar_mass(counts: Mapping[str, float]) -> float:
    """Return the mass of a mole of the formula unit, in grams.

    >>> round(molar_mass({"Na": 1, "Cl": 1}), 2)
    58.44
    """
    masses = _masses()
    return sum(masses[symbol] * count for symbol, count in counts.items())


def molar_masses(counts: csr_array) -> Floats:
    """Return the molar mass of each row of a matrix of counts."""
    return counts @ element_properties()["mass"].to_numpy()


def without_water(counts: Mapping[str, float]) -> dict[str, float]:
    """Take out all the H2O that the counts allow. Water stays water.

    >>> without_water({"Cu": 1, "S": 1, "O": 9, "H": 10})
    {'Cu': 1, 'S': 1, 'O': 4.0}
    """
    water = min(counts.get("H", 0) / 2, counts.get("O", 0))
    taken = {"H": 2 * water, "O": water}
    left = {symbol: count - taken.get(symbol, 0) for symbol, count in counts.items()}
    # Fractions of water leave rounding errors behind.
    left = {symbol: n for symbol, n in left.items() if n > 1e-9 * counts[symbol]}
    return left or {"H": 2, "O": 1}


def format_formula(counts: Mapping[str, float]) -> str:
    """Write counts out in full, one element at a time.

    >>> format_formula({"Y": 1, "B": 1, "C": 1, "O": 0.5})
    'Y1 B1 C1 O0.5'
    """
    return " ".join([f"{symbol}{count:.9g}" for symbol, count in counts.items()])


def as_mappings(counts: csr_array) -> Iterator[dict[str, float]]:
    """Yield each row of `count_atoms`'s matrix as symbols and amounts."""
    symbols = [SYMBOLS[i] for i in counts.indices.tolist()]
    amounts = counts.data.tolist()
    for start, end in pairwise(counts.indptr.tolist()):
        yield dict(zip(symbols[start:end], amounts[start:end], strict=True))
