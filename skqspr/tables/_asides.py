"""Lines of a table that are not data: units, notes and totals.

A line in doubt stays a row, where it gets an error of its own.
"""

import re
from collections.abc import Sequence
from typing import Any

from skqspr._headings import fold, holds_names

from ._header import Header, is_structure
from ._numbers import is_number
from ._table import Line, cell_at, filled, is_blank

# What stands in a row of units where there is no unit: "-", "[–]", ":--", "Units".
_is_no_unit = re.compile(r"[(\[]?(?:[-–—:=/ ]*|units?:?)[)\]]?").fullmatch
# ">300" and "dec." are values; "1/K" and "10⁻³ S/cm" are units.
_is_value = re.compile(
    r"(?!\W*(?:1/[^\W\d]|10[\^⁻⁰¹²³⁴-⁹]))\W*(?:\d|dec\b|decomp|subl)"
).match
_is_code = re.compile(r" *[A-Z]+[-_ ]?\d+ *").fullmatch
# "* estimated", "# exported", "Source: CRC", "Table 2".
_is_marked = re.compile(
    r"\s*(?:[*†‡§#¹²³⁴-⁹ᵃᵇᶜᵈᵉ]|(?:(?:foot)?notes?|sources?|ref\w*|legend)(?::|\s*\Z)"
    r"|table \d)",
    re.IGNORECASE,
).match
# No formula or SMILES has three small letters in a row with such a vowel among them.
_has_word = re.compile(r"[a-z]{2}[aeiu]|[a-z][aeiu][a-z]|[aeiu][a-z]{2}| .* ").search
_is_sentence = re.compile(r"\(?[a-h1-9]\) |\[\d+\] |.*: |.* \w+\.\Z").match
_is_rule = re.compile(r"([-=_`~*])\1{2,}[a-z]{0,4}").fullmatch
_is_summary = re.compile(r"(?:(?:grand )?totals?|sum|mean|average|median):?").fullmatch
_WORDS_OF_A_NOTE = 3


def _holds_numbers(column: int, lines: Sequence[Line]) -> bool:
    cells = filled(cell_at(line.cells, column) for line in lines)
    return 2 * sum(bool(_is_value(str(cell))) for cell in cells) > len(cells)


def is_units(cells: Sequence[Any], header: Header, below: Sequence[Line]) -> bool:
    """Whether a line has no structure, and labels only columns of numbers."""
    labels = filled(cell for i, cell in enumerate(cells) if i not in header.keys)
    return bool(header.keys and labels) and all(
        _is_no_unit(fold(cell))
        or (
            column not in header.keys
            and not holds_names(cell_at(header.cells, column))
            and not (_is_value(str(cell)) or _is_code(str(cell)))
            and _holds_numbers(column, below)
        )
        for column, cell in enumerate(cells)
    )


def _lone_text(cells: Sequence[Any], header: Header) -> str:
    """Return the text of a line that is one cell, or prose split at its commas."""
    first, *rest = filled(cells)
    is_spaced = any(str(cell).startswith(" ") for cell in filled(header.cells))
    if not isinstance(first, str) or header.heads(cells):
        return ""
    if rest and (is_spaced or not all(str(cell).startswith(" ") for cell in rest)):
        return ""
    # "NaCl from a jar" and "* KBr" are faulty rows, but "* KBr was dried" is a note.
    words = {*first.split()[:1], *first.lstrip(" *†‡§#").split()[:1]}
    is_long = len(first.split()) > _WORDS_OF_A_NOTE
    if any(is_structure(word, kind) for word in words for kind in header.keys.values()):
        return first.strip() if _is_marked(first) and is_long else ""
    return first.strip()


def is_comment(cells: Sequence[Any], header: Header) -> bool:
    """Whether a line is marked as a note, and so may stand anywhere."""
    first = str(cells[0] or filled(cells)[0])
    if _is_rule(first):
        return len(filled(cells)) == 1
    return bool(_is_marked(first) and _has_word(_lone_text(cells, header)))


def is_footnote(cells: Sequence[Any], header: Header) -> bool:
    """Whether a line that is set apart below the rows reads as a note."""
    text = _lone_text(cells, header)
    has_number = any(map(is_number, cells[: len(header.cells)]))
    if has_number or is_blank(cells[0]) or not _has_word(text):
        return False
    return bool(_is_sentence(text)) or (
        len(text.split()) >= _WORDS_OF_A_NOTE and not holds_names(header.cells[0])
    )


def is_total(cells: Sequence[Any], header: Header) -> bool:
    """Whether a line is a word such as "Total" and numbers, with no structure."""
    label, *rest = filled(cells)
    return bool(
        _is_summary(fold(label))
        and rest
        and not header.heads(cells)
        and all(is_number(cell) or str(cell).startswith("=") for cell in rest)
    )
