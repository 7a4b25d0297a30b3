"""The tables of inorganic compounds, rebuilt from public sources."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from skqspr import chem
from skqspr._checks import check_choice
from skqspr.validation import compound_groups

from ._common import DATA, fetch_source, make_bunch
from ._nbs import read_nbs

# The four of Shin (2020).
INORGANIC_ENDPOINTS = {
    "boiling_point": "°C",
    "melting_point": "°C",
    "solubility": "log10 mol/L",
    "pyrolysis_point": "°C",
}
# The tables are defined with IUPAC's 2005 weights, and these two have moved since.
_WEIGHTS_2005 = {"Zn": 65.409, "Mo": 95.94}
# Lighter than this, in g/cm³, is a gas.
_LEAST_DENSITY = 0.1


def _label(table: pd.DataFrame, source: str) -> pd.DataFrame:
    """Join our formulas to a source's rows, whose index is their key."""
    with (DATA / "formula_labels.csv").open(encoding="utf-8") as file:
        labels = pd.read_csv(file, dtype=str, keep_default_na=False, index_col="key")
    formulas = labels.loc[labels["source"] == source, "formula"]
    return table.rename(index=str).join(formulas, how="inner")


def _from_chemicals(column: str) -> pd.DataFrame:
    from chemicals import miscdata

    crc = miscdata.CRC_inorganic_data
    value = crc[column] / 1000 if column == "rho" else crc[column] - 273.15
    table = {"name": crc["Chemical"].str.strip(), "cas": crc.index, "value": value}
    return _label(pd.DataFrame(table), "chemicals").assign(source="CRC")


def _handbook(data_home: str | Path | None, more: bool = False) -> pd.DataFrame:
    """Return the rows with a formula, and if asked those outside the paper's scope."""
    with fetch_source("handbook", data_home).open(encoding="utf-8") as file:
        rows = pd.DataFrame(map(json.loads, file))
    table = _label(rows, "handbook")
    if more:
        # The handbook gives a hydrate the CAS number of its salt, so both must match.
        namesakes = _from_chemicals("Tm")[["name", "cas", "formula"]]
        others = rows.rename(index=str).drop(table.index).merge(namesakes)
        volatile = _label(rows, "handbook_volatile")
        table = pd.concat([table, others, volatile], ignore_index=True)
    # A starred number is that of the anhydrous compound.
    cas = table["cas"].fillna("")
    return table.assign(cas=cas.mask(cas.str.endswith("*"), ""), source="CRC")


def _decomposition(entry: dict[str, Any] | None) -> float:
    if entry and entry["decomposes"] and not entry["approx"]:
        return np.nan if entry["value"] is None else entry["value"]
    return np.nan


def _pyrolysis(data_home: str | Path | None) -> pd.DataFrame:
    table = _handbook(data_home)
    return table.assign(value=table[["mp", "bp"]].map(_decomposition).min(axis=1))


def _anhydrous_mass(formula: str) -> float:
    from chemicals.elements import periodic_table

    # Our labels end in their water of crystallization.
    salt = chem.parse_formula(formula.rpartition("(H2O)")[0] or formula)
    return sum(n * _WEIGHTS_2005.get(s, periodic_table[s].MW) for s, n in salt.items())


def _solubility(data_home: str | Path | None) -> pd.DataFrame:
    crc = _handbook(data_home).query("solubility_aq > 0")
    # Grams in 100 g of water, taken as 0.1 L.
    molarity = 10 * crc["solubility_aq"] / crc["formula"].map(_anhydrous_mass)
    aqsoldb = pd.read_csv(fetch_source("aqsoldb", data_home), index_col="ID")
    aqsoldb = aqsoldb.rename(columns={"Name": "name", "Solubility": "value"})
    return pd.concat(
        [
            crc.assign(value=np.log10(molarity)),
            _label(aqsoldb, "aqsoldb").assign(cas="", source="AqSolDB"),
        ]
    )


def _density(data_home: str | Path | None) -> pd.DataFrame:
    book = _handbook(data_home).eval("value = density")
    # The handbook gives gases in g/L, unmarked.
    is_gas = book["physical_form"].str.contains(r"\bgas\b", na=False)
    crc = _from_chemicals("rho")
    is_gas |= book["formula"].isin(crc.loc[crc["value"] < _LEAST_DENSITY, "formula"])
    return pd.concat([crc, book[~is_gas]]).query("value > @_LEAST_DENSITY")


def _formation_enthalpy(data_home: str | Path | None) -> pd.DataFrame:
    solids = read_nbs(data_home).query("state == 'cr'")
    return solids.assign(value=solids["enthalpy"], cas="", source="NBS")


def _melts(data_home: str | Path | None) -> pd.DataFrame:
    table = _handbook(data_home, more=True).dropna(subset="mp")
    return table.assign(value=[1.0 - entry["decomposes"] for entry in table["mp"]])


def _boils(data_home: str | Path | None) -> pd.DataFrame:
    table = _handbook(data_home, more=True)
    entries = table[["mp", "bp"]].map(lambda entry: entry or {})
    decomposes = entries.map(lambda entry: entry.get("decomposes", False)).any(axis=1)
    return table.assign(value=1.0 - decomposes)[decomposes | table["bp"].notna()]


_TABLES = {
    "boiling_point": lambda _: _from_chemicals("Tb"),
    "melting_point": lambda _: _from_chemicals("Tm"),
    "solubility": _solubility,
    "pyrolysis_point": _pyrolysis,
    "density": _density,
    "formation_enthalpy": _formation_enthalpy,
    "melts": _melts,
    "boils": _boils,
}


def _one_row_per_composition(table: pd.DataFrame) -> pd.DataFrame:
    table = table.dropna(subset="value").sort_values(["cas", "name"])
    counts, _ = chem.count_atoms(table["formula"].tolist())
    groups = table.groupby(np.array(list(map(str, chem.as_mappings(counts)))))
    merged = groups[["name", "cas", "formula", "value", "source"]].first()
    merged["value"] = groups["value"].median().round(3)
    merged["name"] = merged["name"].str.strip()
    return merged.sort_values("formula")


def load_inorganic(
    endpoint: str, *, data_home: str | Path | None = None, return_X_y: bool = False
) -> Any:
    """Load a table of inorganic compounds, rebuilt from public sources.

    Parameters
    ----------
    endpoint : str
        "boiling_point", "melting_point", "solubility" or "pyrolysis_point", the four
        of Shin (2020); "density"; "formation_enthalpy"; or "melts" or "boils", which
        are 1 where a compound does so and 0 where it decomposes first. The first two
        need no network. The others download their sources once.
    data_home : path, default=None
        The folder for downloads; by default `$SKQSPR_DATA`, or else `~/skqspr_data`.
    return_X_y : bool, default=False
        Whether to return only `(data, target)`.

    Returns
    -------
    Bunch
        `data` (formulas), `target`, `frame`, `groups` and `DESCR`, which gives units,
        sources, licences and caveats. The rows are in a fixed shuffled order, with a
        salt and its hydrates together.

    Examples
    --------
    >>> formulas, celsius = load_inorganic("boiling_point", return_X_y=True)
    >>> len(formulas), celsius[formulas == "NaCl"].item()
    (534, 1465.0)
    """
    check_choice(endpoint, "endpoint", _TABLES)
    frame = _one_row_per_composition(_TABLES[endpoint](data_home))
    if endpoint in ("melts", "boils"):
        frame = frame[frame["value"] != 0.5]  # Its forms disagree.
    return make_bunch(
        frame,
        data="formula",
        target="value",
        groups=compound_groups(frame["formula"], "formula"),
        description="inorganic.md",
        return_X_y=return_X_y,
    )
