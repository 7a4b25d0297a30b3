"""Morgan counts that do not depend on how a molecule is written."""

from collections.abc import Iterable

import numpy as np
from rdkit import Chem, rdBase
from rdkit.Chem.rdFingerprintGenerator import GetMorganGenerator
from rdkit.Chem.rdMolDescriptors import CalcMolFormula

from skqspr._types import Floats

from ._graph import perceive_aromaticity
from ._identity import flat_smiles


def morgan_counts(molecules: Iterable[Chem.Mol], radius: int, width: int) -> Floats:
    """Return a row of `width` counts for each molecule."""
    generator = GetMorganGenerator(radius, fpSize=width)
    with rdBase.BlockLogs():
        rows = [generator.GetCountFingerprintAsNumPy(_plain(mol)) for mol in molecules]
    return np.array(rows, dtype=np.float64).reshape(-1, width)


def _plain(mol: Chem.Mol) -> Chem.Mol:
    """Take off isotopes and hydrogen atoms, which the generator would count."""
    has_isotopes = "[" in CalcMolFormula(perceive_aromaticity(mol), True, False)
    if has_isotopes or mol.GetNumAtoms() > mol.GetNumHeavyAtoms():
        return Chem.MolFromSmiles(flat_smiles(mol)) or mol
    return mol
