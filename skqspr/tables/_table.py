"""A user's table, with every cell as it was typed."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from skqspr._errors import quote
from skqspr._headings import KINDS, fold, says_by_weight, structures_under

MAX_BYTES = 2**30
MAX_COLUMNS = 16_384
MAX_CELLS = 100_000_000
_SKIPPED_LINES_QUOTED = 10


class TableError(ValueError):
    """A table cannot be read or written; the message says where and why."""


class Line(NamedTuple):
    """A line of a file, or a row of a sheet, that holds something."""

    number: int
    cells: list[Any]


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise TableError(
            "The input is, or unpacks to, more than the limit of 1 GiB; split it."
        )


def check_shape(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise TableError(
            f"The table spans {rows:,} rows and {columns:,} columns. The limits are "
            f"{MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells; split it."
        )


def is_blank(cell: Any) -> bool:
    return isinstance(cell, str) and (not cell or cell.isspace())


def filled(cells: Iterable[Any]) -> list[Any]:
    return [cell for cell in cells if not is_blank(cell)]


def cell_at(cells: Sequence[Any], column: int) -> Any:
    return cells[column] if column < len(cells) else ""


def listed(names: Iterable[Any]) -> str:
    shown = list(map(quote, filled(names)))
    return ", ".join(shown[:30]) + (", …" if len(shown) > 30 else "")


@dataclass
class Table:
    """The cells of a table file, and where in the file they were.

    Attributes
    ----------
    header : list of str
    columns : list of lists
        Text or, from a workbook or Parquet, numbers and dates too. A gap is `""`.
    places : sequence of int
        Where each row is in the file.
    place : str
        What such a place is called: a line, a row or a record.
    separator : str
        What separated the cells, in delimited text.
    structure : int or None
        The structure column of a file that has its own, as an SD file has.
    unreadable : dict of int to str
        Why that column has no structure, by the position of the row.
    skipped : dict of int to str
        Every place that holds something and is neither the header nor a row.
    skipped_sheets : list of str
        The other sheets of a workbook that hold something.
    decimal : {".", ","} or None
        The decimal mark, if the user has named it.
    """

    header: list[str]
    columns: list[list[Any]]
    places: Sequence[int]
    place: str = "line"
    separator: str = ""
    structure: int | None = None
    unreadable: dict[int, str] = field(default_factory=dict)
    skipped: dict[int, str] = field(default_factory=dict)
    skipped_sheets: list[str] = field(default_factory=list)
    decimal: str | None = None

    def __len__(self) -> int:
        return len(self.places)

    def __contains__(self, name: str) -> bool:
        return fold(name) in map(fold, self.header)

    def find(self, name: str) -> int:
        """Return the position of the one column with this heading."""
        exact = [i for i, heading in enumerate(self.header) if heading == name]
        loose = [i for i, head in enumerate(self.header) if fold(head) == fold(name)]
        found = exact or loose
        if not found:
            raise TableError(
                f"There is no column {name!r}. The columns are {listed(self.header)}."
            )
        if len(found) > 1:
            numbers = " and ".join(str(i + 1) for i in found)
            raise TableError(f"Columns {numbers} are both headed {name!r}; rename one.")
        return found[0]

    def kind_of(self, column: int) -> str | None:
        """Return the kind of structure that a column's heading names, if any."""
        named = structures_under(self.header[column])
        return named.kind if named else None

    def find_structures(
        self, column: str | None = None, kind: str | None = None
    ) -> tuple[int, str]:
        """Return the structure column and its kind, by heading and never by content."""
        if column is None and self.structure is not None and kind != "formula":
            return self.structure, "smiles"
        found = self._headed(kind) if column is None else self.find(column)
        heading, kind = self.header[found], kind or self.kind_of(found)
        if kind is None:
            raise TableError(
                f"Say what {heading!r} holds, with --kind formula or --kind smiles: "
                "text such as CO is valid as both."
            )
        if says_by_weight(heading) and not all(
            says_by_weight(cell) or not any(map(str.isdigit, str(cell)))
            for cell in self.columns[found]
        ):
            raise TableError(
                f"Column {heading!r} gives shares by weight, but a formula counts "
                "atoms unless it says otherwise. Write wt% in each of its cells."
            )
        return found, kind

    def _headed(self, kind: str | None) -> int:
        kinds = [kind] if kind else KINDS
        named = enumerate(map(structures_under, self.header))
        ranks = {i: what.rank for i, what in named if what and what.kind in kinds}
        if not ranks:
            raise TableError(
                f"No column is headed {' or '.join(kinds)}. The columns are "
                f"{listed(self.header)}. Name the structures with --column and --kind. "
                "A file with no header needs --kind, and a structure in its first line."
            )
        best = [i for i, rank in ranks.items() if rank == min(ranks.values())]
        if len(best) > 1:
            raise TableError(
                "Several columns could hold the structures: "
                f"{listed(self.header[i] for i in best)}. Choose one with --column."
            )
        return best[0]

    def list_rows(self, reasons: Mapping[int, str], most: int = 20) -> str:
        """List bad rows by their place in the file."""
        lines = [
            f"  {self.place} {self.places[row]}: {reasons[row]}"
            for row in sorted(reasons)[:most]
        ]
        more = [f"  and {len(reasons) - most:,} more"] if len(reasons) > most else []
        return "\n".join(lines + more)

    def list_skipped(self) -> str:
        """Name everything in the file that is not in the table, once."""
        numbers = sorted(self.skipped)
        lines = [
            f"Skipped {self.place} {number}, {self.skipped[number]}"
            for number in numbers[:_SKIPPED_LINES_QUOTED]
        ]
        if rest := numbers[_SKIPPED_LINES_QUOTED:]:
            lines.append(f"Also skipped: {self.place} {', '.join(map(str, rest))}")
        lines += [f"Skipped the sheet {quote(name)}" for name in self.skipped_sheets]
        return "\n".join(lines)
