"""The network of Shin (2020): fully connected layers with BatchNorm."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from skqspr._base import Estimator
from skqspr._scaling import standardize
from skqspr._types import Array

from ._forward import Layer, run_networks, stages
from ._rows import Rows, Scaling
from ._settings import Settings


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
        "cosine" rises for a tenth of training and then falls to 0. A callback that sets
        the rate, such as `LRScheduler`, replaces it.
    validation_fraction : float, default=0.1
    n_iter_no_change : int, default=30
        With `early_stopping`, the share held back and the epochs to wait for a gain.
    whiten : bool, default=False
        Train on decorrelated inputs, which helps if columns nearly repeat each other.
        `alpha` then weighs the weights of those inputs. The fitted model has the same
        form: the map becomes part of its first layer.
    warm_start : bool, default=False
        Go on from the last fit's weights and scaling, for `max_epochs` more.
    callbacks : list of skorch callbacks, default=None
        They find "train_loss" in the history, and "valid_loss" with `early_stopping`.
        One that could not work is refused by name before training.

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
    scaling_: Scaling
    history_: list[dict[str, Any]]
    whiten = False  # For stored models that are older than the parameter.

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
        whiten: bool = False,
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
        self.whiten = whiten
        self.warm_start = warm_start
        self.callbacks = callbacks

    def _check_resumable(self, settings: Settings) -> None:
        shapes = [layer["bias"].shape for layer in self.layers_[:-1]]
        if shapes != [(self.n_nets, size) for size in settings.hidden_sizes] or any(
            ("gamma" in layer) != self.batch_norm for layer in self.layers_[:-1]
        ):
            raise ValueError(
                "warm_start cannot change hidden_layer_sizes, n_nets or batch_norm."
            )

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Train the networks.

        A weight of 2 is the same as a repeated row. `early_stopping` holds back whole
        `groups`.
        """
        from ._training import Trained, train_together

        settings, start = Settings(**self.get_params()).checked(), None
        if self.warm_start and hasattr(self, "layers_"):
            self._check_resumable(settings)
            start = Trained(self.layers_, self.scaling_, self.history_)
        else:
            self.__dict__.pop("layers_", None)  # A failed fit leaves no stale model.
        table, target = validate_data(
            self, X, y, reset=not start, dtype=np.float64, ensure_min_samples=2
        )
        rows = Rows.of(table, target, sample_weight, groups)
        (trained,) = train_together([settings], [rows], [0], start)
        if not trained:
            raise ValueError(
                f"Training diverged with learning_rate={self.learning_rate} and "
                f"optimizer={self.optimizer!r}. Try a lower learning_rate."
            )
        self.layers_, self.scaling_, self.history_ = trained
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
        import torch
        from skorch import NeuralNetRegressor

        from ._module import AveragedNetworks, BatchedNetworks

        check_is_fitted(self)
        dropout = [self.dropout] * len(self.layers_[0]["bias"])
        generator = torch.Generator().manual_seed(0)
        networks = BatchedNetworks(self.layers_, self.activation, dropout, generator)
        # A checkpoint of a whitened training run brings its own matrix.
        extra = {"whitening": np.eye(self.n_features_in_)} if self.whiten else {}
        module = AveragedNetworks(networks, self.scaling_ | extra)
        return NeuralNetRegressor(module.eval()).initialize()
