"""The NBS tables of chemical thermodynamic properties."""

from pathlib import Path

import pandas as pd

from skqspr import chem

from ._common import fetch_source

_COLUMNS = {
    0: "formula",
    2: "name",
    4: "state",
    5: "mass",
    7: "enthalpy",
    10: "entropy",
}
# A formula that misses its printed molar mass by more was mistyped, as COI2 for CoI2.
_MASS_TOLERANCE = 0.01


def read_nbs(data_home: str | Path | None = None) -> pd.DataFrame:
    """Return the neutral substances, with their values at 25 °C and count of `atoms`.

    `state` is "cr", "l", "g" or "ai" (dissolved as ions). `enthalpy`, of formation, is
    in kJ/mol and `entropy` in J/mol/K.
    """
    table = pd.read_csv(
        fetch_source("nbs", data_home),
        skiprows=1,
        usecols=list(_COLUMNS),
        dtype=str,
        keep_default_na=False,
    ).set_axis(list(_COLUMNS.values()), axis=1)
    # A digit marks another form of one state, and a star a footnote.
    table = table.map(lambda cell: cell.rstrip("*"))
    table["state"] = table["state"].str.rstrip("0123456789")
    table = table[table["state"].isin(["cr", "l", "g", "ai"])]
    for name in "mass", "enthalpy", "entropy":
        table[name] = pd.to_numeric(table[name], errors="coerce")
    counts, _ = chem.count_atoms(table["formula"].tolist())
    masses = counts @ chem.element_properties()["mass"].to_numpy()
    is_right = (masses / table["mass"] - 1).abs() < _MASS_TOLERANCE
    return table.assign(atoms=counts.sum(axis=1))[is_right].reset_index(drop=True)
