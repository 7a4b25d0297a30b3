"""What a chemist would estimate from a formula: water, charges and bond strength."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
# Each quantity of the element table, averaged over the atoms of one role.
Means = dict[str, Array]
Columns = Iterator[tuple[str, Array]]

SHARES = "H", "B", "C", "N", "O", "F", "Si", "P", "S", "Cl", "As", "Se", "Br", "Te", "I"
# Shares below this are rounding noise, or traces that would blow a ratio up.
_TRACE = 1e-9


def ratio(top: Array, bottom: Array) -> Array:
    """Divide, with 0 where there is nothing to divide by."""
    return top / np.where(bottom > 0, bottom, np.inf)


def _cation_charge(cation: Means, anion: Means, anions_each: Array) -> Array:
    """Balance the charge by the first reading of the anion that the cation allows."""
    H, C, N, O = (anion[symbol] for symbol in "HCNO")  # noqa: E741
    centres, halogens = anion["is_centre"], anion["is_heavy_halogen"]
    ligands = 2 * O + anion["F"] - H
    highest_state = ligands - anion["centre_valence"]
    oxo = highest_state + 8 * halogens
    no_centre = np.where(H > 1 - _TRACE, 2 * H, 0)
    readings = anions_each * np.array(
        [
            oxo,  # Sulfate, hydroxide, chloride.
            highest_state + 8 * centres + no_centre,  # Sulfide, nitride, hydride.
            oxo + 2 * (centres - halogens),  # Sulfite, nitrite.
            highest_state,  # Perchlorate.
            highest_state + 2 * centres,  # Chlorate.
            oxo + 8 * np.minimum(N, H / 4),  # A double salt with ammonium.
            np.where((C > 0) & (H > 0), O / 2 + halogens + anion["F"], -99),  # Acetate.
            np.where((C > 0) & (N > 0), N + halogens + anion["F"], -99),  # Cyanide.
        ]
    )
    allowed = np.clip(readings, cation["lowest_charge"], cation["highest_charge"])
    # The odd step keeps ties between readings from being settled by rounding.
    misfit = np.abs(readings - allowed) + np.arange(len(readings))[:, None] / 997
    best = np.take_along_axis(readings, misfit.argmin(axis=0)[None], axis=0)[0]
    return np.clip(best, 0, cation["highest_charge"])


def _bonding(
    mean: Means,
    cation: Means,
    anion: Means,
    cations: Array,
    anions: Array,
    water: Array,
) -> Columns:
    anions_each = np.minimum(anions / cations, 1e4)
    charge = _cation_charge(cation, anion, anions_each)
    yield "cation_charge", charge
    yield "cation_electrons_left", cation["valence"] - charge
    yield "charge_below_highest", cation["oxidation_max"] - charge
    yield "charge_above_lowest", charge - cation["oxidation_min"]
    yield "charge_per_atom", charge * cations
    yield "charge_over_radius", charge / cation["cation_radius"]
    yield "charge_over_radius_squared", charge / cation["cation_radius"] ** 2
    removal: Any = sum(
        cation[f"ionization_{n + 1}"] * np.clip(charge - n, 0, 1) for n in range(6)
    )
    per_electron = np.where(charge > 1, ratio(removal, charge), cation["ionization_1"])
    yield "log_ionization_to_charge", np.log1p(removal)
    yield "ionization_per_charge", per_electron
    yield "charge_transfer_gap", anion["ionization_1"] - per_electron

    # An oxo-anion counts once, for its central atom.
    has_oxo_centre = anion["is_centre"] - anion["is_heavy_halogen"] > _TRACE
    units = anions * (anion["is_centre"] + anion["F"] * ~has_oxo_centre)
    units = np.where(anion["is_centre"] > 0, units, units + anions * anion["O"] - water)
    units = np.where(units > _TRACE, units, anions)
    anion_charge = np.minimum(ratio(charge * cations, units), 4)
    lattice = charge * anion_charge / (cation["cation_radius"] + anion["anion_radius"])
    yield "anion_charge", anion_charge
    yield "lattice_energy", lattice
    yield "lattice_energy_per_atom", lattice * (cations + units)
    yield "radius_ratio", ratio(cation["cation_radius"], anion["anion_radius"])

    length = cation["covalent_radius"] + anion["covalent_radius"]
    gap = (anion["electronegativity"] - cation["electronegativity"]) * (anions > 0)
    formation = 96.5 * gap**2 * charge * cations  # Pauling's rule, in kJ per atom.
    cohesion = mean["atomization"] + formation
    yield "bond_length", length
    yield "electronegativity_gap", gap
    yield "ionicity", 1 - np.exp(-(gap**2) / 4)
    yield "bond_polarity", gap * anion_charge / length
    yield "formation_energy", formation
    yield "cohesive_energy", cohesion
    yield "network_energy", cohesion * np.maximum(mean["bonds"] - 1, 0)
    yield "log_anions_per_cation", np.log1p(anions_each)
    yield "log_cation_coverage", np.log1p(anions_each * anion["area"] / length**2)
    yield "softness", np.sqrt(cation["polarizability"] * anion["polarizability"])
    yield "bonds_per_atom", mean["bonds"]
    yield "bonds_per_cation", cation["bonds"]
    yield "bonds_per_anion", anion["bonds"]
    yield "octet_distance", np.abs(mean["valence"] - 4)
    yield "valence_per_anion", np.minimum(ratio(mean["valence"], anions), 20)


def estimates(
    mean: Means,
    cation: Means,
    anion: Means,
    cations: Array,
    anions: Array,
    atoms: Array,
) -> Columns:
    """Yield named columns. `cations` and `anions` are those roles' shares of atoms."""
    for symbol in SHARES:
        yield f"share_{symbol}", mean[symbol]
    metal, halogen = mean["is_metal"], mean["F"] + mean["is_heavy_halogen"]
    yield "share_metal", metal
    yield "share_halogen", halogen
    yield "share_monovalent", mean["is_monovalent"]
    yield "mean_p_electrons", mean["p_electrons"]
    yield "mean_cation_radius", cation["cation_radius"]
    yield "atomic_density", 1e4 * mean["mass"] / mean["cube"]

    # With a metal, size is counted per metal atom, so that scale does not matter.
    size = np.where(metal > 0, 1 / np.maximum(metal, _TRACE), atoms)
    yield "log_atoms", np.log(size)
    yield "log_mass", np.log(size * mean["mass"])
    yield "log_polarizability", np.log(size * mean["polarizability"])

    # Nitrogen that no nitrate accounts for takes its hydrogen first, then carbon.
    H, C, N, O = (mean[symbol] for symbol in "HCNO")  # noqa: E741
    nitrate = np.maximum(O - H / 2, 0) / 3 * (mean["is_centre"] - N < _TRACE)
    ammonium = np.clip(N - nitrate * np.where(metal > 0, 1, 1.5), 0, H / 4)
    spare = H - 4 * ammonium - 1.5 * np.maximum(C - O / 3, 0)
    water = np.clip(spare / 2, 0, O) * (H + O < 1 - _TRACE)
    dry = np.maximum(1 - 3 * water, 1e-3)
    yield "share_water", 3 * water
    yield "share_ammonium", 5 * ammonium
    oxygen, hydrogen = O - water, H - 2 * water
    for name, share in [
        ("O", oxygen),
        ("H", hydrogen),
        ("metal", metal),
        ("halogen", halogen),
    ]:
        yield f"dry_share_{name}", share / dry
    for name, share in [
        ("water", water),
        ("O", oxygen),
        ("C", C),
        ("halogen", halogen),
    ]:
        yield f"log_{name}_per_unit", np.log1p(share * size)
    for name, share in [("O", oxygen), ("H", hydrogen)]:
        per_centre = np.minimum(ratio(share, mean["is_centre"]), 100)
        yield f"log_{name}_per_centre", np.log1p(per_centre)
    yield from _bonding(mean, cation, anion, cations, anions, water)
