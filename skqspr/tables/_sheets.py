"""What the readers of .xlsx, .xls and .ods give: sheets of filled cells."""

import datetime
import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ._table import check_bytes

# A row's number, and its cells by their column.
Rows = Iterator[tuple[int, dict[int, Any]]]

_RAISED = str.maketrans(
    "0123456789+-−–=()abcdefghijklmnoprstuvwxyz",
    "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ",
)


@dataclass
class Sheet:
    title: str
    is_visible: bool
    rows: Rows
    # The first row, the column and the last row of merged cells, once rows are read.
    merged: list[tuple[int, int, int]] = field(default_factory=list)


def raised(text: str) -> str:
    """Write a superscript so that it cannot pass for a count or a digit."""
    return re.sub("[A-Zq]+", r"^\g<0>", text.translate(_RAISED))


def as_shown(value: Any, number_format: str = "") -> Any:
    """Return a value as the plain type that its cell shows."""
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date()
    if type(value) is float and value.is_integer() and abs(value) < 1e15:
        value = int(value)
    if type(value) is int and re.fullmatch("00+", number_format):
        return f"{value:0{len(number_format)}d}"  # The 7 that is shown as 007.
    return value


def open_zip(data: bytes) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(data))
    check_bytes(sum(file.file_size for file in archive.infolist()))
    return archive
