"""Opening the input that the options name."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import click

from skqspr.tables import KINDS, Table, read_cells

from ._errors import UserError


def check_has_rows(table: Table) -> None:
    if not len(table):
        raise UserError("The table has a header but no rows.")


@dataclass
class Source:
    """The options that say where the structures are."""

    path: Path | None
    column: str | None
    kind: str | None
    encoding: str
    sheet: str | None
    decimal: str | None = None
    structures: Sequence[str] = ()

    def read(
        self, wanted: Sequence[str], kind: str | None = None, identifiers: bool = False
    ) -> Table:
        """Return the arguments as a table, or the table under a wanted heading."""
        if (self.path is None) == (not self.structures):
            raise UserError(
                "Give either structures or a table with -i (-i - for standard input)."
            )
        if self.path is None:
            texts = [t.encode(errors="replace").decode() for t in self.structures]
            places = range(1, len(texts) + 1)
            return Table([kind or "formula"], [texts], places, "argument")
        options = self.encoding, self.sheet, kind, identifiers
        table = read_cells(self.path, wanted, *options)
        table.decimal = self.decimal
        if skipped := table.list_skipped():
            click.echo(skipped, err=True)
        return table

    def open(
        self, kind: str | None = None, heading: str | None = None
    ) -> tuple[Table, int, str]:
        """Return the table, its structure column and the kind.

        A model passes the kind that it reads, and the heading that it was fitted on.
        """
        if kind and self.kind not in (None, kind):
            raise UserError(f"The model reads {kind}, but --kind says {self.kind}.")
        kind = kind or self.kind
        wanted = [self.column] if self.column else [*KINDS, *filter(None, [heading])]
        table = self.read(wanted, kind)
        if self.path is None:
            return table, 0, table.header[0]
        column = self.column or (heading if heading in table.header else None)
        position, kind = table.find_structures(column, kind)
        if not self.kind and table.kind_of(position) not in (None, kind):
            raise UserError(
                f"The model reads {kind}, which is not what the heading "
                f"{table.header[position]!r} says. If it is right, pass --kind {kind}."
            )
        check_has_rows(table)
        if position != table.structure:
            table.unreadable = {}
        return table, position, kind
