"""A grid search whose folds and candidates train together."""

import math
import time
import warnings
from collections import defaultdict
from collections.abc import Iterator
from inspect import signature
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import rankdata
from sklearn.base import MetaEstimatorMixin, RegressorMixin, clone
from sklearn.exceptions import FitFailedWarning
from sklearn.metrics import check_scoring
from sklearn.model_selection import ParameterGrid
from sklearn.utils.validation import check_is_fitted, validate_data

from skqspr._base import Estimator
from skqspr._checks import check_choice, check_weights
from skqspr._parallel import progress, run_tasks
from skqspr._splits import Fold, inner_folds
from skqspr._types import Array

from ._fcbn import FCBNRegressor
from ._fcbn._rows import Rows
from ._fcbn._settings import Settings

# What may differ between the networks of one module.
_PER_NETWORK = "alpha", "dropout", "learning_rate"
# Past the processor's cache, a larger module is no faster.
_WEIGHTS_AT_ONCE = 400_000
_CELLS_AT_ONCE = 20_000_000
_FITS_AT_ONCE = 128
_ROWS_WORTH_PROCESSES = 100_000


class _Fit(NamedTuple):
    candidate: int
    fold: int
    model: FCBNRegressor


def _modules(
    models: list[FCBNRegressor], splits: list[Fold], width: int
) -> Iterator[list[_Fit]]:
    """Divide all fits into modules of one shape and bounded size."""
    alike = defaultdict(list)
    all_settings = [Settings(**model.get_params()).checked() for model in models]
    for fold, (train, _) in enumerate(splits):
        for candidate, settings in enumerate(all_settings):
            shared = vars(settings) | dict.fromkeys(_PER_NETWORK)
            if isinstance(settings.random_state, np.random.RandomState):
                del shared["random_state"]  # Clones of one, which differ in address.
            # A callback steers a whole module, so its model trains alone.
            alone = (fold, candidate) if settings.callbacks else None
            steps = math.ceil(len(train) / settings.batch_rows(len(train)))
            fit = _Fit(candidate, fold, models[candidate])
            alike[repr(shared), steps, alone].append(fit)
    for fits in alike.values():
        settings = all_settings[fits[0].candidate]
        sizes = [width, *settings.hidden_sizes, 1]
        weights = settings.n_nets * sum(a * b for a, b in pairwise(sizes))
        folds = max(_CELLS_AT_ONCE // (width * len(splits[fits[0].fold][0])), 1)
        each_fold = len(fits) // len({fit.fold for fit in fits})
        most = min(_WEIGHTS_AT_ONCE // weights, folds * each_fold, _FITS_AT_ONCE) or 1
        # An even number of modules keeps two cores busy to the end.
        n_modules = 1 if len(fits) <= most else 2 * math.ceil(len(fits) / (2 * most))
        for part in np.array_split(np.arange(len(fits)), min(n_modules, len(fits))):
            yield sorted([fits[i] for i in part], key=lambda f: f.model.learning_rate)


def _takes_weights(name: str, scorer: Any) -> bool:
    """Say whether a scorer takes weights, and warn if not, as `GridSearchCV` does."""
    # scikit-learn's own scorers all have the parameter, whatever their metric takes.
    ask = getattr(scorer, "_accept_sample_weight", None)
    takes = ask() if ask else "sample_weight" in signature(scorer).parameters
    if not takes:
        warnings.warn(
            f"The scoring {name}={scorer} does not support sample_weight, so it gives "
            "every row the same weight.",
            stacklevel=2,
        )
    return takes


def _fit_and_score(
    fits: list[_Fit],
    rows: Rows,
    splits: list[Fold],
    scorers: dict[str, Any],
    weighted: set[str],
) -> list[dict[str, float]]:
    from ._fcbn._training import train_together

    models = [clone(fit.model) for fit in fits]
    folds = sorted({fit.fold for fit in fits})
    start = time.perf_counter()
    states = train_together(
        [Settings(**model.get_params()) for model in models],
        [rows.take(splits[fold][0]) for fold in folds],
        [folds.index(fit.fold) for fit in fits],
    )
    fit_time = (time.perf_counter() - start) / len(fits)
    results = []
    for fit, model, state in zip(fits, models, states, strict=True):
        start, test = time.perf_counter(), rows.take(splits[fit.fold][1])
        scores = {f"test_{name}": np.nan for name in scorers}
        if state:
            model.layers_, model.scaling_, model.history_ = state
            for name, scorer in scorers.items():
                options = {"sample_weight": test.weight} if name in weighted else {}
                scores[f"test_{name}"] = scorer(model, test.X, test.y, **options)
        times = {"fit_time": fit_time, "score_time": time.perf_counter() - start}
        results.append(times | scores)
    return results


def _tabulate(
    candidates: list[dict[str, Any]], tables: dict[str, Array]
) -> dict[str, Any]:
    """Lay (candidates, folds) tables out as `GridSearchCV.cv_results_`."""
    results: dict[str, Any] = {"params": candidates}
    for i, candidate in enumerate(candidates):
        for name, value in candidate.items():
            column = np.ma.masked_all(len(candidates), dtype=object)
            results.setdefault(f"param_{name}", column)[i] = value
    for name, table in tables.items():
        results[f"mean_{name}"], results[f"std_{name}"] = table.mean(1), table.std(1)
        if name.startswith("test_"):
            results |= {f"split{i}_{name}": fold for i, fold in enumerate(table.T)}
            loss = np.nan_to_num(-table.mean(1), nan=np.inf)
            results[f"rank_{name}"] = rankdata(loss, method="min").astype(np.int32)
    return results


class FCBNRegressorCV(RegressorMixin, MetaEstimatorMixin, Estimator):
    """Search a grid of `FCBNRegressor` settings, many times faster than one by one.

    All folds, and all candidates that differ only in `alpha`, `dropout` and
    `learning_rate`, train as one batched module. Each network has its own rows,
    scaling and BatchNorm statistics. A candidate that diverges scores NaN.

    Parameters
    ----------
    estimator : FCBNRegressor
        Put descriptors before the search in a `Pipeline`, not inside it.
    param_grid : dict or list of dicts
    cv : int, splitter or iterable, default=5
    scoring : str, callable or dict of them, default=None
        These three mean what they do to `GridSearchCV`.
    refit : bool or str, default=True
        Whether to fit the best candidate on all rows. With several scores, name the
        one that decides.
    n_jobs : int, default=None
        How many processes may share the modules. The scores do not depend on it.
    random_state : int, RandomState or None, default=None
        If given, it replaces the estimator's.

    Attributes
    ----------
    cv_results_, best_index_, best_params_, best_score_, best_estimator_, n_splits_
        As in `GridSearchCV`. A fit's time is its share of its module's.

    Examples
    --------
    >>> from sklearn.datasets import make_friedman1
    >>> X, y = make_friedman1(200, random_state=0)
    >>> net = FCBNRegressor(max_epochs=30, random_state=0)
    >>> FCBNRegressorCV(net, {"learning_rate": [1e-5, 1e-2]}).fit(X, y).best_params_
    {'learning_rate': 0.01}
    """

    def __init__(
        self,
        estimator: FCBNRegressor,
        param_grid: Any,
        cv: Any = 5,
        scoring: Any = None,
        *,
        refit: bool | str = True,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.param_grid = param_grid
        self.cv = cv
        self.scoring = scoring
        self.refit = refit
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _scorers(self) -> tuple[dict[str, Any], str | None]:
        """Return the scorers by name, and the name of the one that decides."""
        if not isinstance(self.refit, bool | str):
            raise ValueError("refit must be True, False or the name of a score.")
        scoring = self.scoring
        if isinstance(scoring, list | tuple | set):
            scoring = {name: name for name in scoring}
        if not isinstance(scoring, dict):
            return {"score": check_scoring(self.estimator, scoring)}, "score"
        check_choice(self.refit, "With several scores, refit", [False, *scoring])
        scorers = {k: check_scoring(self.estimator, v) for k, v in scoring.items()}
        return scorers, self.refit if isinstance(self.refit, str) else None

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Score every candidate on every fold, and refit the best.

        No fold trains on one of the `groups` that it tests, whatever `cv` is.
        """
        if not isinstance(self.estimator, FCBNRegressor):
            raise TypeError(
                "estimator must be an FCBNRegressor. To use a descriptor, write "
                "make_pipeline(descriptor, FCBNRegressorCV(...))."
            )
        table, target = validate_data(
            self, X, y, dtype=np.float64, ensure_min_samples=3
        )
        rows = Rows.of(table, target, sample_weight, groups)
        candidates = list(ParameterGrid(self.param_grid))
        base = clone(self.estimator)
        if self.random_state is not None:
            base.set_params(random_state=self.random_state)
        models = [clone(base).set_params(**params) for params in candidates]
        scorers, deciding = self._scorers()
        weighted = {
            name
            for name, scorer in scorers.items()
            if sample_weight is not None and _takes_weights(name, scorer)
        }
        splits = inner_folds(self.cv, table, target, groups)
        for train, _ in splits:
            check_weights(rows.weight[train], len(train))

        modules = list(_modules(models, splits, table.shape[1]))
        tasks = [(fits, rows, splits, scorers, weighted) for fits in modules]
        tables: dict[str, Array] = defaultdict(
            lambda: np.empty((len(models), len(splits)))
        )
        is_long = len(table) * len(models) * len(splits) > _ROWS_WORTH_PROCESSES
        results = run_tasks(_fit_and_score, tasks, self.n_jobs, is_long=is_long)
        with progress(results, total=len(tasks), label="Grid search") as bar:
            for scores, fits in zip(bar, modules, strict=True):
                for fit, figures in zip(fits, scores, strict=True):
                    for name, value in figures.items():
                        tables[name][fit.candidate, fit.fold] = value
        self.cv_results_, self.n_splits_ = _tabulate(candidates, tables), len(splits)
        if deciding:
            self._choose(deciding)
        if self.refit:
            best = models[self.best_index_]
            self.best_estimator_ = best.fit(X, y, sample_weight, groups=groups)
        return self

    def _choose(self, score: str) -> None:
        means = self.cv_results_[f"mean_test_{score}"]
        if failed := np.isnan(means).sum():
            message = (
                f"{failed} of {len(means)} candidates have no score: training diverged "
                "(try a lower learning_rate) or a fold has too few samples to score."
            )
            warnings.warn(message, FitFailedWarning, stacklevel=3)
        self.best_index_ = int(self.cv_results_[f"rank_test_{score}"].argmin())
        self.best_params_ = self.cv_results_["params"][self.best_index_]
        self.best_score_ = float(means[self.best_index_])

    def predict(self, X: ArrayLike) -> Array:
        """Predict with `best_estimator_`."""
        check_is_fitted(self, "best_estimator_", msg="Fit %(name)s, with refit, first.")
        return self.best_estimator_.predict(X)

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: Any = None) -> float:
        """Score `best_estimator_` by the metric that chose it."""
        check_is_fitted(self, "best_estimator_", msg="Fit %(name)s, with refit, first.")
        scorers, deciding = self._scorers()
        scorer, options = scorers[str(deciding)], {}
        if sample_weight is not None and _takes_weights(str(deciding), scorer):
            options["sample_weight"] = sample_weight
        return scorer(self.best_estimator_, X, y, **options)
