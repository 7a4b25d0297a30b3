"""A column of molecules that is read once: their atoms, their sizes and their forms."""

import re
from collections.abc import Iterator

import numpy as np
from rdkit import Chem
from rdkit.Chem.rdMolDescriptors import CalcMolFormula
from scipy.sparse import csr_array

from skqspr._types import Array

from ._elements import INDEX, SYMBOLS
from ._molecule_text import MoleculeError
from ._polymers import read_molecule_or_polymer
from ._structures import Structures

# Molecules take about a kilobyte an atom, so a longer column reads them on demand.
_MOST_CHARACTERS_KEPT = 300_000
_atoms_in = re.compile(r"([A-Z][a-z]?)(\d*)").findall


class Molecules(Structures):
    """SMILES, InChI or RDKit molecules. A repeat unit is read as a short chain."""

    kind = "smiles"
    _kept: Array

    def molecules(self) -> Iterator[Chem.Mol]:
        """Yield the readable ones. They are shared, and aromaticity may be unset."""
        if "_kept" in vars(self):
            yield from filter(None, self._kept)
            return
        reasons, self.is_polymer = {}, np.zeros(len(self), bool)
        for row, item in enumerate(self):
            try:
                mol, self.is_polymer[row] = read_molecule_or_polymer(item)
                yield mol
            except MoleculeError as error:
                reasons[row] = str(error)
        self.reasons = reasons

    def _read(self) -> None:
        keeps = sum(len(str(cell)) for cell in self) <= _MOST_CHARACTERS_KEPT
        found = [
            (mol if keeps else None, _atoms_in(CalcMolFormula(mol)), _form(mol))
            for mol in self.molecules()
        ]
        rows = np.delete(np.arange(len(self)), list(self.reasons))
        lengths = np.zeros(len(self) + 1, np.int32)
        lengths[rows + 1] = [len(atoms) for _, atoms, _ in found]
        atoms = [atom for _, each, _ in found for atom in each]
        self.as_written = csr_array(
            (
                np.array([float(count or 1) for _, count in atoms]),
                np.array([INDEX[symbol] for symbol, _ in atoms], np.int32),
                lengths.cumsum(dtype=np.int32),
            ),
            shape=(len(self), len(SYMBOLS)),
        )
        self.forms = np.full(len(self), "", dtype=object)
        self.forms[rows] = [form for *_, form in found]
        self.forms[self.is_polymer] = "a polymer"
        if keeps:
            self._kept = np.full(len(self), None)
            self._kept[rows] = [mol for mol, *_ in found]


def _form(mol: Chem.Mol) -> str:
    if Chem.GetFormalCharge(mol):
        return "an ion"
    if len(Chem.GetMolFrags(mol)) == 1:
        return ""
    parts = Chem.GetMolFrags(mol, asMols=True, sanitizeFrags=False)
    if any(map(Chem.GetFormalCharge, parts)):
        return "a salt"
    # An amine's salt is often drawn as the base beside a neutral mineral acid.
    mineral = [f for f in map(CalcMolFormula, parts) if not re.match("C(?![a-z])", f)]
    return "a salt" if set(mineral) - {"H2O"} else "a mixture"
