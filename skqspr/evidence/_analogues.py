"""The training compounds that are most like a new one."""

from collections.abc import Callable
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.utils import check_scalar, gen_batches

from skqspr import chem
from skqspr._inputs import Inputs
from skqspr._rows import as_categories, as_numbers
from skqspr._scaling import mean_and_scale, standardize
from skqspr._types import Floats
from skqspr.descriptors import CompositionTransformer

from ._training import LABELS, Table, Training, read_rows, training_of

# From some rows to their similarity to each training row.
Likeness = Callable[[Any], Floats]

_PAIRS_AT_ONCE = 2_000_000
_RADIUS = 2
# How much of two formulas' similarity is their share of atoms in common.
_WEIGHT_OF_ATOMS = 0.3
_MOST_DEVIATIONS = 3


def _molecule_likeness(known: chem.Molecules) -> Likeness:
    from rdkit.Chem.rdFingerprintGenerator import GetMorganGenerator
    from rdkit.DataStructs import BulkTanimotoSimilarity

    from skqspr.chem._graph import perceive_aromaticity

    count = GetMorganGenerator(_RADIUS).GetSparseCountFingerprint

    def describe(column: chem.Molecules) -> list[Any]:
        return [count(perceive_aromaticity(mol)) for mol in column.molecules()]

    prints = describe(known)
    return lambda new: np.array(
        [BulkTanimotoSimilarity(one, prints) for one in describe(new)]
    )


def _formula_likeness(known: chem.Formulas) -> Likeness:
    def roles(column: chem.Formulas) -> Floats:
        values, unknown = CompositionTransformer()._describe(column)
        values[list(unknown)] = 0
        return values

    def describe(column: chem.Formulas, values: Floats) -> tuple[Floats, Floats]:
        counts = column.counts.toarray()
        scaled = standardize(values, *scaling).clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS)
        return counts / counts.sum(axis=1, keepdims=True), scaled

    scaling = mean_and_scale(values := roles(known))
    shares, scaled = describe(known, values)

    def likeness(new: chem.Formulas) -> Floats:
        own_shares, own = describe(new, roles(new))
        in_common = 1 - cdist(own_shares, shares, "cityblock") / 2
        closeness = np.exp(-cdist(own, scaled, "cityblock") / own.shape[1])
        return closeness + _WEIGHT_OF_ATOMS * (in_common - closeness)

    return likeness


def _column_likeness(known: pd.DataFrame) -> Likeness:
    """Gower's similarity: the mean of 1 - difference / range, or of equality."""
    values = as_numbers(known)
    spans = np.fmax.reduce(values) - np.fmin.reduce(values)
    spans[(known.dtypes == "category").to_numpy()] = 0

    def likeness(new: pd.DataFrame) -> Floats:
        total, own = np.zeros((len(new), len(known))), as_numbers(new)
        for i, span in enumerate(spans):
            if span > 0:
                total += np.fmax(1 - np.abs(own[:, [i]] - values[:, i]) / span, 0)
                total += np.isnan(own[:, [i]]) & np.isnan(values[:, i])
            else:
                both = [as_categories(table.iloc[:, i]) for table in (new, known)]
                codes = pd.factorize(np.concatenate(both))[0]
                total += codes[: len(new), None] == codes[len(new) :]
        return total / len(spans)

    return likeness


def _parts(inputs: Inputs) -> list[Any]:
    has_others = inputs.others is not None and inputs.others.shape[1]
    return [*inputs.structures.values(), *([inputs.others] if has_others else [])]


def nearest(training: Training, inputs: Inputs, n: int) -> pd.DataFrame:
    """Return the table of `analogues` for rows that have been read."""
    makers: dict[str, Any] = {
        "formula": _formula_likeness,
        "smiles": _molecule_likeness,
    }
    measures = [
        (makers[part.kind] if isinstance(part, chem.Structures) else _column_likeness)(
            part
        )
        for part in _parts(training.inputs)
    ]
    n = min(n, len(training.frame))
    places, scores = np.empty((len(inputs), n), int), np.empty((len(inputs), n))
    size = max(_PAIRS_AT_ONCE // len(training.frame), 1)
    for rows in gen_batches(len(inputs), size) if len(inputs) else ():
        parts = _parts(inputs.part(np.arange(rows.start, rows.stop)))
        each = [measure(part) for measure, part in zip(measures, parts, strict=True)]
        alike = np.mean(each, axis=0).round(9)
        places[rows] = np.argsort(-alike, axis=1, kind="stable")[:, :n]
        scores[rows] = np.take_along_axis(alike, places[rows], axis=1)
    found = training.frame.iloc[places.ravel()].assign(
        row=np.arange(len(inputs)).repeat(n),
        similarity=scores.ravel(),
        training_row=places.ravel(),
    )
    first = ["row", "structure", "similarity", "measured", "held_out"]
    return found[[*first, "training_row", *LABELS]].reset_index(drop=True)


def analogues(
    model: Any, X: Any, training: Table | None = None, n: int = 5
) -> pd.DataFrame:
    """Find the training compounds that are most like each row.

    Molecules are compared by the Tanimoto index of their Morgan counts, formulas by
    their atoms in common and their composition descriptors, and measured columns by
    their ranges. So the choice does not depend on the model that is being checked.

    Parameters
    ----------
    model : PretrainedModel, AssessedRegressor or fitted Pipeline
    X : rows, as `model.predict` takes them
    training : (X, y), optional
        The rows on which your own model was fitted, in the same order. They must have
        its `checksum_`. A shipped model loads its own, which may download them once.
    n : int, default=5
        How many for each row.

    Returns
    -------
    DataFrame
        A line for each row and analogue, the most similar first. `row` and
        `training_row` are positions, and `similarity` runs from 0 to 1. `held_out` is
        the analogue's prediction by a model that had not seen it, or NaN for a plain
        pipeline. `name`, `cas` and `source` are filled where the table has them.

    Examples
    --------
    >>> from skqspr import load_pretrained
    >>> found = analogues(load_pretrained("melting_point"), ["KBr"], n=2)
    >>> found[["structure", "measured"]].values.tolist()
    [['KBr', 734.0], ['RbBr', 692.0]]
    """
    check_scalar(n, "n", Integral, min_val=1)
    inputs = read_rows(model, X)
    return nearest(training_of(model, training), inputs, n)
