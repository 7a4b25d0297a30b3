"""The one grammar of formulas: symbols, round brackets and decimal counts.

Every other notation is rewritten into it, and atoms are counted only here.
"""

import re
from decimal import Decimal
from functools import lru_cache

from ._elements import INDEX

MAX_DEPTH = 50
_MOST_DIGITS = 150
_MOST_AMOUNTS = 10_000
SYMBOL = "[A-Z][a-z]?+"

Counts = dict[str, float]

# A short group with no group inside is one token: ions such as (SO4) recur.
_tokens = re.compile(rf"(?s)({SYMBOL}|\([^()]{{1,20}}+\)|.)([0-9.]*+)").findall
_is_count = re.compile(r"(?:0|[1-9][0-9]*+)?+(?:\.[0-9]++)?+").fullmatch


class NotPlain(Exception):
    """The text is outside the grammar."""


class _Amounts(dict[str, float]):
    """Counts by their text. Looking one up is quicker than checking it again."""

    def __missing__(self, number: str) -> float:
        if len(number) > _MOST_DIGITS or not _is_count(number):
            raise NotPlain
        if len(self) > _MOST_AMOUNTS:
            self.clear()
        amount = float(number or 1)
        # Small enough that no product of them is too large to become a float.
        self[number] = int(amount) if amount % 1 == 0 and amount < 1e5 else amount
        return self[number]


_amounts = _Amounts()


@lru_cache(maxsize=1024)
def _group(token: str) -> tuple[tuple[str, float], ...]:
    if not token.startswith("("):
        raise NotPlain
    return tuple(count(token[1:-1]).items())


def as_count(value: float) -> str:
    """Write a number with no exponent."""
    return f"{Decimal(repr(value)):f}"


def count(plain: str) -> Counts:
    """Return the counts by symbol, or raise `NotPlain`."""
    counts: Counts = {}
    outer: list[Counts] = []
    for token, number in _tokens(plain):
        amount = _amounts[number]
        if token in counts:
            counts[token] += amount
        elif token in INDEX:
            counts[token] = amount
        elif outer and len(outer) == MAX_DEPTH and token != ")":
            raise NotPlain
        elif token == "(" and not number:
            outer.append(counts)
            counts = {}
        else:
            if token == ")" and outer and counts:
                inner, counts = tuple(counts.items()), outer.pop()
            else:
                inner = _group(token)
            for s, n in inner:
                counts[s] = counts[s] + n * amount if s in counts else n * amount
    if outer or not counts:
        raise NotPlain
    return counts
