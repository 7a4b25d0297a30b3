"""What one cell of an inventory stands for, and whether two cells agree."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from functools import lru_cache
from typing import Any, NamedTuple

import pandas as pd

from skqspr import chem
from skqspr._errors import quote
from skqspr._inputs import read_structures
from skqspr.chem._names import has_check_digit, names_no_one_structure, read_cas
from skqspr.chem._substances import Counts, has_metal, is_multiple
from skqspr.datasets._lookup import NoOneStructure, NotIdentified, find_cas, find_name

_MISSING = re.compile(
    r"\s*(?:N[AD]|(?i:nan|#?n/a|n\.[ad]\.?|none|null|<na>)|[-–—?]*)\s*"
)
# The readers' words for a structure with a part that is left open.
_OPEN = re.compile("it holds a variable|wildcard atom")
_WATER = re.compile(r"(?<![A-Za-z])H[2₂]O(?![0-9A-Za-z₀-₉])|(?:\A|\.)O(?:\.|\Z)")
_ISOTOPE = re.compile(r"\[\d|/i")
# The reader of molecules wants a heavy atom.
_HYDROGEN = "[H][H]", "[HH]", "InChI=1S/H2/h1H"
_LONGEST_REMARK = 1000


class Mistyped(NotIdentified):
    """A CAS number that cannot be right, whatever else its row says."""


class Substance(NamedTuple):
    """A structure as it was written or found, and the column that gave it."""

    kind: str
    cell: Any
    counts: Counts
    is_organic: bool
    by: str

    @property
    def text(self) -> str:
        return chem.as_text(self.cell)

    @property
    def is_definite(self) -> bool:
        """Whether it is more than an organic formula, which has isomers."""
        return self.kind == "smiles" or not self.is_organic

    @property
    def is_unconfirmed(self) -> bool:
        """Whether it is inorganic, and comes from the database and not our labels."""
        is_found = self.by in ("cas", "name") and self.kind == "smiles"
        return is_found and not self.is_organic

    def for_models(self) -> tuple[str, Any]:
        """Return the kind of model that answers for it, and that model's input."""
        if self.kind == "formula" or self.is_organic or _ISOTOPE.search(self.text):
            return self.kind, self.cell
        with suppress(chem.FormulaError):
            if (
                chem.parse_formula(hill := chem.hill_formula(self.counts))
                == self.counts
            ):
                return "formula", hill
        return "formula", chem.format_formula(self.counts).replace(" ", "")

    def difference(self, other: "Substance") -> str | None:
        """Return None for one substance, "" for two, or how two forms of it differ."""
        # A salt's bonds are drawn in many ways, and its formula at any scale.
        is_molecule = (self.is_organic or other.is_organic) and not has_metal(
            self.counts
        )
        is_drawn = is_molecule and self.kind == other.kind == "smiles"
        if is_drawn and not chem.same_molecule(self.cell, other.cell):
            return ""
        if self.counts == other.counts:
            return None
        if not is_molecule and is_multiple(self.counts, other.counts):
            return "in the size of the formula unit"
        for wet, dry in (self, other), (other, self):
            if _WATER.search(wet.text) and is_multiple(wet.counts, dry.counts, True):
                return "in water of crystallization"
        return ""


def is_missing(cell: Any) -> bool:
    return (
        bool(_MISSING.fullmatch(cell))
        if isinstance(cell, str)
        else pd.isna(cell) is True
    )


def _unreadable(cell: Any, why: str, by: str) -> Substance | NotIdentified | None:
    if is_missing(cell):
        return None
    if by == "smiles" and str(cell).strip() in _HYDROGEN:
        return Substance("formula", "H2", {"H": 2}, False, by)
    if _OPEN.search(why):
        return NoOneStructure(quote(cell), why)
    is_remark = names_no_one_structure(str(cell)[:_LONGEST_REMARK].lower())
    return NoOneStructure(quote(cell)) if is_remark else NotIdentified(why)


def read_column(
    cells: Any, kind: str, by: str
) -> Iterator[Substance | NotIdentified | None]:
    """Yield each cell's substance, or its fault, or None if it is empty."""
    column = read_structures(cells, kind)
    is_organic = chem.is_organic(column.counts).tolist()
    forms = column.forms if kind == "smiles" else [""] * len(column)
    for row, counts in enumerate(chem.as_mappings(column.as_written)):
        one = Substance(kind, column[row], counts, is_organic[row], by)
        if why := column.reasons.get(row):
            yield _unreadable(one.cell, why, by)
        elif forms[row] == "a polymer":
            yield NoOneStructure(quote(one.text))
        elif forms[row] == "an ion" and not one.is_organic:
            yield NotIdentified(
                f"{quote(one.text)} is an ion; give a neutral compound."
            )
        else:
            yield one


def cas_number(cell: Any) -> str | None:
    """Return a cell's CAS number, or None for a gap or a word such as "proprietary"."""
    if is_missing(cell):
        return None
    if isinstance(cell, date):
        raise NotIdentified(
            f"The CAS number has become the date {cell:%Y-%m-%d}; in a spreadsheet, "
            "format that column as text and type it again."
        )
    text = str(cell).strip().removesuffix(".0")
    if not any(map(str.isdigit, text)):
        return None
    if not (cas := read_cas(text) or read_cas(f"{text[:-3]}-{text[-3:-1]}-{text[-1]}")):
        raise NotIdentified(f"{quote(cell)} is not one CAS number, such as 108-88-3.")
    if not has_check_digit(cas):
        raise Mistyped(f"CAS {cas} has a wrong check digit; it has been mistyped.")
    return cas


@lru_cache(maxsize=4096)
def look_up(by: str, text: str) -> Substance:
    """Return the substance of a "cas" or a "name", or raise `NotIdentified`."""
    entry = (find_cas if by == "cas" else find_name)(text)
    found = next(read_column([entry.structure], entry.kind, by))
    assert isinstance(found, Substance)  # The look-up has checked it.
    return found
