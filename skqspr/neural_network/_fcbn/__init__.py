"""The network of Shin (2020): fully connected layers with BatchNorm."""

from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.utils import check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from skqspr._base import Estimator
from skqspr._checks import check_choice

from .._scaling import Array, Rows, check_weights, standardize
from ._forward import ACTIVATIONS, Layer, run_networks, stages


class FCBNRegressor(RegressorMixin, Estimator):
    r"""An average of networks whose layers are FC, activation, BatchNorm, dropout.

    `X` and `y` are standardized inside `fit`, and each network minimizes

    .. math:: \sum_i w_i\,\ell(\hat y_i - y_i) + \alpha \lVert W \rVert^2

    Training uses skorch. The fitted model is plain arrays, and predicts without torch.

    Parameters
    ----------
    hidden_layer_sizes : sequence of int, default=(64, 32)
    activation : {"silu", "relu", "tanh", "sigmoid"}, default="silu"
    optimizer : {"adam", "adamw", "rmsprop", "sgd"}, default="adam"
    learning_rate : float, default=0.005
        The highest rate of the schedule.
    alpha : float, default=1.0
        The paper's λ. With "adamw" it is the decoupled weight decay instead.
    dropout : float, default=0.05
    batch_norm : bool, default=True
    loss : {"squared_error", "absolute_error", "huber"}, default="squared_error"
        "huber" is the absolute error, rounded off within 0.1 deviations of `y`.
    max_epochs : int, default=200
    batch_size : int or "auto", default="auto"
        The most rows in a batch; an epoch's batches are of equal size. "auto" takes a
        twelfth of the rows, between 32 and 512.
    early_stopping : bool, default=False
        Hold rows back, and keep each network as it was at its best epoch on them.
    n_nets : int, default=1
        How many networks to train, as one batched module, and average.
    device : str, default="cpu"
        Where to train, such as "cuda". Prediction is always on the CPU.
    random_state : int, RandomState or None, default=None
        torch's global generator is neither read nor changed.
    schedule : {"cosine", "constant"}, default="cosine"
        "cosine" rises for a tenth of training and then falls to 0. An `LRScheduler`
        among the callbacks replaces it.
    validation_fraction : float, default=0.1
    n_iter_no_change : int, default=30
        With `early_stopping`, the share held back and the epochs to wait for a gain.
    warm_start : bool, default=False
        Go on from the last fit's weights and scaling, for `max_epochs` more.
    callbacks : list of skorch callbacks, default=None
        They find "train_loss" in the history, and "valid_loss" with `early_stopping`.

    Attributes
    ----------
    history_ : list of dict
        Each epoch's number and mean losses, on the standardized `y`.
    layers_ : list of dict
        Each layer's weights and BatchNorm statistics; the first axis is the network.
    scaling_ : dict
        The means and deviations of `X` and `y`.

    References
    ----------
    H. K. Shin, RSC Adv. 10, 33268 (2020).

    Examples
    --------
    >>> from sklearn.datasets import make_friedman1
    >>> X, y = make_friedman1(400, random_state=0)
    >>> model = FCBNRegressor(max_epochs=100, random_state=0).fit(X[:300], y[:300])
    >>> model.score(X[300:], y[300:]) > 0.9
    True
    """

    layers_: list[Layer]
    scaling_: dict[str, Array]
    history_: list[dict[str, Any]]

    def __init__(
        self,
        hidden_layer_sizes: Sequence[int] | int = (64, 32),
        activation: str = "silu",
        optimizer: str = "adam",
        learning_rate: float = 0.005,
        alpha: float = 1.0,
        dropout: float = 0.05,
        batch_norm: bool = True,
        loss: str = "squared_error",
        max_epochs: int = 200,
        batch_size: int | str = "auto",
        early_stopping: bool = False,
        n_nets: int = 1,
        device: str = "cpu",
        random_state: Any = None,
        *,
        schedule: str = "cosine",
        validation_fraction: float = 0.1,
        n_iter_no_change: int = 30,
        warm_start: bool = False,
        callbacks: Sequence[Any] | None = None,
    ) -> None:
        self.hidden_layer_sizes = hidden_layer_sizes
        self.activation = activation
        self.optimizer = optimizer
        self.learning_rate = learning_rate
        self.alpha = alpha
        self.dropout = dropout
        self.batch_norm = batch_norm
        self.loss = loss
        self.max_epochs = max_epochs
        self.batch_size = batch_size
        self.early_stopping = early_stopping
        self.n_nets = n_nets
        self.device = device
        self.random_state = random_state
        self.schedule = schedule
        self.validation_fraction = validation_fraction
        self.n_iter_no_change = n_iter_no_change
        self.warm_start = warm_start
        self.callbacks = callbacks

    def _hidden_sizes(self) -> list[int]:
        return np.atleast_1d(self.hidden_layer_sizes).tolist()

    def _batch_rows(self, n_rows: int) -> int:
        auto = min(max(-(-n_rows // 12), 32), 512)
        return auto if self.batch_size == "auto" else int(self.batch_size)

    def _steps(self, n_rows: int) -> int:
        return -(-n_rows // self._batch_rows(n_rows))

    def _check_params(self) -> None:
        check_choice(self.activation, "activation", ACTIVATIONS)
        check_choice(self.optimizer, "optimizer", ["adam", "adamw", "rmsprop", "sgd"])
        check_choice(self.loss, "loss", ["squared_error", "absolute_error", "huber"])
        check_choice(self.schedule, "schedule", ["cosine", "constant"])
        for name in "batch_norm", "early_stopping", "warm_start":
            check_choice(getattr(self, name), name, [True, False])
        for size in self._hidden_sizes():
            check_scalar(size, "hidden_layer_sizes", Integral, min_val=1)
        for entry in self.callbacks or []:
            callback = entry[1] if isinstance(entry, tuple) else entry
            monitor = str(getattr(callback, "monitor", ""))
            if monitor.startswith("valid_loss") and not self.early_stopping:
                raise ValueError(
                    f"A callback monitors {monitor!r}, which needs early_stopping=True."
                )
        counts = ["max_epochs", "n_nets", "n_iter_no_change"]
        for name in counts if self.batch_size == "auto" else [*counts, "batch_size"]:
            check_scalar(getattr(self, name), name, Integral, min_val=1)
        for name, limit, bounds in [
            ("learning_rate", np.inf, "neither"),
            ("alpha", np.inf, "left"),
            ("dropout", 1, "left"),
            ("validation_fraction", 1, "neither"),
        ]:
            value = getattr(self, name)
            check_scalar(
                value, name, Real, min_val=0, max_val=limit, include_boundaries=bounds
            )

    def _check_resumable(self) -> None:
        shapes = [layer["bias"].shape for layer in self.layers_[:-1]]
        if shapes != [(self.n_nets, size) for size in self._hidden_sizes()] or any(
            ("gamma" in layer) != self.batch_norm for layer in self.layers_[:-1]
        ):
            raise ValueError(
                "warm_start cannot change hidden_layer_sizes, n_nets or batch_norm."
            )

    def fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Train the networks. A weight of 2 is the same as a repeated row."""
        from ._training import fit_together

        self._check_params()
        resumes = self.warm_start and hasattr(self, "layers_")
        if resumes:
            self._check_resumable()
        table, target = validate_data(
            self, X, y, reset=not resumes, dtype=np.float64, ensure_min_samples=2
        )
        weight = check_weights(sample_weight, len(target))
        if not resumes and hasattr(self, "layers_"):
            del self.layers_
        rows = Rows(table, target.astype(np.float64), weight)
        if fit_together([self], [rows], [0])[0]:
            raise ValueError(
                f"Training diverged with learning_rate={self.learning_rate} and "
                f"optimizer={self.optimizer!r}. Try a lower learning_rate."
            )
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "layers_")

    def _scaled(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        table = validate_data(self, X, reset=False, dtype=np.float64)
        return standardize(table, self.scaling_["x_mean"], self.scaling_["x_scale"])

    def predict_members(self, X: ArrayLike) -> Array:
        """Return every network's prediction, with shape (n_nets, n_samples)."""
        scaled = self._scaled(X)
        outputs = run_networks(self.layers_, self.activation, scaled)
        return outputs * self.scaling_["y_scale"] + self.scaling_["y_mean"]

    def predict(self, X: ArrayLike) -> Array:
        """Return the mean of the networks' predictions."""
        return self.predict_members(X).mean(axis=0)

    def layer_outputs(self, X: ArrayLike, net: int = 0) -> dict[str, Array]:
        """Return one network's values after each step, a row for each sample.

        The keys are "input" (standardized), then "fc_1", "activation_1" and
        "batch_norm_1" for each hidden layer. The prediction is not among them.
        """
        scaled = self._scaled(X)
        *hidden, _ = stages(self.layers_, self.activation, scaled)
        return {"input": scaled} | {name: values[net] for name, values in hidden}

    def to_skorch(self) -> Any:
        """Return the fitted model as a skorch `NeuralNetRegressor` on the CPU.

        Its `module_` holds a copy of the weights, and maps unscaled rows to
        predictions of shape (n_samples, 1).
        """
        from skorch import NeuralNetRegressor

        from ._training import build_module

        check_is_fitted(self)
        dropout = [self.dropout] * len(self.layers_[0]["bias"])
        module = build_module(
            self.layers_, self.scaling_, self.activation, dropout, "cpu", seed=0
        )
        return NeuralNetRegressor(module.eval()).initialize()
