"""Everything that the report says of a model, computed and not yet drawn."""

import platform
from dataclasses import dataclass
from importlib import metadata
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import Bunch

from skqspr import chem, validation
from skqspr._scaling import mean_and_scale, standardize
from skqspr._types import Floats
from skqspr._walk import anatomy
from skqspr.validation._folds import Study, fold_means
from skqspr.validation._metrics import as_pair, as_values
from skqspr.validation._scrambling import scramble

from ._anatomy import Equation, equation_of, last_input, settings

_PACKAGES = "skqspr scikit-learn numpy scipy rdkit numba torch skorch"
_SCRAMBLING_SECONDS, _MOST_SCRAMBLES = 20, 99
# From this many rows, one fold of that many is enough to tell a model from chance.
_ROWS_FOR_ONE_FOLD, _ROWS_IN_THAT_FOLD = 250, 20
_ROWS_LISTED = 10
_ROWS_PER_COMPONENT, _MOST_COMPONENTS = 5, 30


class Predicted(NamedTuple):
    """Measured values and their predictions."""

    true: Floats
    predicted: Floats

    @property
    def residuals(self) -> Floats:
        return self.true - self.predicted

    @property
    def scores(self) -> dict[str, float]:
        return validation.regression_scores(*self) | {
            "rmse": float(np.sqrt(np.mean(self.residuals**2))),
            "concordance": validation.concordance_correlation(*self),
        }


class Leverage(NamedTuple):
    """Where the training rows lie among the columns that the last step uses."""

    scaled: Floats
    hats: Floats
    n_components: int | None
    limit: float
    n_far: int
    mae_far: float
    mae_near: float
    n_outliers: int


@dataclass
class Facts:
    """A model's validation. A part that does not apply is None."""

    target: str
    level: float | None
    structures: chem.Structures | None
    n_groups: int
    n_folds: int
    cv: int | str
    random_state: int | None
    folds: Predicted
    was_given: bool
    fit: Predicted
    mean: Predicted
    test: Predicted | None
    external: dict[str, float]
    tropsha: Bunch
    scrambling: Bunch | None
    n_folds_scrambled: int
    worst: list[tuple[Any, str, float, float]]
    equation: Equation | None
    domain: Leverage | None
    associations: list[tuple[str, float]]
    settings: list[tuple[int, str, str]]
    versions: dict[str, str]


def gather_facts(
    model: Any,
    X: Any,
    y: ArrayLike,
    *,
    target: str,
    groups: ArrayLike | None,
    sample_weight: ArrayLike | None,
    cv: Any,
    out_of_fold: ArrayLike | None,
    test: tuple[Any, ArrayLike] | None,
    n_scrambles: int | None,
    random_state: int | None,
    n_jobs: int | None,
) -> Facts:
    """Validate a fitted model; `write_report` explains the parameters."""
    is_assessed = isinstance(model, validation.AssessedRegressor)
    estimator = model.estimator_ if is_assessed else model
    limits = model._limits() if is_assessed else (-np.inf, np.inf)
    true = as_values(y, "y")
    study = Study.of(estimator, X, true, groups, sample_weight, is_fitted=True)
    refit = study.refit
    splits = validation.out_of_fold_splits(cv, refit.groups, random_state, true, X)
    given = refit.held_out(splits, n_jobs)[:, 0] if out_of_fold is None else out_of_fold
    folds = Predicted(true, as_pair(true, given)[1].clip(*limits))
    external = test and Predicted(*as_pair(test[1], model.predict(test[0])))

    is_long = (
        len(true) >= _ROWS_FOR_ONE_FOLD and len(splits[0][1]) >= _ROWS_IN_THAT_FOLD
    )
    scrambled, scrambling = splits[:1] if is_long else splits, None
    if n_scrambles != 0:
        scrambling = scramble(
            refit,
            scrambled,
            n_scrambles or _MOST_SCRAMBLES,
            None if n_scrambles else _SCRAMBLING_SECONDS,
            folds.predicted,
            random_state,
            n_jobs,
        )

    table = last_input(
        estimator, getattr(X, "columns", None), refit.learner, refit.table
    )
    equation = None if table is None else equation_of(estimator, list(table), target)
    chosen = np.asarray(getattr(anatomy(estimator).learner, "support_", []))
    if table is not None and chosen.dtype == bool and chosen.any():
        table = table.loc[
            :, chosen
        ]  # An SVR's support_ lists rows, and is not boolean.
    structures = next(iter(study.inputs.structures.values()), None)
    return Facts(
        target=target,
        level=model.level if is_assessed else None,
        structures=structures,
        n_groups=refit.groups.max() + 1,
        n_folds=len(splits),
        cv=int(cv) if isinstance(cv, Integral) else type(cv).__name__,
        random_state=random_state,
        folds=folds,
        was_given=out_of_fold is not None,
        fit=Predicted(true, np.ravel(refit.learner.predict(refit.table)).clip(*limits)),
        mean=Predicted(true, fold_means(true, splits)),
        test=external or None,
        external=_external(external, true) if external else {},
        tropsha=validation.golbraikh_tropsha(
            *(external or folds), validation.q2_f2(*folds)
        ),
        scrambling=scrambling,
        n_folds_scrambled=len(scrambled),
        worst=_worst_rows(X, structures, folds),
        equation=equation,
        domain=None if table is None else _leverage(table.to_numpy(), folds),
        associations=[] if table is None else _associations(table, true),
        settings=list(settings(model)),
        versions=_versions(),
    )


def _external(test: Predicted, y_train: Floats) -> dict[str, float]:
    return {
        "Q²F1": validation.q2_f1(*test, y_train),
        "Q²F2": validation.q2_f2(*test),
        "Q²F3": validation.q2_f3(*test, y_train),
    }


def _leverage(table: Floats, held_out: Predicted) -> Leverage:
    """Place the rows by leverage, on the leading components if the table is wide."""
    most = int(np.clip(len(table) // _ROWS_PER_COMPONENT, 2, _MOST_COMPONENTS))
    is_wide = table.shape[1] > most
    hats = validation.leverage(table, max_components=most if is_wide else None)
    errors, limit = np.abs(held_out.residuals), 3 * hats.mean()
    is_far = hats > limit
    return Leverage(
        scaled=standardize(table, *mean_and_scale(table)),
        hats=hats,
        n_components=round(hats.sum()) - 1 if is_wide else None,
        limit=limit,
        n_far=int(is_far.sum()),
        mae_far=errors[is_far].mean() if is_far.any() else np.nan,
        mae_near=errors[~is_far].mean(),
        n_outliers=int(np.sum(errors > 3 * np.sqrt(np.mean(errors**2)))),
    )


def _worst_rows(
    X: Any, cells: list[Any] | None, held_out: Predicted
) -> list[tuple[Any, str, float, float]]:
    """List the label, structure and values of the rows with the largest errors."""
    order = np.argsort(-np.abs(held_out.residuals), kind="stable")[:_ROWS_LISTED]
    return [
        (
            X.index[row] if hasattr(X, "iloc") else row,
            chem.as_text(cells[row]) if cells else "",
            held_out.true[row],
            held_out.predicted[row],
        )
        for row in order
    ]


def _associations(table: pd.DataFrame, y: Floats) -> list[tuple[str, float]]:
    """List the columns whose ranks follow those of the target most closely."""
    pairs = [
        (str(name), validation.spearman_correlation(y, column))
        for name, column in table.items()
    ]
    defined = [pair for pair in pairs if not np.isnan(pair[1])]
    return sorted(defined, key=lambda pair: -abs(pair[1]))[:_ROWS_LISTED]


def _versions() -> dict[str, str]:
    installed = {
        name: package.version
        for name in _PACKAGES.split()
        for package in metadata.distributions(name=name)
    }
    return {"Python": platform.python_version()} | installed
