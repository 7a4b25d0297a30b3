"""Keeping copies of one compound in one fold."""

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.compose import ColumnTransformer
from sklearn.model_selection import GroupKFold, check_cv
from sklearn.pipeline import FeatureUnion, Pipeline

from skqspr import chem
from skqspr._checks import check_choice
from skqspr.chem._counts import as_mappings
from skqspr._errors import RowError, list_rows
from skqspr.descriptors import FormulaDescriptor, MoleculeDescriptor, as_column


def _formula_keys(rows: list[Any]) -> tuple[list[Any], dict[int, str]]:
    counts, reasons = chem.count_atoms(rows)
    keys = [
        chem.format_formula(dict(sorted(chem.without_water(row).items())))
        for row in as_mappings(counts)
    ]
    return keys, reasons


def _molecule_keys(rows: list[Any]) -> tuple[list[Any], dict[int, str]]:
    keys, reasons = [], {}
    for row, item in enumerate(rows):
        try:
            keys.append(chem.molecule_key(item))
        except chem.MoleculeError as error:
            reasons[row] = str(error)
    return keys, reasons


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
    keys, reasons = (_formula_keys if kind == "formula" else _molecule_keys)(rows)
    if reasons:
        labels = X.index if isinstance(X, pd.DataFrame | pd.Series) else None
        raise RowError(list_rows(reasons, len(rows), labels), reasons)
    return pd.factorize(np.array(keys, dtype=object))[0]


def _select(X: Any, columns: Any) -> Any:
    selector = ColumnTransformer([("cells", "passthrough", np.atleast_1d(columns))])
    return selector.fit_transform(X)


def structure_column(estimator: Any, X: Any) -> tuple[str, list[Any]] | None:
    """Return the kind and the cells of the structures that a model reads from `X`.

    Returns None unless the model starts with one of this package's descriptors, be
    it inside a `Pipeline`, `FeatureUnion`, `ColumnTransformer` or search.
    """
    if isinstance(estimator, FormulaDescriptor):
        return "formula", as_column(X)
    if isinstance(estimator, MoleculeDescriptor):
        return "smiles", as_column(X)
    if isinstance(estimator, ColumnTransformer):
        for _, step, columns in estimator.transformers:
            if found := structure_column(step, []):
                columns = columns(X) if callable(columns) else columns
                return found[0], as_column(_select(X, columns)) if len(X) else []
        return None
    if isinstance(estimator, Pipeline):
        parts = [step for _, step in estimator.steps if step != "passthrough"][:1]
    elif isinstance(estimator, FeatureUnion):
        parts = [step for _, step in estimator.transformer_list]
    else:
        names = "estimator", "regressor"
        parts = [getattr(estimator, name) for name in names if hasattr(estimator, name)]
    return next(filter(None, (structure_column(part, X) for part in parts)), None)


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
    used as scikit-learn would use it.
    """
    groups = np.asarray(groups)
    if isinstance(cv, Integral):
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
    return splits
