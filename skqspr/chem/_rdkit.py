"""RDKit's 2-D descriptors, with the work that they share done once."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rdkit import Chem, rdBase
from rdkit.Chem import Descriptors, EState, rdMolDescriptors
from rdkit.Chem.EState import EState_VSA

from ._group_screen import may_occur, symbols_in
from ._identity import flat_smiles
from ._rdkit_names import (
    ESTATE,
    FRAGMENTS,
    MASSES,
    RDKIT_NAMES,
    SINGLES,
    SPECTRAL_NAMES,
    SURFACES,
)

_COLUMNS = {name: column for column, name in enumerate(RDKIT_NAMES + SPECTRAL_NAMES)}
_FRAGMENT_COLUMNS = [_COLUMNS[name] for name in FRAGMENTS]
_MOST_ATOMS_OR_RINGS = 500
# These take time as the cube of the atoms or as the square of the rings.
_COSTLY = re.compile("EState|BCUT|AvgIpc|BalabanJ|BertzCT|Spiro|Bridgehead")
# With only these in a SMILES, the valence form of a chi index is its plain form.
_LIGHT = frozenset("BCNOFbcno=#1")
_VALENCE_CHI = [f"Chi{order}v" for order in range(5)]
# One descriptor over several molecules in a row keeps the processor's caches warm.
_CHUNK = 32


def _estate_extremes(mol: Chem.Mol) -> tuple[float, ...]:
    states = EState.EStateIndices(mol).tolist()
    return max(map(abs, states)), max(states), min(map(abs, states)), min(states)


# A call goes by the name of its first column; some fill a whole family.
_CALLS: dict[str, Any] = dict(Descriptors.descList) | {
    ESTATE[0]: _estate_extremes,
    "PEOE_VSA1": rdMolDescriptors.PEOE_VSA_,
    "SMR_VSA1": rdMolDescriptors.SMR_VSA_,
    "SlogP_VSA1": rdMolDescriptors.SlogP_VSA_,
    "EState_VSA1": EState_VSA.EState_VSA_,
    "VSA_EState1": EState_VSA.VSA_EState_,
    "BCUT2D_MWHI": rdMolDescriptors.BCUT2D,
}
_WIDTHS = {f"{family}1": bins for family, bins in SURFACES.items()}
_WIDTHS |= {ESTATE[0]: len(ESTATE), "BCUT2D_MWHI": 8}


def rdkit_descriptors(
    molecules: Iterable[Chem.Mol], *, spectral: bool = False, allow_gaps: bool = False
) -> NDArray[np.float64]:
    """Return a row of `RDKIT_NAMES`, then `SPECTRAL_NAMES`, for each molecule.

    `skqspr.RDKitTransformer` states the rules. The molecules are sanitized in place.

    Examples
    --------
    >>> from skqspr.chem import read_molecule
    >>> rdkit_descriptors([read_molecule("CCO")])[0, :2].round(2).tolist()
    [46.07, 40.02]
    """
    blocks = [np.empty((0, len(_COLUMNS)))]
    waiting = iter(molecules)
    with rdBase.BlockLogs():
        while chunk := list(islice(waiting, _CHUNK)):
            blocks.append(_describe(chunk, spectral))
    width = len(_COLUMNS if spectral else RDKIT_NAMES)
    values = np.vstack(blocks)[:, :width]
    return np.where(np.isfinite(values), values, np.nan if allow_gaps else 0.0)


def _describe(chunk: list[Chem.Mol], spectral: bool) -> NDArray[np.float64]:
    values = np.full((len(chunk), len(_COLUMNS)), np.nan)
    values[:, _FRAGMENT_COLUMNS] = 0  # A group that is screened out is absent.
    work = defaultdict(list)
    light = []
    for row, written in zip(values, chunk, strict=True):
        row[: len(MASSES)] = [round(_CALLS[name](written), 9) for name in MASSES]
        # In one atom order, rounding cannot move a value across the edge of a bin.
        Chem.SanitizeMol(written, catchErrors=True)
        smiles = flat_smiles(written)
        mol = Chem.MolFromSmiles(smiles) or written
        symbols = symbols_in(smiles)
        size = max(mol.GetNumAtoms(), mol.GetRingInfo().NumRings())
        for name in _needed_calls(symbols, spectral, size > _MOST_ATOMS_OR_RINGS):
            work[name].append((row, mol))
        light.append(symbols <= _LIGHT)
    for name, rows in work.items():
        call, first = _CALLS[name], _COLUMNS[name]
        columns = slice(first, first + _WIDTHS[name]) if name in _WIDTHS else first
        for row, mol in rows:
            try:
                row[columns] = call(mol)
            except (ArithmeticError, IndexError, RuntimeError, ValueError):
                continue
    column = dict(zip(_COLUMNS, values.T, strict=True))
    for name in _VALENCE_CHI:
        column[name][light] = column[name.replace("v", "n")][light]
    column["Phi"][:] = column["Kappa1"] * column["Kappa2"] / column["HeavyAtomCount"]
    return values


@lru_cache(maxsize=4096)
def _needed_calls(symbols: frozenset[str], spectral: bool, is_large: bool) -> list[str]:
    """List the calls that a SMILES of these symbols needs, by their first column."""
    names = [ESTATE[0], *(f"{family}1" for family in SURFACES), *SINGLES]
    names += [name for name in FRAGMENTS if may_occur(name, symbols)]
    if spectral:
        names += ["BCUT2D_MWHI", "AvgIpc"]
    if symbols <= _LIGHT:
        names = [name for name in names if name not in _VALENCE_CHI]
    return [name for name in names if not (is_large and _COSTLY.search(name))]
