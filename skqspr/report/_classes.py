"""How well a model predicts classes."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.metrics import roc_auc_score
from sklearn.utils import Bunch, check_array, check_random_state, column_or_1d

from skqspr import validation
from skqspr._parallel import progress, run_tasks
from skqspr._types import Array, Floats, Integers
from skqspr.evidence._training import read_rows
from skqspr.validation._classifier import probabilities
from skqspr.validation._coverage import Finding, reasons_of
from skqspr.validation._folds import Refit, fold_means
from skqspr.validation._groups import Splits
from skqspr.validation._scrambling import _shuffled

from ._grades import count_failures
from ._trial import Trial, worst_rows


class Chances(NamedTuple):
    """True labels, and a column of probabilities for each class."""

    true: Array
    chances: Floats
    classes: Array

    @property
    def is_true(self) -> Array:
        return self.true[:, None] == self.classes

    @property
    def predicted(self) -> Array:
        return self.classes[self.chances.argmax(axis=1)]

    @property
    def scores(self) -> dict[str, float]:
        areas = [
            roc_auc_score(is_true, chances)
            for is_true, chances in zip(self.is_true.T, self.chances.T, strict=True)
            if is_true.any() and not is_true.all()
        ]
        area = float(np.mean(areas)) if areas else np.nan
        return validation.classification_scores(*self) | {"auc": area}

    @property
    def confusion(self) -> Integers:
        """Count the rows of each true class, down, by their predicted class, across."""
        return self.is_true.T.astype(int) @ (self.predicted[:, None] == self.classes)


class Side(NamedTuple):
    """How the rows on one side of the domain have fared."""

    n: int
    accuracy: float
    coverage: float
    n_candidates: float


def _sides(model: Any, answers: Chances, findings: list[Finding]) -> dict[str, Side]:
    inside = reasons_of(findings, len(answers.true)) == ""
    candidates = model.is_candidate(answers.chances)
    holds = (candidates & answers.is_true).any(axis=1)
    scores = answers.predicted == answers.true, holds, candidates.sum(axis=1)
    sides = {"Inside": inside, "Outside": ~inside, "All rows": inside | True}
    return {
        name: Side(int(rows.sum()), *(score[rows].mean() for score in scores))
        for name, rows in sides.items()
        if rows.any()
    }


def _shuffled_brier(refit: Refit, splits: Splits, classes: Array, seed: int) -> float:
    refit = replace(refit, y=_shuffled(refit.y, refit.groups, seed))
    ask = partial(probabilities, classes)
    chances = np.vstack([refit.fold(a, b, ask=ask)[0] for a, b in splits])
    true = refit.y[np.concatenate([test for _, test in splits])]
    return validation.classification_scores(true, chances, classes)["brier"]


def _scramble(trial: Trial, folds: Chances, n_rounds: int) -> Bunch:
    splits = trial.scrambled_splits
    seeds = check_random_state(trial.random_state).randint(2**31 - 1, size=n_rounds)
    tasks = [(trial.refit, splits, folds.classes, seed) for seed in seeds]
    results = run_tasks(_shuffled_brier, tasks, trial.n_jobs)
    with progress(results, total=n_rounds, label="y-scrambling") as bar:
        shuffled = np.fromiter(bar, float)
    rows = np.concatenate([test for _, test in splits])
    brier = Chances(folds.true[rows], folds.chances[rows], folds.classes).scores[
        "brier"
    ]
    p_value = (1 + np.sum(shuffled <= brier)) / (1 + n_rounds)
    return Bunch(brier=brier, shuffled=shuffled, p_value=p_value)


@dataclass
class Classes:
    """A classifier's validation. A part that does not apply is None or empty."""

    folds: Chances
    columns: dict[str, dict[str, float]]
    worst: list[tuple[Any, ...]]
    scrambling: Bunch | None
    tests: list[tuple[str, str, int]]
    sides: dict[str, Side]
    test: Chances | None = None
    test_sides: dict[str, Side] | None = None

    @classmethod
    def of(cls, trial: Trial) -> Self:
        model, refit, classes = trial.model, trial.refit, trial.model.classes_
        if (given := trial.out_of_fold) is None:
            ask = partial(probabilities, classes)
            given = refit.held_out(trial.splits, trial.n_jobs, ask)
        folds = Chances(refit.y, check_array(given, input_name="out_of_fold"), classes)
        shares = [fold_means(1.0 * one, trial.splits) for one in folds.is_true.T]
        guesses = {
            "Out of fold": folds.chances,
            "The classes' shares": np.transpose(shares),
            **trial.other_folds,
            "Training fit": refit.learner.predict_proba(refit.table),
        }
        columns = {
            n: folds._replace(chances=np.asarray(g)).scores for n, g in guesses.items()
        }
        of_truth = (folds.chances * folds.is_true).sum(axis=1)
        shown = folds.true, folds.predicted, of_truth
        self = cls(
            folds,
            columns,
            worst_rows(trial.names, trial.inputs, -of_truth, *shown),
            trial.scrambled(partial(_scramble, trial, folds)),
            [],
            {},
        )
        rows = np.flatnonzero(
            refit.y == refit.y if refit.weight is None else refit.weight
        )
        if trial.is_own and len(rows) == len(far := model.domain_.held_out_distances_):
            part = trial.inputs.part(rows)
            found = list(
                model.domain_._findings(far, part.structures, part.others, True)
            )
            own = Chances(refit.y[rows], model.out_of_fold_[rows], classes)
            self.tests, self.sides = count_failures(found), _sides(model, own, found)
        if trial.test:
            X, true = trial.test[0], column_or_1d(trial.test[1])
            self.test = Chances(true, model.predict_proba(X), classes)
            if self.sides:
                findings = model._examine(read_rows(model, X))[1]
                self.test_sides = _sides(model, self.test, findings)
        return self
