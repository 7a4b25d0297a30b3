"""Statistics of element properties, by each element's role in a compound."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ._elements import INDEX, SYMBOLS, element_properties

Array = NDArray[Any]

_WITH_DATA = 103
_TABLE = element_properties().iloc[:_WITH_DATA]
_IS_METAL = _TABLE["is_metal"].to_numpy()
_PROPERTIES = _TABLE.drop(columns="is_metal")
_VALUES = np.ascontiguousarray(_PROPERTIES)
_COLUMN = {name: i for i, name in enumerate(_PROPERTIES)}
_BY_NEGATIVITY = np.argsort(_TABLE["electronegativity"].to_numpy(), kind="stable")
_NEGATIVITY_RANK = np.argsort(_BY_NEGATIVITY)
_IS_CENTRE = (1 - _IS_METAL) * ~_TABLE.index.isin(["H", "O"])
_NAMED = ["H", "B", "C", "N", "O", "F", "Si", "P", "S", "Cl", "As", "Se", "Br", "Te", "I"]


def elements_without_data(counts: csr_array) -> dict[int, str]:
    """Return, by row, an element that the property table does not cover."""
    entries = np.flatnonzero(counts.indices >= _WITH_DATA)
    rows = np.searchsorted(counts.indptr, entries, side="right") - 1
    return {int(r): SYMBOLS[i] for r, i in zip(rows, counts.indices[entries], strict=True)}


def _ratio(top: Array, bottom: Array) -> Array:
    return top / np.where(bottom > 0, bottom, np.inf)


def _property_roles(shares: csr_array) -> dict[str, Array]:
    """Return each role's (rows, properties) values. An absent role gives zeros."""
    starts, elements = shares.indptr[:-1], shares.indices
    lengths = np.diff(shares.indptr)

    def mean_over(is_member: Array) -> Array:
        weights = shares.data * is_member
        weights = _ratio(weights, np.add.reduceat(weights, starts).repeat(lengths))
        return csr_array((weights, elements, shares.indptr), shares.shape) @ _VALUES

    low, high = _VALUES[elements[starts]], _VALUES[elements[starts]]
    for place in range(1, lengths.max()):
        values = _VALUES.take(elements[starts + np.minimum(place, lengths - 1)], axis=0)
        np.minimum(low, values, out=low)
        np.maximum(high, values, out=high)
    mean = shares @ _VALUES
    variance = np.maximum(shares @ _VALUES**2 - mean**2, 0) * (high > low)
    rank = _NEGATIVITY_RANK[elements]
    first, last = np.minimum.reduceat(rank, starts), np.maximum.reduceat(rank, starts)
    is_between = (rank > first.repeat(lengths)) & (rank < last.repeat(lengths))
    return {
        "mean": mean,
        "deviation": np.sqrt(variance),
        "min": low,
        "max": high,
        "most_positive": _VALUES.take(_BY_NEGATIVITY[first], axis=0),
        "most_negative": _VALUES.take(_BY_NEGATIVITY[last], axis=0),
        "between": mean_over(is_between),
        "metal": mean_over(_IS_METAL[elements]),
        "non_metal": mean_over(1 - _IS_METAL[elements]),
        "centre": mean_over(_IS_CENTRE[elements]),
    }


def _chemistry(
    shares: csr_array, atoms: Array, roles: dict[str, Array]
) -> Iterator[tuple[str, Array]]:
    """Yield the named estimates that a chemist would make from the formula."""

    def of(role: str, name: str) -> Array:
        return roles[role][:, _COLUMN[name]]

    named = shares[:, [INDEX[symbol] for symbol in _NAMED]].toarray()
    share = dict(zip(_NAMED, np.ascontiguousarray(named.T), strict=True))
    for symbol in _NAMED:
        yield f"share_{symbol}", share[symbol]
    H, B, C, N, O, F, Si, P, S, Cl, As, Se, Br, Te, I = share.values()  # noqa: E741
    halogen, chalcogen = F + Cl + Br + I, S + Se + Te
    metal, centre = shares @ _IS_METAL, shares @ _IS_CENTRE
    yield "share_halogen", halogen
    yield "share_metal", metal
    yield "n_elements", np.diff(shares.indptr)
    yield "n_metals", np.add.reduceat(_IS_METAL[shares.indices], shares.indptr[:-1])
    yield "mixing_entropy", -np.add.reduceat(shares.data * np.log(shares.data), shares.indptr[:-1])

    # With a metal, size is counted per metal atom, so that scale does not matter.
    size = np.where(metal > 0, 1 / np.maximum(metal, 1e-6), atoms)
    yield "log_atoms", np.log(size)
    yield "log_mass", np.log(size * of("mean", "mass"))
    yield "log_polarizability", np.log(size * of("mean", "polarizability"))
    gap = of("max", "electronegativity") - of("min", "electronegativity")
    yield "electronegativity_range", gap
    yield "ionicity", 1 - np.exp(-(gap**2) / 4)
    has_both = (metal > 0) & (of("non_metal", "mass") > 0)
    mean_gap = of("non_metal", "electronegativity") - of("metal", "electronegativity")
    yield "salt_electronegativity_gap", mean_gap * has_both

    # Hydrogen goes to carbon chains and ammonium first; what is left may be water.
    ammonium = np.clip(H / 4, 0, np.maximum(N - np.maximum(O - H / 2, 0) / 3 * (metal > 0), 0))
    ammonium = np.minimum(ammonium, N * ((metal == 0) | (O < 3 * N) | (centre > 1.001 * N)))
    spare_hydrogen = np.maximum(H - 4 * ammonium - 1.5 * np.maximum(C - O / 2, 0), 0)
    water = np.minimum(spare_hydrogen / 2, O) * (H + O < 0.999)
    dry = np.maximum(1 - 3 * water, 1e-6)
    oxygen, hydrogen = O - water, H - 2 * water
    yield "share_water", 3 * water
    yield "share_ammonium", 5 * ammonium
    yield "dry_share_O", oxygen / dry
    yield "dry_share_H", hydrogen / dry
    yield "dry_share_metal", metal / dry
    yield "dry_share_halogen", halogen / dry
    for name, value in [("water", water), ("O", oxygen), ("C", C), ("halogen", halogen)]:
        yield f"log_{name}_per_unit", np.log1p(value * size)
    yield "log_O_per_centre", np.log1p(np.minimum(_ratio(oxygen, centre), 100))
    yield "log_H_per_centre", np.log1p(np.minimum(_ratio(hydrogen, centre), 100))

    # Charge balance: a non-metal takes the positive state that the oxygen and
    # fluorine allow, up to its highest, and with neither it is an anion itself.
    demand = 2 * oxygen + halogen - hydrogen + 7 * ammonium
    top = 3 * B + 4 * (C + Si) + 5 * (N - ammonium + P + As) + 6 * chalcogen
    bottom = 3 * B + 4 * (C + Si) + 3 * (N - ammonium + P + As) + 2 * chalcogen
    is_oxo = oxygen + F > 0.5 * (centre - halogen - ammonium)
    oxo_halogen = (Cl + Br + I) * (oxygen > 1.99 * (Cl + Br + I)) * (top < 1e-9)
    negative = np.where(is_oxo, demand - 4 * ammonium - top - 2 * oxygen * (oxo_halogen > 0), demand - 4 * ammonium + bottom)
    charge = np.clip(_ratio(negative, metal), 0, 8)
    yield "cation_charge", charge
    yield "charge_below_highest", of("metal", "oxidation_max") - charge
    yield "charge_above_lowest", charge - of("metal", "oxidation_min")
    cation, anion = of("metal", "covalent_radius"), of("non_metal", "covalent_radius")
    yield "charge_over_radius", _ratio(100 * charge, cation)
    yield "charge_over_radius_squared", _ratio(1e4 * charge, cation**2)
    yield "radius_ratio", _ratio(cation, anion)
    anion_charge = np.clip(_ratio(charge * metal, np.where(centre > 0, centre, oxygen)), 0, 4)
    yield "anion_charge", anion_charge
    yield "lattice_energy", _ratio(100 * charge * anion_charge, cation + anion)
    yield "radius_mismatch", of("deviation", "covalent_radius") / of("mean", "covalent_radius")


def _columns(counts: csr_array) -> tuple[list[str], Array]:
    atoms = np.add.reduceat(counts.data, counts.indptr[:-1])
    data = counts.data / atoms.repeat(np.diff(counts.indptr))
    shares = csr_array((data, counts.indices, counts.indptr), (len(atoms), _WITH_DATA))
    roles = _property_roles(shares)
    extras = dict(_chemistry(shares, atoms, roles))
    names = [f"{role}_{name}" for role in roles for name in _PROPERTIES] + list(extras)
    return names, np.hstack([*roles.values(), np.array(list(extras.values())).T])


ROLE_NAMES = tuple(_columns(csr_array(np.eye(1, len(SYMBOLS))))[0])


def role_statistics(counts: csr_array) -> Array:
    """Return the columns of `ROLE_NAMES` for rows that all hold elements with data."""
    if not counts.shape[0]:
        return np.empty((0, len(ROLE_NAMES)))
    return _columns(counts)[1]
