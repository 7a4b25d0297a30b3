"""What the network reads: a node for each set of equivalent atoms, and their bonds.

Equivalent atoms would hold equal values in every layer, so they are computed once.
Nodes and bonds come in an order that does not depend on how a molecule is written.
Stored weights rely on every column here: a change needs a new format version.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from skqspr import chem
from skqspr._jit import kernel
from skqspr._types import Array, Integers

# These have a column each; any other is known by its group and atomic number alone.
_ELEMENT_COLUMN = np.full(119, 12)
_ELEMENT_COLUMN[[0, 5, 6, 7, 8, 9, 14, 15, 16, 17, 35, 53]] = range(12)
_NOBLE_GASES = np.array([2, 10, 18, 36, 54, 86, 118])
# The first column of each property of an atom.
_ELEMENT, _GROUP, _DEGREE, _HYDROGENS, _VALENCE, _RING = 0, 13, 21, 27, 32, 40
_RING_BONDS, _ORDER, _CHARGE, _NUMBER, _CENTRALITY, _COPIES = 47, 51, 55, 57, 58, 59
N_FEATURES = 60
# Bonds are single, aromatic, double or triple, in no ring or in one of four classes.
_RING_CLASS = np.array([0, 0, 0, 1, 1, 2, 3, 4, 4, 4])
N_BOND_KINDS = 20


class Nodes(NamedTuple):
    """Molecules end to end. Nodes are numbered through the whole batch."""

    features: Array
    copies: Array
    first_nodes: Integers
    # Node i has the bonds from first_bonds[i] up to first_bonds[i + 1].
    first_bonds: Integers
    neighbours: Integers
    kinds: Integers

    @property
    def bonds(self) -> tuple[Integers, Integers, Integers]:
        """The three arrays that say how the nodes are joined."""
        return self.first_bonds, self.neighbours, self.kinds

    def fragments(self) -> Integers:
        """Code each node's element and its bonds to other elements."""
        elements = np.rint(self.features[:, _NUMBER] * 20).astype(np.int64)
        degrees = np.diff(self.first_bonds)
        owners = np.arange(len(degrees)).repeat(degrees)
        arms = np.sort(
            (owners << 9) + (elements[self.neighbours] << 2) + self.kinds % 4
        )
        # Five bonds and the centre fit exactly into a float64.
        places = np.arange(len(arms)) - self.first_bonds[owners]
        digits = np.where(places < 5, (arms & 511) << (9 * places.clip(max=4) + 7), 0)
        return elements + np.bincount(owners, digits, len(degrees)).astype(np.int64)

    def take(self, rows: Integers, multiple: int = 1) -> "Nodes":
        """Select molecules, and add idle nodes up to a multiple of `multiple`."""
        nodes, first_nodes = _ranges(self.first_nodes, rows)
        bonds, first_bonds = _ranges(self.first_bonds, nodes)
        shifts = (np.arange(len(nodes)) - nodes).repeat(np.diff(first_bonds))
        idle = np.zeros(-len(nodes) % multiple, np.int64)
        padded = np.append(nodes, idle)
        return Nodes(
            self.features.take(padded, axis=0),
            np.append(self.copies[nodes], idle).astype(np.float32),
            first_nodes,
            np.append(first_bonds, idle + len(bonds)),
            self.neighbours[bonds] + shifts,
            self.kinds[bonds],
        )


def name_fragment(code: int) -> str:
    """Write a fragment's code like a SMILES, with its central atom first."""
    symbols = ["*", *chem.SYMBOLS]
    arms = [arm for place in range(5) if (arm := code >> (9 * place + 7) & 511)]
    bonds = (f"({'-:=#'[arm % 4]}{symbols[arm >> 2]})" for arm in arms)
    return symbols[code & 127] + "".join(bonds)


def _ranges(firsts: Integers, chosen: Integers) -> tuple[Integers, Integers]:
    """Join the chosen ones of consecutive ranges, and say where each now starts."""
    lengths = firsts[chosen + 1] - firsts[chosen]
    starts = np.append(0, lengths.cumsum())
    shifts = (firsts[chosen] - starts[:-1]).repeat(lengths)
    return shifts + np.arange(starts[-1]), starts


def to_nodes(molecules: Iterable[Any]) -> Nodes:
    """Describe RDKit molecules."""
    graphs = chem.to_graphs(molecules, detailed=True)
    first_atoms = np.append(0, graphs.atom_ends)
    sizes, n_links = np.diff(first_atoms), np.diff(graphs.link_ends, prepend=0)
    ends = np.divmod(graphs.links, sizes.repeat(n_links))
    atoms, others = ends + first_atoms[:-1].repeat(n_links)
    starts = atoms.searchsorted(np.arange(first_atoms[-1] + 1))
    features, kinds = _describe(graphs, first_atoms, atoms, starts, others)

    colours = _colours(features.view(np.uint32), first_atoms, starts, others, kinds)
    rows = np.arange(len(sizes)).repeat(sizes)
    order = np.lexsort([colours, rows])
    is_new = np.ones(len(order), bool)
    is_new[1:] = (np.diff(colours[order]) != 0) | (np.diff(rows) != 0)
    node_of, examples = np.empty_like(order), order[is_new]
    node_of[order] = is_new.cumsum() - 1
    copies = np.bincount(node_of).astype(np.float32)
    features = features[examples]
    features[:, _COPIES] = np.log(copies)

    kept = np.flatnonzero(examples[node_of[atoms]] == atoms)
    bonds = np.array([kinds, node_of[others], node_of[atoms]])[:, kept]
    kinds, neighbours, owners = bonds.take(np.lexsort(bonds), axis=1)
    first_nodes = rows[examples].searchsorted(np.arange(len(sizes) + 1))
    first_bonds = owners.searchsorted(np.arange(len(examples) + 1))
    return Nodes(features, copies, first_nodes, first_bonds, neighbours, kinds)


def _describe(
    graphs: Any,
    first_atoms: Integers,
    atoms: Integers,
    starts: Integers,
    others: Integers,
) -> tuple[Array, Integers]:
    """Return each atom's features, and the kind of each link from atom to other."""
    count, elements = len(graphs.elements), graphs.elements
    rings, mean_distances = _walk(first_atoms, starts, others)
    # [S+][O-] is another way to write S=O.
    is_dipolar = graphs.charges[atoms] * graphs.charges[others] < 0
    orders = graphs.orders + is_dipolar
    dipolar_bonds = np.bincount(atoms[is_dipolar], minlength=count)
    charges = graphs.charges - np.sign(graphs.charges) * dipolar_bonds
    levels = np.where(orders > 2, 3, np.maximum(2 * orders - 2, 0).astype(int))
    valences = (graphs.hydrogens + np.bincount(atoms, orders, count)).astype(int)
    in_ring, each = rings > 0, np.arange(count)

    features = np.zeros((count, N_FEATURES), np.float32)
    for first, last, values in (
        (_ELEMENT, _GROUP, _ELEMENT_COLUMN[elements]),
        (_GROUP, _DEGREE, _NOBLE_GASES[_NOBLE_GASES.searchsorted(elements)] - elements),
        (_DEGREE, _HYDROGENS, np.diff(starts)),
        (_HYDROGENS, _VALENCE, graphs.hydrogens),
        (_VALENCE, _RING, valences),
        (_RING_BONDS, _ORDER, np.bincount(atoms[in_ring], minlength=count) - 1),
    ):
        features[each, np.clip(first + values, first, last - 1)] = 1
    features[atoms[in_ring], _RING + rings[in_ring] - 3] = 1
    bonds_by_level = np.bincount(4 * atoms + levels, minlength=4 * count)
    features[:, _ORDER:_CHARGE] = bonds_by_level.reshape(-1, 4) / 2
    features[each, _CHARGE + (charges > 0)] = np.abs(charges)
    features[:, _NUMBER] = elements / 20
    features[:, _CENTRALITY] = np.log1p(mean_distances) - 1.4
    return features, 4 * _RING_CLASS[rings] + levels


@kernel
def _walk(
    first_atoms: Integers, starts: Integers, others: Integers
) -> tuple[Integers, Array]:
    """Return each link's smallest ring, up to 9, and each atom's mean distance."""
    count = len(starts) - 1
    rings, means = np.zeros(len(others), np.int64), np.zeros(count)
    queue, distances = np.zeros(count, np.int64), np.zeros(count, np.int64)
    for row in range(len(first_atoms) - 1):
        for source in range(first_atoms[row], first_atoms[row + 1]):
            # A search for each link, the long way round, and a last one with no goal.
            for skipped in range(starts[source], starts[source + 1] + 1):
                goal = others[skipped] if skipped < starts[source + 1] else -1
                if goal >= 0 and starts[goal + 1] - starts[goal] == 1:
                    continue
                for atom in range(first_atoms[row], first_atoms[row + 1]):
                    distances[atom] = -1
                queue[0], distances[source] = source, 0
                head, tail, total = 0, 1, 0
                while head < tail and (goal < 0 or distances[goal] < 0):
                    atom = queue[head]
                    head += 1
                    total += distances[atom]
                    for link in range(starts[atom], starts[atom + 1]):
                        other = others[link]
                        if distances[other] < 0 and (goal < 0 or link != skipped):
                            queue[tail], distances[other] = other, distances[atom] + 1
                            tail += 1
                if goal < 0:
                    means[source] = total / tail
                else:
                    rings[skipped] = min(distances[goal] + 1, 9)
    return rings, means


@kernel
def _colours(
    bits: Array,
    first_atoms: Integers,
    starts: Integers,
    others: Integers,
    kinds: Integers,
) -> Integers:
    """Hash the atoms, so that two are equal if no message could tell them apart."""
    colours, before = np.zeros(len(bits), np.int64), np.zeros(len(bits), np.int64)
    for row in range(len(first_atoms) - 1):
        low, high = first_atoms[row], first_atoms[row + 1]
        for column in range(N_FEATURES):
            for atom in range(low, high):
                colours[atom] = _mix(colours[atom] + bits[atom, column])
        has_split = True
        while has_split:
            for atom in range(low, high):
                before[atom] = colours[atom]
            has_split = False
            for atom in range(low, high):
                for link in range(starts[atom], starts[atom + 1]):
                    colours[atom] += _mix(_mix(before[others[link]]) + kinds[link])
                for other in range(low, low if has_split else atom):
                    was_equal = before[atom] == before[other]
                    has_split |= was_equal & (colours[atom] != colours[other])
    return colours


@kernel
def _mix(value: int) -> int:
    value = (value + 1) * 0x2545F4914F6CDD1D
    return value ^ (value >> 29)
