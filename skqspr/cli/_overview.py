"""The built-in models' answers, laid out for a terminal."""

import shutil
import textwrap
from collections import defaultdict
from typing import Any

import click
import pandas as pd

from skqspr.pretrained._endpoints import Endpoint, endpoints_of
from skqspr.pretrained._identify import TITLES

from ._terminal import align, note, printable

Row = dict[Any, Any]

_MOST_IN_FULL = 4
_KIND_TITLES = {"formula": "Formula models", "smiles": "SMILES models"}
_TRAINED = {"True": ", trained on", "False": ", held out"}
_LEGEND = (
    "! is outside the domain, - does not apply, and ( ) holds a measured value. "
    "With -o, a file gets the intervals, reasons and sources too."
)


def _endpoints(row: Row) -> list[Endpoint]:
    """Return the endpoints that were asked for and have a model for this substance."""
    own = {one.columns["prediction"]: one for one in endpoints_of(row["model_kind"])}
    return [own[column] for column in row if column in own]


def _number(row: Row, endpoint: Endpoint, column: str) -> str:
    return "" if pd.isna(row[column]) else f"{row[column]:z.{endpoint.unit.decimals}f}"


def _property_rows(row: Row) -> tuple[list[list[str]], list[str]]:
    rows = [["property", "predicted", "90% interval", "domain", "measured"]]
    notes, sources = defaultdict(list), defaultdict(list)
    for endpoint in _endpoints(row):
        name, measured = endpoint.name.replace("_", " "), endpoint.measured_columns
        value, low, high = (
            _number(row, endpoint, c) for c in endpoint.columns.values()
        )
        verdict = "inside" if row[f"{endpoint.name}_in_domain"] else "OUTSIDE"
        label = ", ".join(filter(None, [name, endpoint.unit.symbol]))
        if known := _number(row, endpoint, measured["value"]):
            known += _TRAINED.get(str(row[measured["trained"]]), "")
            sources[printable(row[measured["source"]])].append(name)
        if value:
            rows.append([label, value, f"{low} to {high}", verdict, known])
        else:
            rows.append([label, "none", "", "", known])
        if value and endpoint.name == "solubility":
            rows.append(
                ["solubility, mg/L", f"{row['solubility_mg_per_L']:,.8g}", "", "", ""]
            )
        if value and endpoint.condition:
            notes[endpoint.condition].append(name)
    for column, reason in row.items():
        if column.endswith("_reason") and reason and not _is_other_kinds(row, column):
            notes[reason].append(column.removesuffix("_reason").replace("_", " "))
    said = [f"{', '.join(names).capitalize()}: {why}." for why, names in notes.items()]
    if sources:
        credits = (
            f"{source} ({', '.join(names)})" for source, names in sources.items()
        )
        said.append(f"Measured values are from {'. '.join(credits)}.")
    return rows, said + ([f"Warning: {row['warning']}."] if row["warning"] else [])


def _is_other_kinds(row: Row, reason: str) -> bool:
    """Whether a reason says only that, of many endpoints, one is the other kind's."""
    own = {f"{endpoint.name}_reason" for endpoint in _endpoints(row)}
    return bool(own) and reason not in own


def _show_each(labels: list[str], rows: list[Row]) -> None:
    for label, row in zip(labels, rows, strict=True):
        title = click.style(label, bold=True)
        if row["error"]:
            click.echo(f"{title}\n{note(row['error'])}\n")
            continue
        by, lines, notes = TITLES[row["identified_by"]], *_property_rows(row)
        drawn = f", {printable(row['read_as'], 60)}" * (row["model_kind"] == "smiles")
        click.echo(f"{title}  read as {row['hill_formula']}{drawn}, by its {by}")
        table = [align(lines, "  ")] if len(lines) > 1 else []
        click.echo("\n".join([*table, *map(note, notes)]) + "\n")


def _cell(row: Row, endpoint: Endpoint) -> str:
    value = _number(row, endpoint, endpoint.columns["prediction"])
    mark = "!" * (not row[f"{endpoint.name}_in_domain"])
    known = _number(row, endpoint, endpoint.measured_columns["value"])
    return (value + mark if value else "-") + f" ({known})" * bool(known)


def _show_bands(first: list[str], columns: list[list[str]], width: int) -> None:
    """Print columns in as many bands as the width needs, each after the first."""
    while columns:
        band = [first, columns.pop(0)]
        while (
            columns and sum(max(map(len, c)) + 2 for c in [*band, columns[0]]) <= width
        ):
            band.append(columns.pop(0))
        click.echo(align(list(zip(*band, strict=True))) + "\n")


def _show_grid(labels: list[str], rows: list[Row]) -> None:
    width = shutil.get_terminal_size().columns
    for kind, title in _KIND_TITLES.items():
        places = [i for i, row in enumerate(rows) if row["model_kind"] == kind]
        if own := [rows[i] for i in places]:
            columns = [
                ["read as", "", *(printable(row["hill_formula"], 16) for row in own)],
                ["by", "", *(row["identified_by"] for row in own)],
            ]
            for one in _endpoints(own[0]):
                heading = one.name.removesuffix("_point"), one.unit.symbol
                columns.append([*heading, *(_cell(row, one) for row in own)])
            names = (printable(labels[i], 26) for i in places)
            _show_bands([title, "", *names], columns, width)
    click.echo(textwrap.fill(_LEGEND, width))
    for label, row in zip(labels, rows, strict=True):
        if text := row["error"] or row["warning"]:
            click.echo(note(f"{printable(label, 40)}: {text}"))


def show_properties(X: pd.DataFrame, results: pd.DataFrame) -> None:
    """Print a few substances of an inventory in full, or many with a line for each."""
    given = X.filter(["name", "cas", "formula", "smiles"]).map(printable).to_numpy()
    labels = [printable(next(filter(str.strip, row), "(empty)"), 60) for row in given]
    rows = results.to_dict("records")
    (_show_each if len(rows) <= _MOST_IN_FULL else _show_grid)(labels, rows)
