"""Properties of organic compounds, with their SMILES."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from skqspr import chem
from skqspr._checks import check_choice

from ._common import fetch_source, make_bunch

# The handbook's column, and the factor and offset from its SI unit to ours.
_HANDBOOK = {
    "boiling_point": ("Tb", 1, -273.15),
    "density": ("rho", 0.001, 0),
    "refractive_index": ("RI", 1, 0),
}
_HALOGEN_WORDS = {"chloro": "Cl", "bromo": "Br"}


def load_organic(
    endpoint: str, *, data_home: str | Path | None = None, return_X_y: bool = False
) -> Any:
    """Load a property of several thousand organic compounds.

    Parameters
    ----------
    endpoint : {"boiling_point", "density", "refractive_index", "solubility"}
        In °C, g/cm³, no unit and log10 mol/L. The first three come offline from the
        `chemicals` package; solubility is AqSolDB, downloaded once.
    data_home : str or Path, optional
        The folder for that download: by default `$SKQSPR_DATA` or `~/skqspr_data`.
    return_X_y : bool, default=False
        Whether to return `(data, target)` alone.

    Returns
    -------
    Bunch
        `data` is a Series of SMILES and `frame` adds names and identifiers. Also
        `target`, `groups` and `DESCR`, which gives sources and caveats.

    Examples
    --------
    >>> table = load_organic("refractive_index").frame.set_index("name")
    >>> round(float(table.loc["Ethanol", "refractive_index"]), 2)
    1.36
    """
    check_choice(endpoint, "endpoint", [*_HANDBOOK, "solubility"])
    if endpoint == "solubility":
        names = {"ID": "id", "Name": "name", "SMILES": "smiles", "Solubility": endpoint}
        frame = pd.read_csv(fetch_source("aqsoldb", data_home), usecols=list(names))
        frame, description = frame.rename(columns=names), "organic_solubility.md"
    else:
        frame, description = _handbook_table(endpoint), "organic_handbook.md"
    keys = frame["smiles"].map(_key_if_readable).dropna()
    return make_bunch(
        frame.loc[keys.index],
        data="smiles",
        target=endpoint,
        groups=keys,
        description=description,
        return_X_y=return_X_y,
    )


def _key_if_readable(smiles: str) -> str | None:
    with suppress(chem.MoleculeError):
        return chem.molecule_key(smiles)
    return None


def _handbook_table(endpoint: str) -> pd.DataFrame:
    from chemicals import identifiers, miscdata

    column, factor, offset = _HANDBOOK[endpoint]
    table = miscdata.CRC_organic_data.dropna(subset=column)
    values = (table[column] * factor + offset).round(5)
    structures = identifiers.ChemicalMetadataDB()
    rows = [
        (cas, name, entry.smiles, value)
        for cas, name, value in zip(table.index, table["Name"], values, strict=True)
        if (entry := structures.search_CAS(cas)) and _is_sound(entry.smiles, name)
    ]
    return pd.DataFrame(rows, columns=["cas", "name", "smiles", endpoint])


def _is_sound(smiles: str, name: str) -> bool:
    """Catch structures that came apart, lost a hydrogen or are of another compound."""
    from rdkit import Chem
    from rdkit.Chem.Descriptors import NumRadicalElectrons

    named = [symbol for word, symbol in _HALOGEN_WORDS.items() if word in name.lower()]
    if "." in smiles or not all(symbol in smiles for symbol in named):
        return False
    with suppress(chem.MoleculeError):
        mol = chem.read_molecule(smiles)
        return not (Chem.GetFormalCharge(mol) or NumRadicalElectrons(mol))
    return False
