"""Which substance each row of an inventory is, and which models answer for it."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from skqspr import chem
from skqspr._errors import quote
from skqspr._headings import find_identifiers
from skqspr._inputs import read_structures
from skqspr._rows import Answers, answer_rows, as_column, as_rows
from skqspr.chem._names import has_check_digit, names_no_one_structure, read_cas
from skqspr.chem._substances import Counts, has_metal, is_multiple
from skqspr.datasets._lookup import NoOneStructure, NotIdentified, find_cas, find_name

_COLUMNS = "kind", "structure", "identified_by", "warning", "error"
_MISSING = re.compile(r"(?i)\s*(?:nan|n/a|n\.?[ad]\.|none|null|#n/a|<na>|[-–—?]*)\s*")
# The readers' words for a structure with a part that is left open.
_OPEN = re.compile("it holds a variable|wildcard atom")
_WATER = re.compile(r"(?<![A-Za-z])H[2₂]O(?![0-9A-Za-z₀-₉])|(?:\A|\.)O(?:\.|\Z)")
_ISOTOPE = re.compile(r"\[\d|/i")


class _Substance(NamedTuple):
    """A structure as it was written or found, and the column that gave it."""

    kind: str
    text: Any
    counts: Counts
    is_organic: bool
    by: str
    # Where only the database vouches for an inorganic formula.
    is_unconfirmed: bool = False

    def __str__(self) -> str:
        return quote(chem.as_text(self.text))


def _is_missing(cell: Any) -> bool:
    if isinstance(cell, str):
        return bool(_MISSING.fullmatch(cell))
    return pd.isna(cell) is True


def _read(
    cells: Any, kind: str, by: str
) -> Iterator[_Substance | NotIdentified | None]:
    """Yield each cell's substance, or its error, or None if it is empty."""
    column = read_structures(cells, kind)
    counts, is_organic = column.as_written, chem.is_organic(column.counts).tolist()
    forms = column.forms if kind == "smiles" else [""] * len(column)
    for row, (cell, atoms) in enumerate(
        zip(column, chem.as_mappings(counts), strict=True)
    ):
        if not (why := column.reasons.get(row)):
            if forms[row] == "a polymer":
                yield NoOneStructure(quote(chem.as_text(cell)))
            elif forms[row] == "an ion" and not is_organic[row]:
                shown = quote(chem.as_text(cell))
                yield NotIdentified(
                    f"{shown} is an ion; give a whole, neutral compound."
                )
            else:
                yield _Substance(kind, cell, atoms, is_organic[row], by)
        elif _is_missing(cell):
            yield None
        elif _OPEN.search(why):
            yield NoOneStructure(quote(cell), why)
        elif names_no_one_structure(str(cell)[:1000].lower()):
            yield NoOneStructure(quote(cell))
        else:
            yield NotIdentified(why)


def _cas_number(cell: Any) -> str | None:
    """Return a cell's CAS number, or None for a gap or a word such as "proprietary"."""
    if isinstance(cell, date) and cell is not pd.NaT:
        raise NotIdentified(
            f"The CAS number has become the date {cell:%Y-%m-%d}; in a spreadsheet, "
            "format that column as text and type it again."
        )
    text = "" if _is_missing(cell) else str(cell).strip().removesuffix(".0")
    if not any(map(str.isdigit, text)):
        return None
    if not (cas := read_cas(text) or read_cas(f"{text[:-3]}-{text[-3:-1]}-{text[-1]}")):
        raise NotIdentified(f"{quote(cell)} is not one CAS number, such as 108-88-3.")
    if not has_check_digit(cas):
        raise _Mistyped(f"CAS {cas} has a wrong check digit; it has been mistyped.")
    return cas


class _Mistyped(NotIdentified):
    """A CAS number that cannot be right, whatever else the row says."""


@lru_cache(maxsize=4096)
def _look_up(by: str, text: str) -> _Substance:
    entry = (find_cas if by == "cas" else find_name)(text)
    found = next(_read([entry.structure], entry.kind, by))
    assert isinstance(found, _Substance)
    return found._replace(
        is_unconfirmed=entry.kind == "smiles" and not found.is_organic
    )


def _difference(one: _Substance, other: _Substance) -> str | None:
    """Return None for one substance, "" for two, or how two forms of it differ."""
    is_drawn = one.kind == other.kind == "smiles"
    if one.counts == other.counts:
        # The bonds to a metal are drawn in many ways.
        has_isomers = is_drawn and one.is_organic and not has_metal(one.counts)
        return (
            "" if has_isomers and not chem.same_molecule(one.text, other.text) else None
        )
    is_molecule = (one.is_organic or other.is_organic) and not has_metal(one.counts)
    if not is_molecule and is_multiple(one.counts, other.counts):
        return "in the size of the formula unit"
    is_hydrate = any(
        _WATER.search(chem.as_text(wet.text))
        and is_multiple(wet.counts, dry.counts, True)
        for wet, dry in ((one, other), (other, one))
    )
    if is_hydrate and (
        not (is_drawn and is_molecule) or chem.same_molecule(one.text, other.text)
    ):
        return "in water of crystallization"
    return ""


TITLES = {"smiles": "SMILES", "formula": "formula", "cas": "CAS number", "name": "name"}


def _settle(found: list[_Substance], notes: list[str]) -> _Substance:
    """Return the first substance that pins down a structure, if the others agree."""
    first = next((s for s in found if s.kind == "smiles" or not s.is_organic), found[0])
    for other in found:
        if other is first or (how := _difference(first, other)) is None:
            continue
        both = f"{TITLES[first.by]} ({first}) and the {TITLES[other.by]} ({other})"
        if how or other.is_unconfirmed:
            notes.append(f"the {both} differ {how}".strip())
        else:
            raise NotIdentified(f"The {both} are of different substances.")
    return first


def _identify_row(row: Mapping[str, Any], notes: list[str]) -> _Substance:
    written = [row[kind] for kind in ("smiles", "formula") if row.get(kind)]
    found = [one for one in written if isinstance(one, _Substance)]
    faults = [one for one in written if isinstance(one, NotIdentified)]
    if not found and (
        open_ended := [f for f in faults if isinstance(f, NoOneStructure)]
    ):
        raise open_ended[0]
    try:
        if cas := _cas_number(row.get("cas")):
            found.append(_look_up("cas", cas))
    except _Mistyped:
        raise
    except NotIdentified as fault:
        if not found or isinstance(fault, NoOneStructure):
            faults.append(fault)
    if not _is_missing(name := row.get("name")):
        if not found and not faults:
            found.append(_look_up("name", str(name)))
        elif found and all(s.kind == "formula" and s.is_organic for s in found):
            # The name may be a mere label, so it counts only where it fits.
            with suppress(NotIdentified):
                if (named := _look_up("name", str(name))).counts == found[0].counts:
                    found.append(named)
    if not found:
        raise (
            faults[0]
            if faults
            else NotIdentified("The row has no structure, CAS number or name.")
        )
    notes += [str(fault).removesuffix(".") for fault in faults]
    return _settle(found, notes)


def _for_models(one: _Substance) -> tuple[str, Any]:
    """Return the kind of model that answers for a substance, and its input."""
    if (
        one.kind == "formula"
        or one.is_organic
        or _ISOTOPE.search(chem.as_text(one.text))
    ):
        return one.kind, one.text
    text = chem.hill_formula(one.counts)
    with suppress(chem.FormulaError):
        if chem.parse_formula(text) == one.counts:
            return "formula", text
    return "formula", chem.format_formula(one.counts).replace(" ", "")


def _identify(cells: pd.DataFrame) -> Answers:
    columns: dict[str, Any] = {str(by): column.tolist() for by, column in cells.items()}
    for kind in columns.keys() & {"formula", "smiles"}:
        columns[kind] = _read(columns[kind], kind, kind)
    answers = np.full((len(cells), len(_COLUMNS)), "", dtype=object)
    for place, row in enumerate(zip(*columns.values(), strict=True)):
        notes: list[str] = []
        try:
            one = _identify_row(dict(zip(columns, row, strict=True)), notes)
        except NotIdentified as error:
            answers[place, -1] = str(error)
            continue
        if one.is_unconfirmed:
            notes.append("only PubChem vouches for this formula; check it")
        answers[place, 0], answers[place, 1] = _for_models(one)
        answers[place, 2:4] = one.by, "; ".join(notes)
    return dict(zip(_COLUMNS, answers.T, strict=True))


def as_inventory(X: Any) -> pd.DataFrame:
    """Return the columns of `X` that identify its rows, under our names for them."""
    X = as_rows(X)
    if isinstance(X, pd.Series):
        X = X.to_frame()
    if not isinstance(X, pd.DataFrame):
        return pd.Series(as_column(X), dtype=object).to_frame("formula")
    found = find_identifiers(list(X.columns))
    # A lone column holds formulas, unless its heading plainly says otherwise.
    if X.shape[1] == 1 and found.keys() <= {"name"}:
        found = found if "name" in str(X.columns[0]).lower() else {}
        found = found or {"formula": 0}
    if not found:
        raise ValueError(
            "X needs a column formula, smiles, cas or name. Its columns are "
            f"{quote(', '.join(map(str, X.columns)))}."
        )
    return X.iloc[:, list(found.values())].set_axis(list(found), axis=1)


def identify(X: Any, n_jobs: int | None = None) -> pd.DataFrame:
    """Return each row's `kind`, `structure`, `identified_by`, `warning` and `error`.

    `structure` is what the models of that kind are given. A lone column of formulas is
    passed on unread, so its errors show when it is predicted.
    """
    X = as_inventory(X)
    if list(X) == ["formula"]:
        known = {"kind": "formula", "structure": X["formula"].to_numpy(object)}
        rest = {"identified_by": "formula", "warning": "", "error": ""}
        return pd.DataFrame(known | rest, X.index, dtype=object)
    return answer_rows(_identify, X, n_jobs)
