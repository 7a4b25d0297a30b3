"""Hydrogen-depleted molecular graphs as flat arrays."""

from collections.abc import Iterable
from itertools import accumulate, repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rdkit import Chem
from rdkit.Chem.Descriptors import MolWt

# RDKit's adjacency matrix is the fastest way to the bonds, but grows as the square.
_MOST_ATOMS_FOR_MATRIX = 256


class Graphs(NamedTuple):
    """A batch of molecules, end to end; `*_ends` say where each one stops."""

    elements: NDArray[np.int64]
    hydrogens: NDArray[np.int64]
    atom_ends: NDArray[np.int64]
    # The ones of each flattened adjacency matrix, in order: a bond is there twice.
    links: NDArray[np.int64]
    link_ends: NDArray[np.int64]
    masses: NDArray[np.float64]


def to_graphs(molecules: Iterable[Chem.Mol]) -> Graphs:
    """Collect the heavy atoms, their hydrogen counts and their bonds."""
    elements: list[int] = []
    hydrogens: list[int] = []
    sizes, links, masses = [], [], []
    for mol in molecules:
        size = mol.GetNumAtoms()
        # Indexing is faster than RDKit's atom iterator.
        atoms = list(map(mol.GetAtomWithIdx, range(size)))
        if size == mol.GetNumHeavyAtoms() <= _MOST_ATOMS_FOR_MATRIX:
            links.append(Chem.GetAdjacencyMatrix(mol).ravel().nonzero()[0])
        else:
            atoms = [atom for atom in atoms if atom.GetAtomicNum() > 1]
            links.append(_links_between(atoms))
        elements += map(Chem.Atom.GetAtomicNum, atoms)
        hydrogens += map(Chem.Atom.GetTotalNumHs, atoms, repeat(True))
        sizes.append(len(atoms))
        masses.append(MolWt(mol))
    return Graphs(
        np.array(elements, dtype=np.int64),
        np.array(hydrogens, dtype=np.int64),
        np.fromiter(accumulate(sizes), np.int64),
        np.concatenate([np.empty(0, np.int64), *links]),
        np.fromiter(accumulate(map(len, links)), np.int64),
        np.array(masses, dtype=np.float64),
    )


def _links_between(atoms: list[Chem.Atom]) -> NDArray[np.int64]:
    places = {atom.GetIdx(): place for place, atom in enumerate(atoms)}
    links = [
        place * len(atoms) + places[other.GetIdx()]
        for place, atom in enumerate(atoms)
        for other in atom.GetNeighbors()
        if other.GetIdx() in places
    ]
    return np.array(sorted(links), dtype=np.int64)
