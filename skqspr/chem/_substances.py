"""What element counts say of a substance: its formula, and the models that it suits."""

from collections.abc import Callable, Mapping
from itertools import pairwise
from math import isclose

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from skqspr._types import Array

from ._classes import METAL
from ._counts import count_atoms
from ._elements import INDEX, SYMBOLS
from ._organic import organic_kinds
from ._plausible import molecular_carbon

Counts = Mapping[str, float]

_SYMBOLS = np.array(SYMBOLS, object)
_ALPHABET = _SYMBOLS.argsort().argsort()
_METALS = frozenset(METAL.split())


def _joined(
    counts: csr_array, order: Array, spell: Callable[[str, float], str]
) -> Array:
    """Write each row's entries in the given order, spelling each distinct one once."""
    codes, amounts = pd.factorize(counts.data)
    codes, pairs = pd.factorize(codes * len(SYMBOLS) + counts.indices)
    places, elements = np.divmod(pairs, len(SYMBOLS))
    words = map(spell, _SYMBOLS[elements], amounts[places].tolist())
    entries = np.array(list(words), object)[codes[order]].tolist()
    rows = ["".join(entries[a:b]) for a, b in pairwise(counts.indptr.tolist())]
    return np.array(rows, object)


def format_formulas(counts: csr_array) -> Array:
    """Write each row of counts as `format_formula` does."""
    spaced = _joined(counts, np.arange(counts.nnz), " {}{:.9g}".format)
    return np.array([text[1:] for text in spaced], object)


def hill_formulas(counts: csr_array) -> Array:
    """Write each row in Hill order: C and H first if it has C, the rest by alphabet.

    >>> hill_formulas(count_atoms(["HOCH2CH3", "NaCl", "HCl"])[0]).tolist()
    ['C2H6O', 'ClNa', 'ClH']
    """
    rows = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
    is_carbon = counts.indices == INDEX["C"]
    has_carbon = np.bincount(rows[is_carbon], minlength=counts.shape[0])[rows] > 0
    is_first = is_carbon | (has_carbon & (counts.indices == INDEX["H"]))
    order = np.argsort(
        (2 * rows + ~is_first) * len(SYMBOLS) + _ALPHABET[counts.indices]
    )
    return _joined(counts, order, lambda symbol, n: symbol + f"{n:.9g}" * (n != 1))


def hill_formula(counts: Counts) -> str:
    """Write the counts of one substance in Hill order."""
    return hill_formulas(count_atoms([counts])[0])[0]


def has_metal(counts: Counts) -> bool:
    return not _METALS.isdisjoint(counts)


def is_organic(counts: csr_array) -> Array:
    """Mark the substances that their bonds define, and not their elements alone.

    Those are carbon's molecules, and salts and organometallics that are rich in carbon.

    >>> is_organic(count_atoms(["CCl4", "Zn(C18H35O2)2", "CH3COONa"])[0]).tolist()
    [True, True, False]
    """
    return (molecular_carbon(counts) != "") | organic_kinds(counts)[1]


def is_multiple(one: Counts, other: Counts, with_water: bool = False) -> bool:
    """Whether two formulas have the same shares, or differ only by water in the first.

    >>> is_multiple({"P": 4, "O": 10}, {"P": 2, "O": 5})
    True
    """
    symbols = one.keys() | other.keys()
    first = min(symbols, key=lambda symbol: symbol in ("H", "O"))
    if first not in one or first not in other:
        return False
    scale = one[first] / other[first]
    over = {s: one.get(s, 0) - scale * other.get(s, 0) for s in symbols}
    if with_water and (water := over.get("O", 0)) > 0:
        over |= {"O": 0, "H": over.get("H", 0) - 2 * water}
    tolerance = 1e-3 * sum(one.values())
    return all(isclose(extra, 0, abs_tol=tolerance) for extra in over.values())
