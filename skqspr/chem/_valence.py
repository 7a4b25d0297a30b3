"""Whether text could be a neutral compound: by its charges, or by its bonds.

These checks only choose between two readings. A formula need not pass them.
"""

import re
from functools import lru_cache
from itertools import dropwhile, permutations, takewhile

from ._elements import SYMBOLS
from ._grammar import SYMBOL, NotPlain, count

_RANGES = {
    (1, 1): "Li Na K Rb Cs Fr",
    (2, 2): "Be Mg Ca Sr Ba Ra Zn Cd",
    (3, 3): "Al Sc Y La Gd Ho Er Lu Ac",
    (1, 3): "Cu Ag Au Hg Ga In Tl",
    (2, 4): "Ti Zr Hf Co Ni Pd Sn Pb Ce Pr Nd Pm Sm Eu Tb Dy Tm Yb Th",
    (2, 5): "V Nb Ta Bi",
    (-1, 1): "H",
    (-1, -1): "F",
    (-2, -2): "O",
    (-1, 7): "Cl Br I",
    (-2, 6): "S Se Te",
    (-3, 5): "N P As Sb",
    (-4, 4): "C Si Ge",
    (-3, 3): "B",
}
# The lowest and the highest oxidation state that each element usually has.
STATES = dict.fromkeys(SYMBOLS, (2, 7)) | {
    symbol: states for states, symbols in _RANGES.items() for symbol in symbols.split()
}
METALS = frozenset(symbol for symbol, (low, _) in STATES.items() if low > 0)
_VACANCIES = 0.1  # The share of its charge that a formula with decimals may lack.
# Common groups, and atoms of the same charge.
_LIGANDS = {"CN": "F", "NO3": "F", "SO4": "O", "C2O4": "O", "NH3": "NaF", "O2": "O"}
_LIGAND = re.compile(rf"\(({'|'.join(_LIGANDS)})\)")

_ELECTRONEGATIVITY = "KYUVWBPHCSINOF"
_LONGEST_CHAIN = 24
_MOST_BRANCHES = 3
# Groups that are written in another order than that of their bonds.
_AS_BONDED = {
    "(?<=.)HCOO": "OCHO",
    "OOC": "OCO",
    r"\AOHC": "CHO",
    "CN([OSFI]|Cl|Br)": r"\1CN",
    r"NC\Z": "CN",
    r"IO\Z": "OI",
}


def ions(charge: int) -> str:
    """Return a group that stands in for an atom of this positive charge."""
    return f"(Na{charge})"


def is_neutral(text: str) -> bool:
    """Whether the usual oxidation states can cancel, in each part that dots join."""
    if "·" in text:
        return all(map(is_neutral, text.split("·")))
    text = text.replace(" ", "").lstrip("0123456789./")
    text = _LIGAND.sub(lambda match: f"({_LIGANDS[match[1]]})", text)
    text = re.sub("[DT](?![a-z])", "H", text)
    if re.search("O(?![a-z])", text):  # Beside oxygen, hydrogen is no hydride.
        text = re.sub("H(?![a-z])", "Na", text)
    try:
        counts = count(text)
    except NotPlain:
        return False
    low, high = ([STATES[s][end] * n for s, n in counts.items()] for end in (0, 1))
    slack = _VACANCIES * -min(*low, 0) if "." in text else 0
    return sum(low) - slack <= 0 <= sum(high) + slack


def is_neutral_halide(text: str) -> bool:
    """As `is_neutral`, with each halogen as its anion."""
    return is_neutral(re.sub("Cl|Br|I(?![a-z])", "F", text))


def _bonds(symbol: str) -> range:
    low, high = STATES.get(symbol, (0, -1))
    if low >= 0:
        return range(low, high + 1)
    return range(-low, 3 - low if symbol in ("S", "P") else 1 - low, 2)


def _is_chain(word: str) -> bool:
    """Whether each atom can bond to the last one that has a bond free, leaving none."""
    symbols = re.findall(SYMBOL, word)
    cations = list(takewhile(lambda s: s in METALS or s == "H", symbols[:-1]))
    first = cations or symbols[:1]
    free = {(n,) for n in _bonds(first[0])}
    for symbol in first[1:]:
        free = {(stack[0] + n,) for stack in free for n in _bonds(symbol)}
    stacks: set[tuple[int, ...]] = set(free)
    most = 2 if "B" in symbols else 3  # Boron forms no triple bond.
    for symbol in symbols[len(first) :]:
        stacks = {
            tuple(filter(None, (*stack[:-1], stack[-1] - order, bonds - order)))
            for stack in stacks
            if 0 < len(stack) <= _MOST_BRANCHES
            for bonds in _bonds(symbol)
            for order in range(1, min(most, bonds, stack[-1]) + 1)
        }
    return () in stacks


@lru_cache(maxsize=1024)
def has_structure(word: str, *, is_group: bool) -> bool:
    """Whether symbols with no counts spell a compound, as HCOOH and AlOOH do.

    A group, such as the SCN in Ba(SCN)2, may have one or two bonds to spare.
    """
    word = re.sub("D(?![a-z])", "H", word)
    symbols = re.findall(SYMBOL, word)
    if len(symbols) > _LONGEST_CHAIN:
        return False
    others = "".join(dropwhile(lambda s: s in METALS or s == "Si", symbols))
    if word == "BCN" or (others != word and re.fullmatch("B?P?H?C?N?", others)):
        return True  # Alloys, borides and carbides follow no rule of valence.
    # Boron and phosphorus are centres, not links; nor are metals inside a chain.
    if len(re.findall("[BP](?![a-z])", word)) > 1 or re.search(
        "[UVWY](?![a-z])", others
    ):
        return False
    bonded = word
    for written, as_bonded in _AS_BONDED.items():
        bonded = re.sub(written, as_bonded, bonded)
    ways = {word, bonded}
    # Programs sort the symbols, and so hide which atom is bonded to which.
    distinct = list(dict.fromkeys(symbols))
    hill = sorted(distinct, key=lambda s: {"C": "0", "H": "1"}.get(s, s))
    orders = [sorted(distinct), sorted(distinct, key=_ELECTRONEGATIVITY.find)]
    orders += [hill] if "C" in distinct else []
    if len(symbols) < 6 and symbols in orders:
        ways.update(map("".join, permutations(symbols)))
    ends = ["{}", "H{}", "{}H"] if is_group else ["{}"]
    if is_group and not re.search("[BPFI]", word):
        ends += ["H{}H", "{}HH"]
    return any(_is_chain(end.format(way)) for end in ends for way in ways)
