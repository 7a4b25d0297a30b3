"""Write skqspr/chem/elements.csv from mendeleev, checked against pymatgen."""

import warnings
from importlib.metadata import version
from pathlib import Path
from statistics import median

import mendeleev
import numpy as np
import pandas as pd
from pymatgen.core import Element

PATH = Path(__file__).parents[1] / "skqspr" / "chem" / "elements.csv"
LAST_WITH_DATA = 103
NON_METALS = "H He B C N O F Ne Si P S Cl Ar As Se Br Kr Te I Xe At Rn"
HEADER = f"""\
# Made by scripts/build_element_table.py from mendeleev {mendeleev.__version__}
# (L. M. Mentel, MIT licence, https://github.com/lmmentel/mendeleev), whose
# documentation cites the primary source of each property.
# It is checked against pymatgen {version("pymatgen")} (MIT licence), which also fills
# gaps and gives the electron affinities. The script lists where the two disagree.
# A gap in both is interpolated between the nearest elements on Pettifor's scale
# that have the value. The scale ends at Lr, so later elements have only a mass.
#
# electronegativity: Pauling's. mass: g/mol. group: 3 for the f block.
# covalent_radius: pm, Pyykko's. polarizability: cubic bohr.
# ionization_*, electron_affinity: eV; the affinity of an unbound anion is 0.
# melting_point, boiling_point: K, the highest of the allotropes and triple points,
# but those of white phosphorus.
# atomization: kJ/mol. volume: cm3/mol, of the solid or liquid.
# oxidation_max, oxidation_min: of the common states.
# open_d, open_f: electrons in a partly filled subshell.
# valence: the group number, less 10 after group 10.
# cation_radius, anion_radius: pm, the median of Shannon's crystal radii
# (for cations, the six-coordinate ones).
"""
# The two sources agree if they differ by less than this share of the value.
TOLERANCE = 0.1
# Where they disagree, the elements for which each is followed.
FIRST_IS_RIGHT = {
    # The second source has the values of the highest oxidation states.
    "electronegativity": "Tc W Tl Pb U",
    # Its values are older ones, and its carbon sublimes.
    "melting_point": "He C",
    "boiling_point": "Si Cu",
    "volume": "Br Ra Am",
    "ionization_2": "Rn",
}
SECOND_IS_RIGHT = {
    "electronegativity": "Lu",
    "melting_point": "P",
    "boiling_point": "P",
    "oxidation_max": "Re",
}
# Gaps in both that interpolation would fill from unlike elements. Astatine has
# never been seen in bulk, and takes iodine's values.
FREE_ATOMS = ["He", "Ne", "Ar", "Kr", "Xe", "Rn"]
LIKE_IODINE = ["boiling_point", "atomization", "volume"]


def open_count(element, kind, size):
    subshells = element.ec.conf.items()
    return sum(n for (_, letter), n in subshells if letter == kind and n < size)


def highest(element, *attributes):
    phases = element.phase_transitions
    values = [getattr(phase, name) for phase in phases for name in attributes]
    return max(filter(None, values), default=None)


def radius(ions):
    return median([ion.crystal_radius for ion in ions]) if ions else None


def describe(element):
    density = element.density or 0
    group, ions = element.group_id or 3, element.ionic_radii
    return {
        "symbol": element.symbol,
        "electronegativity": element.en_pauling,
        "mass": element.atomic_weight,
        "group": group,
        "period": element.period,
        "pettifor": element.pettifor_number,
        "covalent_radius": element.covalent_radius_pyykko,
        "polarizability": element.dipole_polarizability,
        **{f"ionization_{n}": element.ionenergies.get(n) for n in range(1, 7)},
        "electron_affinity": None,
        "melting_point": highest(element, "melting_point", "triple_point_temperature"),
        "boiling_point": highest(element, "boiling_point"),
        "atomization": element.heat_of_formation,
        "volume": element.atomic_weight / density if density > 0.1 else None,
        "oxidation_max": max(element.oxistates, default=0),
        "oxidation_min": min(element.oxistates, default=0),
        "open_d": open_count(element, "d", 10),
        "open_f": open_count(element, "f", 14),
        "valence": group - 10 if group > 10 else group,
        "cation_radius": radius(
            [ion for ion in ions if ion.charge > 0 and ion.coordination == "VI"]
        ),
        "anion_radius": radius([ion for ion in ions if ion.charge < 0]),
        "is_metal": element.symbol not in NON_METALS.split(),
    }


def second_opinion(symbol):
    element = Element(symbol)
    energies = enumerate(element.ionization_energies[:6], 1)
    return {
        "electronegativity": element.X,
        "mass": element.atomic_mass,
        **{f"ionization_{n}": energy for n, energy in energies},
        "electron_affinity": max(element.electron_affinity, 0),
        "melting_point": element.melting_point,
        "boiling_point": element.boiling_point,
        "volume": element.molar_volume,
        "oxidation_max": max(element.common_oxidation_states, default=None),
        "oxidation_min": min(element.common_oxidation_states, default=None),
    }


def reconcile(first):
    """Fill gaps from the second source, and stop at an unexplained disagreement."""
    with warnings.catch_warnings(action="ignore"):
        second = pd.DataFrame(map(second_opinion, first.index), first.index)
    for name, values in second.astype(float).items():
        taken = SECOND_IS_RIGHT.get(name, "").split()
        first.loc[taken, name] = values[taken]
        differs = (first[name] - values).abs() > TOLERANCE * values.abs()
        unexplained = set(first.index[differs]) - {
            *FIRST_IS_RIGHT.get(name, "").split()
        }
        if unexplained:
            raise SystemExit(f"The sources disagree on {name} of {unexplained}.")
        first[name] = first[name].fillna(values)
    first.loc[FREE_ATOMS, "atomization"] = 0
    first.loc["At", LIKE_IODINE] = first.loc["I", LIKE_IODINE]
    return first


def main():
    elements = sorted(mendeleev.get_all_elements(), key=lambda e: e.atomic_number)
    table = pd.DataFrame(map(describe, elements)).set_index("symbol").astype(float)
    known = reconcile(table.iloc[:LAST_WITH_DATA].copy()).sort_values("pettifor")
    table.update(known.interpolate(limit_direction="both"))
    table.loc[table.index[LAST_WITH_DATA:], table.columns != "mass"] = np.nan
    PATH.write_text(HEADER + table.to_csv(float_format="%.6g"), encoding="utf-8")


if __name__ == "__main__":
    main()
