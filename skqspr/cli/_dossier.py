"""`skqspr dossier`."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import click
import pandas as pd

from skqspr._files import atomic_path
from skqspr._headings import KINDS, find_identifiers
from skqspr.report._details import Details
from skqspr.report._dossier import save
from skqspr.report._inventory import (
    Dossier,
    check_own_model,
    list_substances,
    own_dossier,
    shipped_dossier,
)
from skqspr.tables import Table

from ._errors import UserError
from ._fetch import showing_progress
from ._inventory import open_inventory
from ._models import model_columns, open_measured, open_model, open_rows
from ._output import check_distinct, check_not_tables
from ._source import Source


class Order(NamedTuple):
    """The options that say what to write."""

    output: Path
    properties: list[str] | None
    details: Path | None
    model: Path | None
    training: Path | None
    scrambles: int | None
    jobs: int


def _places(table: Table) -> list[str]:
    return [f"{table.place} {place}" for place in table.places]


def _identifiers(table: Table) -> pd.DataFrame:
    """Return a table's names and CAS numbers."""
    found = find_identifiers(
        [h if not table.kind_of(i) else "" for i, h in enumerate(table.header)]
    )
    columns = {kind: table.columns[place] for kind, place in found.items()}
    return pd.DataFrame(columns, range(len(table)), dtype=object)


def _training(source: Source, path: Path | None, model: Any) -> tuple[Any, Any]:
    """Return the rows that `skqspr fit` would have kept."""
    if not getattr(model, "target", ""):
        raise UserError(
            "The model does not know the heading of its target. Fit it again with "
            "`skqspr fit`, or with AssessedRegressor(..., target=...)."
        )
    source = replace(source, path=path, structures=(), sheet=None)
    if source.kind not in (None, *KINDS):  # These options were about identifiers.
        source = replace(source, kind=None, column=None)
    measured = open_measured(source, model, model.target)
    rows = measured.usable(skip_bad=True)
    X, y = measured.labelled(rows)
    if len(rows) > len(model.out_of_fold_):  # Beyond a descriptor or the bounds.
        is_kept = model.assess(X)["prediction"].notna() & y.between(*model._limits())
        X, y = X[is_kept.to_numpy()], y[is_kept.to_numpy()]
    return X, y


def _of_own_model(
    source: Source, order: Order, model: Any, details: Details
) -> tuple[Table, Dossier]:
    kind, *more = model_columns(check_own_model(model)).values()
    if more:
        table, X, known = open_rows(source, model)
        typed = _identifiers(table)
    else:
        table, X = open_inventory(source, kind)
        typed, known = X, table.unreadable
    substances = list_substances(typed, _places(table))
    for row, why in known.items():
        substances[row].error = why
    rows = _training(source, order.training, model)
    options = {"n_scrambles": order.scrambles, "n_jobs": order.jobs}
    return table, own_dossier(model, X, substances, rows, details, **options)


@showing_progress()
def dossier(source: Source, order: Order) -> None:
    if bool(order.model) != bool(order.training):
        raise UserError(
            "--model and --training go together: a model does not keep the table that "
            "it was fitted on, and the dossier takes its analogues from that."
        )
    if order.model and order.properties:
        raise UserError("--properties chooses built-in models, so not with --model.")
    if order.output == Path("-"):
        raise UserError("A dossier needs a file name; - is not one.")
    inputs = source.path, order.model, order.training, order.details
    check_distinct([order.output], inputs)
    check_not_tables([order.output])
    with atomic_path(order.output) as file:
        try:
            details = Details(order.details)
            if order.model:
                model = open_model(order.model)
                table, found = _of_own_model(source, order, model, details)
            else:
                table, X = open_inventory(source)
                names = order.properties or None
                found = shipped_dossier(X, _places(table), names, details)
                for row, why in table.unreadable.items():
                    found.substances[row].error = why
        except (TypeError, ValueError) as error:
            raise UserError(str(error)) from None
        failed = save(found, file)
    click.echo(f"Wrote {order.output}.", err=True)
    if failed:
        count = f"{len(failed):,} of {len(table):,} rows have no answer"
        listing = table.list_rows(failed)
        click.echo(f"{count}, and are listed in it:\n{listing}", err=True)
        raise click.exceptions.Exit(1)
