"""Errors that name the rows at fault."""

from collections.abc import Mapping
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
        lines = [f"{len(reasons):,} of {len(X):,} rows cannot be used:"]
        for row in nsmallest(_ROWS_LISTED, reasons):
            label = f" (label {quote(X.index[row])})" if hasattr(X, "iloc") else ""
            lines.append(f"  row {row}{label}: {reasons[row]}")
        if len(reasons) > _ROWS_LISTED:
            lines.append(f"  and {len(reasons) - _ROWS_LISTED:,} more")
        return cls("\n".join(lines), reasons)

    @classmethod
    def check(cls, reasons: Mapping[int, str], X: Any) -> None:
        """Raise if any row of `X` has a reason against it."""
        if reasons:
            raise cls.about(reasons, X)
