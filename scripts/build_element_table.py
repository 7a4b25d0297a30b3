"""Write skqspr/chem/elements.csv from the mendeleev package."""

from pathlib import Path
from statistics import median

import mendeleev
import numpy as np
import pandas as pd

PATH = Path(__file__).parents[1] / "skqspr" / "chem" / "elements.csv"
LAST_WITH_DATA = 103
NON_METALS = "H He B C N O F Ne Si P S Cl Ar As Se Br Kr Te I Xe At Rn"
HEADER = f"""\
# Made by scripts/build_element_table.py from mendeleev {mendeleev.__version__}
# (L. M. Mentel, MIT licence, https://github.com/lmmentel/mendeleev), whose
# documentation cites the primary source of each property.
# A gap is interpolated between the nearest elements on Pettifor's chemical scale
# that have the value. The scale ends at Lr, so later elements have only a mass.
#
# electronegativity: Pauling's. mass: g/mol. group: 3 for the f block.
# covalent_radius: pm, Pyykko's. polarizability: cubic bohr.
# ionization_*, electron_affinity: eV; the affinity of an unbound anion is 0.
# melting_point, boiling_point: K, the highest of the allotropes and triple points.
# atomization: kJ/mol. volume: cm3/mol, a gap for gases.
# oxidation_max, oxidation_min: of the common states.
# open_d, open_f: electrons in a partly filled subshell.
# valence: the group number, less 10 after group 10.
# cation_radius, anion_radius: pm, the median of Shannon's crystal radii
# (for cations, the six-coordinate ones).
"""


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
    density, affinity = element.density or 0, element.electron_affinity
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
        "electron_affinity": affinity and max(affinity, 0),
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


def main():
    elements = sorted(mendeleev.get_all_elements(), key=lambda e: e.atomic_number)
    table = pd.DataFrame(map(describe, elements)).set_index("symbol").astype(float)
    known = table.iloc[:LAST_WITH_DATA].sort_values("pettifor")
    table.update(known.interpolate(limit_direction="both"))
    table.loc[table.index[LAST_WITH_DATA:], table.columns != "mass"] = np.nan
    PATH.write_text(HEADER + table.to_csv(float_format="%.6g"), encoding="utf-8")


if __name__ == "__main__":
    main()
