"""Published formulas and molecules in any number, and a seeded table of numbers."""

import os
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import pandas as pd


def _first(rows, n):
    return list(islice(cycle(rows), n))


def _readable(table, n):
    """Shuffle the distinct rows, and keep about as many as are needed."""
    from skqspr.chem import Formulas

    table = table.drop_duplicates("formula").sample(frac=1, random_state=0)
    table = table[: 2 * n + 10].reset_index(drop=True)
    return table.drop(list(Formulas(table["formula"]).reasons))


def _computed(*names):
    from skqspr.datasets._common import SOURCES, fetch_source

    paths = [fetch_source(name, None) for name in SOURCES if name.startswith(names)]
    return pd.concat(pd.read_csv(path, keep_default_na=False) for path in paths)


def band_gaps(n):
    """The Materials Project's formulas and band gaps, up to 78,000."""
    table = _readable(_computed("mp_gap"), n)[:n]
    return table["formula"].tolist(), table["target"].to_numpy()


def formulas(n):
    """The formulas of the Materials Project and OQMD. Past 190,000 rows they repeat."""
    return _first(_readable(_computed("mp_", "oqmd_formation"), n)["formula"], n)


def superconductors(n):
    """Formulas with decimals, from the folder that --folder names."""
    table = pd.read_csv(Path(os.environ["PUBLISHED_TABLES"], "superconductors.csv"))
    return _readable(table.rename(columns={"name": "formula"}), n)["formula"][
        :n
    ].tolist()


def _aqsoldb():
    from skqspr.datasets._common import fetch_source

    table = pd.read_csv(fetch_source("aqsoldb", None)).sample(frac=1, random_state=0)
    return table["SMILES"].str.strip(), table["Solubility"]


def _parsed(smiles):
    from rdkit import Chem, rdBase

    with rdBase.BlockLogs():
        return (mol := Chem.MolFromSmiles(smiles)) and mol.GetNumHeavyAtoms() > 0


def solubilities(n):
    """AqSolDB's molecules and values, up to 9,980."""
    rows = (row for row in zip(*_aqsoldb(), strict=True) if _parsed(row[0]))
    smiles, values = zip(*islice(rows, n), strict=True)
    return list(smiles), np.array(values)


def molecules(n):
    """AqSolDB's molecules. Past 9,980 rows they repeat, which no side makes use of."""
    return _first(solubilities(n)[0], n)


def table(n, width=118):
    """Numbers and a noisy, curved target, in the types that plain skorch needs."""
    rng = np.random.default_rng(n)
    X = rng.normal(size=(n, width)).astype(np.float32)
    y = np.sin(X[:, 0]) + X[:, 1] * X[:, 2] + X[:, 3:9].sum(axis=1) + rng.normal(size=n)
    return X, y.astype(np.float32)
