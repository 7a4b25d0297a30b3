"""A random search over networks of one small hidden layer."""

from collections.abc import Iterator, Sequence
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.utils import check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from skqspr._base import Estimator
from skqspr._checks import check_choice
from skqspr._parallel import progress, run_tasks
from skqspr._scaling import mean_and_scale, standardize
from skqspr._splits import group_codes, hold_out
from skqspr._types import Floats, Integers

from ._forward import UNIT_FUNCTIONS, forward

# The target is mapped to this range, which every output activation can reach.
_LOW, _HIGH = 0.1, 0.9
# Networks in a task, times cells of the table: a few tenths of a second.
_CELLS_PER_TASK = 1e6


class MLPSearchRegressor(RegressorMixin, Estimator):
    """Train many small networks by BFGS, and keep those that validate best.

    Each network draws its number of hidden units and its two activation functions at
    random, minimizes the sum of squares, and stops early on rows that are held out,
    the same for all. Inputs and target are scaled here. No network predicts further
    outside the training targets than their range is wide.

    Parameters
    ----------
    n_networks : int, default=100
        Networks to train.
    n_keep : int, default=40
        How many of them to keep, at most.
    hidden_range : (int, int), default=(3, 11)
        The least and most hidden units.
    random_state : int or RandomState, optional
    hidden_activations, output_activations : sequence of str
        Those to draw from. By default all: `"identity"`, `"logistic"`, `"tanh"`,
        `"sine"` and `"exponential"`.
    predictor : {"auto", "best", "average"}, default="auto"
        Whether to predict with the winner or with the mean of the kept networks.
        `"auto"` takes the winner if it does clearly better on the held-out rows, where
        each row is predicted by networks that were ranked without it.
    validation_fraction : float, default=0.2
        The share of rows that is held out.
    max_iter : int, default=200
        The most BFGS steps for a network.
    n_iter_no_change : int, default=50
        Training stops after this many steps with no gain on the held-out rows.
    n_jobs : int, optional
        Threads, or workers of the active joblib backend. The answer is the same.

    Attributes
    ----------
    networks_ : DataFrame
        The kept networks, best first: `hidden_units`, `hidden_activation`,
        `output_activation`, `epochs`, `train_rmse` and `validation_rmse`.
    sensitivities_ : ndarray of shape (n_features,)
        By what factor the sum of squares on the rows of `fit` grows when an input is
        replaced by its mean. An input near 1 hardly matters.
    predictor_ : {"best", "average"}
    validation_rmse_ : float
        Its error on the held-out rows. They steered training, so this is optimistic.
    validation_mask_ : ndarray of bool of shape (n_samples,)
        Those rows.
    n_iter_ : int
        The winner's epochs.

    References
    ----------
    L. Pogliani and J. V. de Julián-Ortiz, RSC Adv. 2014, doi:10.1039/C4RA06484D.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.random.default_rng(0).uniform(-2, 2, size=(80, 3))
    >>> model = MLPSearchRegressor(random_state=0).fit(X, X[:, 0] * X[:, 1])
    >>> model.predict([[1.0, 1.5, 0.0]]).round(1)
    array([1.5])
    >>> model.sensitivities_ > 10
    array([ True,  True, False])
    """

    def __init__(
        self,
        n_networks: int = 100,
        n_keep: int = 40,
        hidden_range: tuple[int, int] = (3, 11),
        random_state: Any = None,
        *,
        hidden_activations: Sequence[str] = tuple(UNIT_FUNCTIONS),
        output_activations: Sequence[str] = tuple(UNIT_FUNCTIONS),
        predictor: str = "auto",
        validation_fraction: float = 0.2,
        max_iter: int = 200,
        n_iter_no_change: int = 50,
        n_jobs: int | None = None,
    ) -> None:
        self.n_networks = n_networks
        self.n_keep = n_keep
        self.hidden_range = hidden_range
        self.random_state = random_state
        self.hidden_activations = hidden_activations
        self.output_activations = output_activations
        self.predictor = predictor
        self.validation_fraction = validation_fraction
        self.max_iter = max_iter
        self.n_iter_no_change = n_iter_no_change
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Train the networks and rank them, on held-out rows of whole `groups`."""
        self._check_parameters()
        # Memory order would change the rounding of sums, which training amplifies.
        table, target = validate_data(
            self,
            X,
            y,
            dtype=np.float64,
            order="C",
            y_numeric=True,
            ensure_min_samples=2,
        )
        inputs, target = self._fit_scales(table, target.astype(np.float64))
        rng = check_random_state(self.random_state)
        n = len(inputs)
        n_held = min(max(round(self.validation_fraction * n), 1), n - 1)
        held = self.validation_mask_ = hold_out(group_codes(groups, n), n_held, rng)
        networks = self._draw(rng)
        weights, epochs = zip(*self._train(networks, inputs, target), strict=True)
        self._weights, self._shapes = list(weights), np.c_[networks[:, :3], epochs]

        residuals = np.array(list(self._each(inputs, len(networks)))) - target
        errors = np.c_[_rms(residuals[:, ~held]), _rms(residuals[:, held])]
        kept = np.argsort(errors[:, 1], kind="stable")[: self.n_keep]
        self._weights, self._shapes = [weights[i] for i in kept], self._shapes[kept]
        self._errors, self.n_iter_ = errors[kept] * self._y_scale, epochs[kept[0]]
        self.predictor_ = self.predictor
        if self.predictor == "auto":
            self.predictor_ = _better_predictor(residuals[:, held], len(kept))

        residual = self._combined(inputs, self.predictor_) - target
        self.validation_rmse_ = float(_rms(residual[held]) * self._y_scale)
        self.sensitivities_ = np.empty(inputs.shape[1])
        for j in range(inputs.shape[1]):
            without = inputs * (np.arange(inputs.shape[1]) != j)
            worse = self._combined(without, self.predictor_) - target
            self.sensitivities_[j] = (worse @ worse + 1e-30) / (
                residual @ residual + 1e-30
            )
        return self

    def _check_parameters(self) -> None:
        for name in "n_networks", "n_keep", "max_iter", "n_iter_no_change":
            check_scalar(getattr(self, name), name, Integral, min_val=1)
        check_scalar(
            self.validation_fraction,
            "validation_fraction",
            Real,
            min_val=0,
            max_val=1,
            include_boundaries="neither",
        )
        check_choice(self.predictor, "predictor", ["auto", "best", "average"])
        if np.shape(self.hidden_range) != (2,):
            raise ValueError(f"hidden_range must be a pair; got {self.hidden_range!r}.")
        least, most = self.hidden_range
        check_scalar(least, "hidden_range[0]", Integral, min_val=1)
        check_scalar(most, "hidden_range[1]", Integral, min_val=least)
        for name in "hidden_activations", "output_activations":
            chosen = getattr(self, name)
            if isinstance(chosen, str) or not len(chosen):
                raise ValueError(f"{name} must be a list of names; got {chosen!r}.")
            for activation in chosen:
                check_choice(activation, f"Each of {name}", UNIT_FUNCTIONS)

    def _fit_scales(self, X: Floats, y: Floats) -> tuple[Floats, Floats]:
        self._x_mean, self._x_scale = mean_and_scale(X)
        self._y_least, self._y_scale = float(y.min()), float(np.ptp(y)) / (_HIGH - _LOW)
        return self._scaled(X), _LOW + (y - self._y_least) / (self._y_scale or 1.0)

    def _scaled(self, X: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return standardize(X, self._x_mean, self._x_scale).clip(-1e100, 1e100)

    def _draw(self, rng: np.random.RandomState) -> Integers:
        """Draw each network's hidden units, two activations and seed."""
        n, (least, most) = self.n_networks, self.hidden_range
        codes = [
            rng.choice([list(UNIT_FUNCTIONS).index(name) for name in names], n)
            for names in (self.hidden_activations, self.output_activations)
        ]
        sizes, seeds = rng.randint(least, most + 1, n), rng.randint(2**31 - 1, size=n)
        return np.column_stack([sizes, *codes, seeds])

    def _train(
        self, networks: Integers, X: Floats, y: Floats
    ) -> Iterator[tuple[Floats, int]]:
        from skqspr._lanes import padded

        from ._bfgs import train

        held, ones = self.validation_mask_, np.ones(len(y))
        table = np.vstack([X.T, ones, y, ones])
        parts = padded(table[:, ~held]), padded(table[:, held])
        limits = int(self.max_iter), int(self.n_iter_no_change)
        n_tasks = len(networks) * table.size / _CELLS_PER_TASK
        if (n_workers := effective_n_jobs(self.n_jobs)) > 1:
            n_tasks = max(n_tasks, 4 * n_workers)
        chunks = np.array_split(networks, min(int(n_tasks) + 1, len(networks)))
        tasks = [(*parts, *limits, chunk.tolist()) for chunk in chunks]
        results = run_tasks(train, tasks, self.n_jobs, threads=True)
        for chunk in progress(results, total=len(tasks), label="Training networks"):
            yield from chunk

    def _each(self, inputs: Floats, n_networks: int) -> Iterator[Floats]:
        """Yield the scaled predictions of the first networks."""
        names = list(UNIT_FUNCTIONS)
        for i, (_, hidden, output, _) in enumerate(self._shapes[:n_networks].tolist()):
            values = forward(self._weights[i], names[hidden], names[output], inputs)
            yield values.clip(2 * _LOW - _HIGH, 2 * _HIGH - _LOW)

    def _combined(self, inputs: Floats, predictor: str) -> Floats:
        n = 1 if predictor == "best" else len(self._weights)
        return sum(self._each(inputs, n), np.zeros(len(inputs))) / n

    def predict(self, X: ArrayLike, predictor: str | None = None) -> Floats:
        """Predict with `predictor_`, or with `"best"` or `"average"` if given."""
        check_is_fitted(self)
        check_choice(predictor, "predictor", [None, "best", "average"])
        inputs = self._scaled(validate_data(self, X, dtype=np.float64, reset=False))
        scaled = self._combined(inputs, predictor or self.predictor_)
        return self._y_least + (scaled - _LOW) * self._y_scale

    @property
    def networks_(self) -> pd.DataFrame:
        check_is_fitted(self)
        names = np.array(list(UNIT_FUNCTIONS))
        return pd.DataFrame(
            {
                "hidden_units": self._shapes[:, 0],
                "hidden_activation": names[self._shapes[:, 1]],
                "output_activation": names[self._shapes[:, 2]],
                "epochs": self._shapes[:, 3],
                "train_rmse": self._errors[:, 0],
                "validation_rmse": self._errors[:, 1],
            }
        )


def _rms(values: Floats) -> Floats:
    return np.sqrt(np.square(values).mean(axis=-1))


def _better_predictor(residuals: Floats, n_keep: int) -> str:
    """Compare winner and average, each row under a ranking made from the others."""
    squares = np.square(residuals)
    order = np.argsort(squares.sum(axis=1, keepdims=True) - squares, axis=0)
    ranked = np.take_along_axis(residuals, order[:n_keep], axis=0)
    # Early stopping fitted each network to these rows, so a narrow win is luck.
    margin = 1 + 1.5 / np.sqrt(residuals.shape[1])
    return "best" if margin * _rms(ranked[0]) < _rms(ranked.mean(axis=0)) else "average"
