"""Results laid out for a person to read."""

import shutil
import textwrap
from collections.abc import Sequence
from typing import Any

import click
import pandas as pd

from skqspr.tables import Table

_MODEL_COLUMNS = "endpoint", "unit", "condition", "level", "model"


def printable(cell: Any, width: int = 200) -> str:
    """Shorten a cell, and keep its control characters from steering the terminal."""
    text = (
        "" if pd.isna(cell) else f"{cell:.6g}" if isinstance(cell, float) else str(cell)
    )
    text = text if len(text) <= width else text[: width - 1] + "…"
    return "".join(c if c.isprintable() else " " for c in text)


def align(rows: Sequence[Sequence[str]], indent: str = "") -> str:
    """Lay rows of text out in columns."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return "\n".join(indent + line for line in lines)


def note(text: str) -> str:
    width = shutil.get_terminal_size().columns
    text = printable(text, 1000)
    return textwrap.fill(text, width, initial_indent="  ", subsequent_indent="    ")


def show_table(table: Table, results: pd.DataFrame) -> None:
    """Print every column, in as many bands as the terminal's width needs."""
    typed = pd.DataFrame(dict(enumerate(table.columns))).set_axis(table.header, axis=1)
    whole = pd.concat([typed, results], axis=1).map(printable)
    whole = whole.rename(columns=printable).set_axis(list(table.places))
    click.echo(whole.to_string(line_width=shutil.get_terminal_size().columns))


def show_answers(table: Table, results: pd.DataFrame) -> None:
    """Print a stored model's answers, under what is the same for every row."""
    same = [name for name in _MODEL_COLUMNS if name in results]
    click.echo(", ".join(f"{name}: {printable(results[name][0])}" for name in same))
    show_table(table, results.drop(columns=same))
