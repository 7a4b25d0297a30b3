"""The graph network as a scikit-learn regressor."""

from dataclasses import replace
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils import InputTags, Tags, check_array, check_random_state, check_scalar
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from skqspr import chem
from skqspr._base import Estimator
from skqspr._checks import check_weights
from skqspr._errors import RowError
from skqspr._rows import as_column, each_chunk
from skqspr._scaling import mean_and_scale, standardize
from skqspr._types import Floats

# A target with a tenth of the rows weighs twice as much for each of them.
_RARITY_EXPONENT = 0.3


class GraphNetworkRegressor(RegressorMixin, Estimator):
    """A message-passing network from SMILES to one target, or to several with gaps.

    Each layer adds to every atom what a small network makes of its neighbours. The
    atoms' sum and mean then give the answers. Stereochemistry and isotopes are ignored.
    It trains under skorch on the smoothed absolute error, and predicts without torch.

    Parameters
    ----------
    random_state : int, RandomState or None, default=None
    width : int, default=128
        The number of values that an atom holds.
    depth : int, default=4
        The number of layers, which is how many bonds a message travels.
    max_epochs : int, default=40
    batch_size : int, default=64
        The most rows in a step. A short table is cut into smaller batches.
    learning_rate : float, default=0.004
        The peak of a schedule that ends at 0.
    weight_decay : float, default=0.3

    Attributes
    ----------
    weights_ : dict of str to ndarray
    loss_curve_ : list of float
        The mean training loss of each epoch.

    Examples
    --------
    >>> alkanes = ["C" * n for n in range(1, 13)]
    >>> model = GraphNetworkRegressor(0, width=16).fit(alkanes, range(1, 13))
    >>> model.predict(["CCCCC", "C(CC)CC"]).round().tolist()
    [5.0, 5.0]
    """

    structure_kind = "smiles"

    def __init__(
        self,
        random_state: Any = None,
        *,
        width: int = 128,
        depth: int = 4,
        max_epochs: int = 40,
        batch_size: int = 64,
        learning_rate: float = 0.004,
        weight_decay: float = 0.3,
    ) -> None:
        self.random_state = random_state
        self.width = width
        self.depth = depth
        self.max_epochs = max_epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.weight_decay = weight_decay

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Train on structures. A 2-D `y` may have NaN for gaps.

        `sample_weight` has a weight for each row, or for each value of `y`.
        """
        from ._nodes import to_nodes

        for name in "width", "depth", "max_epochs", "batch_size":
            check_scalar(getattr(self, name), name, Integral, min_val=1)
        for name in "learning_rate", "weight_decay":
            check_scalar(getattr(self, name), name, Real, min_val=0, max_val=10)
        if y is None:
            raise ValueError("fit requires y to be passed, but the target y is None.")
        targets = _check_targets(y)
        column = chem.Molecules.of(as_column(X))
        check_consistent_length(column, targets)
        table = targets.reshape(len(targets), -1)
        weights = _value_weights(table, sample_weight)
        nodes = to_nodes(column.molecules())
        RowError.check(column.reasons, X)

        from ._training import train

        table, rows = np.nan_to_num(table), np.flatnonzero(weights.any(axis=1))
        mean, scale = mean_and_scale(table, weights)
        settings = self.get_params()
        seed = check_random_state(settings.pop("random_state")).randint(2**31)
        self.weights_, self.loss_curve_ = train(
            nodes.take(rows),
            standardize(table, mean, scale)[rows],
            weights[rows],
            seed=seed,
            **settings,
        )
        self.mean_ = mean.reshape(targets.shape[1:])
        self.scale_ = scale.reshape(targets.shape[1:])
        return self

    def _run_chunk(self, rows: list[Any]) -> tuple[Floats, Floats, dict[int, str]]:
        """Return the standardized answers, the last layer, and any bad rows."""
        from ._forward import run_network
        from ._nodes import to_nodes

        column = chem.Molecules.of(rows)
        return *run_network(self.weights_, to_nodes(column.molecules())), column.reasons

    def _run_table(self, X: Any, layer: int) -> Floats:
        check_is_fitted(self)
        parts, reasons = [], {}
        for rows, found in each_chunk(self._run_chunk, as_column(X), 1, "Predicting"):
            parts.append(found[:2][layer])
            reasons.update({rows.start + row: why for row, why in found[2].items()})
        RowError.check(reasons, X)
        return np.concatenate(parts)

    def predict(self, X: Any) -> Floats:
        """Return the predictions, with a column for each target if `y` was 2-D."""
        outputs = self._run_table(X, 0)
        return outputs.reshape(-1, *self.mean_.shape) * self.scale_ + self.mean_

    def embed(self, X: Any) -> Floats:
        """Return the last hidden layer, on which a domain measures distances."""
        return self._run_table(X, 1)

    def score(
        self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> float:
        """Return R², averaged over the targets and leaving out their gaps."""
        measured = _check_targets(y)
        measured = measured.reshape(len(measured), -1).T
        predicted = self.predict(X).reshape(measured.shape[::-1]).T
        weight = check_weights(sample_weight, measured.shape[1])
        scores = [
            r2_score(truth[known], answers[known], sample_weight=weight[known])
            for truth, answers in zip(measured, predicted, strict=True)
            if (known := ~np.isnan(truth)).sum() > 1
        ]
        return float(np.mean(scores))

    def __sklearn_tags__(self) -> Tags:
        text = InputTags(one_d_array=True, two_d_array=False, string=True)
        tags = replace(super().__sklearn_tags__(), input_tags=text)
        tags.target_tags.multi_output = True
        return tags


def _check_targets(y: ArrayLike) -> Floats:
    gaps = "allow-nan" if np.asarray(y).ndim == 2 else True
    return check_array(
        y, ensure_2d=False, dtype=np.float64, ensure_all_finite=gaps, input_name="y"
    )


def _value_weights(table: Floats, sample_weight: Any) -> Floats:
    """Weigh each value: nothing for a gap, and more where its target is rare."""
    if np.shape(given := np.asarray(sample_weight)) == table.shape:
        weights = check_weights(given.ravel(), table.size).reshape(table.shape)
    else:
        weights = check_weights(sample_weight, len(table))[:, None]
    weights = np.where(np.isnan(table), 0, weights)
    totals = weights.sum(axis=0)
    if not totals.all():
        raise ValueError(f"Column {totals.argmin()} of y has no value to learn from.")
    return weights * totals**-_RARITY_EXPONENT
