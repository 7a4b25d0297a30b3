"""A model's validation report, as one HTML file."""

import os
import platform
from importlib import metadata
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import cross_val_predict
from sklearn.utils import check_consistent_length, check_scalar
from sklearn.utils.validation import check_is_fitted

from skqspr import validation
from skqspr._files import atomic_path

from . import _sections as sections
from ._anatomy import Learner, equation_of, last_step, learner_of, settings
from ._page import render
from ._sections import HeldOut

_PACKAGES = (
    "skqspr",
    "scikit-learn",
    "numpy",
    "scipy",
    "rdkit",
    "numba",
    "torch",
    "skorch",
)
_SCRAMBLING_SECONDS = 20
# From this many rows, one fold is enough to tell a model from chance.
_ROWS_FOR_ONE_FOLD = 250


def write_report(
    model: Any,
    X: Any,
    y: ArrayLike,
    path: str | os.PathLike[str],
    *,
    groups: ArrayLike | None = None,
    cv: Any = 5,
    target: str | None = None,
    unit: str = "",
    description: str = "",
    out_of_fold: ArrayLike | None = None,
    test: tuple[Any, ArrayLike] | None = None,
    n_scrambles: int | None = None,
    random_state: int | None = 0,
    n_jobs: int | None = None,
) -> Path:
    """Write a report on a fitted model under the five OECD validation principles.

    The page needs no other file and runs no script. Its scores are out of fold: copies
    of the model are refitted from the start, and `model` itself is not changed.

    Parameters
    ----------
    model : fitted regressor, Pipeline, search or AssessedRegressor
    X, y : the rows and targets on which it was fitted
    path : str or Path
        The file appears whole or not at all; a bad place fails before the work.
    groups : array-like, optional
        Rows with one label stay in one fold. By default, copies of a compound.
    cv : int or splitter, default=5
    target : str, optional
        The name of the property; by default that of `y`.
    unit : str, default=""
    description : str, default=""
        Where the data come from and how they were measured, as plain text.
    out_of_fold : array-like, optional
        Out-of-fold predictions for these rows, to save refitting. An
        `AssessedRegressor` keeps them in `out_of_fold_`.
    test : (X, y), optional
        Rows that played no part in the fit. They add Q²F1 to Q²F3.
    n_scrambles : int, optional
        Rounds of y-scrambling, or 0 for none. By default 3 to 99, as many as take about
        20 seconds. From 250 rows on, a round holds out only the first fold.
    random_state : int or None, default=0
        For the folds and the shuffles.
    n_jobs : int, optional
        How many fits run at once.

    Returns
    -------
    Path
        `path`.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from sklearn.linear_model import Ridge
    >>> from skqspr.datasets import load_solvents
    >>> data, y = load_solvents("d", return_X_y=True)
    >>> X = data[["M", "Tb"]]
    >>> model = Ridge().fit(X, y)
    >>> with TemporaryDirectory() as folder:
    ...     path = write_report(model, X, y, f"{folder}/density.html", n_scrambles=5)
    ...     b"Williams plot" in path.read_bytes()
    True
    """
    check_is_fitted(model)
    check_consistent_length(X, y, groups)
    if n_scrambles is not None:
        check_scalar(n_scrambles, "n_scrambles", Integral, min_val=0)
    names = {"target": str(target or getattr(y, "name", None) or "y"), "unit": unit}
    is_assessed = isinstance(model, validation.AssessedRegressor)
    estimator = model.estimator_ if is_assessed else model

    with atomic_path(path) as temporary:
        learner = learner_of(estimator, X)
        fitted = HeldOut(*validation.as_pair(y, learner.model.predict(learner.X)))
        true = fitted.true
        external = None
        if test is not None:
            external = HeldOut(*validation.as_pair(test[1], model.predict(test[0])))
        structures = validation.structure_column(estimator, X)
        if groups is None:
            groups = validation.default_groups(estimator, X)
        splits = validation.out_of_fold_splits(cv, groups, random_state, true)
        facts: dict[str, Any] = {
            "was_given": out_of_fold is not None,
            "scrambling": None,
        }
        if out_of_fold is None:
            out_of_fold = cross_val_predict(
                learner.model, learner.X, true, cv=splits, n_jobs=n_jobs
            )
        folds = HeldOut(*validation.as_pair(true, out_of_fold))
        scrambled = splits[:1] if _one_fold_is_enough(splits, len(true)) else splits
        if n_scrambles != 0:
            facts["scrambling"] = validation.y_scrambling(
                learner.model,
                learner.X,
                true,
                cv=scrambled,
                n_rounds=n_scrambles or 99,
                max_seconds=None if n_scrambles else _SCRAMBLING_SECONDS,
                out_of_fold=folds.predicted,
                random_state=random_state,
                n_jobs=n_jobs,
            )
        facts |= names | {
            "description": description,
            "y": true,
            "n_groups": len(np.unique(groups)),
            "n_folds": len(splits),
            "n_folds_scrambled": len(scrambled),
            "cv": cv if isinstance(cv, Integral) else type(cv).__name__,
            "random_state": random_state,
            "level": model.level if is_assessed else None,
            "kind": structures and structures[0],
            "coverage": structures and sections.coverage(structures, true, names),
            "folds": sections.scores(folds),
            "fit": sections.scores(fitted),
            "mean": sections.scores(HeldOut(true, _fold_means(true, splits))),
            "test": external and sections.scores(external),
            "n_test": external and len(external.true),
            "accuracy": sections.accuracy(folds, external, unit),
            "worst": sections.worst_rows(X, structures and structures[1], folds),
            "settings": list(settings(model)),
            "versions": _versions(),
        }
        facts |= _last_step_facts(learner, folds, names)
        temporary.write_text(render(facts), encoding="utf-8", errors="replace")
    return Path(path)


def _one_fold_is_enough(splits: list[Any], n_rows: int) -> bool:
    return n_rows >= _ROWS_FOR_ONE_FOLD and len(splits[0][1]) >= 20


def _fold_means(y: sections.Floats, splits: list[Any]) -> sections.Floats:
    means = np.empty_like(y)
    for train, held_out in splits:
        means[held_out] = y[train].mean()
    return means


def _last_step_facts(
    learner: Learner, folds: HeldOut, names: dict[str, str]
) -> dict[str, Any]:
    step, table = last_step(learner)
    if table is None:
        return {"equation": None, "domain": None, "associations": []}
    equation = equation_of(step, list(table), names["target"])
    chosen = np.asarray(getattr(step, "support_", []))
    if chosen.dtype == bool and chosen.any():  # An SVR's support_ lists rows.
        table = table.loc[:, chosen]
    return {
        "equation": equation,
        "domain": sections.domain(table, folds, names),
        "associations": sections.associations(table, folds.true),
    }


def _versions() -> dict[str, str]:
    installed = {
        name: package.version
        for name in _PACKAGES
        for package in metadata.distributions(name=name)
    }
    return {"Python": platform.python_version()} | installed
