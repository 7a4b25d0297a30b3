"""Readers of the tables of organic properties, each in the unit of its endpoint.

A reader returns `smiles` and `value`, and where it can `id`, `cas`, `name` and `test`.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from math import log10
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from skqspr import chem

_KELVIN = 273.15
_ROOM = 25 + _KELVIN
_LOG_MMHG, _LOG_ATM = log10(101325 / 760), log10(101325)
# An equation in temperature is used up to this far outside the range of its fit.
_EXTRAPOLATION = 15
_HALOGEN_WORDS = {"chloro": "Cl", "bromo": "Br"}
_SDF_FIELD = re.compile(r"^> +<(.+)>.*\n(.*)", re.MULTILINE)


class Reader(NamedTuple):
    """One table. `read` is passed the paths of the pinned files that it needs."""

    source: str
    read: Callable[..., pd.DataFrame]
    files: tuple[str, ...] = ()


def _opera(field: str, shift: float, path: Path) -> pd.DataFrame:
    records = path.read_text(encoding="latin-1").split("$$$$")[:-1]
    table = pd.DataFrame([dict(_SDF_FIELD.findall(record)) for record in records])
    rows = {
        "id": table["dsstox_substance_id"],
        "cas": table["CAS"],
        "name": table["preferred_name"],
        "smiles": table["Canonical_QSARr"],
        "value": table[field].astype(float) + shift,
        # A file without this field is a test set as a whole.
        "test": table.get("Tr_1_Tst_0", "0") == "0",
    }
    return pd.DataFrame(rows).replace({"": None, "?": None})


def _pyrosage(path: Path, shift: float = 0) -> pd.DataFrame:
    table = pd.read_csv(path)
    return table[["smiles"]].assign(value=table["active"] + shift)


def _every_fourth(path: Path) -> pd.DataFrame:
    return _pyrosage(path).assign(test=lambda table: table.index % 4 == 3)


def _test_melting_points(path: Path) -> pd.DataFrame:
    """Bradley has the other rows too, but for salts that were given as their parent."""
    return _every_fourth(path).query("test")


def _corrected_log_kow(path: Path, corrections: Path) -> pd.DataFrame:
    table, errata = _every_fourth(path), pd.read_excel(corrections)
    errata = errata[errata["notation"].str.strip() != "doubling"]
    values = pd.to_numeric(errata["logP \ncorrected"], errors="coerce")
    right = dict(zip(errata["SMILES"].map(inchi_key).str[:14], values, strict=True))
    keys = table["smiles"].map(inchi_key).str[:14]
    table.loc[keys.isin(right) & ~table["test"], "value"] = keys.map(right)
    return table


def _bradley(path: Path) -> pd.DataFrame:
    table = pd.read_excel(path, dtype={"name": str}).query("donotuse.isna()")
    return table[["name", "smiles"]].assign(value=table["mpC"])


def _aqsoldb(path: Path) -> pd.DataFrame:
    names = {"ID": "id", "Name": "name", "SMILES": "smiles", "Solubility": "value"}
    return pd.read_csv(path, usecols=list(names)).rename(columns=names)


def _flash_points(path: Path) -> pd.DataFrame:
    table = pd.read_csv(path).query("source != 'le15'")  # That one mixes in estimates.
    values = table["flashpoint"] - _KELVIN
    return table[["smiles"]].assign(name=table["compound"], value=values)


def _handbook(column: str, factor: float = 1, shift: float = 0) -> pd.DataFrame:
    from chemicals.miscdata import CRC_organic_data as table

    if column == "Tb":  # Some are melting points, or hold at a reduced pressure.
        table = table[~(table["Tb"] < table["Tm"] + 5)]
    return _with_structures(table[column] * factor + shift, table["Name"])


def _permittivities() -> pd.DataFrame:
    from chemicals.permittivity import permittivity_data_CRC as table

    near_room = table[(table["T"] - _ROOM).abs() <= 25.5]
    return _with_structures(near_room["Permittivity"], table["Chemical"])


def _dipoles(name: str) -> pd.DataFrame:
    from chemicals import dipole

    table = getattr(dipole, f"dipole_data_{name}")
    values = table["dipole_moment"]
    # More decimals than any measurement has mark a computed value.
    return _with_structures(values[values == values.round(3)], table["Chemical"])


def _jasper() -> pd.DataFrame:
    from chemicals.interface import sigma_data_Jasper_Lange

    table = _fitted_near_room(sigma_data_Jasper_Lange)
    return _with_structures(table["a"] - 25 * table["b"], table["Name"])


def _vdi() -> pd.DataFrame:
    from chemicals.dippr import EQ106
    from chemicals.interface import sigma_data_VDI_PPDS_11 as table

    table = _fitted_near_room(table.assign(Tmin=table["Tm"], Tmax=0.6 * table["Tc"]))
    terms = table[["Tc", "A", "B", "C", "D", "E"]]
    values = terms.apply(lambda row: 1000 * EQ106(_ROOM, *row), axis=1)
    return _with_structures(values, table["Chemical"])


def _viswanath(n_terms: int) -> pd.DataFrame:
    from chemicals import viscosity

    table = _fitted_near_room(getattr(viscosity, f"mu_data_VN{n_terms}"))
    if n_terms == 2:
        values = table["A"] + table["B"] / _ROOM + 3
    else:
        values = table["A"] + table["B"] / (table["C"] - _ROOM)
    # Some coefficients are misprinted, so Perry's table is preferred.
    others = values[~values.index.isin(_perry()["cas"])]
    return _with_structures(others, table["Name"])


def _perry() -> pd.DataFrame:
    from chemicals.dippr import EQ101
    from chemicals.viscosity import mu_data_Perrys_8E_2_313

    table = _fitted_near_room(mu_data_Perrys_8E_2_313)
    terms = table[["C1", "C2", "C3", "C4", "C5"]]
    values = terms.apply(lambda row: log10(EQ101(_ROOM, *row)) + 3, axis=1)
    return _with_structures(values, table["Chemical"])


def _fitted_near_room(table: pd.DataFrame) -> pd.DataFrame:
    too_far = (table["Tmin"] - _ROOM).combine(_ROOM - table["Tmax"], max)
    return table[~(too_far > _EXTRAPOLATION)]


@cache
def _structures() -> Any:
    from chemicals.identifiers import ChemicalMetadataDB

    return ChemicalMetadataDB()


def _with_structures(values: pd.Series, names: pd.Series) -> pd.DataFrame:
    """Look up the structures of values that are indexed by CAS number."""
    rows, named = [], names.str.strip().to_dict()
    for cas, value in values.dropna().items():
        entry = _structures().search_CAS(cas)
        if entry and _is_sound(entry.smiles, named[cas]):
            rows.append((cas, named[cas], entry.smiles, value))
    return pd.DataFrame(rows, columns=["cas", "name", "smiles", "value"])


def _is_sound(smiles: str, name: str) -> bool:
    """Catch structures that came apart, lost a hydrogen or are of another compound."""
    from rdkit import Chem
    from rdkit.Chem.Descriptors import NumRadicalElectrons

    named = [symbol for word, symbol in _HALOGEN_WORDS.items() if word in name.lower()]
    if "." in smiles or not all(symbol in smiles for symbol in named):
        return False
    if "[" not in smiles:
        return True
    with suppress(chem.MoleculeError):
        mol = chem.read_molecule(smiles)
        return not (Chem.GetFormalCharge(mol) or NumRadicalElectrons(mol))
    return False


@cache
def inchi_key(smiles: str) -> str | None:
    """Return the InChIKey, or None for a SMILES that has none or cannot be read."""
    from rdkit import Chem, rdBase

    with suppress(chem.MoleculeError), rdBase.BlockLogs():
        return Chem.MolToInchiKey(chem.read_molecule(smiles)) or None
    return None


def _from_opera(file: str, field: str, shift: float = 0) -> Reader:
    return Reader("OPERA", partial(_opera, field, shift), (file,))


# Where sources differ on a name or a structure, the first one gives it.
READERS = {
    "melting_point": [
        Reader("CRC", partial(_handbook, "Tm", shift=-_KELVIN)),
        Reader("Bradley", _bradley, ("bradley",)),
        Reader("pyrosage", _test_melting_points, ("pyrosage_melting",)),
    ],
    "boiling_point": [
        Reader("CRC", partial(_handbook, "Tb", shift=-_KELVIN)),
        _from_opera("opera_boiling", "BP"),
        Reader("pyrosage", _pyrosage, ("pyrosage_boiling",)),
    ],
    "solubility": [
        Reader("AqSolDB", _aqsoldb, ("aqsoldb",)),
        _from_opera("opera_solubility", "LogMolar"),
        Reader("pyrosage", _pyrosage, ("pyrosage_solubility",)),
    ],
    "density": [Reader("CRC", partial(_handbook, "rho", 0.001))],
    "log_kow": [Reader("pyrosage", _corrected_log_kow, ("pyrosage_kow", "ulrich"))],
    "log_koa": [_from_opera("opera_koa", "LogKOA")],
    "log_koc": [_from_opera("opera_koc", "LogKOC")],
    "vapour_pressure": [
        _from_opera("opera_vapour", "LogVP", _LOG_MMHG),
        Reader("pyrosage", partial(_pyrosage, shift=_LOG_MMHG), ("pyrosage_vapour",)),
    ],
    "henry_constant": [_from_opera("opera_henry", "LogHL", _LOG_ATM)],
    "flash_point": [Reader("Sun", _flash_points, ("flash_points",))],
    "refractive_index": [Reader("CRC", partial(_handbook, "RI"))],
    "dielectric_constant": [Reader("CRC", _permittivities)],
    "dipole_moment": [
        Reader("CCCBDB", partial(_dipoles, "CCDB")),
        Reader("Poling", partial(_dipoles, "Poling")),
        Reader("Muller", partial(_dipoles, "Muller")),
    ],
    "surface_tension": [Reader("Jasper", _jasper), Reader("VDI", _vdi)],
    "viscosity": [
        Reader("Perry", _perry),
        Reader("Viswanath", partial(_viswanath, 3)),
        Reader("Viswanath", partial(_viswanath, 2)),
    ],
}
