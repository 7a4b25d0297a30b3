"""What the assessed regressor and classifier share: folds, the domain and probes."""

from collections.abc import Sized
from typing import Any

import numpy as np
import pandas as pd
from joblib import effective_n_jobs, parallel_config
from numpy.typing import ArrayLike
from sklearn.base import MetaEstimatorMixin, clone
from sklearn.utils import Tags, check_consistent_length, column_or_1d, get_tags
from sklearn.utils.validation import check_is_fitted

from skqspr._inputs import Inputs
from skqspr._probes import Probed
from skqspr._types import Array, Floats, Integers
from skqspr._walk import parts

from ._calibration import check_enough
from ._domain import ApplicabilityDomain
from ._folds import Study
from ._groups import Splits, out_of_fold_splits


def target_cells(X: Any, y: ArrayLike | None) -> Array:
    """Return the targets as they were given, without making NaN a word or 1 a float."""
    if y is None:
        raise ValueError("fit requires y to be passed, but the target y is None.")
    given = np.asarray(y, dtype=object) if isinstance(y, Sized) else np.asarray(y)
    cells = column_or_1d(given, warn=True)
    check_consistent_length(X, cells)
    return cells


class Assessor(MetaEstimatorMixin, Probed):
    """A model with its domain. A subclass adds the uncertainty that suits its task."""

    estimator: Any
    level: float
    cv: Any
    random_state: Any
    n_jobs: int | None
    domain: ApplicabilityDomain | None

    def _read_target(self, X: Any, y: ArrayLike) -> Array:
        """Return a target for each row, or name the rows that have none."""
        raise NotImplementedError

    def _study(
        self,
        X: Any,
        y: Array,
        groups: ArrayLike | None,
        sample_weight: ArrayLike | None,
        is_fitted: bool = False,
    ) -> tuple[Study, Splits]:
        """Describe the rows, and settle their groups and folds."""
        self._forget_probes()
        model = self.estimator if is_fitted else clone(self.estimator)
        with parallel_config(n_jobs=effective_n_jobs(self.n_jobs)):
            study = Study.of(model, X, y, groups, sample_weight, is_fitted=is_fitted)
        check_enough(self.level, study.refit.groups)
        self._kinds, self.groups_ = study.kinds, study.refit.groups
        splits = out_of_fold_splits(self.cv, self.groups_, self.random_state, y, X)
        self.folds_ = np.empty_like(self.groups_)
        for fold, (_, test) in enumerate(splits):
            self.folds_[test] = fold
        return study, splits

    def _fit_domain(
        self, study: Study, features: Floats, is_telling: Array, splits: Splits
    ) -> tuple[Integers, Splits]:
        """Fit the domain on the rows that count. Return those, and their own folds."""
        inputs = self.read(study.inputs.X)
        inputs.structures = study.inputs.structures  # These have been read.
        self.checksum_ = inputs.checksum(study.refit.y)
        if study.refit.weight is not None:
            is_telling = is_telling & (study.refit.weight > 0)
        rows, places = np.flatnonzero(is_telling), np.cumsum(is_telling) - 1
        kept = [(places[a[is_telling[a]]], places[b[is_telling[b]]]) for a, b in splits]
        splits, inputs = [(a, b) for a, b in kept if len(b)], inputs.part(rows)
        domain = self.domain or ApplicabilityDomain(random_state=self.random_state)
        self.domain_ = clone(domain).fit(
            features[rows],
            groups=self.groups_[rows],
            cv=splits,
            structures=inputs.structures,
            measured=inputs.others,
        )
        self._probe_rows = inputs.probes(self.domain_.usual_)
        if self.domain_.reference_rows_ is not None:
            self.domain_.reference_rows_ = rows[self.domain_.reference_rows_]
        return rows, splits

    def _held_out(self, study: Study, splits: Splits) -> Floats:
        """Return what `out_of_fold_` would be under these folds."""
        raise NotImplementedError

    def held_out(
        self,
        X: Any,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Floats:
        """Cross-validate again with other groups, and return as in `out_of_fold_`.

        With `system_groups` or `scaffold_groups`, this shows how the model does on
        unfamiliar families. The model itself is not changed.
        """
        check_is_fitted(self, "estimator_")
        rows = X, self._read_target(X, y), groups, sample_weight
        with parallel_config(n_jobs=effective_n_jobs(self.n_jobs)):
            study = Study.of(self.estimator_, *rows, is_fitted=True)
        labels = study.refit.groups
        most = self.folds_.max() + 1 if hasattr(self, "folds_") else 5  # Format 1.
        n_folds = int(np.clip(labels.max() + 1, 2, most))
        splits = out_of_fold_splits(n_folds, labels, self.random_state)
        return self._held_out(study, splits)

    def read(self, X: Any) -> Inputs:
        """Sort the columns of a few rows, as `judge` takes them."""
        check_is_fitted(self, "estimator_")
        return Inputs.read(self.estimator_, X, self._kinds)

    def _probe_inputs(self) -> Inputs:
        rows = self._probe_rows
        return self.read(pd.DataFrame(rows) if isinstance(rows, dict) else rows)

    def _libraries(self) -> list[str]:
        learners = parts(self.estimator_)
        names = [type(part).__module__.partition(".")[0] for part in learners]
        foreign = [name for name in names[::-1] if name not in ("skqspr", "__main__")]
        return list(dict.fromkeys([*foreign, "numpy"]))

    @property
    def n_features_in_(self) -> int:
        return self.estimator_.n_features_in_

    @property
    def feature_names_in_(self) -> Array:
        return self.estimator_.feature_names_in_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags = get_tags(self.estimator).input_tags
        tags.input_tags.sparse = False
        return tags
