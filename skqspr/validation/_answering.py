"""The ways in which a model with a domain answers a table of any length."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from skqspr._errors import RowError
from skqspr._inputs import Inputs
from skqspr._rows import Answers, answer_rows, as_rows
from skqspr._types import Floats


def predictions(model: Any, inputs: Inputs) -> Answers:
    """Return a plain model's predictions for readable rows, which may be none."""
    values = model.predict(inputs.X) if len(inputs) else []
    return {"prediction": np.ravel(values).astype(np.float64)}


class Answering:
    """Answers a table of any length, through `read` and `judge` on each chunk."""

    n_jobs: int | None
    estimator_: Any
    _columns: tuple[str, ...]
    read: Callable[[Any], Inputs]

    def judge(self, inputs: Inputs) -> Answers:
        """Return the columns of `assess`, as arrays, for a few readable rows."""
        raise NotImplementedError

    def _values(self, inputs: Inputs) -> Answers:
        """Return the bare answers, without judging them."""
        raise NotImplementedError

    def _answer_chunk(self, judge: Callable[[Inputs], Answers], X: Any) -> Answers:
        return self.read(X).answer(judge)

    def _answer(self, judge: Callable[[Inputs], Answers], X: Any) -> pd.DataFrame:
        return answer_rows(partial(self._answer_chunk, judge), X, self.n_jobs)

    def _answer_all(self, judge: Callable[[Inputs], Answers], X: Any) -> pd.DataFrame:
        table = self._answer(judge, X := as_rows(X))
        errors = table["error"].to_numpy()
        RowError.check({i: errors[i] for i in np.flatnonzero(errors != "").tolist()}, X)
        return table

    def assess(self, X: Any) -> pd.DataFrame:
        """Return each row's answer, its uncertainty, `in_domain` and `reason`.

        `reason` is empty inside the domain. An unreadable row keeps its place, with
        NaN values and its error as the reason. The index is that of `X`.
        """
        table = self._answer(self.judge, X)
        table["reason"] = table["reason"].to_numpy() + table["error"].to_numpy()
        return table[list(self._columns)].copy()


class Intervals(Answering):
    """Answers with a number and its interval."""

    _columns = "prediction", "lower", "upper", "in_domain", "reason"

    def predict(self, X: Any) -> Floats:
        """Return the model's predictions. An unreadable row is an error."""
        return self._answer_all(self._values, X)["prediction"].to_numpy(copy=True)

    def predict_interval(self, X: Any) -> Floats:
        """Return the lower and upper ends, with shape (n_samples, 2)."""
        return self._answer_all(self.judge, X)[["lower", "upper"]].to_numpy(copy=True)
