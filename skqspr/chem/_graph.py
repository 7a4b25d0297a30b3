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
    # Empty unless asked for. An aromatic bond has the order 1.5.
    charges: NDArray[np.int64]
    orders: NDArray[np.float64]


def to_graphs(molecules: Iterable[Chem.Mol], *, detailed: bool = False) -> Graphs:
    """Collect the heavy atoms, their hydrogen counts and their bonds.

    With `detailed`, also the charge of each atom and the order of each link.
    """
    elements: list[int] = []
    hydrogens: list[int] = []
    charges: list[int] = []
    sizes, links, masses, orders = [], [], [], []
    for mol in molecules:
        if detailed:
            perceive_aromaticity(mol)
        size = mol.GetNumAtoms()
        # Indexing is faster than RDKit's atom iterator.
        atoms = list(map(mol.GetAtomWithIdx, range(size)))
        if size == mol.GetNumHeavyAtoms() <= _MOST_ATOMS_FOR_MATRIX:
            matrix = Chem.GetAdjacencyMatrix(mol, detailed)
            if detailed:  # A dative bond has an order in one direction only.
                matrix = np.maximum(matrix, matrix.T)
            links.append(matrix.ravel().nonzero()[0])
            if detailed:
                orders.append(matrix.take(links[-1]))
        else:
            atoms = [atom for atom in atoms if atom.GetAtomicNum() != 1]
            bonds = _bonds_between(atoms)
            links.append(bonds[:, 0].astype(np.int64))
            if detailed:
                orders.append(bonds[:, 1])
        elements += map(Chem.Atom.GetAtomicNum, atoms)
        hydrogens += map(Chem.Atom.GetTotalNumHs, atoms, repeat(True))
        if detailed:
            charges += map(Chem.Atom.GetFormalCharge, atoms)
        sizes.append(len(atoms))
        masses.append(MolWt(mol))
    return Graphs(
        np.array(elements, dtype=np.int64),
        np.array(hydrogens, dtype=np.int64),
        np.fromiter(accumulate(sizes), np.int64),
        np.concatenate([np.empty(0, np.int64), *links]),
        np.fromiter(accumulate(map(len, links)), np.int64),
        np.array(masses, dtype=np.float64),
        np.array(charges, dtype=np.int64),
        np.concatenate([np.empty(0), *orders]),
    )


def perceive_aromaticity(mol: Chem.Mol) -> Chem.Mol:
    """Finish the reading of a molecule that was read as a graph alone, in place."""
    if not mol.HasProp("numArom"):  # A second pass fails on a few macrocycles.
        Chem.SanitizeMol(mol)
    return mol


def _bonds_between(atoms: list[Chem.Atom]) -> NDArray[np.float64]:
    """Return a row for each link: its place in the flattened matrix, and its order."""
    places = {atom.GetIdx(): place for place, atom in enumerate(atoms)}
    bonds = [
        (place * len(atoms) + places[other], bond.GetBondTypeAsDouble())
        for place, atom in enumerate(atoms)
        for bond in atom.GetBonds()
        if (other := bond.GetOtherAtomIdx(atom.GetIdx())) in places
    ]
    return np.array(sorted(bonds)).reshape(-1, 2)
