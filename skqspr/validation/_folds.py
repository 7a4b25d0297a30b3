"""Refitting a model on folds, with its rows read, described and grouped only once."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import issparse
from sklearn.base import clone, is_classifier
from sklearn.dummy import DummyClassifier
from sklearn.utils import check_array, check_consistent_length

from skqspr._checks import check_weights
from skqspr._errors import RowError
from skqspr._fitting import fit_rows
from skqspr._inputs import Inputs, Kinds, guess_kinds
from skqspr._parallel import progress, run_tasks
from skqspr._rows import as_rows, take_rows
from skqspr._types import Floats, Integers
from skqspr._walk import anatomy, describe_once

from ._groups import Splits, as_labels, default_groups
from ._seen import judged_features, look_inside

Ask = Callable[[Any, Any], Floats]
_WHOLE = None, None
_CELLS_WORTH_PROCESSES = 500_000


def _guess(model: Any, X: Any) -> Floats:
    """Return a column of predictions, and one of their spreads."""
    return np.column_stack(look_inside(model, X)[1:])


def _in_row_order(answers: list[Floats], splits: Splits) -> Floats:
    rows = np.concatenate([test for _, test in splits])
    return np.concatenate(answers)[np.argsort(rows)]


@dataclass
class Refit:
    """The steps of a model that learn, with all that a fit of them takes."""

    learner: Any
    table: Any
    y: Floats
    groups: Integers
    weight: Floats | None

    def on(self, learner: Any, rows: Integers | None = None) -> Any:
        """Fit a learner on some rows, or on all."""
        facts = {"groups": self.groups, "sample_weight": self.weight}
        return fit_rows(learner, self.table, self.y, rows, **facts)

    def fold(
        self, train: Integers, *asked: Integers, ask: Ask = _guess
    ) -> list[Floats]:
        """Fit a copy, and return its answers for each set of rows."""
        has_one_class = is_classifier(self.learner) and len(set(self.y[train])) == 1
        learner = DummyClassifier() if has_one_class else clone(self.learner)
        model = self.on(learner, train)
        return [ask(model, take_rows(self.table, rows)) for rows in asked]

    def _task(self, ask: Ask, train: Integers | None, test: Integers | None) -> Any:
        if train is None or test is None:
            return self.on(self.learner)
        return self.fold(train, test, ask=ask)[0]

    def run(self, tasks: list[Any], n_jobs: int | None, ask: Ask) -> list[Any]:
        """Return each split's held-out answers. For `_WHOLE`, the fitted learner."""
        is_long = math.prod(getattr(self.table, "shape", ())) > _CELLS_WORTH_PROCESSES
        results = run_tasks(partial(self._task, ask), tasks, n_jobs, is_long=is_long)
        with progress(results, total=len(tasks), label="Cross-validation") as bar:
            return list(bar)

    def held_out(self, splits: Splits, n_jobs: int | None, ask: Ask = _guess) -> Floats:
        """Return each row's answers while it was held out."""
        return _in_row_order(self.run(splits, n_jobs, ask), splits)


@dataclass
class Study:
    """A model and its training rows, ready to be fitted again and again."""

    model: Any
    inputs: Inputs
    kinds: Kinds
    refit: Refit

    @classmethod
    def of(
        cls,
        model: Any,
        X: Any,
        y: Floats,
        groups: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        *,
        is_fitted: bool = False,
    ) -> Self:
        """Read the rows. Unless `is_fitted`, this fits the model's own first step."""
        check_consistent_length(X, y, groups)
        X = X.toarray() if issparse(X) else as_rows(X)
        if getattr(X, "shape", ())[1:] == (0,):
            check_array(np.empty(X.shape))  # It says that there are no columns.
        kinds = guess_kinds(model, X)
        inputs = Inputs.read(model, X, kinds)
        RowError.check(inputs.reasons, X)
        try:
            learner, table = describe_once(model, inputs.X, y, is_fitted)
        except RowError as error:
            raise RowError.about(error.reasons, X) from None  # With the labels of X.
        if groups is None:
            groups = default_groups(model, inputs, None if learner is model else table)
        weight = None if sample_weight is None else check_weights(sample_weight, len(y))
        refit = Refit(learner, table, y, as_labels(groups), weight)
        return cls(model, inputs, kinds, refit)

    def fit(self, splits: Splits, n_jobs: int | None, ask: Ask = _guess) -> Floats:
        """Fit `model` on all rows beside the folds, and return the folds' answers."""
        learner, *answers = self.refit.run([_WHOLE, *splits], n_jobs, ask)
        if self.refit.learner is self.model:
            self.model = learner  # Another process returns a copy.
        else:
            self.model.steps[1:] = learner.steps
        self.refit.learner = learner
        return _in_row_order(answers, splits)

    def features(self) -> Floats:
        """Return what the fitted model's last step sees of the rows."""
        layout = anatomy(self.refit.learner)
        return judged_features(layout.learner, layout.features(self.refit.table))


def fold_means(y: Floats, splits: Splits) -> Floats:
    """Predict each row by the mean of its fold's training rows: the score to beat."""
    means = np.empty_like(y)
    for train, test in splits:
        means[test] = y[train].mean(axis=0)
    return means
