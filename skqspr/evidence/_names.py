"""Plain names for the columns that our descriptors give."""

import re
from collections import defaultdict
from contextlib import suppress
from typing import Any

from skqspr import chem
from skqspr._walk import anatomy

_PROPERTIES = {
    "pettifor": "place on Pettifor's scale",
    "atomization": "atomization enthalpy",
    "mass": "atomic mass",
    "ionization_1": "first ionization energy",
    "ionization_2": "second ionization energy",
    "volume": "atomic volume",
    "oxidation_max": "highest oxidation state",
    "oxidation_min": "lowest oxidation state",
    "open_d": "open d shell",
    "open_f": "open f shell",
    "valence": "valence electrons",
}
_ROLES = {
    "mean": "mean {} of the elements",
    "deviation": "spread of {} among the elements",
    "min": "lowest {} among the elements",
    "max": "highest {} among the elements",
    "most_positive": "{} of the least electronegative element",
    "most_negative": "{} of the most electronegative element",
    "between": "{} of the elements of middle electronegativity",
    "cation": "{} of the cation",
    "anion": "{} of the anion's atoms",
    "centre": "{} of the anion's central atom",
}
_VERTICES = {
    "delta": "neighbour counts",
    "deltav": "valence degrees",
    "I": "intrinsic states",
    "E": "electrotopological states",
}
_MEANS, _VERTEX = "|".join(chem.MEANS), f"({'|'.join(_VERTICES)})"
# The first pattern that is the whole name gives its words.
_PATTERNS = {
    "(Exact|HeavyAtom)?MolWt": "molar mass",
    "MolLogP": "calculated log P",
    "MolMR": "molar refractivity",
    "TPSA": "polar surface area",
    "LabuteASA": "surface area",
    "SPS": "spatial complexity",
    "BertzCT": "structural complexity",
    "AvgIpc": "information content of the graph",
    "BalabanJ": "compactness of the graph",
    "HallKierAlpha": "atom size and unsaturation",
    "Phi": "flexibility",
    "FractionCSP3": "share of saturated carbons",
    "HeavyAtomCount": "atoms other than hydrogen",
    "NHOHCount": "hydrogens on N and O",
    "NOCount": "N and O atoms",
    "RingCount": "number of rings",
    "NumHAcceptors": "hydrogen-bond acceptors",
    "NumHDonors": "hydrogen-bond donors",
    r"Kappa(\d)": r"shape index of order \1",
    r"Chi(\d)[nv]?": r"connectivity index of order \1",
    r"FpDensityMorgan\d": "variety of atom environments",
    "Max(Abs)?PartialCharge": "greatest partial charge",
    "Min(Abs)?PartialCharge": "least partial charge",
    "Max(Abs)?EStateIndex": "greatest electrotopological state",
    "Min(Abs)?EStateIndex": "least electrotopological state",
    r"PEOE_VSA\d+": "surface area in one range of partial charge",
    r"SMR_VSA\d+": "surface area in one range of polarizability",
    r"SlogP_VSA\d+": "surface area in one range of hydrophobicity",
    r"EState_VSA\d+": "surface area in one range of electrotopological state",
    r"VSA_EState\d+": "electrotopological state in one range of surface area",
    r"BCUT2D_\w+": "eigenvalue of the weighted graph",
    "sum_" + _VERTEX: "sum of the atoms' {}",
    "chi(0|1|_total)_" + _VERTEX: "connectivity index of the atoms' {}",
    "(soft_)?dual[01]?_" + _VERTEX: "dual connectivity index of the atoms' {}",
    f"({_MEANS})_{_VERTEX}": r"\1 mean of the atoms' {}",
    "Delta|Sigma|TSM": "index of the heteroatoms",
    r"\d[spdf]\S*[+-]": "electrons in one spin orbital",
    "n_(elements|metals)": r"number of \1",
    "share_largest": "atom share of the main element",
    "fraction_[A-Z][a-z]?": "atom share of one element",
    "share_([A-Za-z]+)": r"atom share of \1",
    "dry_share_([A-Za-z]+)": r"atom share of \1, without water",
    "mean_cation_radius": "ionic radius of the cation",
    r"second_(\w+)": r"a second network's estimate of the \1",
    r"estimated_(\w+)": r"a network's estimate of the \1",
}
# Columns that mean nothing one by one, and are explained together.
_FAMILIES = {
    r"morgan_\d+": "counts of small fragments",
    r"hidden_\d+": "a network's description of the molecule",
}


def _words(name: str) -> str | None:
    for pattern, words in (_PATTERNS | _FAMILIES).items():
        if match := re.fullmatch(pattern, name):
            return match.expand(words).format(_VERTICES.get(name.rpartition("_")[2]))
    if name in chem.ROLE_NAMES:
        role = next((role for role in _ROLES if name.startswith(f"{role}_")), "")
        rest = name.removeprefix(f"{role}_")
        return _ROLES.get(role, "{}").format(_PROPERTIES.get(rest, rest))
    if name in chem.RDKIT_NAMES and name.startswith("fr_"):
        from rdkit.Chem import Fragments

        return getattr(Fragments, name).__doc__.strip().replace("Number", "number")
    if name in chem.RDKIT_NAMES:
        return "number of" + re.sub("(?=[A-Z])", " ", name.removeprefix("Num")).lower()
    return None


def plain_name(descriptor: str) -> str:
    """Say what one of our descriptors is. Any other name comes back as it is.

    Examples
    --------
    >>> [plain_name(name) for name in ("TPSA", "cation_ionization_1", "my_column")]
    ['polar surface area', 'first ionization energy of the cation', 'my_column']
    """
    words = _words(descriptor.rpartition("__")[2])
    return descriptor if words is None else words.replace("_", " ")


def family_name(descriptor: str) -> str:
    """Return the plain name, with the column's own unless it is one of a family."""
    words = plain_name(descriptor)
    is_enough = words in _FAMILIES.values() or words == descriptor.replace("_", " ")
    return words if is_enough or words == descriptor else f"{words} ({descriptor})"


def glossary(descriptors: list[str]) -> list[str]:
    """List descriptors by plain name. Of many alike, show the first and the last."""
    alike = defaultdict(list)
    for name in descriptors:
        alike[plain_name(name)].append(name)
    for names in alike.values():
        names[:] = [f"{names[0]} to {names[-1]}"] if len(names) > 3 else names
    return [
        words if names == [words] else f"{words} ({', '.join(names)})"
        for words, names in alike.items()
    ]


def column_names(model: Any, names: Any, width: int) -> list[str]:
    """Name the input of a model's last step, given the names of the model's own."""
    with suppress(AttributeError, ValueError):  # Not every step names its columns.
        for step in anatomy(model).steps:
            names = step.get_feature_names_out(names)
        if names is not None and len(names) == width:
            return list(map(str, names))
    return [f"x{i}" for i in range(width)]
