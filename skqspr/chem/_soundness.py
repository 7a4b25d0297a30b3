"""Catching the structures in a database that came apart, or are of another compound."""

from rdkit import Chem
from rdkit.Chem.rdMolDescriptors import CalcMolFormula

from ._classes import METAL
from ._molecule import read_molecule
from ._molecule_text import MoleculeError
from ._names import is_chemical_name, name_fits

_METALS = frozenset(METAL.split())
_ONE_BOND, _LIKE_CARBON = ("C", "F", "Cl", "Br", "I"), ("Ge", "Sn", "Pb")
# Bare anions, whose numbers are often made up, and P=O that has lost its hydrogens.
_SUSPECT = Chem.MolFromSmarts("[$([O,S,N,P,Se;-2,-3;D0]),$([#1-]),$([PX2]=O)]")


def _is_drawn_whole(atom: Chem.Atom) -> bool:
    """Whether an atom has its hydrogens, or a metal's bonds settle its valence.

    Databases draw many oxides, sulfides and alloys with one atom of each element.
    """
    symbol, neighbours = atom.GetSymbol(), atom.GetNeighbors()
    if symbol not in _METALS:
        return not atom.GetNumRadicalElectrons()
    if not neighbours:
        return atom.GetFormalCharge() > 0
    return not (symbol in _LIKE_CARBON and atom.GetNumRadicalElectrons()) and any(
        other.GetSymbol() in _ONE_BOND or other.GetFormalCharge() < 0
        for other in neighbours
    )


def is_sound(smiles: str, folded_name: str) -> bool:
    """Whether a SMILES is one whole, neutral substance, with what its name mentions.

    >>> [is_sound(one, "sodium acetate") for one in ("CC(=O)[O-].[Na+]", "CC(=O)O")]
    [True, False]
    """
    try:
        mol = read_molecule(smiles)
    except MoleculeError:
        return False
    atoms = list(mol.GetAtoms())
    if Chem.GetFormalCharge(mol) or not all(map(_is_drawn_whole, atoms)):
        return False
    if mol.HasSubstructMatch(_SUSPECT):
        return False
    elements = {atom.GetSymbol() for atom in atoms}
    parts = Chem.GetMolFrags(mol, asMols=True, sanitizeFrags=False)
    neutral = [CalcMolFormula(part) for part in parts if not Chem.GetFormalCharge(part)]
    waters = neutral.count("H2O") if len(parts) > 1 else 0
    others = set(neutral) - {"H2O"}
    # Ions, or a molecule and perhaps its mineral acid. More is a mixture, or broken.
    most = 0 if len(neutral) < len(parts) else 1 if elements & _METALS else 2
    organic = {
        formula for formula in others if formula[0] == "C" and formula[:2] != "Cl"
    }
    if len(others) > most or len(organic) > 1:
        return False
    if elements & _METALS and not is_chemical_name(folded_name):
        return False  # Nothing vouches for the proportions of the salt.
    return name_fits(folded_name, elements, waters)
