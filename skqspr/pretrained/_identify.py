"""Which substance each row of an inventory is, and which models answer for it."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from skqspr._errors import quote
from skqspr._headings import find_identifiers
from skqspr._rows import Answers, answer_rows, as_column, as_rows
from skqspr.datasets._lookup import NoOneStructure, NotIdentified

from ._substance import (
    Mistyped,
    Substance,
    cas_number,
    is_missing,
    look_up,
    read_column,
)

TITLES = {"smiles": "SMILES", "formula": "formula", "cas": "CAS number", "name": "name"}
_COLUMNS = "kind", "structure", "identified_by", "warning", "error"
_EMPTY = "The row's structure is missing, and it has no CAS number or name."


def _gather(row: Mapping[str, Any]) -> tuple[list[Substance], list[NotIdentified]]:
    """Return the substances that a row's cells stand for, and the cells' faults."""
    written = [row.get("smiles"), row.get("formula")]
    found = [one for one in written if isinstance(one, Substance)]
    faults = [one for one in written if isinstance(one, NotIdentified)]
    try:
        if cas := cas_number(row.get("cas")):
            found.append(look_up("cas", cas))
    except Mistyped:
        raise
    except NotIdentified as fault:
        if not found or isinstance(fault, NoOneStructure):
            faults.append(fault)
    # Only a written structure outweighs a cell which says that there is none.
    if not any(one.is_definite and one.by != "cas" for one in found):
        for one in faults:
            if isinstance(one, NoOneStructure):
                raise one
    if is_missing(name := row.get("name")):
        return found, faults
    if not found and not faults:
        found.append(look_up("name", str(name)))
    elif found and not any(one.is_definite for one in found):
        with suppress(
            NotIdentified
        ):  # It may be a label, so it counts only if it fits.
            if (named := look_up("name", str(name))).counts == found[0].counts:
                found.append(named)
    return found, faults


def _settle(
    found: list[Substance], faults: list[NotIdentified]
) -> tuple[Substance, str]:
    """Return the first definite substance, if the others agree, and any warning."""
    if not found:
        raise faults[0] if faults else NotIdentified(_EMPTY)
    first = next((one for one in found if one.is_definite), found[0])
    notes = [str(fault).removesuffix(".") for fault in faults]
    for other in found:
        if other is not first and (how := first.difference(other)) is not None:
            both = " and the ".join(
                f"{TITLES[s.by]} ({quote(s.text)})" for s in (first, other)
            )
            if not (how or other.is_unconfirmed):
                raise NotIdentified(f"The {both} are of different substances.")
            notes.append(f"the {both} differ {how}".strip())
    if first.is_unconfirmed:
        notes.append("only PubChem vouches for this formula; check it")
    return first, "; ".join(notes)


def _identify(cells: pd.DataFrame) -> Answers:
    columns: dict[str, Any] = {str(by): column.tolist() for by, column in cells.items()}
    for kind in columns.keys() & {"formula", "smiles"}:
        columns[kind] = read_column(columns[kind], kind, kind)
    answers = np.full((len(cells), len(_COLUMNS)), "", dtype=object)
    for place, row in enumerate(zip(*columns.values(), strict=True)):
        try:
            one, warning = _settle(*_gather(dict(zip(columns, row, strict=True))))
        except NotIdentified as error:
            answers[place, -1] = str(error)
        else:
            answers[place, 0], answers[place, 1] = one.for_models()
            answers[place, 2:4] = one.by, warning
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
