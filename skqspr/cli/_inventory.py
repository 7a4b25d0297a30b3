"""From arguments or a file to the columns that identify each substance."""

import re
from typing import Any

import pandas as pd

from skqspr import chem
from skqspr._headings import KINDS, find_identifiers
from skqspr._inputs import read_structures
from skqspr.chem._lookalikes import SMILES as LOOKS_LIKE_SMILES
from skqspr.chem._names import read_cas
from skqspr.datasets._lookup import NotIdentified, UnknownName, find_name
from skqspr.tables import Table
from skqspr.tables._table import listed

from ._errors import UserError
from ._source import Source, check_has_rows

_WORD = re.compile("[a-z]{4}")


def _is_smiles(text: str) -> bool:
    return not chem.Molecules([text]).reasons


def _is_name(text: str) -> bool:
    """Whether the text is a known name, of one substance or not."""
    try:
        find_name(text)
    except NotIdentified as error:
        return not isinstance(error, UnknownName)
    return True


def _kind_of(text: str) -> str:
    """Return what reads an argument or, failing that, what it was likely meant as."""
    if not (refusal := chem.Formulas([text]).reasons.get(0)):
        return "formula"
    if read_cas(text):
        return "cas"
    is_meant = LOOKS_LIKE_SMILES in refusal or text.lstrip().startswith("InChI=")
    # PBS and SNO are acronyms or formulas in capitals, though SMILES can spell them.
    if (is_meant or not re.fullmatch(r"\s*[A-Z]+\s*", text)) and _is_smiles(text):
        return "smiles"
    if _is_name(text):
        return "name"
    is_word = _WORD.search(text) and "did you mean" not in refusal
    return "smiles" if is_meant else "name" if is_word else "formula"


def _sort_arguments(texts: list[str]) -> list[str]:
    kinds = list(map(_kind_of, texts))
    only = [
        t
        for t, k in zip(texts, kinds, strict=True)
        if k == "smiles" and "InChI=" not in t and _is_smiles(t)
    ]
    for text, kind in zip(texts, kinds, strict=True) if only else ():
        if kind == "formula" and _is_smiles(text) and not chem.Formulas([text]).reasons:
            raise UserError(
                f"{text!r} is both a formula and a SMILES, and {only[0]!r} is a "
                "SMILES. Say what all the arguments are, with --kind formula or smiles."
            )
    return kinds


def _from_arguments(
    source: Source, prefer: str | None
) -> tuple[Table, dict[str, list[Any]]]:
    table = source.read([])
    texts = table.columns[0]
    if prefer and not source.kind:
        unread = read_structures(texts, prefer).reasons
        kinds = [
            _kind_of(t) if row in unread else prefer for row, t in enumerate(texts)
        ]
    else:
        kinds = [source.kind] * len(texts) if source.kind else _sort_arguments(texts)
    table.header = [kinds[0] if len(set(kinds)) == 1 else "substance"]
    pairs = list(zip(texts, kinds, strict=True))
    return table, {k: [t * (k == kind) for t, kind in pairs] for k in set(kinds)}


def _find_columns(source: Source) -> tuple[Table, dict[str, int]]:
    kind = source.kind or next(iter(find_identifiers([source.column])), None)
    if kind in KINDS or (source.column and not kind):
        table, column, kind = source.open()
        return table, {kind: column}
    table = source.read([source.column] if source.column else KINDS, identifiers=True)
    if source.column:
        table.unreadable = {}
        return table, {str(kind): table.find(source.column)}
    try:
        found = find_identifiers(table.header)
    except ValueError as error:
        raise UserError(f"{error} Choose one with --column.") from None
    if table.structure is not None:
        found["smiles"] = table.structure
    if kind:
        table.unreadable, found = {}, {k: i for k, i in found.items() if k == kind}
    if not found:
        raise UserError(
            f"No column is headed {kind or 'formula, smiles, cas or name'}. The "
            f"columns are {listed(table.header)}. Name one with --column and --kind. "
            "A file with no header needs --kind, and a structure in its first line."
        )
    if "formula" in found:  # It refuses shares by weight.
        table.find_structures(table.header[found["formula"]], "formula")
    return table, found


def open_inventory(
    source: Source, prefer: str | None = None
) -> tuple[Table, pd.DataFrame]:
    """Return the table as typed, and its columns formula, smiles, cas and name.

    An argument that the kind `prefer` can read is of that kind.
    """
    if source.path is None:
        table, columns = _from_arguments(source, prefer)
    else:
        table, found = _find_columns(source)
        check_has_rows(table)
        columns = {kind: table.columns[column] for kind, column in found.items()}
    X = pd.DataFrame(columns, dtype=object)
    if table.unreadable:  # A broken record's title or fields must not stand in for it.
        X.iloc[list(table.unreadable)] = ""
    return table, X
