"""Everything that the report says of a model, computed and not yet drawn."""

import platform
import time
from dataclasses import dataclass, field
from importlib import metadata
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import issparse
from sklearn.model_selection import PredefinedSplit
from sklearn.utils import Bunch

from skqspr import chem, validation
from skqspr._inputs import Inputs
from skqspr._scaling import mean_and_scale, standardize
from skqspr._types import Floats, Integers
from skqspr._walk import anatomy
from skqspr.evidence._names import column_names, family_name
from skqspr.evidence._training import (
    Training,
    examine,
    labels_of,
    read_rows,
    structure_texts,
    was_fitted_on,
)
from skqspr.validation._folds import Refit, Study, fold_means
from skqspr.validation._groups import Splits, as_labels
from skqspr.validation._metrics import as_pair, as_values
from skqspr.validation._scrambling import scramble

from ._anatomy import Equation, equation_of, last_input, settings
from ._grades import Band, Grading
from ._words import algorithm

_PACKAGES = "skqspr scikit-learn numpy scipy rdkit numba torch skorch"
# Rounds of y-scrambling, each with the most seconds that they may take. With fewer than
# 19, no result could be significant at 5%.
_SCRAMBLES = {99: 20, 19: 90}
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


class External(NamedTuple):
    """Rows that played no part in the fit. `n_shared` hold a training compound."""

    values: Predicted
    q2: dict[str, float]
    n_shared: int | None
    bands: dict[str, Band] | None


@dataclass
class Facts:
    """A model's validation. A part that does not apply is None."""

    target: str
    level: float | None
    checksum: str
    structures: chem.Structures | None
    groups: Integers
    n_folds: int
    folds: Predicted
    mean: Predicted
    worst: list[tuple[Any, str, float, float]]
    grading: Grading | None
    test: External | None
    algorithm: list[str]
    descriptors: list[str]
    # A shipped model cannot be refitted, and has none of these.
    fit: Predicted | None = None
    cv: int | str | None = None
    random_state: int | None = None
    scrambling: Bunch | None = None
    n_folds_scrambled: int = 0
    equation: Equation | None = None
    leverage: Leverage | None = None
    associations: list[tuple[str, float]] = field(default_factory=list)
    settings: list[tuple[int, str, str]] = field(default_factory=list)

    @property
    def tropsha(self) -> Bunch:
        judged = self.test.values if self.test else self.folds
        return validation.golbraikh_tropsha(*judged, validation.q2_f2(*self.folds))

    @property
    def replicates(self) -> tuple[int, float]:
        """The groups of several rows, and the pooled deviation within them."""
        y = pd.Series(self.folds.true)
        squares = (y - y.groupby(self.groups).transform("mean")) ** 2
        sizes = np.bincount(self.groups)
        freedom = max(len(y) - np.count_nonzero(sizes), 1)
        return np.count_nonzero(sizes > 1), float(np.sqrt(squares.sum() / freedom))


def gather_facts(
    model: Any,
    X: Any,
    y: ArrayLike,
    *,
    target: str,
    groups: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    cv: Any = 5,
    out_of_fold: ArrayLike | None = None,
    test: tuple[Any, ArrayLike] | None = None,
    n_scrambles: int | None = None,
    random_state: int | None = 0,
    n_jobs: int | None = None,
) -> Facts:
    """Validate a fitted model; `write_report` explains the parameters."""
    is_assessed = isinstance(model, validation.AssessedRegressor)
    estimator = model.estimator_ if is_assessed else model
    limits = model._limits() if is_assessed else (-np.inf, np.inf)
    true = as_values(y, "y")
    study = Study.of(estimator, X, true, groups, sample_weight, is_fitted=True)
    refit, inputs = study.refit, study.inputs
    is_own = hasattr(model, "checksum_") and was_fitted_on(model, inputs, true)
    if is_own and np.array_equal(np.asarray(out_of_fold), model.out_of_fold_):
        splits, cv, refit.groups = _own_splits(model), model.cv, model.groups_
    else:
        splits = validation.out_of_fold_splits(cv, refit.groups, random_state, true, X)
    given = refit.held_out(splits, n_jobs)[:, 0] if out_of_fold is None else out_of_fold
    folds = Predicted(true, as_pair(true, given)[1].clip(*limits))
    grading = Grading.of(model, inputs, true) if is_own else None
    external = None if test is None else _external(model, test, inputs, true, grading)

    is_long = (
        len(true) >= _ROWS_FOR_ONE_FOLD and len(splits[0][1]) >= _ROWS_IN_THAT_FOLD
    )
    scrambled, scrambling = splits[:1] if is_long else splits, None
    if n_scrambles is None:
        n_scrambles = _affordable_scrambles(refit, scrambled, folds.predicted)
    if n_scrambles:
        scrambling = scramble(
            refit, scrambled, n_scrambles, None, folds.predicted, random_state, n_jobs
        )

    table = last_input(
        estimator, getattr(X, "columns", None), refit.learner, refit.table
    )
    names = [] if table is None else list(table)
    if table is not None:
        table = table.iloc[:, _telling_columns(anatomy(estimator).learner)]
    return Facts(
        target=target,
        level=model.level if is_assessed else None,
        checksum=inputs.checksum(true),
        structures=next(iter(inputs.structures.values()), None),
        groups=refit.groups,
        n_folds=len(splits),
        folds=folds,
        mean=Predicted(true, fold_means(true, splits)),
        worst=_worst_rows(
            _row_names(inputs.X if issparse(X) else X), structure_texts(inputs), folds
        ),
        grading=grading,
        test=external,
        algorithm=algorithm(estimator),
        descriptors=list(map(family_name, names)),
        fit=Predicted(true, np.ravel(refit.learner.predict(refit.table)).clip(*limits)),
        cv=int(cv) if isinstance(cv, Integral) else type(cv).__name__,
        random_state=random_state,
        scrambling=scrambling,
        n_folds_scrambled=len(scrambled),
        equation=None if table is None else equation_of(estimator, names, target),
        leverage=None if table is None else _leverage(table.to_numpy(), folds),
        associations=[] if table is None else _associations(table, true),
        settings=list(settings(model)),
    )


def shipped_facts(model: Any, training: Training, target: str) -> Facts:
    """Validate a shipped model by the held-out answers that it keeps, and test rows."""
    frame, inputs, assessor = training.frame, training.inputs, model.assessor_
    folds = Predicted(frame["measured"].to_numpy(), frame["held_out"].to_numpy())
    grading, splits = Grading.of(model, inputs, folds.true), _own_splits(assessor)
    width = anatomy(model.estimator_).features(inputs.part(np.arange(1)).X).shape[1]
    return Facts(
        target=target,
        level=model.level,
        checksum=assessor.checksum_,
        structures=inputs.structures[None],
        groups=assessor.groups_,
        n_folds=len(splits),
        folds=folds,
        mean=Predicted(folds.true, fold_means(folds.true, splits)),
        worst=_worst_rows(frame["name"].tolist(), frame["structure"].tolist(), folds),
        grading=grading,
        test=training.test
        and _external(model, training.test, None, folds.true, grading),
        algorithm=algorithm(model.estimator_),
        descriptors=list(map(family_name, column_names(model.estimator_, None, width))),
    )


def _own_splits(model: Any) -> Splits:
    groups = model.groups_
    return validation.out_of_fold_splits(PredefinedSplit(model.folds_), groups)


def _affordable_scrambles(refit: Refit, splits: Splits, held_out: Floats) -> int:
    start = time.process_time()
    scramble(refit, splits, 1, None, held_out, 0, None)
    each = time.process_time() - start
    return next((n for n, seconds in _SCRAMBLES.items() if n * each <= seconds), 0)


def _telling_columns(learner: Any) -> Any:
    """Select the columns that a learner chose, or that it measures distance on."""
    chosen = np.asarray(getattr(learner, "support_", []))
    if chosen.dtype == bool and chosen.any():  # An SVR's support_ lists rows.
        return chosen
    return getattr(learner, "dense_columns_", slice(None))


def _external(
    model: Any,
    test: tuple[Any, ArrayLike],
    training: Inputs | None,
    y_train: Floats,
    grading: Grading | None,
) -> External:
    inputs, bands, n_shared = read_rows(model, test[0]), None, None
    if grading is None:
        values = Predicted(*as_pair(test[1], model.predict(test[0])))
    else:
        examined = examine(model, inputs)
        values = Predicted(*as_pair(test[1], examined.answers["prediction"]))
        bands = grading.bands(model, values.true, examined.answers, examined.sizes)
    if training is not None and training.structures:
        columns = zip(
            training.structures.values(), inputs.structures.values(), strict=True
        )
        each = [validation.compound_groups([*a, *b], a.kind) for a, b in columns]
        known, new = np.split(as_labels(zip(*each, strict=True)), [len(training)])
        n_shared = np.count_nonzero(np.isin(new, known))
    q2 = {
        "Q²F1": validation.q2_f1(*values, y_train),
        "Q²F2": validation.q2_f2(*values),
        "Q²F3": validation.q2_f3(*values, y_train),
    }
    return External(values, q2, n_shared, bands)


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


def _row_names(X: Any) -> list[str]:
    """Name each row by its label, and by a column of names if the table has one."""
    names = labels_of(X)["name"]
    labels = map(str, X.index if hasattr(X, "iloc") else range(len(names)))
    return [
        f"{name} ({label})" if name not in ("", label) else label
        for name, label in zip(names, labels, strict=True)
    ]


def _worst_rows(
    names: list[str], structures: list[str], held_out: Predicted
) -> list[tuple[Any, str, float, float]]:
    """List the name, structure and values of the rows with the largest errors."""
    order = np.argsort(-np.abs(held_out.residuals), kind="stable")[:_ROWS_LISTED]
    return [
        (names[row], structures[row], held_out.true[row], held_out.predicted[row])
        for row in order
    ]


def _associations(table: pd.DataFrame, y: Floats) -> list[tuple[str, float]]:
    """List the columns whose ranks follow those of the target most closely."""
    pairs = [
        (family_name(str(name)), validation.spearman_correlation(y, column))
        for name, column in table.items()
    ]
    defined = [pair for pair in pairs if not np.isnan(pair[1])]
    return sorted(defined, key=lambda pair: -abs(pair[1]))[:_ROWS_LISTED]


def versions() -> dict[str, str]:
    installed = {
        name: package.version
        for name in _PACKAGES.split()
        for package in metadata.distributions(name=name)
    }
    return {"Python": platform.python_version()} | installed
