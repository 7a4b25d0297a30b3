"""Formulas that a model of inorganic compounds should not answer for.

The rules are model-labelled: a language model wrote them from textbook chemistry.
"""

import numpy as np
from scipy.sparse import csr_array

from skqspr._types import Array

from ._classes import (
    ALKALI,
    EARTH,
    HALOGEN,
    HEAVY_HALOGEN,
    METAL,
    RARE_EARTH,
    Atoms,
    Rule,
    first_match,
)
from ._elements import element_properties

_COMMON_HIGHEST = element_properties()["oxidation_max"].fillna(8).to_numpy()
# The highest states beside oxygen or fluorine, where they are above the common ones.
_RARE_HIGHEST = {
    "Cu Ag Eu": 3,
    "Co Ni Pd Ce Pr Nd Tb Dy Cm Bk Cf": 4,
    "Au Bi": 5,
    "Fe Rh Ir Pt Am Po": 6,
    "Cl Br I At Np Pu": 7,
    "Ru Os Xe Rn": 8,
}
_LOWEST_CHARGE = {ALKALI: 1, f"{EARTH} {RARE_EARTH} Zn Cd": 2, "Al": 3}
_MOST_ELECTRONS_TAKEN = {
    f"H {HALOGEN}": 1,
    "O S Se Te": 2,
    "N P As Sb Bi B": 3,
    "C Si Ge": 4,
}
# Real solids stray this far from a balance of charge, as Fe0.95O and Na0.9WO3 do.
_SLACK = 1.08


def _noble_gas_compound(a: Atoms) -> Array:
    is_unbound = a.has("Kr Xe Rn") & ~a.has("F O")
    return (a.n_elements > 1) & (a.has("He Ne Ar") | is_unbound)


def _too_much_oxygen(a: Atoms) -> Array:
    given = a.sum(_RARE_HIGHEST | {"O F": 0}, _COMMON_HIGHEST)
    # Peroxo salts, peroxides and superoxides hold more.
    given += a[f"H {ALKALI}"] * a.has("O") + 2 * a["U"]
    given += 2 * a[f"{ALKALI} {EARTH} Zn Cd Hg"] * a.only(f"{METAL} O H")
    # So do hypofluorites, such as FNO3.
    given += 2 * a["F"] * ~a.has(METAL) * (a["O"] > 0)
    return (2 * a["O"] + a["F"] > _SLACK * given) & ~a.only("O F")


def _too_much_halogen(a: Atoms) -> Array:
    given = a.sum({"O F": 0, "Pd Po": 4, "Bi": 3} | {HEAVY_HALOGEN: 0}, _COMMON_HIGHEST)
    # Polyhalides, such as KI3.
    given += a.sum({"K Rb Cs N Tl": 3}) * a.has("Br I")
    return (a[HEAVY_HALOGEN] > _SLACK * given) & ~a.only(f"O {HALOGEN}") & ~a.has("O")


def _too_much_of_another(a: Atoms) -> Array:
    # The hydrogen of ReH9, an azide's nitrogen and a pentasulfide's sulfur.
    taken = a.sum({"H": 1, "N": 1 / 3, "S Se Te": 1 / 3})
    given = a.sum(_RARE_HIGHEST | {"H N S Se Te": 0}, _COMMON_HIGHEST)
    is_binary = a.has(METAL) & a.only(f"{METAL} H N S") & (a.n_elements == 2)
    return is_binary & (taken > _SLACK * given)


def _too_much_metal(a: Atoms) -> Array:
    charge = a.sum({METAL: 0.5} | _LOWEST_CHARGE | {"Sb Bi Ge": 0})
    charge = np.where(a.has(HALOGEN), charge, a.sum(_LOWEST_CHARGE))
    # Beside plenty of oxygen, these are the centres of oxo-anions and take nothing.
    centres = a.sum({"C N P As": 3, "B": 3, "Si S Se Te": 4})
    n_centres = a["C N P As B Si S Se Te"]
    is_oxo_salt = a.at_least(a["O"], 3 * n_centres) & ~a.has("H") & (a.n_elements < 4)
    taken = np.where(
        is_oxo_salt, 2 * a["O"] + a[HALOGEN] - centres, a.sum(_MOST_ELECTRONS_TAKEN)
    )
    return a.has(f"O {HALOGEN}") & (charge > _SLACK * taken)


def _odd_electron(a: Atoms) -> Array:
    closed_shells = f"{ALKALI} {EARTH} Al Zn Cd H B C N O Si P S As Se Te {HALOGEN}"
    electrons = a.sum({}, np.arange(1, a.counts.shape[1] + 1))
    is_whole = (a.count(a.counts.data % 1 > 0) == 0) & (a.total < 99)
    is_radical = a.made_of(f"N Cl Br {ALKALI}", "O") & (a.n_elements == 2)
    is_compound = (a.n_elements > 1) & a.has(f"O {HALOGEN}") & a.only(closed_shells)
    return is_compound & is_whole & (electrons % 2 == 1) & ~is_radical


_IMPLAUSIBLE: dict[str, Rule] = {
    "this noble gas forms no such compound": _noble_gas_compound,
    "it has more oxygen or fluorine than its other atoms can bind": _too_much_oxygen,
    "it has more halogen than its other atoms can bind": _too_much_halogen,
    "it has more non-metal than its metal can bind": _too_much_of_another,
    "it has too few anions for its metal": _too_much_metal,
    "its charges cannot balance, since one electron is left over": _odd_electron,
}


def implausibilities(counts: csr_array) -> Array:
    """Say why no known chemistry makes each formula plausible, or give "".

    >>> from skqspr.chem import count_atoms
    >>> implausibilities(count_atoms(["NaCl2", "NaCl"])[0]).tolist()
    ['implausible: it has more halogen than its other atoms can bind', '']
    """
    rules = {f"implausible: {why}": rule for why, rule in _IMPLAUSIBLE.items()}
    return first_match(rules, counts)


def _is_molecular_carbon(a: Atoms) -> Array:
    is_carbonate = a.at_least(a["O"], 3 * a["C"]) & a.at_least(a["H"], 4 * a["N"])
    is_carbonate &= a.only("C O H N") & (a["O"] < 4 * a["C"]) & a.has("H")
    is_capped = a.has(f"H {HALOGEN}") | ((a["C"] >= 2) & a.has("N O S"))
    return a.has("C") & ~a.has(METAL) & is_capped & ~is_carbonate


def molecular_carbon(counts: csr_array) -> Array:
    """Mark organic and organosilicon molecules, which a formula does not pin down.

    Carbonates, carbides, CO, CO2 and CS2 count as inorganic.

    >>> from skqspr.chem import count_atoms
    >>> molecular_carbon(count_atoms(["CCl4", "SiC"])[0]).tolist()
    ['it looks organic, unlike the training compounds: give its SMILES', '']
    """
    reason = "it looks organic, unlike the training compounds: give its SMILES"
    return first_match({reason: _is_molecular_carbon}, counts)
