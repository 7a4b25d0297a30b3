"""What the regressor and the classifier share: fitting and weighing the members."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
from sklearn.utils import Tags, check_random_state, check_scalar, gen_batches
from sklearn.utils.validation import check_is_fitted, validate_data

from skqspr._base import Estimator
from skqspr._checks import check_choice
from skqspr._parallel import progress, run_tasks
from skqspr._rows import ROWS_AT_ONCE
from skqspr._scaling import mean_and_scale, standardize
from skqspr._splits import group_codes
from skqspr._types import Array, Floats

from ._columns import PARTS, Blocks, Columns, column_kinds, emphasis
from ._members import LEARNERS
from ._rows import Rows, Settings, deal_folds, label_equal_rows, merge_copies, weigh

NUMBERS = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}
# On fewer rows, networks take longer than they are worth.
_LEAST_ROWS_FOR_NETWORKS = 20_000
# A shorter table is quick enough for more effort, up to twice as much.
_ROWS_AT_USUAL_EFFORT = 1500


class Committee(Estimator):
    """Members that each have a model of every column of targets."""

    # Whether members aim at the median, and are judged by their absolute errors.
    # Otherwise it is the mean, and their squared errors.
    _is_robust: bool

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

    def _fit(
        self, X: Floats, targets: Floats, weight: Floats, groups: Any
    ) -> tuple[Rows, Floats]:
        """Fit and weigh. Return the rows that were held out, and their answers."""
        check_scalar(
            self.effort, "effort", Real, min_val=0, include_boundaries="neither"
        )
        kinds = column_kinds(self.blocks, X.shape[1])
        is_part = np.isin(kinds, PARTS)
        self.dense_columns_ = np.flatnonzero(~is_part | is_part.all())
        seed = check_random_state(self.random_state).randint(2**31)
        rng = np.random.default_rng(seed)

        first, targets, weight = merge_copies(X, targets, weight)
        if groups is None:
            labels = label_equal_rows(X[np.ix_(first, kinds != "measured")])[1]
        else:
            labels = group_codes(groups, len(X))[first]
        self.y_mean_, self.y_scale_ = mean_and_scale(targets, weight)
        scaled = standardize(targets, self.y_mean_, self.y_scale_)
        rows = Rows(X[first], scaled, weight / weight.mean(), deal_folds(labels, rng))
        members, answers = self._fit_members(rows, kinds, rng)

        is_held = rows.fold >= 0
        held, answers = rows.take(is_held), answers[:, is_held]
        weights = weigh(answers - held.y, held.weight, self._is_robust)
        self.member_weights_ = dict(zip(members, weights.tolist(), strict=True))
        self.members_ = {n: members[n] for n, w in self.member_weights_.items() if w}
        mean = np.tensordot(weights, answers, 1) * self.y_scale_ + self.y_mean_
        return held._replace(y=targets[is_held]), mean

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
    ) -> tuple[dict[str, list[Any]], Floats]:
        """Return the members, and their held-out answers by row and target."""
        learners = self._learners(len(rows.y))
        self.columns_ = Columns().fit(rows.X, kinds)
        kinds = kinds[self.columns_.sources_]
        self.views_ = _views(learners, kinds)
        tables = {name: np.empty((len(rows.y), len(kinds)), "f4") for name in learners}
        for part in gen_batches(len(rows.y), ROWS_AT_ONCE):
            inputs = self._inputs(rows.X[part])
            for name, table in tables.items():
                table[part] = inputs[name]

        effort = self.effort * np.clip(_ROWS_AT_USUAL_EFFORT / len(rows.y), 1, 2)

        def fit_one(name: str, rng: np.random.Generator) -> list[tuple[Any, Floats]]:
            learner, view = _learner_of(name), self.views_[name]
            seen = rows._replace(X=tables[learner].take(view, axis=1))
            how = Settings(emphasis(kinds[view]), effort, self._is_robust, rng)
            return [LEARNERS[learner](seen._replace(y=y), how) for y in rows.y.T]

        tasks = list(zip(self.views_, rng.spawn(len(self.views_)), strict=True))
        running = run_tasks(fit_one, tasks, self.n_jobs, threads=True)
        fits = list(progress(running, total=len(tasks), label="Consensus"))
        models = [[model for model, _ in fit] for fit in fits]
        answers = np.array([[held_out for _, held_out in fit] for fit in fits])
        return dict(zip(self.views_, models, strict=True)), answers.swapaxes(1, 2)

    def _inputs(self, X: Floats) -> dict[str, Floats]:
        clipped = self.columns_.clipped(X)
        blended = self.columns_.blended(clipped)
        return {"trees": blended, "networks": clipped, "kernel": blended}

    def _votes(self, X: Any) -> tuple[Floats, Floats]:
        """Return the members' weights, and their answers by row and target."""
        check_is_fitted(self, "members_")
        table = validate_data(self, X, reset=False, **NUMBERS)
        votes = np.empty((len(self.members_), len(table), np.size(self.y_mean_)))
        for part in gen_batches(len(table), ROWS_AT_ONCE):
            inputs = self._inputs(table[part])
            for vote, (name, models) in zip(votes, self.members_.items(), strict=True):
                seen = inputs[_learner_of(name)].take(self.views_[name], axis=1)
                vote[part] = np.transpose([model.predict(seen) for model in models])
        weights = np.array([self.member_weights_[name] for name in self.members_])
        return weights, votes * self.y_scale_ + self.y_mean_

    @property
    def weights_(self) -> Array:
        """The total weights of the trees, the networks and the kernels."""
        learners = [list(LEARNERS).index(_learner_of(n)) for n in self.member_weights_]
        return np.bincount(learners, [*self.member_weights_.values()], len(LEARNERS))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        return replace(tags, input_tags=replace(tags.input_tags, allow_nan=True))


def _learner_of(member: str) -> str:
    return member.partition(" on ")[0]


def _views(learners: list[str], kinds: Array) -> dict[str, Array]:
    """Name the members, and return the columns that each sees."""
    views = dict.fromkeys(learners, np.arange(len(kinds)))
    for part in PARTS:
        is_seen = np.isin(kinds, [part, "measured"])
        if part in kinds and not is_seen.all():
            names = [f"{name} on {part}" for name in learners if name != "networks"]
            views |= dict.fromkeys(names, np.flatnonzero(is_seen))
    return views
