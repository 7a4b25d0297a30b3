"""A user's table, with every cell as it was typed."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from skqspr._errors import quote

KINDS = "formula", "smiles"
# How far down a header is looked for, below titles and notes.
HEADER_WITHIN = 100


class TableError(ValueError):
    """A table cannot be read or written; the message says where and why."""


def fold(cell: Any) -> str:
    """Return a heading without its letter case and stray spaces."""
    return " ".join(str(cell)[:1000].replace("\ufeff", "").split()).casefold()


def is_blank(cell: Any) -> bool:
    return isinstance(cell, str) and (not cell or cell.isspace())


def filled(cells: Sequence[Any]) -> int:
    return sum(not is_blank(cell) for cell in cells)


def listed(names: Iterable[Any]) -> str:
    shown = [quote(name) for name in names if not is_blank(name)]
    return ", ".join(shown[:30]) + (", …" if len(shown) > 30 else "")


def _width(cells: Sequence[Any]) -> int:
    return max((i + 1 for i, cell in enumerate(cells) if not is_blank(cell)), default=0)


def find_header(rows: Sequence[Sequence[Any]], wanted: Iterable[str]) -> int | None:
    """Return the position of the row that has one of the wanted headings."""
    names = set(map(fold, wanted))
    found = [i for i, row in enumerate(rows) if not names.isdisjoint(map(fold, row))]
    # A title may hold the very word, but it is narrower than the header or just above.
    best = max(found, key=lambda i: _width(rows[i]), default=None)
    while best is not None and filled(rows[best]) == 1:
        below = next((i for i in range(best + 1, len(rows)) if filled(rows[i])), None)
        if below not in found:
            break
        best = below
    return best


@dataclass
class Table:
    """Columns of text or, from a workbook, of numbers and dates too."""

    header: list[str]
    columns: list[list[Any]]
    # Where each row is in the file, and what that place is called.
    places: Sequence[int]
    place: str = "line"
    separator: str = ""
    # The structure column of a file that has its own, and the rows that lack one.
    structure: int | None = None
    unreadable: dict[int, str] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.places)

    def __contains__(self, name: str) -> bool:
        return fold(name) in map(fold, self.header)

    def gaps(self, column: int) -> list[int]:
        """Return the rows in which a column is blank."""
        return [row for row, cell in enumerate(self.columns[column]) if is_blank(cell)]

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

    def find_structures(self, column: str | None, kind: str | None) -> tuple[int, str]:
        """Return the structure column and its kind, by heading and never by content."""
        if column is not None:
            found = self.find(column)
            if kind is None and fold(column) not in KINDS:
                raise TableError(
                    f"Say what {column!r} holds, with --kind formula or --kind smiles: "
                    "text such as CO is valid as both."
                )
            return found, kind or fold(column)
        if self.structure is not None and kind != "formula":
            return self.structure, "smiles"
        kinds = [kind] if kind else KINDS
        headed = [i for i, heading in enumerate(self.header) if fold(heading) in kinds]
        if len(headed) > 1:
            raise TableError(
                "Several columns could hold the structures: "
                f"{listed(self.header[i] for i in headed)}. Choose one with --column."
            )
        if not headed:
            raise TableError(
                f"No column is headed {' or '.join(kinds)}. The columns are "
                f"{listed(self.header)}. Name the structures with --column and --kind."
            )
        return headed[0], fold(self.header[headed[0]])

    def list_rows(self, reasons: Mapping[int, str], most: int = 20) -> str:
        """List bad rows by their place in the file."""
        lines = [
            f"  {self.place} {self.places[row]}: {reasons[row]}"
            for row in sorted(reasons)[:most]
        ]
        more = [f"  and {len(reasons) - most:,} more"] if len(reasons) > most else []
        return "\n".join(lines + more)


def assemble(
    rows: Iterable[tuple[int, Sequence[Any]]], place: str, separator: str = ""
) -> Table:
    """Make a table of numbered rows, the first being the header. Blank ones go."""
    rows = iter(rows)
    header = [str(cell) for cell in next(rows)[1]]
    columns: list[list[Any]] = [[] for _ in header]
    places: list[int] = []
    for number, cells in rows:
        if all(map(is_blank, cells)):
            continue
        if separator and filled(cells[len(header) :]):
            raise TableError(
                f"Line {number} has {len(cells)} cells, but the header has "
                f"{len(header)}: {quote(separator.join(cells))}. A cell that holds "
                f"{separator!r} needs double quotes around it."
            )
        while not separator and filled(cells[len(header) :]):
            header.append("")
            columns.append([""] * len(places))
        places.append(number)
        padding = [""] * (len(header) - len(cells))
        for column, cell in zip(columns, [*cells, *padding], strict=False):
            column.append(cell)
    used = [i for i, name in enumerate(header) if name.strip() or filled(columns[i])]
    return Table(
        [header[i] for i in used], [columns[i] for i in used], places, place, separator
    )
