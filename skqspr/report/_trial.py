"""A fitted model with its rows and folds, as the validation of either task takes it."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from skqspr._inputs import Inputs
from skqspr._types import Floats
from skqspr.evidence._training import structure_texts
from skqspr.validation._folds import Refit
from skqspr.validation._groups import Splits

# Rounds of y-scrambling, each with the most seconds that they may take. With fewer than
# 19, no result could be significant at 5%.
_SCRAMBLES = {99: 20, 19: 90}
# From this many rows, one fold of that many is enough to tell a model from chance.
_ROWS_FOR_ONE_FOLD, _ROWS_IN_THAT_FOLD = 250, 20
ROWS_LISTED = 10


@dataclass
class Trial:
    """`is_own` says that the model knows these rows by their checksum."""

    model: Any
    estimator: Any
    inputs: Inputs
    names: list[str]
    refit: Refit
    splits: Splits
    is_own: bool
    out_of_fold: ArrayLike | None
    other_folds: Mapping[str, ArrayLike]
    test: tuple[Any, ArrayLike] | None
    n_scrambles: int | None
    random_state: int | None
    n_jobs: int | None

    @property
    def scrambled_splits(self) -> Splits:
        is_long = len(self.inputs) >= _ROWS_FOR_ONE_FOLD
        is_enough = is_long and len(self.splits[0][1]) >= _ROWS_IN_THAT_FOLD
        return self.splits[:1] if is_enough else self.splits

    def scrambled(self, run: Callable[[int], Any]) -> Any:
        """Run the rounds that were asked for, or enough to mean something, or none."""
        if (n_rounds := self.n_scrambles) is None:
            start = time.process_time()
            run(1)
            each = time.process_time() - start
            n_rounds = next(
                (n for n, most in _SCRAMBLES.items() if n * each <= most), 0
            )
        return run(n_rounds) if n_rounds else None


def worst_rows(
    names: list[str], inputs: Inputs, errors: Floats, *columns: Any
) -> list[tuple[Any, ...]]:
    """List the name, structure and other columns of the rows with the worst errors."""
    every = names, structure_texts(inputs), *columns
    order = np.argsort(-errors, kind="stable")[:ROWS_LISTED]
    return [tuple(column[row] for column in every) for row in order]
