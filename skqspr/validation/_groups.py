"""Keeping copies of one compound in one fold."""

import warnings
from collections.abc import Iterable, Iterator
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.base import clone
from sklearn.model_selection import GroupKFold

from skqspr import chem
from skqspr._checks import check_choice
from skqspr._errors import RowError
from skqspr._inputs import KINDS, Inputs, guess_kind, read_structures
from skqspr._splits import called_folds, without_copies
from skqspr._types import Array, Integers
from skqspr._walk import anatomy, learns_nothing

Splits = list[tuple[Integers, Integers]]

ONLY_COPIES = "Nearly every training row of a fold has a copy among its held-out rows."
_MAJOR_SHARE = 0.05
# Fewer different texts may be categories that happen to read as formulas, as Y and N.
_FEWEST_STRUCTURES = 20


def as_labels(keys: Any) -> Integers:
    """Number the different keys in order of appearance. A table's row is a key."""
    if getattr(keys, "ndim", 1) == 2 or hasattr(keys, "columns"):
        keys = zip(*map(as_labels, np.asarray(keys, dtype=object).T), strict=True)
    return pd.factorize(pd.Series(list(keys), dtype=object), use_na_sentinel=False)[0]


def _readable(X: Any, kind: str) -> chem.Structures:
    column = read_structures(X, kind)
    RowError.check(column.reasons, X)
    return column


def _compositions(X: Any) -> Iterator[tuple[list[str], Array]]:
    """Yield each formula's elements and their shares, without its water."""
    for counts in chem.as_mappings(_readable(X, "formula").counts):
        dry = chem.without_water(counts)
        # In single precision, the rounding of 0.8 / (0.8 + 0.2) is gone.
        yield list(dry), (np.array(list(dry.values())) / sum(dry.values())).astype("f4")


def compound_groups(X: Any, kind: str) -> Integers:
    """Label the rows that are one compound, for `GroupKFold`.

    Parameters
    ----------
    X : list, Series or one-column table
    kind : {"formula", "smiles"}
        Formulas are one compound if their elements' shares agree once all the H2O that
        they allow is taken out. SMILES are if they give the same molecule.

    Examples
    --------
    >>> formulas = ["CaSO4", "Fe80B20", "2CaSO4·H2O", "Fe0.8B0.2", "H2O"]
    >>> compound_groups(formulas, "formula").tolist()
    [0, 1, 0, 1, 2]
    """
    check_choice(kind, "kind", KINDS)
    if kind == "formula":
        return as_labels(
            (*names, shares.tobytes()) for names, shares in _compositions(X)
        )
    return as_labels(map(chem.molecule_key, _readable(X, kind)))


def system_groups(X: Any) -> Integers:
    """Label the formulas that have the same major elements, for `GroupKFold`.

    An element is major if it makes up 5% of the atoms or more, without any water.

    Examples
    --------
    >>> system_groups(["Bi2Te3", "BiTe", "Bi2Te2.95Se0.05", "Bi2Te2Se"]).tolist()
    [0, 0, 0, 1]
    """
    return as_labels(
        tuple(compress(names, shares >= min(np.float32(_MAJOR_SHARE), shares.max())))
        for names, shares in _compositions(X)
    )


def scaffold_groups(X: Any) -> Integers:
    """Label the molecules that have the same ring scaffold, for `GroupKFold`.

    The scaffold is Bemis and Murcko's: the rings and the chains between them. A
    molecule without rings has none to share, and is grouped only with its own copies.

    Examples
    --------
    >>> scaffold_groups(["Cc1ccccc1", "Oc1ccccc1", "c1ccncc1", "CCO", "CCN"]).tolist()
    [0, 0, 1, 2, 3]
    """
    scaffolds = map(chem.scaffold_key, column := _readable(X, "smiles"))
    compounds = compound_groups(column, "smiles")
    keys = (key or n for key, n in zip(scaffolds, compounds, strict=True))
    return join_groups(compounds, as_labels(keys))  # Tautomers differ in scaffold.


def same_compounds(columns: Iterable[chem.Structures]) -> Integers:
    """Label the rows that hold the same compound in each column."""
    return as_labels(zip(*(compound_groups(c, c.kind) for c in columns), strict=True))


def count_shared(training: Inputs, test: Inputs) -> int | None:
    """Count the test rows whose compounds are those of a training row."""
    if not training.structures:
        return None
    pairs = zip(training.structures.values(), test.structures.values(), strict=True)
    labels = same_compounds(type(a)([*a, *b]) for a, b in pairs)
    known, new = np.split(labels, [len(training)])
    return int(np.isin(new, known).sum())


def _unclaimed(inputs: Inputs) -> Iterator[chem.Structures]:
    """Yield the columns of structures that go to a step which is no descriptor."""
    table = pd.DataFrame() if inputs.others is None else inputs.others
    for _, cells in table.select_dtypes(exclude=["number", "bool"]).items():
        if len(set(map(str, cells))) >= _FEWEST_STRUCTURES and (k := guess_kind(cells)):
            yield read_structures(cells, k)


def _equal_rows(X: Any) -> Integers:
    rows = pd.DataFrame(X).to_numpy()
    if rows.dtype == object:
        return as_labels(map(str, rows.tolist()))
    return as_labels(row.tobytes() for row in rows + 0)  # Adding 0 makes -0.0 plain.


def join_groups(first: Integers, second: Integers) -> Integers:
    """Put rows together that either labelling puts together."""
    size = 2 * len(first)
    links = coo_array((np.ones(len(first)), (first, len(first) + second)), (size, size))
    return as_labels(connected_components(links, directed=False)[1][first])


def default_groups(model: Any, inputs: Inputs, described: Any = None) -> Integers:
    """Group the rows that hold the same compounds, or that look the same to a model.

    `described` is the output of its first step, if that has been computed.
    """
    steps = anatomy(model, fitted=False).steps
    if described is None and steps and learns_nothing(steps[0]):
        described = clone(steps[0]).fit_transform(inputs.X)
    columns = [*inputs.structures.values()] or [*_unclaimed(inputs)]
    groups = same_compounds(columns) if columns else _equal_rows(inputs.X)
    if described is None or not inputs.structures:
        return groups
    described = described.toarray() if hasattr(described, "toarray") else described
    with np.errstate(over="ignore"):  # Single precision forgives a different rounding.
        return join_groups(groups, _equal_rows(described.astype(np.float32)))


def out_of_fold_splits(
    cv: Any,
    groups: ArrayLike,
    random_state: Any = None,
    y: ArrayLike | None = None,
    X: Any = None,
) -> Splits:
    """Return (train, test) rows that hold out every row once.

    A whole number gives that many shuffled folds of whole groups. Any other `cv` is
    called as scikit-learn calls it, but no fold trains on a group that it holds out.
    """
    labels: Array = np.asarray(groups)
    if isinstance(cv, int | np.integer):
        if (n_groups := len(np.unique(labels))) < cv:
            raise ValueError(
                f"{cv}-fold cross-validation needs at least {cv} different compounds "
                f"or groups, and there are {n_groups} (n_samples={len(labels)})."
            )
        cv = GroupKFold(cv, shuffle=True, random_state=random_state)
    folds = called_folds(cv, labels if X is None else X, y, labels)
    splits, rows = without_copies(folds, labels), np.arange(len(labels))
    if not np.array_equal(np.sort(np.concatenate([b for _, b in splits])), rows):
        raise ValueError("cv must hold out every row exactly once, as KFold does.")
    if min(len(train) for train, _ in splits) >= 2:
        return splits
    if hasattr(cv, "split"):
        raise ValueError(f"{ONLY_COPIES} Use a whole number or GroupKFold as cv.")
    warnings.warn(f"{ONLY_COPIES} Whole groups are dealt out instead.", stacklevel=3)
    return out_of_fold_splits(len(splits), labels, random_state)


def groups_and_splits(
    X: Array, groups: ArrayLike | None, cv: Any, random_state: Any
) -> tuple[Integers, Splits]:
    """Settle the folds of a part that is fitted alone. Equal rows are one group."""
    labels = _equal_rows(X) if groups is None else as_labels(groups)
    return labels, out_of_fold_splits(cv, labels, random_state, X=X)
