"""Every shipped property of each substance in an inventory, in one table."""

import re
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from skqspr import chem
from skqspr._checks import check_choice
from skqspr._inputs import KINDS, Inputs, read_structures
from skqspr._rows import Answers, answer_rows, blank_like
from skqspr._types import Array
from skqspr.datasets import _measured
from skqspr.datasets._organic import LEARNED_FORMS

from ._described import describe
from ._endpoints import ENDPOINTS, Endpoint, endpoints_of
from ._identify import identify
from ._model import shipped

_SUBLIMES = "boiling point below melting point: it may sublime, or one is wrong"
_ISOMER = "an organic formula cannot say which isomer: give a SMILES or a CAS number"
_NO_MODEL = {
    "formula": "there is a model only for organic molecules, from their SMILES",
    "smiles": "there is a model only for inorganic compounds",
}
_has_isotope = re.compile(r"[DT](?![a-z])|\[\d|[⁰¹²³⁴-⁹]+[A-Z]").search


def _notes(first: Array, second: Array) -> Array:
    return first + np.where((first != "") & (second != ""), "; ", "") + second


def _measured_keys(structures: chem.Structures, has_isomers: Array) -> Array:
    if structures.kind == "smiles":
        return _measured.molecule_keys(structures)
    is_heavy = np.array([bool(_has_isotope(str(cell))) for cell in structures], bool)
    keys = _measured.composition_keys(structures.counts)
    return np.where(has_isomers | is_heavy, 0, keys)


def _predicted(
    endpoint: Endpoint, inputs: Inputs, described: dict[int, Any]
) -> Answers:
    model, name = shipped(endpoint.kind)[endpoint.name], endpoint.name
    if id(first := model.estimator_[0]) not in described:
        described[id(first)] = describe(first, inputs.X) if len(inputs) else None
    answers = model.judge(inputs, described[id(first)])
    applies = answers.pop("applies")
    table = {
        column: np.where(applies, answers.pop(key), np.nan)
        for key, column in endpoint.columns.items()
    }
    if name == "solubility":
        molar = 10 ** table[endpoint.columns["prediction"]]
        table["solubility_mg_per_L"] = 1000 * molar * chem.molar_masses(inputs.X.counts)
    table |= {f"{name}_{key}": values for key, values in answers.items()}
    if endpoint.condition:
        table[f"{name}_holds"] = np.full(len(inputs), endpoint.condition, object)
    return table


def _unanswered(name: str, kind: str, n_rows: int) -> Answers:
    """Return the columns of an endpoint that has no model of this kind."""
    other = next(endpoint for endpoint in ENDPOINTS if endpoint.name == name)
    value, source, trained = other.measured_columns.values()
    return {column: np.full(n_rows, np.nan) for column in other.columns.values()} | {
        f"{name}_in_domain": np.zeros(n_rows, bool),
        f"{name}_reason": np.full(n_rows, _NO_MODEL[kind], object),
        value: np.full(n_rows, np.nan),
        source: np.full(n_rows, "", object),
        trained: np.full(n_rows, np.nan),
    }


def _properties(names: Sequence[str], inputs: Inputs) -> Answers:
    """Answer readable structures of one kind."""
    structures, kind = inputs.X, inputs.X.kind
    table = {
        "composition": chem.format_formulas(structures.as_written),
        "hill_formula": chem.hill_formulas(structures.counts),
    }
    has_isomers = np.zeros(len(inputs), bool)
    if kind == "formula":
        has_isomers = chem.molecular_carbon(structures.counts) != ""
    keys = _measured_keys(structures, has_isomers)
    endpoints = {endpoint.name: endpoint for endpoint in endpoints_of(kind)}
    described: dict[int, Any] = {}
    for name in names:
        if endpoint := endpoints.get(name):
            measured = _measured.find_measured(name, kind, keys)
            if kind == "smiles":
                measured.trained[:] *= np.isin(structures.forms, LEARNED_FORMS)
            table |= _predicted(endpoint, inputs, described)
            table |= dict(
                zip(endpoint.measured_columns.values(), measured, strict=True)
            )
        else:
            table |= _unanswered(name, kind, len(inputs))
    table["warning"] = np.array(["", _ISOMER], object)[has_isomers.astype(int)]
    if {"boiling_point", "melting_point"} <= set(names):
        sublimes = table["boiling_point_C"] < table["melting_point_C"]
        table["warning"][sublimes & table["boiling_point_in_domain"]] = _SUBLIMES
    return table


def plan_table(
    substances: pd.DataFrame, properties: str | Iterable[str] | None
) -> tuple[list[str], list[str]]:
    """Return the kinds of an inventory's rows, and the endpoints that they get."""
    kinds = [kind for kind in KINDS if (substances["kind"] == kind).any()] or [KINDS[0]]
    if properties is None:
        names = [endpoint.name for kind in kinds for endpoint in endpoints_of(kind)]
    else:
        names = [properties] if isinstance(properties, str) else list(properties)
    for name in names:
        check_choice(name, "A property", dict.fromkeys(one.name for one in ENDPOINTS))
    return kinds, list(dict.fromkeys(names))


def missing_files(kinds: Sequence[str], names: Sequence[str]) -> list[str]:
    """Index the tables of measured values, and name the files that they lack."""
    asked = [one for one in ENDPOINTS if one.kind in kinds and one.name in names]
    return _measured.index_tables((one.name, one.kind) for one in asked)


def answer_substances(
    kinds: Sequence[str], names: Sequence[str], substances: pd.DataFrame
) -> Answers:
    """Return the columns of `predict_properties` for a few rows of `identify`."""
    known = {name: cells.to_numpy(object) for name, cells in substances.items()}
    table: Answers = {}
    for kind in kinds:
        rows = np.flatnonzero(known["kind"] == kind)
        structures = read_structures(known["structure"][rows].tolist(), kind)
        inputs = Inputs(structures, {None: structures})
        for name, values in inputs.answer(partial(_properties, names)).items():
            if name not in table:
                table[name] = blank_like(values, len(substances))
            table[name][rows] = values
    errors = known["error"] + table.pop("error")
    warnings = _notes(known["warning"], table.pop("warning"))
    texts = np.array(list(map(chem.as_text, known["structure"])), object)
    read = {
        "read_as": texts,
        "identified_by": known["identified_by"],
        "model_kind": known["kind"],
    }
    table |= {name: np.where(errors == "", cells, "") for name, cells in read.items()}

    def place(column: str) -> int:
        return next((i for i, name in enumerate(names) if column.startswith(name)), -1)

    ordered = {column: table[column] for column in sorted(table, key=place)}
    return ordered | {"warning": warnings, "error": errors}


def with_flags(answers: Any) -> Any:
    """Turn the columns `…_trained_on` into True, False or missing."""
    for column in [name for name in answers if name.endswith("_trained_on")]:
        flags = np.asarray(answers[column])
        answers[column] = pd.arrays.BooleanArray(flags == 1, np.isnan(flags))
    return answers


def predict_properties(
    X: Any, properties: Iterable[str] | None = None, *, n_jobs: int | None = None
) -> pd.DataFrame:
    """Identify each substance, and give its predicted and measured properties.

    Nothing is downloaded. docs/inventory.md describes the rules and every column.

    Parameters
    ----------
    X : list of str or DataFrame
        Formulas, or a table with any of the columns `formula`, `smiles`, `cas` and
        `name`. Organic structures go to the SMILES models, and inorganic ones to the
        formula models.
    properties : list of str, optional
        Names in `ENDPOINTS`. By default, a row gets every endpoint of its kind.
    n_jobs : int, default=None
        How many processes may share a long table.

    Returns
    -------
    DataFrame
        With the index of `X`. Each endpoint has its value, 90% interval, `in_domain`,
        `reason` and measured value, with the unit in the column's name. A row that
        cannot be identified has no values, and its reason under `error`.

    Examples
    --------
    >>> table = predict_properties(["NaCl", "nacl"])
    >>> table["melting_point_C"].notna().tolist()
    [True, False]
    >>> salt = pd.DataFrame({"cas": ["7647-14-5"]})
    >>> predict_properties(salt, ["boiling_point"]).loc[0, "boiling_point_measured_C"]
    np.float64(1465.0)
    """
    substances = identify(X, n_jobs)
    plan = plan_table(substances, properties)
    missing_files(*plan)  # Here, and not once in every process.
    return with_flags(
        answer_rows(partial(answer_substances, *plan), substances, n_jobs)
    )
