"""The elements: symbols, ground-state configurations and tabulated properties."""

from functools import cache
from importlib.resources import files

import numpy as np
import pandas as pd
from numpy.typing import NDArray

_PERIODS = """
H He
Li Be B C N O F Ne
Na Mg Al Si P S Cl Ar
K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se Br Kr
Rb Sr Y Zr Nb Mo Tc Ru Rh Pd Ag Cd In Sn Sb Te I Xe
Cs Ba La Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho Er Tm Yb Lu
    Hf Ta W Re Os Ir Pt Au Hg Tl Pb Bi Po At Rn
Fr Ra Ac Th Pa U Np Pu Am Cm Bk Cf Es Fm Md No Lr
    Rf Db Sg Bh Hs Mt Ds Rg Cn Nh Fl Mc Lv Ts Og
"""
SYMBOLS = tuple(_PERIODS.split())
PERIOD_ENDS = 2, 10, 18, 36, 54, 86, 118
INDEX = {symbol: i for i, symbol in enumerate(SYMBOLS)}

_SHAPES = {
    "s": [""],
    "p": ["z", "x", "y"],
    "d": ["z2", "xz", "yz", "xy", "x2-y2"],
    "f": ["z3", "xz2", "yz2", "xyz", "z(x2-y2)", "x(x2-3y2)", "y(3x2-y2)"],
}
_FILLING_ORDER = "1s 2s 2p 3s 3p 4s 3d 4p 5s 4d 5p 6s 4f 5d 6p 7s 5f 6d 7p"
# Where the ground state departs from that order: (electrons, from, to).
_MOVED = {
    **dict.fromkeys(["Cr", "Cu"], (1, "4s", "3d")),
    **dict.fromkeys(["Nb", "Mo", "Ru", "Rh", "Ag"], (1, "5s", "4d")),
    "Pd": (2, "5s", "4d"),
    **dict.fromkeys(["La", "Ce", "Gd"], (1, "4f", "5d")),
    **dict.fromkeys(["Pt", "Au"], (1, "6s", "5d")),
    **dict.fromkeys(["Ac", "Pa", "U", "Np", "Cm"], (1, "5f", "6d")),
    "Th": (2, "5f", "6d"),
    "Lr": (1, "6d", "7p"),
}
_SUBSHELLS = sorted(_FILLING_ORDER.split(), key=lambda s: (s[0], "spdf".index(s[1])))
ORBITALS = tuple(
    subshell + shape + spin
    for subshell in _SUBSHELLS
    for spin in "+-"
    for shape in _SHAPES[subshell[1]]
)


def _occupancy(symbol: str) -> dict[str, int]:
    left, electrons = INDEX[symbol] + 1, {}
    for subshell in _FILLING_ORDER.split():
        electrons[subshell] = min(left, 2 * len(_SHAPES[subshell[1]]))
        left -= electrons[subshell]
    moved, source, destination = _MOVED.get(symbol, (0, "1s", "1s"))
    electrons[source] -= moved
    electrons[destination] += moved
    return electrons


@cache
def electron_configurations() -> NDArray[np.float64]:
    """Return the +1, -1 or 0 of each element (row) in each of `ORBITALS`."""
    table = np.zeros((len(SYMBOLS), len(ORBITALS)))
    for row, electrons in zip(table, map(_occupancy, SYMBOLS), strict=True):
        start = 0
        for subshell in _SUBSHELLS:
            spins = np.repeat([1, -1], len(_SHAPES[subshell[1]]))
            row[start : start + electrons[subshell]] = spins[: electrons[subshell]]
            start += len(spins)
    table.flags.writeable = False
    return table


@cache
def element_properties(name: str = "elements") -> pd.DataFrame:
    """Return the element table, by symbol. Past lawrencium it has only masses."""
    with (files("skqspr.chem") / f"{name}.csv").open(encoding="utf-8") as file:
        return pd.read_csv(file, comment="#", index_col="symbol")
