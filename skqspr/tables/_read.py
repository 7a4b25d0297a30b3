"""Opening a file, and choosing its reader."""

import gc
import gzip
import io
import os
import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path

from skqspr._headings import KINDS

from ._delimited import read_delimited
from ._header import Wanted
from ._table import MAX_BYTES, Table, TableError, check_bytes
from ._workbook import READERS, read_workbook

_SD_FILES = ".sdf", ".sd", ".mol"
_SMILES_FILES = ".smi", ".smiles"
_NOT_READ = ".numbers", ".xlsb", ".zip", ".tar", ".bz2", ".xz"
SUFFIXES = (
    *(".csv", ".tsv", ".txt", ".gz", ".parquet"),
    *(*READERS, *_SD_FILES, *_SMILES_FILES, *_NOT_READ),
)
_BYTES_AT_ONCE = 2**20


def _contents(path: Path, is_packed: bool) -> bytes:
    """Return the unpacked bytes, in no more memory than they take."""
    opened = gzip.open if is_packed else open
    data = io.BytesIO()
    try:
        with (
            nullcontext(sys.stdin.buffer) if str(path) == "-" else opened(path, "rb")
        ) as file:
            if str(path) != "-" and path.is_file():  # Measure it first.
                file.seek(MAX_BYTES)
                check_bytes(MAX_BYTES + len(file.read(1)))
                file.seek(0)
            while chunk := file.read(_BYTES_AT_ONCE):
                check_bytes(data.tell() + data.write(chunk))
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise TableError(f"The input is not a whole .gz file ({error}).") from None
    return data.getvalue()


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
            "A workbook's name must end in .xlsx, .xls or .ods."
        )
    return text


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Searching the growing rows for cycles would double the time to read them."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_collector_paused()
def read_cells(
    path: str | os.PathLike[str],
    headings: Sequence[str] = KINDS,
    encoding: str = "utf-8",
    sheet: str | None = None,
    kind: str | None = None,
    identifiers: bool = False,
) -> Table:
    """Read a table file with every cell as it was typed, and convert nothing.

    Parameters
    ----------
    path : path
        The suffix gives the format. `"-"` is delimited text on standard input.
    headings : sequence of str, default=("formula", "smiles")
        The header is the line with one of these, or with a longer form of the two
        defaults such as "Molecular formula".
    encoding : str, default="utf-8"
    sheet : str, optional
        By default, the one visible sheet that has such a header.
    kind : {"formula", "smiles"}, optional
        What the structures are. A file with no header needs it.
    identifiers : bool, default=False
        Whether a heading of CAS numbers or names will do, failing the others.

    Returns
    -------
    Table
    """
    path, wanted = Path(path), Wanted(headings, kind, identifiers)
    is_packed = path.suffix.lower() == ".gz"
    suffix = Path(path.stem if is_packed else path).suffix.lower()
    if suffix in _NOT_READ:
        raise TableError(
            f"{suffix} files are not read; save the table as .xlsx or .csv."
        )
    if sheet is not None and suffix not in READERS:
        raise TableError("--sheet is for workbooks.")
    data = _contents(path, is_packed)
    if suffix in READERS:
        return read_workbook(data, suffix, wanted, sheet)
    if suffix == ".parquet":
        from ._parquet import read_parquet

        return read_parquet(data)
    text = _decode(data, encoding)
    if suffix in _SD_FILES + _SMILES_FILES:
        from ._molecule_files import read_sdf, read_smi

        return read_sdf(text) if suffix in _SD_FILES else read_smi(text, wanted)
    return read_delimited(text, wanted)
