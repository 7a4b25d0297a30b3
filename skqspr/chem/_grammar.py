"""The one grammar of formulas: symbols, round brackets and decimal counts.

Every other notation is rewritten into it, and atoms are counted only here.
"""

import re
from functools import lru_cache

from ._elements import INDEX

MAX_DEPTH = 50
_MOST_AMOUNTS = 10_000
SYMBOL = "[A-Z][a-z]?+"

Counts = dict[int, float]

# A short group with no group inside is one token: ions such as (SO4) recur.
_tokens = re.compile(rf"(?s)({SYMBOL}|\([^()]{{1,20}}+\)|.)([0-9.e+-]*+)").findall
_is_count = re.compile(
    r"(?:0|[1-9][0-9]{0,29}+)?+(?:\.[0-9]{1,30}+)?+(?:(?<=[0-9])e[-+][0-9]{1,2})?"
).fullmatch
_position = INDEX.get


class NotPlain(Exception):
    """The text is outside the grammar."""


class _Amounts(dict[str, float]):
    """Counts by their text. Looking one up is quicker than checking it again."""

    def __missing__(self, number: str) -> float:
        if not _is_count(number):
            raise NotPlain
        if len(self) > _MOST_AMOUNTS:
            self.clear()
        amount = self[number] = float(number or 1)
        return amount


_amounts = _Amounts()


@lru_cache(maxsize=1024)
def _group(token: str) -> tuple[tuple[int, float], ...]:
    if not token.startswith("("):
        raise NotPlain
    return tuple(count(token[1:-1]).items())


def count(plain: str) -> Counts:
    """Return the counts by position in `SYMBOLS`, or raise `NotPlain`."""
    counts: Counts = {}
    outer: list[Counts] = []
    for token, number in _tokens(plain):
        amount = _amounts[number]
        i = _position(token)
        if i is not None:
            counts[i] = counts[i] + amount if i in counts else amount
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
            for i, n in inner:
                counts[i] = counts[i] + n * amount if i in counts else n * amount
    if outer or not counts:
        raise NotPlain
    return counts
