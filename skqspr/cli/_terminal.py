"""Results laid out for a person to read."""

import shutil
import textwrap
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import click
import pandas as pd

from skqspr.pretrained._endpoints import endpoints_of
from skqspr.tables import Table


def _printable(cell: Any, width: int = 200) -> str:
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


def _note(text: str) -> str:
    width = shutil.get_terminal_size().columns
    return textwrap.fill(text, width, initial_indent="  ", subsequent_indent="    ")


def show_table(table: Table, results: pd.DataFrame) -> None:
    """Print every column, in as many bands as the terminal's width needs."""
    typed = pd.DataFrame(dict(enumerate(table.columns))).set_axis(table.header, axis=1)
    whole = pd.concat([typed, results], axis=1).map(_printable)
    whole = whole.rename(columns=_printable).set_axis(list(table.places))
    click.echo(whole.to_string(line_width=shutil.get_terminal_size().columns))


def _property_rows(row: dict[str, Any], kind: str) -> tuple[list[list[str]], list[str]]:
    rows, notes = [["property", "value", "90% interval", "domain"]], defaultdict(list)
    for endpoint in endpoints_of(kind):
        unit, name = endpoint.unit, endpoint.name.replace("_", " ")
        numbers = [row[column] for column in endpoint.columns.values()]
        value, low, high = (f"{number:z.{unit.decimals}f}" for number in numbers)
        verdict = "inside" if row[f"{endpoint.name}_in_domain"] else "OUTSIDE"
        label = ", ".join(filter(None, [name, endpoint.condition]))
        if pd.isna(numbers[0]):
            rows.append([name, "does not apply", "", ""])
        else:
            rows.append([label, f"{value} {unit.symbol}", f"{low} to {high}", verdict])
            if endpoint.name == "solubility":
                rows.append(["", f"{row['solubility_mg_per_L']:,.8g} mg/L", "", ""])
        if reason := row[f"{endpoint.name}_reason"]:
            notes[reason].append(name)
    said = [f"{', '.join(names).capitalize()}: {why}." for why, names in notes.items()]
    return rows, said + ([f"Warning: {row['warning']}."] if row["warning"] else [])


def show_properties(kind: str, table: Table, results: pd.DataFrame) -> None:
    """Print a small table of the endpoints for each compound."""
    for cells, row in zip(
        zip(*table.columns, strict=True), results.to_dict("records"), strict=True
    ):
        title = "  ".join(_printable(cell, 60) for cell in cells)
        if row["error"]:
            click.secho(title, bold=True)
            click.echo(_note(_printable(row["error"], 1000)) + "\n")
            continue
        rows, notes = _property_rows(row, kind)
        click.echo(f"{click.style(title, bold=True)}  read as {row['composition']}")
        click.echo("\n".join([align(rows, "  "), *map(_note, notes)]) + "\n")
