"""How well a model predicts numbers."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import Bunch

from skqspr import validation
from skqspr._scaling import mean_and_scale, standardize
from skqspr._types import Floats, Integers
from skqspr._walk import anatomy
from skqspr.evidence._names import family_name
from skqspr.evidence._training import read_rows
from skqspr.validation._folds import fold_means
from skqspr.validation._metrics import as_pair
from skqspr.validation._scrambling import scramble

from ._anatomy import Equation, equation_of
from ._grades import Band, Grading
from ._trial import ROWS_LISTED, Trial, worst_rows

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
    """Rows that played no part in the fit."""

    values: Predicted
    q2: dict[str, float]
    bands: dict[str, Band] | None

    @classmethod
    def of(
        cls,
        model: Any,
        test: tuple[Any, ArrayLike],
        y_train: Floats,
        grading: Grading | None,
    ) -> Self:
        bands = None
        if grading is None:
            values = Predicted(*as_pair(test[1], model.predict(test[0])))
        else:
            answers, _, sizes = model._examine(read_rows(model, test[0]))
            values = Predicted(*as_pair(test[1], answers["prediction"]))
            bands = grading.bands(model, values.true, answers, sizes)
        q2 = {
            "Q²F1": validation.q2_f1(*values, y_train),
            "Q²F2": validation.q2_f2(*values),
            "Q²F3": validation.q2_f3(*values, y_train),
        }
        return cls(values, q2, bands)


@dataclass
class Numbers:
    """A regressor's validation. A part that does not apply is None."""

    folds: Predicted
    mean: Predicted
    worst: list[tuple[Any, ...]]
    grading: Grading | None
    test: External | None
    # A shipped model cannot be refitted, and has none of these.
    others: dict[str, Predicted] = field(default_factory=dict)
    scrambling: Bunch | None = None
    equation: Equation | None = None
    leverage: Leverage | None = None
    associations: list[tuple[str, float]] = field(default_factory=list)

    @classmethod
    def of(cls, trial: Trial, target: str, table: pd.DataFrame | None) -> Self:
        """Validate a model whose last step sees `table`."""
        model, refit, true = trial.model, trial.refit, trial.refit.y
        limits = getattr(model, "_limits", lambda: (-np.inf, np.inf))()

        def paired(values: ArrayLike) -> Predicted:
            return Predicted(true, as_pair(true, values)[1].clip(*limits))

        if (given := trial.out_of_fold) is None:
            given = refit.held_out(trial.splits, trial.n_jobs)[:, 0]
        folds = paired(given)
        others = {
            **trial.other_folds,
            "Training fit": refit.learner.predict(refit.table),
        }
        grading = Grading.of(model, trial.inputs, true) if trial.is_own else None
        self = cls(
            folds,
            Predicted(true, fold_means(true, trial.splits)),
            worst_rows(trial.names, trial.inputs, np.abs(folds.residuals), *folds),
            grading,
            External.of(model, trial.test, true, grading) if trial.test else None,
            {name: paired(values) for name, values in others.items()},
        )
        rest = None, folds.predicted, trial.random_state, trial.n_jobs
        self.scrambling = trial.scrambled(
            lambda n: scramble(refit, trial.scrambled_splits, n, *rest)
        )
        if table is not None:
            self.equation = equation_of(trial.estimator, list(table), target)
            table = table.iloc[:, _telling_columns(anatomy(trial.estimator).learner)]
            self.leverage = _leverage(table.to_numpy(), folds)
            self.associations = _associations(table, true)
        return self

    @property
    def tests(self) -> list[tuple[str, str, int]]:
        return self.grading.tests if self.grading else []

    @property
    def columns(self) -> dict[str, dict[str, float]]:
        """The table of scores."""
        own = {"Out of fold": self.folds, "Predicting the mean": self.mean}
        return {name: one.scores for name, one in (own | self.others).items()}

    @property
    def tropsha(self) -> Bunch:
        judged = self.test.values if self.test else self.folds
        return validation.golbraikh_tropsha(*judged, validation.q2_f2(*self.folds))

    def replicates(self, groups: Integers) -> tuple[int, float]:
        """Count the groups of several rows, and pool the deviation within them."""
        y, sizes = pd.Series(self.folds.true), np.bincount(groups)
        squares = (y - y.groupby(groups).transform("mean")) ** 2
        freedom = max(len(y) - np.count_nonzero(sizes), 1)
        return int(np.sum(sizes > 1)), float(np.sqrt(squares.sum() / freedom))


def _telling_columns(learner: Any) -> Any:
    """Select the columns that a learner chose, or that it measures distance on."""
    chosen = np.asarray(getattr(learner, "support_", []))
    if chosen.dtype == bool and chosen.any():  # An SVR's support_ lists rows.
        return chosen
    return getattr(learner, "dense_columns_", slice(None))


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


def _associations(table: pd.DataFrame, y: Floats) -> list[tuple[str, float]]:
    """List the columns whose ranks follow those of the target most closely."""
    pairs = [
        (family_name(str(name)), validation.spearman_correlation(y, column))
        for name, column in table.items()
    ]
    defined = [pair for pair in pairs if not np.isnan(pair[1])]
    return sorted(defined, key=lambda pair: -abs(pair[1]))[:ROWS_LISTED]
