"""The solvents of Pogliani and de Julián-Ortiz, and the models that they print."""

import json
from typing import Any

import pandas as pd
from sklearn.utils import Bunch

from skqspr import chem
from skqspr._checks import check_choice

from ._common import DATA, make_bunch

SOLVENT_PROPERTIES = {
    "Tb": ("boiling point", "K"),
    "eps": ("dielectric constant", ""),
    "d": ("density", "g/cm³"),
    "RI": ("refractive index", ""),
    "FP": ("flash point", "K"),
    "eta": ("viscosity", "cP"),
    "gamma": ("surface tension", "mN/m"),
    "UV": ("UV cutoff", "nm"),
    "mu": ("dipole moment", "D"),
    "MS": ("magnetic susceptibility", "−χ × 10⁶"),
    "El": ("eluotropic value", ""),
}


def load_solvents(target: str, *, return_X_y: bool = False) -> Any:
    """Load one of eleven properties of up to 63 solvents, offline.

    Parameters
    ----------
    target : str
        "Tb", "eps", "d", "RI", "FP", "eta", "gamma", "UV", "mu", "MS" or "El".
        `SOLVENT_PROPERTIES` gives the name and unit of each.
    return_X_y : bool, default=False
        Whether to return `(data, target)` alone.

    Returns
    -------
    Bunch
        `data` has `smiles`, the molar mass `M` and the ten other properties, with NaN
        where the paper has no value. `evaluation` marks the rows that the paper holds
        out. `frame` adds names. Also `target`, `groups` and `DESCR`.

    Examples
    --------
    >>> solvents = load_solvents("d")
    >>> len(solvents.target), int(solvents.evaluation.sum()), "d" in solvents.data
    (62, 17, False)
    """
    check_choice(target, "target", SOLVENT_PROPERTIES)
    frame = _read_table("solvents.csv").dropna(subset=target)
    held_out_for = frame["evaluation"].fillna("").str.split(";")
    frame = frame.assign(evaluation=[target in names for names in held_out_for])
    loaded = make_bunch(
        frame,
        data=["smiles", "M", *(name for name in SOLVENT_PROPERTIES if name != target)],
        target=target,
        groups=frame["smiles"].map(chem.molecule_key),
        description="solvents.md",
        return_X_y=return_X_y,
    )
    if not return_X_y:
        loaded.evaluation = loaded.frame["evaluation"].to_numpy()
    return loaded


def load_solvent_equations() -> Bunch:
    """Load the linear equations and network figures that the solvent paper prints.

    Returns
    -------
    Bunch
        `equations` is a list of dicts for equations 10 to 19, whose keys `fields`
        explains. `networks` is the same for the networks, with `network_notes`.
        `corrections` is a table of the four cells that `load_solvents` corrects.

    Examples
    --------
    >>> equation = load_solvent_equations().equations[6]
    >>> equation["eq"], equation["property"], equation["printed"]["r2"]
    (16, 'UV', 0.955)
    """
    linear, networks = (
        json.loads((DATA / f"solvent_{name}.json").read_bytes())
        for name in ("equations", "networks")
    )
    return Bunch(
        equations=linear["equations"],
        fields=linear["fields"],
        networks=networks["networks"],
        network_notes=networks["notes"],
        corrections=_read_table("solvent_corrections.csv"),
    )


def _read_table(name: str) -> pd.DataFrame:
    with (DATA / name).open("rb") as file:
        return pd.read_csv(file)
