"""Percentages in brackets, as alloys are written: (Cu50Zr50)92Al8, Al10(FeCo)90."""

import re
from typing import NamedTuple

from ._grammar import SYMBOL, Counts, as_count, count
from ._refusals import Refusal
from ._valence import METALS

_ROUNDING = 0.0105  # Published shares add up to 99% or 101% at worst.
_CHALCOGENS = frozenset(["S", "Se", "Te"])
_ANIONS = _CHALCOGENS | {"H", "N", "O", "F", "Cl", "Br", "I"}

# Groups that are shares of 1: (Fe50Co50)0.8B0.2 and (FeCo)0.8B0.2.
_IN_FRACTIONS = re.compile(
    rf"\((?:[^()]*?[A-Za-z][1-9][0-9]|(?:(?!(?:{'|'.join(_ANIONS)})(?![a-z])){SYMBOL})++\)0)"
)


class _Term(NamedTuple):
    """An element, or a group in brackets, with its count."""

    text: str
    number: str
    symbols: frozenset[str]
    size: float = 1  # The sum of the counts directly inside a group.

    @property
    def amount(self) -> float:
        return float(self.number or 1)


def is_near(total: float, whole: float) -> bool:
    """Whether rounded shares add up to the whole."""
    return abs(total - whole) <= _ROUNDING * whole


def is_compound(symbols: frozenset[str]) -> bool:
    """Whether the elements make a salt or the like, and no alloy."""
    return len(symbols) > 1 and bool(symbols & _ANIONS) and not symbols <= _CHALCOGENS


def _may_be_compound(group: _Term) -> bool:
    """Whether it is a carbide, boride, silicide or pnictide of one metal."""
    is_binary = len(group.symbols) == 2 and len(group.symbols & METALS) == 1
    return is_binary and group.size % 1 == 0


def _shared(terms: list[_Term]) -> list[_Term]:
    """Return the groups whose elements share a percentage, as in Al10(FeCo)90."""
    total = sum(term.amount for term in terms)
    mixed = [term for term in terms if len(term.symbols) > 1]
    groups = [g for g in mixed if g.size > 1 + _ROUNDING and not is_near(g.size, 100)]
    if is_near(total, 1) and len(mixed) < len(terms):
        return [g for g in groups if g.symbols <= METALS and g.size == len(g.symbols)]
    if not is_near(total, 100) or any(is_compound(g.symbols) for g in groups):
        return []
    if any(map(_may_be_compound, groups)):
        if len(mixed) == len(terms):
            return []
        raise Refusal(
            "the brackets may hold a compound, or elements that share a percentage; "
            "write 90WC·10Co for the one, and (W0.5C0.5)90Co10 for the other"
        )
    return groups


def _join(terms: list[_Term], may_share: bool) -> str:
    shared = set(_shared(terms)) if may_share else set()
    total = sum(term.amount for term in terms)
    is_whole = is_near(total, 1) or is_near(total, 100)
    texts = []
    for term in terms:
        is_percent = len(term.symbols) > 1 and is_near(term.size, 100)
        is_alloy = term.amount != 1 and not term.symbols & {"H", "O"}
        is_share = term in shared or (is_percent and (is_whole or is_alloy))
        is_divided = is_share and len(terms) > 1
        number = as_count(term.amount / term.size) if is_divided else term.number
        texts.append(term.text + number)
    return "".join(texts)


def with_shares(plain: str, counts: Counts, *, may_share: bool = True) -> Counts:
    """Count "(Cu50Zr50)92Al8" again, as "(Cu50Zr50)0.92Al8", at any depth.

    Without `may_share`, only groups that add up to 100 are percentages.
    """
    total = sum(counts.values())
    if not (100 < total < 1e29 or (")0." in plain and _IN_FRACTIONS.search(plain))):
        return counts
    levels: list[list[_Term]] = [[]]
    for token, number in re.findall(rf"({SYMBOL}|[()])([0-9.]*+)", plain):
        if token == "(":
            levels.append([])
        elif token == ")":
            inner = levels.pop()
            text = f"({_join(inner, may_share)})"
            symbols = frozenset().union(*(term.symbols for term in inner))
            size = sum(term.amount for term in inner)
            if len(inner) == 1 and not inner[0].number:  # Brackets around brackets.
                size = inner[0].size
            levels[-1].append(_Term(text, number, symbols, size))
        else:
            levels[-1].append(_Term(token, number, frozenset([token])))
    shared = _join(levels[0], may_share)
    return counts if shared == plain else count(shared)
