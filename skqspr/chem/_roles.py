"""Statistics of element properties, by each element's role in a compound."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from ._elements import SYMBOLS, element_properties
from ._estimates import SHARES, Array, estimates, ratio

# fmt: off
_SPREAD_OF = [
    "electronegativity", "group", "pettifor", "covalent_radius", "polarizability",
    "melting_point", "boiling_point", "atomization",
]
_MEAN_OF = [
    *_SPREAD_OF, "mass", "period", "ionization_1", "ionization_2", "electron_affinity",
    "volume", "oxidation_max", "oxidation_min", "open_d", "open_f", "valence",
]
# fmt: on


def _wide_table() -> pd.DataFrame:
    """Return every quantity whose mean over some role is needed, by element."""
    table = element_properties().dropna()
    valence, is_metal = table["valence"], table["is_metal"] > 0
    is_halogen = table.index.isin(["Cl", "Br", "I"])
    is_centre = ~is_metal & ~table.index.isin(["H", "O", "F"])
    bonds = np.where(
        is_metal, table["oxidation_max"].clip(upper=4), 4 - abs(4 - valence)
    )
    more = {symbol: table.index == symbol for symbol in SHARES} | {
        "is_centre": is_centre,
        "is_heavy_halogen": is_halogen,
        "centre_valence": is_centre * valence,
        "highest_charge": valence.where(table["group"] < 9, 0).clip(
            table["oxidation_max"]
        ),
        "lowest_charge": table["oxidation_min"].clip(1, 2) * is_metal,
        "bonds": bonds,
        "is_monovalent": bonds == 1,
        "p_electrons": (table["group"] - 12).clip(0),
        "area": table["covalent_radius"] ** 2,
        "cube": table["covalent_radius"] ** 3,
    }
    table = table.assign(**more).astype(float)
    return table[[*_MEAN_OF, *table.columns.difference(_MEAN_OF)]]


_TABLE = _wide_table()
_WIDE = np.ascontiguousarray(_TABLE)
_VALUES = np.ascontiguousarray(_TABLE[_MEAN_OF])
_SPREAD = np.ascontiguousarray(_TABLE[_SPREAD_OF])
_IS_METAL = _TABLE["is_metal"].to_numpy() > 0
_IS_CENTRE = _TABLE["is_centre"].to_numpy() > 0
_BY_NEGATIVITY = np.argsort(_TABLE["electronegativity"].to_numpy(), kind="stable")
_RANK = np.argsort(_BY_NEGATIVITY)


def elements_without_data(counts: csr_array) -> dict[int, str]:
    """Return, by row, an element that the property table does not cover."""
    entries = np.flatnonzero(counts.indices >= len(_TABLE))
    rows = np.searchsorted(counts.indptr, entries, side="right") - 1
    elements = counts.indices[entries]
    return {int(row): SYMBOLS[i] for row, i in zip(rows, elements, strict=True)}


class _Rows:
    """The elements of many formulas in one flat array, and sums over each formula."""

    def __init__(self, counts: csr_array) -> None:
        self.elements, self.ends = counts.indices, counts.indptr
        self.lengths = np.diff(self.ends)
        self.atoms = self.reduce(np.add, counts.data)
        self.shares = counts.data / self.each(self.atoms)

    def reduce(self, operation: np.ufunc, values: Array) -> Array:
        return operation.reduceat(values, self.ends[:-1])

    def each(self, by_row: Array) -> Array:
        return by_row.repeat(self.lengths)

    def mean(self, table: Array, is_member: Array | bool = True) -> Array:
        """Average the table over the members' atoms. With none, the mean is 0."""
        weights = self.shares * is_member
        weights = ratio(weights, self.each(self.reduce(np.add, weights)))
        shape = len(self.lengths), len(table)
        return csr_array((weights, self.elements, self.ends), shape) @ table

    def extremes(self, table: Array) -> tuple[Array, Array]:
        low = table.take(self.elements[self.ends[:-1]], axis=0)
        high = low.copy()
        for place in range(1, self.lengths.max()):
            entries = self.ends[:-1] + np.minimum(place, self.lengths - 1)
            values = table.take(self.elements[entries], axis=0)
            np.minimum(low, values, out=low)
            np.maximum(high, values, out=high)
        return low, high


def _is_cation(rows: _Rows) -> Array:
    """Mark the metals or, with none, the most positive element other than H."""
    is_metal = _IS_METAL[rows.elements]
    rank = np.where(rows.elements == 0, len(_RANK), _RANK[rows.elements])
    is_first = rank == rows.each(rows.reduce(np.minimum, rank))
    return np.where(rows.each(rows.reduce(np.logical_or, is_metal)), is_metal, is_first)


def _columns(counts: csr_array) -> tuple[list[str], Array]:
    rows = _Rows(counts)
    is_cation, rank = _is_cation(rows), _RANK[rows.elements]
    first, last = rows.reduce(np.minimum, rank), rows.reduce(np.maximum, rank)
    is_between = (rank > rows.each(first)) & (rank < rows.each(last))
    wide = [rows.mean(_WIDE, member) for member in (True, is_cation, ~is_cation)]
    mean, cation, anion = (means[:, : len(_MEAN_OF)] for means in wide)
    low, high = rows.extremes(_SPREAD)
    variance = rows.mean(_SPREAD**2) - mean[:, : len(_SPREAD_OF)] ** 2
    blocks = {
        "mean": mean,
        "deviation": np.sqrt(np.maximum(variance, 0) * (high > low)),
        "min": low,
        "max": high,
        "most_positive": _VALUES.take(_BY_NEGATIVITY[first], axis=0),
        "most_negative": _VALUES.take(_BY_NEGATIVITY[last], axis=0),
        "between": rows.mean(_VALUES, is_between),
        "cation": cation,
        "anion": anion,
        "centre": rows.mean(_VALUES, _IS_CENTRE[rows.elements] & ~is_cation),
    }
    names = [
        f"{role}_{name}"
        for role, block in blocks.items()
        for name in _MEAN_OF[: block.shape[1]]
    ]
    extras = {
        "n_elements": rows.lengths,
        "n_metals": rows.reduce(np.add, _IS_METAL[rows.elements] * 1.0),
        "share_largest": rows.reduce(np.maximum, rows.shares),
        "mixing_entropy": -rows.reduce(np.add, rows.shares * np.log(rows.shares)),
    }
    whole, cations, anions = (
        dict(zip(_TABLE.columns, means.T.copy(), strict=True)) for means in wide
    )
    cation_share = rows.reduce(np.add, rows.shares * is_cation)
    anion_share = rows.reduce(np.add, rows.shares * ~is_cation)
    extras.update(
        estimates(whole, cations, anions, cation_share, anion_share, rows.atoms)
    )
    values = np.hstack([*blocks.values(), np.array(list(extras.values())).T])
    return names + list(extras), values


ROLE_NAMES = tuple(_columns(csr_array(np.eye(1, len(SYMBOLS))))[0])


def role_statistics(counts: csr_array) -> Array:
    """Return the columns of `ROLE_NAMES` for rows that all hold elements with data."""
    if not counts.shape[0]:
        return np.empty((0, len(ROLE_NAMES)))
    return _columns(counts)[1]
