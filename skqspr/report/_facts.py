"""Everything that a QMRF says of a model, computed and not yet drawn."""

import platform
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import metadata
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import issparse
from sklearn.base import is_classifier
from sklearn.model_selection import PredefinedSplit
from sklearn.utils import column_or_1d

from skqspr import chem, validation
from skqspr._types import Integers
from skqspr._walk import anatomy
from skqspr.evidence._names import column_names
from skqspr.evidence._training import Training, labels_of, read_rows, was_fitted_on
from skqspr.validation._assessor import Assessor
from skqspr.validation._folds import Study, fold_means
from skqspr.validation._groups import Splits, count_shared
from skqspr.validation._metrics import as_values

from ._anatomy import last_input, settings
from ._classes import Classes
from ._grades import Grading
from ._numbers import External, Numbers, Predicted
from ._trial import Trial, worst_rows
from ._words import algorithm

_PACKAGES = "skqspr scikit-learn numpy scipy rdkit numba torch skorch"


@dataclass
class Facts:
    """A model and its validation. A part that does not apply is None or empty."""

    target: str
    level: float | None
    checksum: str
    structures: chem.Structures | None
    groups: Integers
    n_folds: int
    algorithm: list[str]
    descriptors: list[str]
    results: Numbers | Classes
    # How many rows of the external set hold a training compound.
    n_shared: int | None = None
    is_scrambled_in_full: bool = False
    cv: int | str | None = None
    random_state: int | None = None
    settings: list[tuple[int, str, str]] = field(default_factory=list)

    @property
    def has_classes(self) -> bool:
        return isinstance(self.results, Classes)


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
    other_folds: Mapping[str, ArrayLike] | None = None,
    test: tuple[Any, ArrayLike] | None = None,
    n_scrambles: int | None = None,
    random_state: int | None = 0,
    n_jobs: int | None = None,
) -> Facts:
    """Validate a fitted model; `write_report` explains the parameters."""
    is_assessed, has_classes = isinstance(model, Assessor), is_classifier(model)
    estimator = model.estimator_ if is_assessed else model
    true = column_or_1d(y) if has_classes else as_values(y, "y")
    study = Study.of(estimator, X, true, groups, sample_weight, is_fitted=True)
    refit, inputs = study.refit, study.inputs
    is_own = hasattr(model, "checksum_") and was_fitted_on(model, inputs, true)
    if is_own and np.array_equal(np.asarray(out_of_fold), model.out_of_fold_):
        splits, cv, refit.groups = _own_splits(model), model.cv, model.groups_
    else:
        splits = validation.out_of_fold_splits(cv, refit.groups, random_state, true, X)
    trial = Trial(
        model=model,
        estimator=estimator,
        inputs=inputs,
        names=_row_names(inputs.X if issparse(X) else X),
        refit=refit,
        splits=splits,
        is_own=is_own,
        out_of_fold=out_of_fold,
        other_folds=other_folds or {},
        test=test,
        n_scrambles=n_scrambles,
        random_state=random_state,
        n_jobs=n_jobs,
    )
    n_shared = count_shared(inputs, read_rows(model, test[0])) if test else None
    table = last_input(
        estimator, getattr(X, "columns", None), refit.learner, refit.table
    )
    return Facts(
        target=target,
        level=model.level if is_assessed else None,
        checksum=inputs.checksum(true),
        structures=next(iter(inputs.structures.values()), None),
        groups=refit.groups,
        n_folds=len(splits),
        algorithm=algorithm(estimator),
        descriptors=[] if table is None else list(table),
        results=Classes.of(trial) if has_classes else Numbers.of(trial, target, table),
        n_shared=n_shared,
        is_scrambled_in_full=len(trial.scrambled_splits) == len(splits),
        cv=int(cv) if isinstance(cv, Integral) else type(cv).__name__,
        random_state=random_state,
        settings=list(settings(model)),
    )


def shipped_facts(model: Any, training: Training, target: str) -> Facts:
    """Validate a shipped model by the held-out answers that it keeps, and test rows."""
    frame, inputs, assessor = training.frame, training.inputs, model.assessor_
    folds = Predicted(frame["measured"].to_numpy(), frame["held_out"].to_numpy())
    grading, splits = Grading.of(model, inputs, folds.true), _own_splits(assessor)
    numbers = Numbers(
        folds,
        Predicted(folds.true, fold_means(folds.true, splits)),
        worst_rows(frame["name"].tolist(), inputs, np.abs(folds.residuals), *folds),
        grading,
        External.of(model, training.test, folds.true, grading)
        if training.test
        else None,
    )
    described = anatomy(model.estimator_).features(inputs.part(np.arange(1)).X)
    names = column_names(model.estimator_, None, described.shape[1])
    return Facts(
        target=target,
        level=model.level,
        checksum=assessor.checksum_,
        structures=inputs.structures[None],
        groups=assessor.groups_,
        n_folds=len(splits),
        algorithm=algorithm(model.estimator_),
        descriptors=names if model.record.kind == "formula" else [],
        results=numbers,
    )


def _own_splits(model: Any) -> Splits:
    return validation.out_of_fold_splits(PredefinedSplit(model.folds_), model.groups_)


def _row_names(X: Any) -> list[str]:
    """Name each row by its label, and by a column of names if the table has one."""
    names = labels_of(X)["name"]
    labels = map(str, X.index if hasattr(X, "iloc") else range(len(names)))
    return [
        f"{name} ({label})" if name not in ("", label) else label
        for name, label in zip(names, labels, strict=True)
    ]


def versions() -> dict[str, str]:
    installed = {
        name: package.version
        for name in _PACKAGES.split()
        for package in metadata.distributions(name=name)
    }
    return {"Python": platform.python_version()} | installed
