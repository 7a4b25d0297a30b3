"""A mean of trees, kernels and networks, weighted by their held-out errors."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.utils import Tags, check_random_state, check_scalar, gen_batches
from sklearn.utils.validation import check_is_fitted, validate_data

from skqspr._base import Estimator
from skqspr._checks import check_choice, check_weights
from skqspr._parallel import progress, run_tasks
from skqspr._rows import ROWS_AT_ONCE
from skqspr._scaling import mean_and_scale, standardize
from skqspr._splits import group_codes
from skqspr._targets import wild_rows
from skqspr._types import Array, Floats

from ._columns import PARTS, Blocks, Columns, RankBlend, column_kinds, emphasis
from ._members import LEARNERS
from ._rows import Rows, deal_folds, label_equal_rows, weigh
from ._scale import Logarithm, root_floor, spans_orders

_NUMBERS = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}
# On fewer rows, networks take longer than they are worth.
_LEAST_ROWS_FOR_NETWORKS = 20_000
_MOST_ROWS_TO_RANK = 10_000


class ConsensusRegressor(RegressorMixin, Estimator):
    """Our most accurate learner: a weighted mean of members that err differently.

    Extra trees and a kernel each learn from all columns, and from the bare element
    shares or fragment counts if `blocks` names any. The weights are those that
    predict held-out groups best. NaN in `X` is a gap, and a wild target is ignored.

    Parameters
    ----------
    random_state : int, RandomState or None, default=None
    effort : float, default=1.0
        Multiplies the trees, the kernel's rounds of learning, and the epochs.
    members : "auto" or sequence of {"trees", "networks", "kernel"}, default="auto"
        "auto" is trees and kernel, and networks too from 20,000 rows.
    blocks : sequence of (str, int), default=None
        The kinds of the columns from the left, each with its width: "descriptors",
        "encoded" (a network's outputs, which count for more), "shares" (of elements)
        or "counts" (of fragments). Further columns are measured ones, which every
        member sees and which count for more. With None, or a table narrower than
        the blocks, all columns are descriptors.
    n_jobs : int, default=None
        How many threads fit the members. The result does not depend on it.

    Attributes
    ----------
    weights_ : ndarray of shape (3,)
        The total weights of the trees, the networks and the kernels.
    member_weights_ : dict
        Each member's weight by its name, such as "kernel" or "trees on shares".
    members_ : dict
        The members whose weight is not zero. They work on scaled values.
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

    def __init__(
        self,
        random_state: Any = None,
        *,
        effort: float = 1.0,
        members: str | Sequence[str] = "auto",
        blocks: Blocks | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.random_state = random_state
        self.effort = effort
        self.members = members
        self.blocks = blocks
        self.n_jobs = n_jobs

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
        check_scalar(
            self.effort, "effort", Real, min_val=0, include_boundaries="neither"
        )
        table, target = validate_data(self, X, y, ensure_min_samples=2, **_NUMBERS)
        target = target.astype(np.float64)
        n_rows = len(target)
        weight = check_weights(sample_weight, n_rows)
        kinds = column_kinds(self.blocks, table.shape[1])
        is_part = np.isin(kinds, PARTS)
        self.dense_columns_ = np.flatnonzero(~is_part | is_part.all())
        seed = check_random_state(self.random_state).randint(2**31)
        rng = np.random.default_rng(seed)

        used = np.flatnonzero(weight)
        used = used[~wild_rows(target[used])]
        first, copy_of = label_equal_rows(table[used])
        target, weight = self._fit_scale(target[used], weight[used], copy_of)
        table = table[used[first]]
        if groups is None:
            labels = label_equal_rows(table[:, kinds != "measured"])[1]
        else:
            labels = group_codes(groups, n_rows)[used[first]]
        rows = Rows(table, target, weight / weight.mean(), deal_folds(labels, rng))

        fitted = self._fit_members(rows, kinds, rng)
        is_held = rows.fold >= 0
        answers = np.array([held_out[is_held] for _, held_out in fitted.values()])
        errors = self._unscaled(answers) - self._unscaled(target[is_held])
        weights = weigh(errors, rows.weight[is_held])
        self.member_weights_ = dict(zip(fitted, weights.tolist(), strict=True))
        self.members_ = {n: fitted[n][0] for n, w in self.member_weights_.items() if w}
        return self

    def _fit_scale(
        self, y: Array, weight: Floats, copy_of: Array
    ) -> tuple[Floats, Floats]:
        """Return a scaled target and a weight for each set of equal rows."""
        self.transformer_ = Logarithm().fit(y) if spans_orders(y, weight) else None
        if self.transformer_ is not None:
            y = self.transformer_.transform(y)
        totals: Array = np.bincount(copy_of, weight)
        y = np.bincount(copy_of, y * (weight / totals[copy_of]))
        self.floor_ = root_floor(y, totals)
        if self.floor_ is not None:
            y = np.sqrt(y - self.floor_)
        self.y_mean_, self.y_scale_ = mean_and_scale(y, totals)
        return standardize(y, self.y_mean_, self.y_scale_), totals

    def _unscaled(self, y: Floats) -> Floats:
        """Undo all of the scaling but a logarithm."""
        y = y * self.y_scale_ + self.y_mean_
        return y if self.floor_ is None else y * np.abs(y) + self.floor_

    def _learners(self, n_rows: int) -> list[str]:
        names = [self.members] if isinstance(self.members, str) else list(self.members)
        if names == ["auto"]:
            is_long = n_rows >= _LEAST_ROWS_FOR_NETWORKS
            return [name for name in LEARNERS if is_long or name != "networks"]
        for name in names or [""]:
            check_choice(name, "Each of the members", LEARNERS)
        return [name for name in LEARNERS if name in names]

    def _fit_members(
        self, rows: Rows, kinds: Array, rng: np.random.Generator
    ) -> dict[str, tuple[Any, Floats]]:
        """Return each member with its held-out answers."""
        learners = self._learners(len(rows.y))
        self.columns_ = Columns().fit(rows.X, kinds)
        kinds = kinds[self.columns_.sources_]
        sample = rng.permutation(len(rows.y))[:_MOST_ROWS_TO_RANK]
        self.blend_ = RankBlend().fit(self.columns_.transform(rows.X[sample]))
        tables = {name: np.empty((len(rows.y), len(kinds)), "f4") for name in learners}
        for part in gen_batches(len(rows.y), ROWS_AT_ONCE):
            inputs = self._inputs(rows.X[part])
            for name, table in tables.items():
                table[part] = inputs[name]

        self.views_ = {name: np.arange(len(kinds)) for name in learners}
        for part in PARTS:
            is_seen = np.isin(kinds, [part, "measured"])
            if part in kinds and not is_seen.all():
                self.views_ |= {
                    f"{name} on {part}": np.flatnonzero(is_seen)
                    for name in learners
                    if name != "networks"
                }

        def fit_one(name: str, rng: np.random.Generator) -> tuple[Any, Floats]:
            learner, view = _learner_of(name), self.views_[name]
            seen = rows._replace(X=tables[learner].take(view, axis=1))
            return LEARNERS[learner](seen, emphasis(kinds[view]), self.effort, rng)

        tasks = list(zip(self.views_, rng.spawn(len(self.views_)), strict=True))
        fits = run_tasks(fit_one, tasks, self.n_jobs, threads=True)
        fits = progress(fits, total=len(tasks), label="Consensus")
        return dict(zip(self.views_, fits, strict=True))

    def _inputs(self, X: Floats) -> dict[str, Floats]:
        clipped = self.columns_.transform(X)
        blended = self.blend_.transform(clipped)
        return {"trees": blended, "networks": clipped, "kernel": blended}

    @property
    def weights_(self) -> Array:
        """The total weights of the trees, the networks and the kernels."""
        learners = [list(LEARNERS).index(_learner_of(n)) for n in self.member_weights_]
        return np.bincount(learners, [*self.member_weights_.values()], len(LEARNERS))

    def predict(self, X: ArrayLike, return_std: bool = False) -> Any:
        """Return the weighted mean and, if asked, the members' deviation from it."""
        check_is_fitted(self, "members_")
        table = validate_data(self, X, reset=False, **_NUMBERS)
        votes = np.empty((len(self.members_), len(table)))
        for part in gen_batches(len(table), ROWS_AT_ONCE):
            inputs = self._inputs(table[part])
            votes[:, part] = [
                member.predict(inputs[_learner_of(name)].take(self.views_[name], 1))
                for name, member in self.members_.items()
            ]
        votes = self._unscaled(votes)
        weights = np.array([self.member_weights_[name] for name in self.members_])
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
        columns.sources_ = np.arange(len(columns.mean_))
        columns.is_flag_ = np.zeros(len(columns.mean_), bool)
        weights = state.pop("weights_").tolist()
        state["member_weights_"] = dict(zip(LEARNERS, weights, strict=True))
        state["members_"] = {name: state.pop(f"{name}_") for name in LEARNERS}
        state["views_"] = dict.fromkeys(LEARNERS, columns.sources_)
        return state | {"transformer_": None, "dense_columns_": columns.sources_}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        return replace(tags, input_tags=replace(tags.input_tags, allow_nan=True))


def _learner_of(member: str) -> str:
    return member.partition(" on ")[0]
