"""The 67 connectivity indices, in one compiled pass; docs/indices.md defines them."""

from collections.abc import Iterable
from math import exp, inf, log, sqrt

import numpy as np
from numpy.typing import NDArray
from rdkit import Chem

from skqspr._jit import kernel

from ._elements import PERIOD_ENDS
from ._graph import to_graphs
from ._index_names import INDEX_NAMES

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

_TABLE = Chem.GetPeriodicTable()
_OUTER_ELECTRONS = np.array([_TABLE.GetNOuterElecs(z) for z in range(119)])
_PERIODS = 1 + np.searchsorted(PERIOD_ENDS, np.arange(119))
_ORDERS = np.maximum(2 * _PERIODS - 3, 1)
_HETEROATOMS = (7, 8, 9, 17, 35)
_E_SHIFT = 6.611
_FLOOR = 0.01
_LARGEST_LOG = 708.0
# Where each index starts in a row of `INDEX_NAMES`; the four vertex values follow.
(
    _ARITHMETIC, _GEOMETRIC, _HARMONIC, _ROOT_SQUARE, _SYMMETRIC, _UNSYMMETRIC,
    _HOLDER, _LEHMER, _STOLARSKY, _SUM, _CHI0, _CHI1, _CHI_TOTAL, _DUAL0, _DUAL1,
    _SOFT_DUAL, _DELTA,
) = range(0, 65, 4)  # fmt: skip


def connectivity_indices(
    molecules: Iterable[Chem.Mol],
    *,
    valence: str = "po",
    n: float = 1,
    p: float | None = None,
    log_products: bool = False,
) -> Floats:
    """Return a row of `INDEX_NAMES` for each molecule; past float64 it holds inf.

    `skqspr.MMCITransformer` explains the parameters.

    Examples
    --------
    >>> from skqspr.chem import read_molecule
    >>> connectivity_indices([read_molecule("CCO")])[0, :2].round(3).tolist()
    [1.333, 3.528]
    """
    graphs = to_graphs(molecules)
    outer, order = _OUTER_ELECTRONS[graphs.elements], _ORDERS[graphs.elements]
    with np.errstate(all="ignore"):
        share = np.where(graphs.hydrogens, (graphs.hydrogens / outer) ** float(n), 0)
        deltav = ((order if valence == "ppo" else 1) + share) * (
            (outer - graphs.hydrogens) / (order * (order - 1) + 1)
        )
    deltav[deltav <= 0] = _FLOOR
    out = np.zeros((len(graphs.masses), len(INDEX_NAMES)))
    _describe_batch(
        graphs.elements,
        deltav,
        graphs.atom_ends,
        graphs.links,
        graphs.link_ends,
        float(p or 0),
        bool(log_products),
        out,
    )
    with np.errstate(all="ignore"):
        out[:, -1] = out[:, -2] ** 3 / graphs.masses**1.7
    return out


@kernel
def _describe_batch(
    elements: Integers,
    deltav: Floats,
    atom_ends: Integers,
    links: Integers,
    link_ends: Integers,
    p: float,
    log_products: bool,
    out: Floats,
) -> None:
    first_atom = first_link = 0
    for row in range(len(out)):
        size = atom_ends[row] - first_atom
        n_links = link_ends[row] - first_link
        starts = np.zeros(size + 1, np.int64)
        neighbours = np.zeros(n_links, np.int64)
        values = np.zeros((4, size))
        for link in range(n_links):
            atom, neighbours[link] = divmod(links[first_link + link], size)
            values[0, atom] += 1
        for atom in range(size):
            starts[atom + 1] = starts[atom] + int(values[0, atom])
            values[1, atom] = deltav[first_atom + atom]
            values[2, atom] = (values[1, atom] + 1) / max(values[0, atom], 1.0)
        _electrotopological_states(values[2], starts, neighbours, values[3])
        _heteroatom_indices(elements[first_atom : atom_ends[row]], values[3], out[row])
        for atom in range(size):
            values[3, atom] = max(values[3, atom] + _E_SHIFT, _FLOOR)
        for vertex in range(4):
            sums = out[row, vertex:]
            _sum_terms(values[vertex], starts, neighbours, p or float(size), sums)
            if not log_products:
                _exponentiate(values[vertex], n_links // 2, sums)
        first_atom, first_link = atom_ends[row], link_ends[row]


@kernel
def _electrotopological_states(
    intrinsic: Floats, starts: Integers, neighbours: Integers, out: Floats
) -> None:
    """Perturb each atom by the rest of its fragment, found breadth first."""
    size = len(intrinsic)
    queue, reach = np.zeros(size, np.int64), np.zeros(size, np.int64)
    seen_from = np.zeros(size, np.int64)
    for source in range(size):
        queue[0], reach[source], seen_from[source] = source, 1, source + 1
        head, tail, state = 0, 1, intrinsic[source]
        while head < tail:
            atom = queue[head]
            head += 1
            state += (intrinsic[source] - intrinsic[atom]) / (reach[atom] * reach[atom])
            for link in range(starts[atom], starts[atom + 1]):
                other = neighbours[link]
                if seen_from[other] != source + 1:
                    seen_from[other], reach[other] = source + 1, reach[atom] + 1
                    queue[tail] = other
                    tail += 1
        out[source] = state


@kernel
def _heteroatom_indices(elements: Integers, states: Floats, out: Floats) -> None:
    for element in _HETEROATOMS:
        count, total = 0, 0.0
        for atom in range(len(elements)):
            if elements[atom] == element:
                count += 1
                total += states[atom]
        out[_DELTA] += count
        out[_DELTA + 1] += total / max(count, 1)


@kernel
def _sum_terms(
    x: Floats, starts: Integers, neighbours: Integers, p: float, out: Floats
) -> None:
    """Add up every index of one vertex value, the products as logarithms."""
    for atom in range(len(x)):
        value = x[atom] or 1.0  # Only the delta of an isolated atom is 0.
        out[_SUM] += x[atom]
        out[_CHI0] += 1 / sqrt(value)
        out[_CHI_TOTAL] -= log(value) / 2
        out[_DUAL0] += log(value / 2)
        for link in range(starts[atom], starts[atom + 1]):
            other = neighbours[link]
            if other > atom:
                break
            a, b = max(x[atom], x[other]), min(x[atom], x[other])
            out[_GEOMETRIC] += sqrt(a * b)
            out[_HARMONIC] += 2 * a * b / (a + b)
            out[_ROOT_SQUARE] += sqrt((a * a + b * b) / 2)
            out[_SYMMETRIC] += (a * a + b * b) / (a + b)
            out[_UNSYMMETRIC] += (a - b + sqrt(a * a - 2 * a * b + 5 * b * b)) / 2
            # With `a` factored out, no power overflows.
            ratio = b / a
            power = ratio**p
            out[_HOLDER] += a * (1 + power) ** (1 / p) / 2
            out[_LEHMER] += a * (1 + power) / (1 + power / ratio)
            if a - b > 1e-9:  # The root would blow rounding noise up to the size of a.
                base = (1 - power) / (p * (1 + ratio))
                out[_STOLARSKY] += a * base ** (1 / (p - 1))
            out[_CHI1] += 1 / sqrt(a * b)
            out[_DUAL1] += log((a + b) / 2)
            out[_SOFT_DUAL] -= log(a + b) / 2
    out[_ARITHMETIC] = out[_SUM] / len(x)


@kernel
def _exponentiate(x: Floats, n_bonds: int, out: Floats) -> None:
    """Turn the four logarithms into signed products."""
    for index in range(_CHI_TOTAL, _SOFT_DUAL + 1, 4):
        out[index] = exp(out[index]) if abs(out[index]) < _LARGEST_LOG else inf
    out[_DUAL0] *= 1 - 2 * (len(x) % 2)
    out[_DUAL1] *= 1 - 2 * (n_bonds % 2)
    for value in x:
        if value == 0:
            out[_DUAL0] = 0
