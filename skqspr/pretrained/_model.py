"""The four shipped models."""

from importlib.resources import files
from typing import Any, NoReturn

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from skqspr._checks import check_choice
from skqspr.datasets import INORGANIC_ENDPOINTS
from skqspr.validation import AssessedRegressor, Seen

from ._storage import from_arrays

# Nothing is colder than absolute zero, or more concentrated than 100 mol/L.
_POSSIBLE = {"°C": (-273.15, np.inf), "log10 mol/L": (-np.inf, 2.0)}
_CONDITIONS = {
    "boiling_point": "only if it boils",
    "pyrolysis_point": "only if it decomposes",
}


class PretrainedModel(AssessedRegressor):
    """A shipped model, as `load_pretrained` returns it.

    Attributes
    ----------
    unit : str
    condition : str
        When the value holds, such as "only if it boils"; empty if it always does.
        `assess` puts both in its table's `attrs`.
    """

    level = 0.9

    def __init__(self, endpoint: str, *, n_jobs: int | None = None) -> None:
        self.endpoint = endpoint
        self.n_jobs = n_jobs

    @property
    def estimator(self) -> Any:
        return vars(self).get("estimator_")

    @property
    def unit(self) -> str:
        return INORGANIC_ENDPOINTS[self.endpoint]

    @property
    def condition(self) -> str:
        return _CONDITIONS.get(self.endpoint, "")

    def fit(self, *args: Any, **kwargs: Any) -> NoReturn:
        """Refuse: cross-validating a shipped model would score its training rows."""
        raise TypeError(
            "A pretrained model cannot be refitted. To train on your own rows, use "
            "AssessedRegressor(make_formula_model())."
        )

    def __sklearn_clone__(self) -> "PretrainedModel":
        return load_pretrained(self.endpoint, n_jobs=self.n_jobs)

    def _possible(self, table: pd.DataFrame) -> pd.DataFrame:
        for name in {"prediction", "lower", "upper"}.intersection(table):
            table[name] = table[name].to_numpy().clip(*_POSSIBLE[self.unit])
        return table

    def _predict(self, X: Any) -> pd.DataFrame:
        return self._possible(super()._predict(X))

    def _judge(self, seen: Seen, counts: csr_array | None) -> pd.DataFrame:
        return self._possible(super()._judge(seen, counts))

    def assess(self, X: Any) -> pd.DataFrame:
        table = super().assess(X)
        table.attrs = {"unit": self.unit, "condition": self.condition}
        return table


def load_pretrained(endpoint: str, *, n_jobs: int | None = None) -> PretrainedModel:
    """Load a fitted model of inorganic compounds. It needs no download and no torch.

    Parameters
    ----------
    endpoint : {"boiling_point", "melting_point", "solubility", "pyrolysis_point"}
        Temperatures are in °C and solubility in log10 mol/L. A boiling point holds
        only if the compound boils, and a pyrolysis point only if it decomposes.
    n_jobs : int, default=None
        How many processes may share a long table.

    Returns
    -------
    PretrainedModel
        With `predict`, `predict_interval` (90%) and `assess`, which take formulas.

    Examples
    --------
    >>> model = load_pretrained("melting_point")
    >>> low, high = model.predict_interval(["NaCl"])[0]
    >>> bool(low < 801 < high)
    True
    >>> model.assess(["KBr", "C8H10N4O2"])["in_domain"].tolist()
    [True, False]
    """
    check_choice(endpoint, "endpoint", INORGANIC_ENDPOINTS)
    model = PretrainedModel(endpoint, n_jobs=n_jobs)
    path = files("skqspr.pretrained") / f"{endpoint}.npz"
    with path.open("rb") as file, np.load(file) as arrays:
        model.__dict__.update(from_arrays(arrays))
    return model
