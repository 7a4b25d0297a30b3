"""What a chemist would estimate from a formula: water, charges and bond strength."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from skqspr._types import Array

# Each quantity of the element table, averaged over the atoms of one role.
Means = dict[str, Array]
Columns = Iterator[tuple[str, Array]]
Rules = dict[str, float]

# How counts are read. A stored model carries the rules that it was trained with.
RULES = {
    # An element below this share of the atoms is only partly present.
    "trace": 0.02,
    # How much better a later reading of the anion must balance the charge.
    "reading_step": 0.03,
    # Over how much misfit, or share of atoms, one reading gives way to another.
    "ramp": 0.02,
    # Whether a formula without a metal may be a composition and not a molecule.
    "compositions": 1,
}

SHARES = "H", "B", "C", "N", "O", "F", "Si", "P", "S", "Cl", "As", "Se", "Br", "Te", "I"
# Shares below this are rounding noise, or traces that would blow a ratio up.
_TRACE = 1e-9
# A charge so far from any cation's that its reading is never taken.
_NO_READING = -99
_KJ_PER_MOL_IN_EV = 96.5
# Caps on ratios whose denominator may be a trace.
_MOST_ANIONS_EACH, _MOST_PER_CENTRE, _MOST_VALENCE_PER_ANION = 1e4, 100, 20
_HIGHEST_ANION_CHARGE = 4
_LEAST_DRY_SHARE = 1e-3


def ratio(top: Array, bottom: Array) -> Array:
    """Divide, with 0 where there is nothing to divide by."""
    return top / np.where(bottom > 0, bottom, np.inf)


def _ramp(values: Array, width: float) -> Array:
    """Rise from 0 to 1 over a width; with no width, in one step."""
    return np.clip(values / width, 0, 1) if width else 1.0 * (values > _TRACE)


def _cation_charge(
    cation: Means, anion: Means, anions_each: Array, rules: Rules
) -> Array:
    """Balance the charge by the first reading of the anion that the cation allows."""
    H, C, N, O = (anion[symbol] for symbol in "HCNO")  # noqa: E741
    centres, halogens = anion["is_centre"], anion["is_heavy_halogen"]
    ligands = 2 * O + anion["F"] - H
    highest_state = ligands - anion["centre_valence"]
    oxo = highest_state + 8 * halogens
    halides = halogens + anion["F"]
    no_centre = np.where(H > 1 - _TRACE, 2 * H, 0)
    readings = anions_each * np.array(
        [
            oxo,  # Sulfate, hydroxide, chloride.
            highest_state + 8 * centres + no_centre,  # Sulfide, nitride, hydride.
            oxo + 2 * (centres - halogens),  # Sulfite, nitrite.
            highest_state,  # Perchlorate.
            highest_state + 2 * centres,  # Chlorate.
            oxo + 8 * np.minimum(N, H / 4),  # A double salt with ammonium.
            np.where((C > 0) & (H > 0), O / 2 + halides, _NO_READING),  # Acetate.
            np.where((C > 0) & (N > 0), N + halides, _NO_READING),  # Cyanide.
        ]
    )
    allowed = np.clip(readings, cation["lowest_charge"], cation["highest_charge"])
    order = rules["reading_step"] * np.arange(len(readings))[:, None]
    misfit = np.abs(readings - allowed) + order
    weights = 1 - _ramp(misfit - misfit.min(axis=0), rules["ramp"])
    best = (weights * readings).sum(axis=0) / weights.sum(axis=0)
    return np.clip(best, 0, cation["highest_charge"])


def _bonding(
    mean: Means,
    cation: Means,
    anion: Means,
    cations: Array,
    anions: Array,
    water: Array,
    rules: Rules,
) -> Columns:
    anions_each = np.minimum(anions / cations, _MOST_ANIONS_EACH)
    charge = _cation_charge(cation, anion, anions_each, rules)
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
    units = units + (anions - units) * (1 - _ramp(ratio(units, anions), rules["ramp"]))
    anion_charge = np.minimum(ratio(charge * cations, units), _HIGHEST_ANION_CHARGE)
    lattice = charge * anion_charge / (cation["cation_radius"] + anion["anion_radius"])
    yield "anion_charge", anion_charge
    yield "lattice_energy", lattice
    yield "lattice_energy_per_atom", lattice * (cations + units)
    yield "radius_ratio", ratio(cation["cation_radius"], anion["anion_radius"])

    length = cation["covalent_radius"] + anion["covalent_radius"]
    gap = (anion["electronegativity"] - cation["electronegativity"]) * (anions > 0)
    formation = _KJ_PER_MOL_IN_EV * gap**2 * charge * cations  # Pauling's rule.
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
    per_anion = ratio(mean["valence"], anions)
    yield "valence_per_anion", np.minimum(per_anion, _MOST_VALENCE_PER_ANION)


def _size(mean: Means, cations: Array, atoms: Array, rules: Rules) -> Array:
    """Count the atoms of a molecule, or else the atoms for each cation.

    Amounts are a composition, whose scale means nothing, with a metal; in a network
    such as silica; if they hold less than one cation; and if they sum to 100 without
    hydrogen.
    """
    for_each_cation = 1 / np.maximum(cations, _TRACE)
    if rules["compositions"]:
        is_network = (mean["forms_networks"] > 0) & (mean["ends_networks"] == 0)
        in_percent = np.clip(2 - np.abs(atoms - 100), 0, 1) * (mean["H"] == 0)
        surplus = np.maximum(atoms - for_each_cation, 0)
        atoms = for_each_cation + surplus * (1 - in_percent) * ~is_network
    return np.where(mean["is_metal"] > 0, for_each_cation, atoms)


def estimates(
    mean: Means,
    cation: Means,
    anion: Means,
    cations: Array,
    anions: Array,
    atoms: Array,
    rules: Rules,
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

    size = _size(mean, cations, atoms, rules)
    yield "log_atoms", np.log(size)
    yield "log_mass", np.log(size * mean["mass"])
    yield "log_polarizability", np.log(size * mean["polarizability"])

    # Nitrogen that no nitrate accounts for takes its hydrogen first, then carbon.
    H, C, N, O = (mean[symbol] for symbol in "HCNO")  # noqa: E741
    nitrate = np.maximum(O - H / 2, 0) / 3 * (mean["is_centre"] - N < _TRACE)
    ammonium = np.clip(N - nitrate * np.where(metal > 0, 1, 1.5), 0, H / 4)
    spare = H - 4 * ammonium - 1.5 * np.maximum(C - O / 3, 0)
    water = np.clip(spare / 2, 0, O) * (H + O < 1 - _TRACE)
    dry = np.maximum(1 - 3 * water, _LEAST_DRY_SHARE)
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
        per_centre = np.minimum(ratio(share, mean["is_centre"]), _MOST_PER_CENTRE)
        yield f"log_{name}_per_centre", np.log1p(per_centre)
    yield from _bonding(mean, cation, anion, cations, anions, water, rules)
