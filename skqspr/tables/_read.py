"""Reading delimited text, and choosing the reader for other files."""

import csv
import io
import os
import sys
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from ._table import HEADER_WITHIN, Table, TableError, assemble, filled, find_header

MAX_BYTES = 2**30
MAX_COLUMNS = 16_384
SUFFIXES = (
    *(".csv", ".tsv", ".txt", ".gz", ".parquet"),
    *(".xlsx", ".xlsm", ".xls", ".ods"),
    *(".sdf", ".sd", ".mol", ".smi", ".smiles"),
)
_SEPARATORS = ",;\t|"
_ONE_COLUMN = "\x1f"


def _is_rows(cell: str, cells: list[str], separator: str) -> bool:
    """Whether a quoted cell is really what lies between two stray quotes."""
    ends_at_once = cell.startswith(("\r", "\n", separator))
    return ends_at_once and cell.count(separator) >= len(cells) - 1 > 0


def _records(
    text: str, separator: str, strict: bool
) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(MAX_BYTES)
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, strict=strict
    )
    line = 1
    try:
        for cells in reader:
            if strict and len(cells) > MAX_COLUMNS:
                raise TableError(f"Line {line} has more than {MAX_COLUMNS:,} cells.")
            if (
                strict
                and reader.line_num > line
                and any(_is_rows(c, cells, separator) for c in cells)
            ):
                raise csv.Error("it runs on through the next row; a ditto mark?")
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise TableError(
            f"Line {line} has a double quote that is not closed properly ({error})."
        ) from None


def read_delimited(text: str, wanted: Sequence[str]) -> Table:
    """Read a table whose header has one of the wanted headings.

    The separator is the one that gives that header the most cells. Without such a
    header, the fullest row stands in, so that an error can list the columns.
    """
    guesses: list[tuple[bool, int, int, int, str]] = []
    for separator in _ONE_COLUMN + _SEPARATORS:
        records = islice(_records(text[: 2**20], separator, False), HEADER_WITHIN)
        rows = [cells for _, cells in records]
        sizes = list(map(filled, rows))
        start = find_header(rows, wanted)
        if start is not None:
            guesses.append((True, sizes[start], len(rows[start]), start, separator))
        elif any(sizes):
            guesses.append((False, max(sizes), 0, sizes.index(max(sizes)), separator))
    if not guesses:
        raise TableError(f"The input is empty, or its first {HEADER_WITHIN} lines are.")
    is_found, *_, start, separator = max(guesses, key=lambda guess: guess[:3])
    records = islice(
        _records(text, separator, is_found), start, None if is_found else start + 1
    )
    return assemble(records, "line", separator)


def _decode(data: bytes, encoding: str) -> str:
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise TableError(f"--encoding {encoding} is not a known encoding.") from None
    except UnicodeError:
        text = "\0"
    if "\0" in text:
        raise TableError(
            f"The input is not {encoding} text. Name its encoding with --encoding, "
            "such as cp1252 (Excel's CSV) or utf-16 (its Unicode text). "
            "A workbook's name must end in .xlsx."
        )
    return text


def read_cells(
    path: str | os.PathLike[str],
    wanted: Sequence[str],
    encoding: str = "utf-8",
    sheet: str | None = None,
) -> Table:
    """Read a file, or standard input for "-", in the format of its suffix."""
    path = Path(path)
    suffix = path.suffix.lower()
    if suffix in (".xls", ".ods", ".numbers", ".parquet", ".gz", ".zip"):
        raise TableError(
            f"{suffix} files are not read; save the table as .xlsx or .csv."
        )
    with sys.stdin.buffer if str(path) == "-" else path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise TableError("The input is larger than the limit of 1 GiB; split it.")
    if suffix in (".xlsx", ".xlsm"):
        from ._workbook import read_workbook

        return read_workbook(data, wanted, sheet, MAX_BYTES)
    if sheet is not None:
        raise TableError("--sheet is for .xlsx workbooks.")
    text = _decode(data, encoding)
    if suffix in (".sdf", ".sd", ".mol", ".smi", ".smiles"):
        from ._molecule_files import read_sdf, read_smi

        return read_smi(text) if suffix.startswith(".smi") else read_sdf(text)
    return read_delimited(text, wanted)
