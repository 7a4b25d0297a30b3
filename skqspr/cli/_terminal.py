"""Results laid out for a person to read."""

import shutil
import textwrap
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import click
import pandas as pd

from skqspr._headings import KINDS, find_identifiers
from skqspr.pretrained._endpoints import Endpoint, endpoints_of
from skqspr.pretrained._identify import TITLES
from skqspr.tables import Table

Row = dict[Any, Any]

MODEL_COLUMNS = "endpoint", "unit", "condition", "level", "model"
_MOST_IN_FULL = 4
_KIND_TITLES = {"formula": "Formula models", "smiles": "SMILES models"}
_TRAINED = {"True": ", trained on", "False": ", held out"}
_LEGEND = (
    "! is outside the domain, - does not apply, and ( ) holds a measured value. "
    "With -o, a file gets the intervals, reasons and sources too."
)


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


def _echo_bands(frame: pd.DataFrame) -> None:
    click.echo(frame.to_string(line_width=shutil.get_terminal_size().columns))


def show_table(table: Table, results: pd.DataFrame) -> None:
    """Print every column, in as many bands as the terminal's width needs."""
    typed = pd.DataFrame(dict(enumerate(table.columns))).set_axis(table.header, axis=1)
    whole = pd.concat([typed, results], axis=1).map(_printable)
    _echo_bands(whole.rename(columns=_printable).set_axis(list(table.places)))


def show_answers(table: Table, results: pd.DataFrame) -> None:
    """Print a stored model's answers, under what is the same for every row."""
    same = [name for name in MODEL_COLUMNS if name in results]
    click.echo(", ".join(f"{name}: {_printable(results[name][0])}" for name in same))
    show_table(table, results.drop(columns=same))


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
            sources[_printable(row[measured["source"]])].append(name)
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
            click.echo(f"{title}\n{_note(_printable(row['error'], 1000))}\n")
            continue
        by, lines, notes = TITLES[row["identified_by"]], *_property_rows(row)
        drawn = f", {_printable(row['read_as'], 60)}" * (row["model_kind"] == "smiles")
        click.echo(f"{title}  read as {row['hill_formula']}{drawn}, by its {by}")
        table = [align(lines, "  ")] if len(lines) > 1 else []
        click.echo(
            "\n".join([*table, *(_note(_printable(n, 1000)) for n in notes)]) + "\n"
        )


def _cell(row: Row, endpoint: Endpoint) -> str:
    value = _number(row, endpoint, endpoint.columns["prediction"])
    mark = "!" * (not row[f"{endpoint.name}_in_domain"])
    known = _number(row, endpoint, endpoint.measured_columns["value"])
    return (value + mark if value else "-") + f" ({known})" * bool(known)


def _show_grid(labels: list[str], rows: list[Row]) -> None:
    width = shutil.get_terminal_size().columns
    for kind, title in _KIND_TITLES.items():
        own = [
            (_printable(name, 26), row)
            for name, row in zip(labels, rows, strict=True)
            if row["model_kind"] == kind
        ]
        if not own:
            continue
        first = [title, "", *(name for name, _ in own)]
        columns = [
            ["read as", "", *(_printable(row["hill_formula"], 16) for _, row in own)],
            ["by", "", *(row["identified_by"] for _, row in own)],
            *(
                [
                    one.name.removesuffix("_point"),
                    one.unit.symbol,
                    *(_cell(row, one) for _, row in own),
                ]
                for one in _endpoints(own[0][1])
            ),
        ]
        while columns:
            band = [first, columns.pop(0)]
            while (
                columns
                and sum(max(map(len, c)) + 2 for c in [*band, columns[0]]) <= width + 2
            ):
                band.append(columns.pop(0))
            click.echo(align(list(zip(*band, strict=True))) + "\n")
    click.echo(textwrap.fill(_LEGEND, width))
    for label, row in zip(labels, rows, strict=True):
        if text := row["error"] or row["warning"]:
            click.echo(_note(_printable(f"{_printable(label, 40)}: {text}", 1000)))


def show_properties(table: Table, results: pd.DataFrame) -> None:
    """Print a few substances in full, or many with a line for each."""
    named = find_identifiers(table.header) if len(table.header) > 1 else {}
    order = [named[kind] for kind in ("name", "cas", *KINDS) if kind in named] or [0]
    cells = zip(*(table.columns[column] for column in order), strict=True)
    labels = [
        _printable(
            next((cell for cell in row if str(cell).strip()), f"{table.place} {place}"),
            60,
        )
        for row, place in zip(cells, table.places, strict=True)
    ]
    rows = results.to_dict("records")
    (_show_each if len(rows) <= _MOST_IN_FULL else _show_grid)(labels, rows)
