"""The formula grammar: symbols, round brackets and counts. Atoms are counted here."""

import re
from functools import lru_cache

from ._elements import INDEX, SYMBOLS
from ._notation import is_plain, to_plain
from ._refusals import FormulaError, Refusal

MAX_LENGTH = 10_000
# Wide enough for any formula, and narrow enough that no descriptor overflows.
MIN_COUNT, MAX_COUNT = 1e-30, 1e30

# A short group with no group inside is one token: ions such as (SO4) recur.
_tokens = re.compile(r"([A-Z][a-z]?+|\([^()]{1,20}+\)|[()])([0-9.e+-]*+)").findall
_position = INDEX.get


@lru_cache(maxsize=1024)
def _group(token: str) -> tuple[tuple[int, float], ...]:
    if not token.startswith("("):
        raise KeyError(token)
    return tuple(_count(token[1:-1]).items())


def _count(plain: str) -> dict[int, float]:
    counts: dict[int, float] = {}
    outer = []
    for token, number in _tokens(plain):
        amount = float(number) if number else 1.0
        i = _position(token)
        if i is not None:
            counts[i] = counts[i] + amount if i in counts else amount
        elif token == "(":
            outer.append(counts)
            counts = {}
        else:
            if token == ")":
                inner, counts = tuple(counts.items()), outer.pop()
            else:
                inner = _group(token)
            for i, n in inner:
                counts[i] = counts[i] + n * amount if i in counts else n * amount
    return counts


def check_counts(counts: dict[int, float]) -> dict[int, float]:
    """Drop zero counts, and refuse what is left if it is empty or out of range."""
    if not sum(counts.values()) <= MAX_COUNT:
        raise Refusal(f"it has more than {MAX_COUNT:.0e} atoms")
    if not counts or min(counts.values()) < MIN_COUNT:
        counts = {i: count for i, count in counts.items() if count}
        if not counts:
            raise Refusal("it holds no atoms")
        if min(counts.values()) < MIN_COUNT:
            raise Refusal(f"a count is below {MIN_COUNT:.0e} and is not zero")
    return counts


def read_formula(text: str) -> dict[int, float]:
    """Return the counts by position in `SYMBOLS`, or raise `Refusal`."""
    if len(text) > MAX_LENGTH:
        raise Refusal(f"it is longer than the limit of {MAX_LENGTH:,} characters")
    if is_plain(text):
        try:
            return _count(text)
        except KeyError:
            pass  # Deuterium, or no element at all: the rewriting tells which.
    return check_counts(_count(to_plain(text)))


def parse_formula(text: str) -> dict[str, float]:
    """Count the atoms of each element in a chemical formula.

    Hydrates, nested brackets, decimals, fractions, subscripts and markup are read.
    What is ambiguous is refused, never guessed. The limits are 10,000 characters,
    50 levels of brackets and 1e30 atoms.

    Returns
    -------
    dict
        The counts as written, never reduced, in order of first appearance.

    Raises
    ------
    FormulaError
        With what is wrong and, where possible, what to write.

    Examples
    --------
    >>> parse_formula("CuSO4·5H2O")
    {'Cu': 1, 'S': 1, 'O': 9, 'H': 10}
    >>> parse_formula("LiNi0.8Co0.2O2")
    {'Li': 1, 'Ni': 0.8, 'Co': 0.2, 'O': 2}
    """
    if not isinstance(text, str):
        raise FormulaError.about(text, "it is not text")
    try:
        counts = read_formula(text)
    except Refusal as reason:
        raise FormulaError.about(text, reason) from None
    return {
        SYMBOLS[i]: int(n) if n.is_integer() and n < 2**53 else n
        for i, n in counts.items()
    }
