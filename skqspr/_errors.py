"""Errors that name the rows at fault."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

_ROWS_LISTED = 5
_CHARACTERS_QUOTED = 60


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
    def check(cls, reasons: Mapping[int, str], X: Any) -> None:
        """Raise if any row of `X` has a reason against it."""
        if reasons:
            labels = X.index if hasattr(X, "iloc") else None
            raise cls(list_rows(reasons, len(X), labels), reasons)


def quote(value: object) -> str:
    """Show a user's value in a message, cut short if it is long."""
    text = str(value)
    if len(text) > _CHARACTERS_QUOTED:
        text = text[:_CHARACTERS_QUOTED] + "…"
    return repr(text) if isinstance(value, str) else text


def list_rows(
    reasons: Mapping[int, str], n_rows: int, labels: Sequence[Any] | None = None
) -> str:
    """Count the bad rows and list the first few, by position and label."""
    lines = [f"{len(reasons):,} of {n_rows:,} rows cannot be used:"]
    for row in islice(sorted(reasons), _ROWS_LISTED):
        label = "" if labels is None else f" (label {quote(labels[row])})"
        lines.append(f"  row {row}{label}: {reasons[row]}")
    if len(reasons) > _ROWS_LISTED:
        lines.append(f"  and {len(reasons) - _ROWS_LISTED:,} more")
    return "\n".join(lines)
