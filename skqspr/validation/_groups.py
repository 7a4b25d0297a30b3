"""Keeping copies of one compound in one fold."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.model_selection import GroupKFold, check_cv

from skqspr import chem
from skqspr._checks import check_choice
from skqspr._errors import RowError
from skqspr.descriptors import as_column

from ._inputs import read_each_molecule, structure_column


def _formula_keys(rows: list[Any]) -> list[str]:
    counts, reasons = chem.count_atoms(rows)
    RowError.check(reasons, rows)
    return [
        chem.format_formula(dict(sorted(chem.without_water(row).items())))
        for row in chem.as_mappings(counts)
    ]


def compound_groups(X: Any, kind: str) -> NDArray[np.intp]:
    """Label the rows that are one compound, for `GroupKFold`.

    Parameters
    ----------
    X : list, Series or one-column table
    kind : {"formula", "smiles"}
        Formulas are one compound if their counts agree once all the H2O that they
        allow is taken out. SMILES are if they give the same molecule.

    Examples
    --------
    >>> compound_groups(["CuSO4", "NaCl", "CuSO4·5H2O", "H2O"], "formula").tolist()
    [0, 1, 0, 2]
    """
    check_choice(kind, "kind", ["formula", "smiles"])
    rows = as_column(X)
    try:
        if kind == "formula":
            keys = _formula_keys(rows)
        else:
            keys = read_each_molecule(chem.molecule_key, rows)
    except RowError as error:
        raise RowError.about(error.reasons, X) from None  # With the labels of X.
    return pd.factorize(np.array(keys, dtype=object))[0]


def default_groups(estimator: Any, X: Any) -> NDArray[np.intp]:
    """Group rows by compound if the model reads structures, or else by equality."""
    if found := structure_column(estimator, X):
        return compound_groups(found[1], found[0])
    hashes = pd.util.hash_pandas_object(pd.DataFrame(X), index=False)
    return pd.factorize(hashes)[0]


def out_of_fold_splits(
    cv: Any, groups: ArrayLike, random_state: Any = None, y: ArrayLike | None = None
) -> list[tuple[NDArray[np.intp], NDArray[np.intp]]]:
    """Return (train, test) rows that hold out every row once.

    A whole number gives that many shuffled folds of whole groups. Any other `cv` is
    used as scikit-learn would use it, but no fold trains on a group that it holds out.
    """
    groups = np.asarray(groups)
    if isinstance(cv, int | np.integer):
        if (n_groups := len(np.unique(groups))) < cv:
            raise ValueError(
                f"{cv}-fold cross-validation needs at least {cv} different compounds "
                f"or groups, and there are {n_groups} (n_samples={len(groups)})."
            )
        cv = GroupKFold(cv, shuffle=True, random_state=random_state)
    splitter = check_cv(cv)
    wants_groups = splitter.get_metadata_routing().consumes("split", ["groups"])
    splits = list(splitter.split(groups, y, groups if wants_groups else None))
    held_out = np.sort(np.concatenate([test for _, test in splits]))
    if not np.array_equal(held_out, np.arange(len(groups))):
        raise ValueError("cv must hold out every row exactly once, as KFold does.")
    splits = [(a[~np.isin(groups[a], groups[b])], b) for a, b in splits]
    if min(len(train) for train, _ in splits) < 2:
        raise ValueError(
            "Nearly every training row of a fold has a copy among its held-out rows. "
            "Use a whole number or GroupKFold as cv."
        )
    return splits
