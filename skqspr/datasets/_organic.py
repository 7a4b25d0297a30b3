"""Properties of organic compounds: merging their sources, and the test rows."""

import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from skqspr import chem
from skqspr._checks import check_choice
from skqspr._types import Array

from ._common import fetch_source, make_bunch, source_path
from ._organic_sources import READERS, Reader, inchi_key

ORGANIC_ENDPOINTS = tuple(READERS)
# These load from their first source alone, unless the other files are at hand.
_FILES_ARE_OPTIONAL = ("boiling_point", "solubility")
# Where no source marks test rows, a hash picks a fifth: of the rows as published for
# these endpoints, and of the cleaned rows for the rest.
_HASHED_AS_PUBLISHED = ("flash_point", "density", "refractive_index")
_HASHED = ("dielectric_constant", "dipole_moment", "surface_tension", "viscosity")
_MOST_ATOMS = 100
# The shipped models learn from ions too, but from too few to vouch for any.
LEARNED_FORMS = "", "an ion"
_IDENTIFIERS = ["id", "cas", "name"]


class _Limits(NamedTuple):
    """The plausible range, and how far a value may lie from its compound's median."""

    low: float
    high: float
    scatter: float


_LIMITS = {
    "melting_point": _Limits(-220, 520, 10),
    "boiling_point": _Limits(-200, 620, 10),
    "solubility": _Limits(-14, 2.2, 0.7),
    "density": _Limits(0.4, 5, 0.05),
    "log_kow": _Limits(-6, 12, 0.5),
    "log_koa": _Limits(-2, 16, 0.5),
    "log_koc": _Limits(-1, 8, 0.5),
    "vapour_pressure": _Limits(-14, 8, 0.7),
    "henry_constant": _Limits(-12, 8, 0.7),
    "flash_point": _Limits(-150, 400, 10),
    "refractive_index": _Limits(1.15, 1.85, 0.01),
    "dielectric_constant": _Limits(1, 200, 2),
    "dipole_moment": _Limits(0, 7, 0.3),
    "surface_tension": _Limits(5, 75, 2),
    "viscosity": _Limits(-1.2, 4, 0.1),
}


def load_organic(
    endpoint: str,
    *,
    data_home: str | Path | None = None,
    return_X_y: bool = False,
    download: bool = False,
) -> Any:
    """Load a measured property of organic compounds, a row for each compound.

    Parameters
    ----------
    endpoint : str
        One of `ORGANIC_ENDPOINTS`. docs/data.md gives their units and sources.
    data_home : str or Path, optional
        The folder for downloads: by default `$SKQSPR_DATA` or `~/skqspr_data`.
    return_X_y : bool, default=False
        Whether to return `(data, target)` alone.
    download : bool, default=False
        Boiling points load offline, and solubilities from AqSolDB alone, unless their
        other sources are in that folder. True downloads these, with the test rows.
        The other endpoints always download what they need.

    Returns
    -------
    Bunch
        `data` is a Series of SMILES, and `frame` adds identifiers and sources. `test`
        marks the rows that no shipped model has learned from. Also `target`, `groups`
        and `DESCR`, which gives sources, licences and the rules for cleaning.

    Examples
    --------
    >>> table = load_organic("viscosity").frame.set_index("name")
    >>> round(10 ** float(table.loc["Ethanol", "viscosity"]), 1)
    1.1
    """
    check_choice(endpoint, "endpoint", ORGANIC_ENDPOINTS)
    readers = READERS[endpoint]
    if endpoint in _FILES_ARE_OPTIONAL and not download:
        extra = [name for reader in readers[1:] for name in reader.files]
        if not all(source_path(name, data_home).exists() for name in extra):
            readers = readers[:1]
    return as_bunch(read_organic(endpoint, readers, data_home), endpoint, return_X_y)


def as_bunch(frame: pd.DataFrame, endpoint: str, return_X_y: bool = False) -> Any:
    """Put a table of `read_organic` in the loader's order, and wrap it up."""
    result = make_bunch(
        frame,
        data="smiles",
        target=endpoint,
        groups=list(map(_group, frame["smiles"], frame["key"])),
        description="organic.md",
        return_X_y=return_X_y,
    )
    if not return_X_y:
        result.test = result.frame["test"].to_numpy()
    return result


def read_organic(
    endpoint: str, readers: list[Reader], data_home: str | Path | None
) -> pd.DataFrame:
    """Merge some of an endpoint's sources into a table indexed by InChIKey."""
    tables = [
        read(*(fetch_source(name, data_home) for name in files)).assign(source=source)
        for source, read, files in readers
    ]
    rows = _identified(pd.concat(tables, ignore_index=True))
    if endpoint in _HASHED:
        rows = _cleaned(rows, endpoint).dropna(subset="value")
    if endpoint in _HASHED + _HASHED_AS_PUBLISHED:
        rows["test"] = [zlib.crc32(key.encode()) % 5 == 0 for key in rows["key"]]
    return _merged(_cleaned(rows, endpoint)).rename(columns={"value": endpoint})


def _identified(rows: pd.DataFrame) -> pd.DataFrame:
    """Add the InChIKey as `compound`, and its first block as `key`."""
    rows = rows.reindex(columns=[*_IDENTIFIERS, "smiles", "value", "source", "test"])
    rows = rows.dropna(subset=["smiles", "value"])
    rows = rows.assign(compound=rows["smiles"].map(inchi_key)).dropna(subset="compound")
    return rows.assign(key=rows["compound"].str[:14], test=rows["test"].eq(True))


def _cleaned(rows: pd.DataFrame, endpoint: str) -> pd.DataFrame:
    """Blank the values that break a rule. Test rows stay as they were published."""
    test = rows["test"] & rows["smiles"].isin(
        filter(_may_be_tested, rows["smiles"][rows["test"]])
    )
    # The stereoisomers of a test compound are one row, with the test set's value.
    first = rows[test].groupby("key")["compound"].first()
    compounds = rows["compound"].mask(test, rows["key"].map(first.to_dict()))
    low, high, scatter = _LIMITS[endpoint]
    values = rows["value"].where(~rows["key"].isin(first.index))
    values = values.where(values.between(low, high))
    if endpoint == "boiling_point":
        values = values.mask(values < rows["smiles"].map(_lowest_boiling_point))
    medians = values.groupby(compounds).transform("median")
    values = values.where((values - medians).abs() <= scatter).mask(test, rows["value"])
    return rows.assign(compound=compounds, value=values, test=test)


def _merged(rows: pd.DataFrame) -> pd.DataFrame:
    """Give each compound the median of its values, and the names of any source."""
    kept = rows.dropna(subset="value").groupby("compound", sort=False)
    frame = kept.agg(
        smiles=("smiles", "first"),
        key=("key", "first"),
        value=("value", "median"),
        source=("source", lambda names: "; ".join(dict.fromkeys(names))),
        test=("test", "first"),
    )
    names = rows.groupby("compound")[_IDENTIFIERS].first()
    return names.join(frame, how="right").round({"value": 5})


def _group(smiles: str, key: str) -> str:
    """Put a hydrate with its parent."""
    parts = smiles.split(".")
    dry = ".".join(part for part in parts if part != "O")
    return (inchi_key(dry) or key)[:14] if "O" in parts else key


def is_learnable(
    smiles: Iterable[str], forms: Sequence[str] = ("",), most_atoms: int = _MOST_ATOMS
) -> Array:
    """Mark the carbon compounds of a usual size; by default, single neutral ones."""
    column = chem.Molecules(smiles)
    counts = column.counts.toarray()
    is_usual = counts[:, 1:].sum(axis=1) <= most_atoms
    has_carbon = counts[:, chem.SYMBOLS.index("C")] > 0
    return is_usual & has_carbon & np.isin(column.forms, forms)


def _may_be_tested(smiles: str) -> bool:
    counts = chem.molecule_counts(smiles)
    size = sum(counts.values()) - counts.get("H", 0)
    return "C" in counts and "." not in smiles and size <= _MOST_ATOMS


def _lowest_boiling_point(smiles: str) -> float:
    """Return the °C below which a value cannot have been measured at 1 atm.

    That is a share of the boiling point of the n-alkane with as many atoms, by the
    equation of Kreglewski and Zwolinski (1961). Fluorine is not counted.
    """
    counts = chem.molecule_counts(smiles)
    size = sum(count for symbol, count in counts.items() if symbol not in ("H", "F"))
    alkane = 1078 - 10 ** (3.03191 - 0.0499901 * size ** (2 / 3))
    is_volatile = size < 4 or not counts.keys().isdisjoint({"B", "F", "Si"})
    return (0.65 if is_volatile else 0.84) * alkane - 273.15
