"""Counts of groups of elements, from which rules tell chemical classes."""

from collections.abc import Callable, Mapping

import numpy as np
from scipy.sparse import csr_array

from skqspr._types import Array

from ._elements import INDEX, SYMBOLS, element_properties

ALKALI = "Li Na K Rb Cs Fr"
HEAVY_EARTH = "Ca Sr Ba Ra"
EARTH = f"Be Mg {HEAVY_EARTH}"
RARE_EARTH = "Sc Y La Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho Er Tm Yb Lu"
HEAVY_HALOGEN = "Cl Br I"
HALOGEN = f"F {HEAVY_HALOGEN}"
METAL = " ".join(element_properties().query("is_metal > 0").index)

# An element below this share of the atoms does not change a compound's class.
_TRACE = 0.002
_ROUNDING = 1e-6


class Atoms:
    """The atoms of many formulas, less their traces. `atoms["F Cl"]` counts a group."""

    def __init__(self, counts: csr_array) -> None:
        least = _TRACE * counts.sum(axis=1).repeat(np.diff(counts.indptr))
        self.counts = counts.copy()
        self.counts.data *= counts.data >= least
        self.total, self.n_elements = self.sum({}, 1), self.count(self.counts.data > 0)

    def __getitem__(self, symbols: str) -> Array:
        return self.sum({symbols: 1})

    def count(self, is_counted: Array) -> Array:
        """Count each formula's elements by a mask over `counts.data`."""
        return np.diff(np.append(0, is_counted.cumsum())[self.counts.indptr])

    def sum(self, weights: Mapping[str, float], default: Array | float = 0) -> Array:
        """Add up a number over the atoms. A later group overrides an earlier one."""
        by_element = np.zeros(len(SYMBOLS)) + default
        for symbols, weight in weights.items():
            by_element[[INDEX[symbol] for symbol in symbols.split()]] = weight
        return self.counts @ by_element

    def has(self, *groups: str) -> Array:
        """Mark the formulas with an element of every group."""
        return np.all([self[group] > 0 for group in groups], axis=0)

    def only(self, symbols: str) -> Array:
        """Mark the formulas with no other elements."""
        return self.equal(self[symbols], self.total)

    def made_of(self, *groups: str, also: str = "") -> Array:
        """Mark those with an element of every group, and perhaps of `also`, alone."""
        return self.has(*groups) & self.only(" ".join([*groups, also]))

    def equal(self, one: Array, other: Array) -> Array:
        return np.abs(one - other) <= _ROUNDING * self.total

    def at_least(self, one: Array, other: Array) -> Array:
        return one >= other - _ROUNDING * self.total


Rule = Callable[[Atoms], Array]


def first_match(rules: Mapping[str, Rule], counts: csr_array) -> Array:
    """Return, for each row, the name of the first rule that holds, or else ""."""
    atoms = Atoms(counts)
    matches = [rule(atoms) for rule in rules.values()] + [atoms.total >= 0]
    return np.array([*rules, ""], dtype=object)[np.argmax(matches, axis=0)]
