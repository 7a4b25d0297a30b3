"""How the shipped models of molecules are put together from the trained networks."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn.pipeline import Pipeline

from skqspr import chem
from skqspr._types import Array, Integers
from skqspr.chem._classes import METAL
from skqspr.neural_network._graph._nodes import to_nodes
from skqspr.validation import AssessedRegressor

from ._endpoints import find_endpoint
from ._model import Check, PretrainedModel
from ._smiles_networks import (
    LOGARITHMIC,
    Lesson,
    Tables,
    held_out_answers,
    training_rows,
)
from ._smiles_parts import (
    FragmentCheck,
    GroupCheck,
    Head,
    Log10,
    NetworkAnswers,
    StateCheck,
)

_N_AXES = 24
# A fragment is common in 3 compounds, or in fewer if more than this share of the
# training rows would then be outside. One around a metal must be in ten.
_MOST_OUTSIDE, _LEAST_WITH_METAL = 0.04, 10
_RULES = {
    "hydrolyses": ("solubility", "log_kow", "log_koc", "henry_constant"),
    "decompositions": ("boiling_point",),
    "incombustibles": ("flash_point",),
}
_OF_LIQUIDS = "refractive_index", "dielectric_constant", "surface_tension", "viscosity"
_NOT_OF_GASES = "density", "flash_point"


def _common_fragments(smiles: pd.Series) -> Integers:
    nodes = to_nodes(chem.Molecules(smiles).molecules())
    codes, places = np.unique(nodes.fragments(), return_inverse=True)
    holds = csr_array((np.ones(len(places)), places, nodes.first_nodes)) > 0
    compounds = holds.sum(axis=0)
    # A row's own compound does not count, as it would not for a new one.
    others = np.minimum.reduceat(compounds[holds.indices], holds.indptr[:-1]) - 1
    least = next((n for n in (3, 2) if np.mean(others < n) <= _MOST_OUTSIDE), 1)
    metals = [chem.SYMBOLS.index(symbol) + 1 for symbol in METAL.split()]
    is_metal = np.isin(codes % 128, metals)
    return codes[compounds >= np.where(is_metal, _LEAST_WITH_METAL, least)]


def _first_step(rows: Tables, predictor: Any) -> NetworkAnswers:
    step = NetworkAnswers()
    step.endpoints_, step.network_ = list(rows), predictor
    hidden = predictor.embed(pd.concat(t["smiles"] for t in rows.values())[::10])
    step.axes_ = np.linalg.eigh(np.cov(hidden.T))[1][:, : -_N_AXES - 1 : -1].copy()
    common = [_common_fragments(table["smiles"]) for table in rows.values()]
    step.fragments_ = np.unique(np.concatenate([*common, [np.iinfo(np.int64).max]]))
    step.is_common_ = np.column_stack([np.isin(step.fragments_, c) for c in common])
    return step


def _checks(name: str, names: list[str]) -> list[Check]:
    checks: list[Check] = [GroupCheck(rule) for rule in _RULES if name in _RULES[rule]]
    if name in _OF_LIQUIDS + _NOT_OF_GASES:
        melting = names.index("melting_point") if name in _OF_LIQUIDS else None
        checks.append(StateCheck(names.index("boiling_point"), melting))
    return [*checks, FragmentCheck(len(names) + names.index(name))]


def assemble(tables: Tables, predictor: Any, held: Lesson) -> list[PretrainedModel]:
    """Return the models, calibrated on the held-out answers in the encoder's lesson."""
    rows = {name: training_rows(table) for name, table in tables.items()}
    step, names, models = _first_step(rows, predictor), list(rows), []
    axes: Array = 2 * len(names) + np.arange(_N_AXES)
    for column, (name, table) in enumerate(rows.items()):
        record, head = find_endpoint(name, "smiles"), Head(column)
        head.dense_columns_ = axes
        if name == LOGARITHMIC:
            head.transformer_ = Log10()
        assessor = AssessedRegressor(
            Pipeline([("descriptors", step), ("regressor", head)]),
            random_state=0,
        )
        held_out = head.predict(held_out_answers(held, table["smiles"]))
        assessor.calibrate(table["smiles"], table[name], held_out, table["key"])
        models.append(PretrainedModel.of(record, assessor, _checks(name, names)))
    return models
