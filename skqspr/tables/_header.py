"""Finding the header among titles, notes and cells that look like headings."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from skqspr import chem
from skqspr._headings import fold, identifier_under, structures_under

from ._numbers import is_number
from ._table import Line, cell_at, filled, is_blank

# How many lines, blank ones aside, are searched for the header.
HEADER_WITHIN = 100
# How many lines show what a column holds.
SAMPLE = 20
_is_cas_number = re.compile(r" *\d{2,7}-\d\d-\d *").fullmatch


class Wanted(NamedTuple):
    """The headings that mark the header, and the kind of structure if it is known.

    "formula" and "smiles" stand for their longer forms too. With `identifiers`, a
    heading of CAS numbers or names will do where there is none of these.
    """

    headings: Sequence[str]
    kind: str | None = None
    identifiers: bool = False


def is_structure(cell: Any, kind: str | None) -> bool:
    """Whether a cell reads as that kind or, in a column of no kind, as a CAS number."""
    if kind is None:
        return bool(_is_cas_number(str(cell)))
    if kind == "smiles":
        return isinstance(cell, str) and not chem.Molecules([cell]).reasons
    with suppress(ValueError):
        return isinstance(cell, str) and bool(chem.parse_formula(cell))
    return False


@dataclass
class Header:
    """A line that may be the header."""

    cells: Sequence[Any]
    # Its position among the lines; -1 if the file has none and this one is made up.
    at: int
    # The columns that have a wanted heading, each with its kind.
    keys: dict[int, str | None]
    rank: int = 0

    @property
    def size(self) -> int:
        return len(filled(self.cells))

    def heads(self, cells: Sequence[Any]) -> bool:
        """Whether a line has a structure where this header announces one."""
        return any(is_structure(cell_at(cells, i), k) for i, k in self.keys.items())


def as_header(cells: Sequence[Any], wanted: Wanted, at: int = 0) -> Header | None:
    """Take a line for a header if it has a wanted heading."""
    names = set(map(fold, wanted.headings))
    keys, ranks = {}, []
    for column, cell in enumerate(cells):
        named, is_exact = structures_under(cell), fold(cell) in names
        if is_exact or (named and named.kind in names):
            keys[column] = named.kind if named else wanted.kind
            ranks.append(0 if is_exact else 1)
    return Header(cells, at, keys, min(ranks)) if keys else None


def _is_better(later: Header, first: Header, lines: Sequence[Line]) -> bool:
    """Whether the first of two lines with a wanted heading is only a title."""

    def has_structures(header: Header) -> bool:
        return any(header.heads(line.cells) for line in lines[header.at + 1 :])

    if first.size == 1:
        return (later.size, -later.rank) > (1, -first.rank)
    if later.size < first.size or any(map(is_number, later.cells)):
        return False
    return (has_structures(later), later.size) > (has_structures(first), first.size)


def _with_wanted_heading(lines: Sequence[Line], wanted: Wanted) -> Header | None:
    best = None
    for at, (_, cells) in enumerate(lines):
        header = as_header(cells, wanted, at)
        # Below a lone title, "No" or "Tc" in the next header is no structure.
        if best and (best.size > 1 or not header) and best.heads(cells):
            break
        if header and (best is None or _is_better(header, best, lines)):
            best = header
    return best


def _with_identifiers(lines: Sequence[Line]) -> Header | None:
    """Return the fullest line with a heading of CAS numbers or, failing that, names."""
    found = []
    for at, (_, cells) in enumerate(lines):
        kinds = {
            i: h.kind for i, cell in enumerate(cells) if (h := identifier_under(cell))
        }
        if kinds:
            header = Header(cells, at, dict.fromkeys(kinds))
            found.append((("cas" in kinds.values(), header.size, -at), header))
    return max(found)[1] if found else None


def _made_up(lines: Sequence[Line], kind: str | None) -> Header | None:
    """Name the columns of a file that starts with its first structure."""
    first, sample = lines[0].cells, lines[:SAMPLE]
    columns = [
        column
        for column, cell in enumerate(first)
        if is_structure(cell, kind)
        and 2 * sum(is_structure(cell_at(line.cells, column), kind) for line in sample)
        > len(sample)
    ]
    if len(columns) != 1:
        return None
    names = ["" if is_blank(c) else f"column {i + 1}" for i, c in enumerate(first)]
    names[columns[0]] = str(kind)
    return Header(names, -1, {columns[0]: kind})


def find_header(lines: Sequence[Line], wanted: Wanted) -> Header:
    """Return the header. Failing a wanted heading, it is the first line of cells."""
    lines = lines[:HEADER_WITHIN]
    header = _with_wanted_heading(lines, wanted)
    if header is None and wanted.identifiers:
        header = _with_identifiers(lines)
    if header is None and wanted.kind in wanted.headings:
        header = _made_up(lines, wanted.kind)
    if header is None:
        # Lone cells above a line of several are titles, if that line has no number.
        at = next((i for i, line in enumerate(lines) if len(filled(line.cells)) > 1), 0)
        at = 0 if any(map(is_number, lines[at].cells)) else at
        header = Header(lines[at].cells, at, {})
    return header
