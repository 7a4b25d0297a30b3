"""Text whose cells are separated by commas, semicolons, tabs or bars."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

from ._header import HEADER_WITHIN, SAMPLE, Header, Wanted, find_header
from ._layout import arrange
from ._table import MAX_BYTES, MAX_COLUMNS, Line, Table, TableError

_SEPARATORS = ",;\t|"
# No text that is read has this character, so it splits nothing.
_ONE_COLUMN = "\0"
_CHARACTERS_SEARCHED = 2**20


def _swallows_rows(cells: list[str], separator: str, header: Header) -> bool:
    """Whether a quoted cell is really what lies between two stray quotes."""
    first, *rest = [
        line.split(separator) for line in re.split("\r\n?|\n", separator.join(cells))
    ]
    if len(first) != len(header.cells) or len(first) == 1:
        return False
    return any(
        len(parts) == len(first)
        and (header.heads(parts) or ("", "") in zip(first, parts, strict=True))
        for parts in rest
    )


def _lines(text: str, separator: str, header: Header | None = None) -> Iterator[Line]:
    """Yield the lines that hold something. Once the header is known, be strict."""
    csv.field_size_limit(MAX_BYTES)
    file = io.StringIO(text, newline="")
    reader = csv.reader(file, delimiter=separator, strict=header is not None)
    number = 1
    try:
        for cells in reader:
            if header and len(cells) > MAX_COLUMNS:
                raise TableError(f"Line {number} has more than {MAX_COLUMNS:,} cells.")
            is_tall = reader.line_num > number
            if header and is_tall and _swallows_rows(cells, separator, header):
                raise csv.Error("it runs on through the next row; a ditto mark?")
            if "".join(cells).strip():
                yield Line(number, cells)
            number = reader.line_num + 1
    except csv.Error as error:
        raise TableError(
            f"Line {number} has a double quote that is not closed properly ({error})."
        ) from None


def _merit(header: Header, lines: list[Line]) -> tuple[int, ...]:
    """Rate a separator by the header that it gives."""
    below = [line.cells for line in lines[header.at + 1 :][:SAMPLE]]
    if header.keys:
        has_structures = any(map(header.heads, below))
        return 1 + (header.at >= 0), has_structures, header.size, len(header.cells)
    alike = sum(len(cells) == len(header.cells) > 1 for cells in below)
    return 0, 2 * alike > len(below), -header.at, len(header.cells)


def read_delimited(text: str, wanted: Wanted) -> Table:
    """Read a table with the separator that gives the best header."""
    start = text[:_CHARACTERS_SEARCHED]
    guesses = []
    for separator in [_ONE_COLUMN, *filter(start.__contains__, _SEPARATORS)]:
        lines = list(islice(_lines(start, separator), HEADER_WITHIN))
        if not lines:
            raise TableError("The input is empty, or its first megabyte is.")
        header = find_header(lines, wanted)
        guesses.append((_merit(header, lines), separator, header))
    _, separator, header = max(guesses, key=lambda guess: guess[0])
    return arrange(list(_lines(text, separator, header)), wanted, "line", separator)
