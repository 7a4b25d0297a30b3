"""Reading one formula."""

from ._grammar import Counts, NotPlain, count
from ._lookalikes import is_suspect
from ._notation import read_notation
from ._refusals import FormulaError, Refusal
from ._shares import with_shares

MAX_LENGTH = 10_000
# Wide enough for any formula, and narrow enough that no descriptor overflows.
MIN_COUNT, MAX_COUNT = 1e-30, 1e30


def check_counts(counts: Counts) -> Counts:
    """Drop zero counts, and refuse what is left if it is empty or out of range."""
    if not sum(counts.values()) <= MAX_COUNT:
        raise Refusal(f"it has more than {MAX_COUNT:.0e} atoms")
    if not counts or min(counts.values()) < MIN_COUNT:
        counts = {s: n for s, n in counts.items() if n}
        if not counts:
            raise Refusal("it holds no atoms")
        if min(counts.values()) < MIN_COUNT:
            raise Refusal(f"a count is below {MIN_COUNT:.0e} and is not zero")
    return counts


def read_formula(text: str) -> Counts:
    """Return the counts by symbol, or raise `Refusal`."""
    if len(text) > MAX_LENGTH:
        raise Refusal(f"it is longer than the limit of {MAX_LENGTH:,} characters")
    if is_suspect(text):
        return check_counts(read_notation(text))
    try:
        counts = count(text)
    except NotPlain:
        return check_counts(read_notation(text))
    if "(" in text:
        counts = with_shares(text, counts)
    # Short text cannot write a count that is out of range.
    return counts if len(text) < 30 and all(counts.values()) else check_counts(counts)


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
    for symbol, n in counts.items():
        if isinstance(n, float) and n.is_integer() and n < 2**53:
            counts[symbol] = int(n)
    return counts
