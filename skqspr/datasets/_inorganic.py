"""The four tables of inorganic compounds, rebuilt from public sources."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from skqspr import chem
from skqspr._checks import check_choice
from skqspr.validation import compound_groups

from ._common import DATA, fetch_source, make_bunch

INORGANIC_ENDPOINTS = {
    "boiling_point": "°C",
    "melting_point": "°C",
    "solubility": "log10 mol/L",
    "pyrolysis_point": "°C",
}
# The tables are defined with IUPAC's 2005 weights, and these two have moved since.
_WEIGHTS_2005 = {"Zn": 65.409, "Mo": 95.94}


def _label(table: pd.DataFrame, source: str) -> pd.DataFrame:
    """Join our formulas to a source's rows, whose index is their key."""
    with (DATA / "formula_labels.csv").open(encoding="utf-8") as file:
        labels = pd.read_csv(file, dtype=str, keep_default_na=False, index_col="key")
    formulas = labels.loc[labels["source"] == source, "formula"]
    return table.rename(index=str).join(formulas, how="inner")


def _from_chemicals(column: str) -> pd.DataFrame:
    from chemicals import miscdata

    crc = miscdata.CRC_inorganic_data
    table = {"name": crc["Chemical"], "cas": crc.index, "value": crc[column] - 273.15}
    return _label(pd.DataFrame(table), "chemicals").assign(source="CRC")


def _handbook(data_home: str | Path | None) -> pd.DataFrame:
    with fetch_source("handbook", data_home).open(encoding="utf-8") as file:
        table = _label(pd.DataFrame(map(json.loads, file)), "handbook")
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
    """Load one of the four tables of Shin (2020), rebuilt from public sources.

    Parameters
    ----------
    endpoint : {"boiling_point", "melting_point", "solubility", "pyrolysis_point"}
        The first two need no network. The others download their sources once.
    data_home : path, default=None
        The folder for downloads; by default `$SKQSPR_DATA`, or else `~/skqspr_data`.
    return_X_y : bool, default=False
        Whether to return only `(data, target)`.

    Returns
    -------
    Bunch
        `data` (formulas), `target` (°C, or log10 mol/L), `frame`, `groups` and
        `DESCR`, which gives sources, licences and caveats. The rows are in a fixed
        shuffled order, with a salt and its hydrates together.

    Examples
    --------
    >>> formulas, celsius = load_inorganic("boiling_point", return_X_y=True)
    >>> len(formulas), celsius[formulas == "NaCl"].item()
    (534, 1465.0)
    """
    check_choice(endpoint, "endpoint", INORGANIC_ENDPOINTS)
    if endpoint == "solubility":
        table = _solubility(data_home)
    elif endpoint == "pyrolysis_point":
        table = _pyrolysis(data_home)
    else:
        table = _from_chemicals("Tb" if endpoint == "boiling_point" else "Tm")
    frame = _one_row_per_composition(table)
    return make_bunch(
        frame,
        data="formula",
        target="value",
        groups=compound_groups(frame["formula"], "formula"),
        description="inorganic.md",
        return_X_y=return_X_y,
    )
