"""A mean of trees, kernels and networks, weighted by their held-out errors."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.utils.validation import validate_data

from skqspr._checks import check_weights
from skqspr._targets import wild_rows

from ._columns import Columns
from ._committee import NUMBERS, Committee
from ._members import LEARNERS
from ._scale import Logarithm, root_floor, spans_orders


class ConsensusRegressor(RegressorMixin, Committee):
    """Our most accurate learner: a weighted mean of members that err differently.

    Extra trees and a kernel each learn from all columns, and from the bare element
    shares or fragment counts if `blocks` names any. Each is weighted by its error
    on held-out groups. NaN in `X` is a gap, and a wild target is ignored.

    Parameters
    ----------
    random_state : int, RandomState or None, default=None
    effort : float, default=1.0
        Multiplies the trees, the kernel's rounds of learning, and the epochs.
    members : "auto" or sequence of {"trees", "networks", "kernel"}, default="auto"
        "auto" is trees and kernel, and networks too from 20,000 rows.
    blocks : sequence of (str, int), default=None
        The kinds of the columns from the left, each with its width: "descriptors",
        "shares" (of elements) or "counts" (of fragments). Further columns are measured
        ones, which every member sees and which count for more. With None, or a table
        narrower than the blocks, all columns are descriptors.
    n_jobs : int, default=None
        How many threads fit the members. The result does not depend on it.

    Attributes
    ----------
    weights_ : ndarray of shape (3,)
        The total weights of the trees, the networks and the kernels.
    member_weights_ : dict
        Each member's weight by its name, such as "kernel" or "trees on shares".
    members_ : dict
        A list of models, which work on scaled values, for each member of any weight.
    dense_columns_ : ndarray of int
        The columns that are not shares or counts. A domain is judged on these.
    transformer_ : object or None
        If the target spans many orders of magnitude, the logarithm that was
        learned in its place, with `transform` and `inverse_transform`.

    Examples
    --------
    >>> from sklearn.datasets import make_friedman1
    >>> X, y = make_friedman1(300, random_state=0)
    >>> model = ConsensusRegressor(random_state=0).fit(X[:200], y[:200])
    >>> model.score(X[200:], y[200:]) > 0.85
    True
    """

    _is_robust = True

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Fit the members and weigh them.

        The rows of one of the `groups` are held out together. By default those are
        the rows that differ only in their measured columns.
        """
        table, target = validate_data(self, X, y, ensure_min_samples=2, **NUMBERS)
        weight = check_weights(sample_weight, len(target))
        used = np.flatnonzero(weight)
        used = used[~wild_rows(target[used].astype(np.float64))]
        values, mass = target[used].astype(np.float64), weight[used]

        self.transformer_ = None
        if spans_orders(values, mass):
            self.transformer_ = Logarithm().fit(values)
            values = self.transformer_.transform(values)
        self.floor_ = root_floor(values, mass)
        if self.floor_ is not None:
            values = np.sqrt(values - self.floor_)
        targets, weight = np.zeros((len(table), 1)), np.zeros(len(table))
        targets[used, 0], weight[used] = values, mass
        self._fit(table, targets, weight, groups)
        return self

    def predict(self, X: ArrayLike, return_std: bool = False) -> Any:
        """Return the weighted mean and, if asked, the members' deviation from it."""
        weights, votes = self._votes(X)
        votes = votes[..., 0]
        if self.floor_ is not None:
            votes = votes * np.abs(votes) + self.floor_
        mean = weights @ votes
        if self.transformer_ is not None:
            mean, votes = map(self.transformer_.inverse_transform, (mean, votes))
        return (mean, np.sqrt(weights @ (votes - mean) ** 2)) if return_std else mean

    def _migrate(self, state: dict[str, Any], version: int) -> dict[str, Any]:
        state = type(self)().get_params() | state
        if "weights_" not in state:  # It was never fitted.
            return state
        state["columns_"] = columns = Columns()
        columns.mean_, columns.scale_ = state.pop("x_mean_"), state.pop("x_scale_")
        columns.blend_ = state.pop("blend_")
        columns.sources_ = np.arange(len(columns.mean_))
        columns.is_flag_ = columns.is_root_ = np.zeros(len(columns.mean_), bool)
        weights = state.pop("weights_").tolist()
        state["member_weights_"] = dict(zip(LEARNERS, weights, strict=True))
        state["members_"] = {name: [state.pop(f"{name}_")] for name in LEARNERS}
        state["views_"] = dict.fromkeys(LEARNERS, columns.sources_)
        return state | {"transformer_": None, "dense_columns_": columns.sources_}
