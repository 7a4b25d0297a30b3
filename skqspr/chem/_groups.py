"""Functional groups that leave a molecule without some property.

The rules are model-labelled: a language model wrote them from textbook chemistry.
"""

from functools import cache

import numpy as np
from rdkit import Chem

from skqspr._types import Array

from ._classes import HALOGEN, Atoms
from ._graph import perceive_aromaticity
from ._molecules import Molecules

_METALS = "Li Na K Be Mg Ca B Al Ga In Zn Cd Ti Zr"
_METAL = f"[{','.join(_METALS.split()).replace('B,', 'BX3,')}]"
# For each group, the SMARTS, and elements of which it needs at least one.
_REACT_WITH_WATER = {
    "acyl halides": ("[F,Cl,Br,I][CX3]=[O,S]", HALOGEN),
    "sulfonyl and phosphoryl halides": (
        "[Cl,Br,I][#16,#15,#33,#34,#51]",
        "S P As Se Sb",
    ),
    "halides of silicon and boron": ("[Si,Ge,BX3][F,Cl,Br,I]", "Si Ge B"),
    "alkoxysilanes with three such groups": ("[Si](O[#6])(O[#6])O[#6]", "Si"),
    "silazanes and silyl esters": ("[Si][N,$(O[C,S]=O)]", "Si"),
    "halomethyl ethers": ("[Cl,Br,I][CX4;!H0;!$(C([F,Cl])[F,Cl])]O[CX4]", "Cl Br I"),
    "acid anhydrides": ("[OX2]([CX3,SX4]=O)[CX3,SX4]=O", "O"),
    "isocyanates and ketenes": ("O=[CX2]=[N,C]", "O"),
    "metal alkyls": ("[Li,Na,K,Be,Mg,Ca,Al,Ga,In,Zn,Cd][#6;!$(C#N)]", _METALS),
    "metal alkoxides and borate esters": (f"{_METAL}O[CX4]", _METALS),
}
_DECOMPOSE = {
    "amino acids": ("[NX3;!$(N[a,S]);!$(NC=*)][CX4]C(=O)[OH]", "N"),
    "sugars": ("[OH][CX4][CX4]([OH])[CX4]([OH])[CX4]O", "O"),
    "zwitterions": ("[NX4+;!$(N[O-])]", "N"),
}


@cache
def _pattern(smarts: str) -> Chem.Mol:
    return Chem.MolFromSmarts(smarts)


def _first_group(
    groups: dict[str, tuple[str, str]], column: Molecules, sentence: str
) -> Array:
    atoms, reasons = Atoms(column.counts), np.full(len(column), "", dtype=object)
    molecules = list(map(perceive_aromaticity, column.molecules()))
    for name, (smarts, elements) in reversed(groups.items()):
        pattern = _pattern(smarts)
        for row in np.flatnonzero(atoms.has(elements)).tolist():
            if molecules[row].HasSubstructMatch(pattern):
                reasons[row] = sentence.format(name)
    return reasons


def hydrolyses(column: Molecules) -> Array:
    """Say why each readable molecule does not last in water, or give "".

    >>> hydrolyses(Molecules(["CC(=O)Cl", "CC(=O)O"])).tolist()
    ['reacts with water, as acyl halides do', '']
    """
    return _first_group(_REACT_WITH_WATER, column, "reacts with water, as {} do")


def decompositions(column: Molecules) -> Array:
    """Say why each readable molecule cannot be distilled, or give ""."""
    return _first_group(_DECOMPOSE, column, "decomposes before it boils, as {} do")


def incombustibles(column: Molecules) -> Array:
    """Say why each molecule has no flash point, or give "".

    >>> [bool(why) for why in incombustibles(Molecules(["ClCCl", "ClCCCl"]))]
    [True, False]
    """
    atoms = Atoms(column.counts)
    is_inert = (atoms[HALOGEN] >= atoms["H"]) & (atoms[HALOGEN] > atoms["C"])
    why = "has too much halogen to give a flammable vapour"
    return np.where(is_inert & atoms.only(f"C H O {HALOGEN}"), why, "").astype(object)
