"""Statistics of element properties, by each element's role in a compound."""

from functools import cache
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from skqspr._types import Array

from ._elements import INDEX, SYMBOLS, element_properties
from ._estimates import RULES, SHARES, Rules, estimates, ratio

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
# In deciding what is a trace, hydrogen and carbon count for less: the metal of a soap
# is one atom in a hundred.
_BULK = np.where(np.isin(SYMBOLS, ["H", "C"]), 0.25, 1)
_SETS_AT_ONCE = 4096


@cache
def role_basis(table_name: str = "elements") -> dict[str, Any]:
    """Return all that `role_statistics` depends on, as plain data for a stored model.

    That is the rules, and each quantity whose mean is needed, by element.
    """
    table = element_properties(table_name).dropna()
    valence, is_metal = table["valence"], table["is_metal"] > 0
    among = table.index.isin
    is_centre = ~is_metal & ~among(["H", "O", "F"])
    bonds = np.where(
        is_metal, table["oxidation_max"].clip(upper=4), 4 - abs(4 - valence)
    )
    more = {symbol: table.index == symbol for symbol in SHARES} | {
        "is_centre": is_centre,
        "is_heavy_halogen": among(["Cl", "Br", "I"]),
        "forms_networks": among(["B", "Si", "P", "As", "Se", "Te"]),
        "ends_networks": among(["H", "F", "Cl", "Br", "I"]),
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
    columns = {**table.to_dict("series"), **more}
    names = [*_MEAN_OF, *sorted(set(columns) - set(_MEAN_OF))]
    values = np.column_stack([columns[name] for name in names]).astype(float)
    return {"names": names, "table": values, "rules": RULES}


def elements_without_data(counts: csr_array, basis: dict[str, Any]) -> dict[int, str]:
    """Return, by row, an element that the property table does not cover."""
    entries = np.flatnonzero(counts.indices >= len(basis["table"]))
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

    def presence(self, trace: float) -> Array:
        """Return how far each element is present: 1, unless it is a trace."""
        bulk = self.reduce(np.add, self.shares * _BULK[self.elements])
        enough = np.minimum(trace * bulk, self.reduce(np.maximum, self.shares))
        return self.shares / np.maximum(self.shares, self.each(enough))


def _is_cation(rows: _Rows, is_metal: Array, rank: Array) -> Array:
    """Mark the metals or, with none, the most positive element other than H."""
    rank = np.where(rows.elements == INDEX["H"], len(SYMBOLS), rank)
    is_first = rank == rows.each(rows.reduce(np.minimum, rank))
    return np.where(rows.each(rows.reduce(np.logical_or, is_metal)), is_metal, is_first)


def _columns(
    rows: _Rows, atoms: Array, names: list[str], table: Array, rules: Rules
) -> tuple[list[str], Array]:
    by_name = dict(zip(names, table.T, strict=True))
    values, spread = (table[:, : len(of)].copy() for of in (_MEAN_OF, _SPREAD_OF))
    is_metal, is_centre = (
        by_name[name][rows.elements] > 0 for name in ("is_metal", "is_centre")
    )
    by_negativity = np.argsort(by_name["electronegativity"], kind="stable")
    rank = np.argsort(by_negativity)[rows.elements]
    is_cation = _is_cation(rows, is_metal, rank)
    first, last = rows.reduce(np.minimum, rank), rows.reduce(np.maximum, rank)
    is_between = (rank > rows.each(first)) & (rank < rows.each(last))
    wide = [rows.mean(table, member) for member in (True, is_cation, ~is_cation)]
    mean, cation, anion = (means[:, : len(_MEAN_OF)] for means in wide)
    low, high = rows.extremes(spread)
    variance = rows.mean(spread**2) - mean[:, : len(_SPREAD_OF)] ** 2
    blocks = {
        "mean": mean,
        "deviation": np.sqrt(np.maximum(variance, 0) * (high > low)),
        "min": low,
        "max": high,
        "most_positive": values.take(by_negativity[first], axis=0),
        "most_negative": values.take(by_negativity[last], axis=0),
        "between": rows.mean(values, is_between),
        "cation": cation,
        "anion": anion,
        "centre": rows.mean(values, is_centre & ~is_cation),
    }
    labels = [
        f"{role}_{name}"
        for role, block in blocks.items()
        for name in _MEAN_OF[: block.shape[1]]
    ]
    extras = {
        "n_elements": rows.lengths,
        "n_metals": rows.reduce(np.add, is_metal * 1.0),
        "share_largest": rows.reduce(np.maximum, rows.shares),
        "mixing_entropy": -rows.reduce(np.add, rows.shares * np.log(rows.shares)),
    }
    whole, cations, anions = (
        dict(zip(names, means.T.copy(), strict=True)) for means in wide
    )
    cation_share = rows.reduce(np.add, rows.shares * is_cation)
    anion_share = rows.reduce(np.add, rows.shares * ~is_cation)
    extras.update(
        estimates(whole, cations, anions, cation_share, anion_share, atoms, rules)
    )
    columns = np.hstack([*blocks.values(), np.array(list(extras.values())).T])
    return labels + list(extras), columns


ROLE_NAMES = tuple(_columns(_Rows(csr_array([[1.0]])), np.ones(1), **role_basis())[0])


def role_statistics(counts: csr_array, basis: dict[str, Any]) -> Array:
    """Return the columns of `ROLE_NAMES` for rows that all hold elements with data.

    A trace would take over a role, or a minimum, at once. So each nested set of
    elements, by falling presence, is described alone, and the sets are averaged with
    the gaps in presence as weights. A formula without traces is a single set.
    """
    values = np.zeros((counts.shape[0], len(ROLE_NAMES)))
    if not len(values):
        return values
    rows = _Rows(counts)
    presence = rows.presence(basis["rules"]["trace"])
    if presence.min() == 1:
        return _columns(rows, rows.atoms, **basis)[1]

    owners = rows.each(np.arange(len(values)))
    order = np.lexsort((-presence, owners))
    levels = presence[order]
    gaps = levels - np.append(levels[1:] * (owners[1:] == owners[:-1]), 0)
    ends_of_sets = np.flatnonzero(gaps)
    presences = csr_array((presence, counts.indices, counts.indptr), counts.shape)
    for start in range(0, len(ends_of_sets), _SETS_AT_ONCE):
        last = ends_of_sets[start : start + _SETS_AT_ONCE]
        owner, sets = owners[last], counts[owners[last]]
        sets.data *= presences[owner].data >= levels[last].repeat(rows.lengths[owner])
        sets.eliminate_zeros()
        weights = (gaps[last], (owner, np.arange(len(last))))
        described = _columns(_Rows(sets), rows.atoms[owner], **basis)[1]
        values += csr_array(weights, (len(values), len(last))) @ described
    # A mean is continuous as it is, and keeps the amount of each trace.
    values[:, : len(_MEAN_OF)] = rows.mean(basis["table"][:, : len(_MEAN_OF)])
    return values
