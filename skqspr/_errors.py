"""Errors that name the rows at fault."""

from collections.abc import Callable, Mapping
from heapq import nsmallest
from typing import Any, Self

_ROWS_LISTED = 5
_CHARACTERS_QUOTED = 60


def quote(value: object) -> str:
    """Show a user's value in a message, cut short if it is long."""
    text = str(value)
    if len(text) > _CHARACTERS_QUOTED:
        text = text[:_CHARACTERS_QUOTED] + "…"
    return repr(text) if isinstance(value, str) else text


def list_reasons(
    reasons: Mapping[int, str], place: Callable[[int], str], most: int = _ROWS_LISTED
) -> str:
    """List the first few rows' reasons, each after the name of its place."""
    lines = [f"  {place(row)}: {reasons[row]}" for row in nsmallest(most, reasons)]
    more = [f"  and {len(reasons) - most:,} more"] if len(reasons) > most else []
    return "\n".join(lines + more)


def list_rows(reasons: Mapping[int, str], X: Any) -> str:
    """List the first few rows of `X` by position and, if it has them, by label."""
    if hasattr(X, "iloc"):
        return list_reasons(reasons, lambda i: f"row {i} (label {quote(X.index[i])})")
    return list_reasons(reasons, "row {}".format)


class RowError(ValueError):
    """Some rows of the input cannot be used.

    Attributes
    ----------
    reasons : dict of int to str
        Why, for every bad row, by position.
    """

    def __init__(self, message: str, reasons: Mapping[int, str] | None = None) -> None:
        super().__init__(message)
        self.reasons = dict(reasons or {})

    @classmethod
    def about(cls, reasons: Mapping[int, str], X: Any) -> Self:
        """Count the bad rows of `X` and list the first few, by position and label."""
        count = f"{len(reasons):,} of {len(X):,} rows cannot be used:"
        return cls(f"{count}\n{list_rows(reasons, X)}", reasons)

    @classmethod
    def check(cls, reasons: Mapping[int, str], X: Any) -> None:
        """Raise if any row of `X` has a reason against it."""
        if reasons:
            raise cls.about(reasons, X)
