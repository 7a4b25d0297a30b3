"""Finding a substance's measured values in the tables at hand."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from skqspr import chem
from skqspr._types import Array, Floats

from ._cache import Index, Recipe, find_sorted, load_index, text_hashes
from ._organic_sources import READERS

_has_stereo = re.compile(r"[@/\\]").search
# The pinned files that each inorganic table is made of.
INORGANIC_FILES = {
    "boiling_point": (),
    "melting_point": (),
    "solubility": ("handbook", "aqsoldb"),
    "pyrolysis_point": ("handbook",),
    "density": ("handbook",),
    "formation_enthalpy": ("nbs",),
}
_CODE = {
    "formula": ("_inorganic.py", "_nbs.py", "data/formula_labels.csv"),
    "smiles": ("_organic.py", "_organic_sources.py", "../chem/_molecule.py"),
}
# The first block of an InChIKey leaves out stereochemistry, isotopes and protons.
SKELETON = 14
_DECIMALS_OF_COUNTS = 6
# An index's other columns are text. `place` is a row's position in its loader's table.
_NUMBERS = "value", "trained", "place"


class Measured(NamedTuple):
    """Each row's value or NaN, its source, and whether it is a training row.

    `trained` is 1 or 0. It is NaN without a value, or the files that would tell.
    """

    value: Floats
    source: Array
    trained: Floats


def composition_keys(counts: csr_array) -> Array:
    """Return a number for each row that is equal for equal, unreduced counts."""
    amounts = (counts.data + 0.0).round(_DECIMALS_OF_COUNTS).view(np.uint64)
    mixed = pd.util.hash_array(
        pd.util.hash_array(amounts) + counts.indices.astype("u8")
    )
    sums = np.concatenate([np.zeros(1, np.uint64), mixed.cumsum()])
    return np.diff(sums[counts.indptr]).view(np.int64)


def _as_index(keys: Array, table: pd.DataFrame) -> Index:
    order = keys.argsort()
    return {"key": keys[order]} | {
        str(name): column.to_numpy()
        if name in _NUMBERS
        else [
            text.replace("\n", " ")
            for text in column.astype(object).where(column.notna(), "")
        ]
        for name, column in table.iloc[order].items()
    }


def _index_formulas(endpoint: str, files: frozenset[str]) -> Index:
    from ._inorganic import _TABLES, _one_row_per_composition

    if not files.issuperset(INORGANIC_FILES[endpoint]):
        return {"key": np.empty(0, np.int64)}
    rows = _TABLES[endpoint](None).dropna(subset="value")
    rows["key"] = composition_keys(chem.Formulas(rows["formula"]).counts)
    if endpoint == "formation_enthalpy":  # Its names are mostly remarks.
        rows["name"] = rows["formula"]
    table = _one_row_per_composition(rows)
    keys = composition_keys(chem.Formulas(table["formula"]).counts)
    # A formula may stand for several polymorphs or isomers, so say which were measured.
    forms: dict[int, dict[str, float]] = defaultdict(dict)
    for key, name, value in zip(rows["key"], rows["name"], rows["value"], strict=True):
        forms[key].setdefault(name.strip(), value)
    names = [_listed(forms[key]) for key in keys.tolist()]
    table = table[["value"]].assign(source=table["source"] + ": " + names, trained=True)
    return _as_index(keys, table)


def _listed(forms: dict[str, float]) -> str:
    if len(forms) == 1:
        return next(iter(forms))
    return "median of " + "; ".join(f"{name}, {x:.4g}" for name, x in forms.items())


def _index_molecules(endpoint: str, files: frozenset[str]) -> Index:
    from ._organic import LEARNED_FORMS, as_bunch, is_learnable, read_organic

    readers = [one for one in READERS[endpoint] if files.issuperset(one.files)]
    if not readers:
        return {"key": np.empty(0, np.int64)}
    table = read_organic(endpoint, readers, None)
    table = as_bunch(table.assign(inchi_key=table.index), endpoint).frame
    trained = ~table["test"] & is_learnable(table["smiles"], LEARNED_FORMS)
    table = table.assign(value=table[endpoint], trained=trained, place=table.index)
    columns = [*_NUMBERS, "source", "inchi_key", "smiles", "name", "cas"]
    return _as_index(text_hashes(table["inchi_key"]), table[columns])


@cache
def recipe_of(endpoint: str, kind: str) -> Recipe:
    """Return how the index of one table is made."""
    if kind == "formula":
        build, files, name = _index_formulas, INORGANIC_FILES[endpoint], "inorganic"
    else:
        needed = (file for reader in READERS[endpoint] for file in reader.files)
        build, files, name = _index_molecules, tuple(needed), "organic"
    code = "_measured.py", *_CODE[kind]
    return Recipe(f"{name}_{endpoint}", partial(build, endpoint), files, code)


def index_tables(tables: Iterable[tuple[str, str]]) -> list[str]:
    """Index the tables of these endpoints and kinds; name the files that they lack."""
    indexes = (load_index(recipe_of(*table)) for table in tables)
    return sorted({name for index in indexes for name in index["missing"]})


def molecule_keys(structures: Any) -> Array:
    """Return numbers for each molecule as it is, and without its chiral centres."""
    column = chem.Molecules.of(structures)
    # A molecule that was read as a graph alone has lost its stereochemistry.
    keys = [
        chem.inchi_keys(cell if _has_stereo(str(cell)) else mol)
        for cell, mol in zip(column, column.molecules(), strict=True)
    ]
    return text_hashes(key for pair in keys for key in pair).reshape(-1, 2).T


def find_measured(endpoint: str, kind: str, keys: Array) -> Measured:
    """Look up rows by their `composition_keys` or `molecule_keys`."""
    index = load_index(recipe_of(endpoint, kind))
    exact, *looser = np.atleast_2d(keys)
    places = find_sorted(index["key"], exact)
    is_loose = places < 0
    # Many tables state no stereochemistry, which matters little but for melting.
    if looser and endpoint != "melting_point":
        places[is_loose] = find_sorted(index["key"], looser[0][is_loose])
    n, found = len(places), np.flatnonzero(places >= 0)
    result = Measured(np.full(n, np.nan), np.full(n, "", object), np.full(n, np.nan))
    if len(found):
        rows, notes = places[found], ("", " (stereoisomer not stated)")
        result.value[found] = index["value"][rows]
        result.source[found] = [
            index["source"][row] + notes[loose]
            for row, loose in zip(rows.tolist(), is_loose[found].tolist(), strict=True)
        ]
        if not index["missing"]:
            result.trained[found] = index["trained"][rows]
    return result
