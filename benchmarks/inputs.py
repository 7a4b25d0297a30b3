"""Published formulas in any number, and a seeded table of numbers."""

import os
from pathlib import Path

import numpy as np
import pandas as pd


def _readable(table):
    from skqspr.chem import Formulas

    table = table.drop_duplicates("formula").reset_index(drop=True)
    return table.drop(list(Formulas(table["formula"]).reasons))


def labelled_formulas(n):
    """The Materials Project's formulas and band gaps. Past 78,000 rows they repeat."""
    from skqspr.datasets._common import fetch_source

    table = pd.read_csv(fetch_source("mp_gap", None), keep_default_na=False)
    table = _readable(table.sample(min(2 * n + 10, len(table)), random_state=0))
    rows = table.iloc[np.arange(n) % len(table)]
    return rows["formula"].tolist(), rows["target"].to_numpy()


def formulas(n):
    return labelled_formulas(n)[0]


def superconductors(n):
    """Formulas with decimals, from the folder that --folder names."""
    path = Path(os.environ["PUBLISHED_TABLES"], "superconductors.csv")
    table = _readable(pd.read_csv(path).rename(columns={"name": "formula"}))
    return table["formula"].sample(n, random_state=0).tolist()


def table(n, width=118):
    """Numbers and a noisy, curved target, in the types that plain skorch needs."""
    rng = np.random.default_rng(n)
    X = rng.normal(size=(n, width)).astype(np.float32)
    y = np.sin(X[:, 0]) + X[:, 1] * X[:, 2] + X[:, 3:9].sum(axis=1) + rng.normal(size=n)
    return X, y.astype(np.float32)
