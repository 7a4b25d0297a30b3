"""A shipped model: an assessor, its endpoint, and checks that the property applies."""

from collections.abc import Iterable
from copy import copy
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, NoReturn, Protocol, Self

import numpy as np
import pandas as pd
from sklearn.base import RegressorMixin
from sklearn.utils import Tags

from skqspr import chem
from skqspr._arrays import load_arrays, save_arrays
from skqspr._base import Estimator
from skqspr._files import atomic_path
from skqspr._inputs import Inputs
from skqspr._probes import PROBES
from skqspr._rows import Answers
from skqspr._types import Floats, Integers
from skqspr.validation import AssessedRegressor
from skqspr.validation._answering import Intervals
from skqspr.validation._assessed import Examined
from skqspr.validation._coverage import Finding

from ._described import describe
from ._endpoints import Endpoint, find_endpoint


class Conversion(Protocol):
    """From the quantity that was learned to the one that is reported."""

    def convert(self, values: Floats, structures: chem.Structures) -> Floats:
        """Convert each row's value. A larger one must stay larger."""

    def invert(self, values: Floats, structures: chem.Structures) -> Floats:
        """Take each row's reported value to the one that is learned."""


class Check(Protocol):
    """A test of whether a property exists, or is within the model's competence."""

    title: str
    limit: str

    def judge(self, structures: chem.Structures, described: Any) -> Answers:
        """Return each row's `reason` against it, or "", given the first step's output.

        `applies`, if given, is False where a table should show no number at all. Any
        other column goes into tables, after the endpoint's name, but for `value`: what
        a dossier shows beside the check's `title` and `limit`.
        """


def _put_first(reason: str, others: str) -> str:
    """Join reasons, less those that the first already gives."""
    if not others:
        return reason
    return "; ".join(
        [reason, *[why for why in others.split("; ") if why not in reason]]
    )


class PretrainedModel(Intervals, RegressorMixin, Estimator):
    """A shipped model, as `load_pretrained` returns it.

    Attributes
    ----------
    unit : str
    condition : str
        When the value holds, such as "only if it boils"; empty if it always does.
        `assess` puts both in its table's `attrs`.
    assessor_ : AssessedRegressor
        The fitted pipeline, with its calibration and domain.
    """

    level = 0.9
    assessor_: AssessedRegressor
    conversion_: Conversion | None
    checks_: list[Check]

    def __init__(
        self, endpoint: str, kind: str | None = None, *, n_jobs: int | None = None
    ) -> None:
        self.endpoint = endpoint
        self.kind = kind
        self.n_jobs = n_jobs

    @classmethod
    def of(
        cls,
        endpoint: Endpoint,
        assessor: AssessedRegressor,
        checks: Iterable[Check] = (),
        conversion: Conversion | None = None,
    ) -> Self:
        """Wrap a fitted assessor of a pipeline, and drop the recipe that trained it."""
        self = cls(endpoint.name, endpoint.kind)
        self.checks_, self.conversion_ = list(checks), conversion
        self.assessor_ = assessor.set_params(estimator=assessor.estimator_, cv=5)
        return self

    @property
    def record(self) -> Endpoint:
        return find_endpoint(self.endpoint, self.kind)

    @property
    def estimator_(self) -> Any:
        return self.assessor_.estimator_

    @property
    def unit(self) -> str:
        return self.record.unit.symbol

    @property
    def condition(self) -> str:
        return self.record.condition

    def fit(self, X: Any = None, y: Any = None, **more: Any) -> NoReturn:
        """Refuse: cross-validating a shipped model would score its training rows."""
        raise TypeError(
            "A pretrained model cannot be refitted. To train on your own rows, use "
            "AssessedRegressor(make_formula_model()) or make_smiles_model()."
        )

    def set_params(self, **params: Any) -> Self:
        """Set `n_jobs`, or load the model of another `endpoint` or `kind`."""
        wanted = self.get_params() | params
        if (wanted["endpoint"], wanted["kind"]) != (self.endpoint, self.kind):
            self.__dict__.update(
                vars(load_pretrained(wanted["endpoint"], wanted["kind"]))
            )
        return super().set_params(**wanted)

    def __sklearn_clone__(self) -> Self:
        return copy(self)

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__.update(vars(self))
        return twin

    def read(self, X: Any) -> Inputs:
        """Sort the columns of a few rows, as `judge` takes them."""
        return self.assessor_.read(X)

    def _finish(self, answers: Answers, inputs: Inputs) -> Answers:
        for name in answers.keys() & self.record.columns.keys():
            if self.conversion_ is not None and len(inputs):
                answers[name] = self.conversion_.convert(answers[name], inputs.X)
            answers[name] = answers[name].clip(*self.record.bounds)
        return answers

    def _values(self, inputs: Inputs) -> Answers:
        return self._finish(self.assessor_._values(inputs), inputs)

    def judge(self, inputs: Inputs, described: Any = None) -> Answers:
        """Return the columns of `assess` and of the checks, for readable rows."""
        if not len(inputs):  # Only an answer shows which columns the checks add.
            answers = self.judge(self.read(PROBES[self.record.kind]))
            return {name: values[:0] for name, values in answers.items()}
        return self._examine(inputs, described).answers

    def _examine(self, inputs: Inputs, described: Any = None) -> Examined:
        if described is None:
            described = describe(self.estimator_[0], inputs.X)
        return self._checked(
            self.assessor_._examine(inputs, described), inputs, described
        )

    def _examine_held_out(self, inputs: Inputs) -> tuple[Integers, Examined]:
        rows, examined = self.assessor_._examine_held_out(inputs)
        described = describe(self.estimator_[0], (inputs := inputs.part(rows)).X)
        return rows, self._checked(examined, inputs, described)

    def _checked(self, examined: Examined, inputs: Inputs, described: Any) -> Examined:
        """Convert the assessor's answers, and add the verdicts of the checks."""
        answers, findings, sizes = examined
        answers = self._finish(answers, inputs)
        reasons, applies = answers["reason"], np.ones(len(inputs), bool)
        for check in self.checks_[::-1]:  # The first check speaks first.
            found = dict(check.judge(inputs.X, described))
            against = found.pop("reason")
            values = found.pop("value", found.get("probability", against))
            failure = (fails := against != ""), against[fails]
            findings.insert(0, Finding(check.title, values, check.limit, [failure]))
            reasons[fails] = list(map(_put_first, against[fails], reasons[fails]))
            applies &= found.pop("applies", True)
            answers |= found
        verdict = {"in_domain": reasons == "", "reason": reasons, "applies": applies}
        return Examined(answers | verdict, findings, sizes)

    def assess(self, X: Any) -> pd.DataFrame:
        """As `AssessedRegressor.assess`, with the unit and condition in `attrs`."""
        table = super().assess(X)
        table.attrs = {"unit": self.unit, "condition": self.condition}
        return table

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.string = False, True
        return tags

    def _migrate(self, state: dict[str, Any], version: int) -> dict[str, Any]:
        own = {name: state.pop(name) for name in ("endpoint", "n_jobs")}
        assessor = AssessedRegressor(state["estimator_"])
        assessor.__dict__.update(assessor._migrate(vars(assessor) | state, version))
        parts: dict[str, Any] = {
            "assessor_": assessor,
            "checks_": [],
            "conversion_": None,
        }
        return own | {"kind": None} | parts


@cache
def shipped(kind: str) -> dict[str, PretrainedModel]:
    """Return the models of one kind by endpoint. They share parts: change none."""
    with (files("skqspr.pretrained") / f"{kind}.npz").open("rb") as file:
        return {model.endpoint: model for model in load_arrays(file)}


def ship(models: list[PretrainedModel]) -> None:
    """Replace the package's file of one kind with these models."""
    with atomic_path(Path(__file__).with_name(f"{models[0].kind}.npz")) as path:
        save_arrays(models, path)


def load_pretrained(
    endpoint: str, kind: str | None = None, *, n_jobs: int | None = None
) -> PretrainedModel:
    """Load a fitted model. It needs no download and no torch.

    Parameters
    ----------
    endpoint : str
        A name in `skqspr.pretrained.ENDPOINTS`, such as "melting_point". The model's
        `unit` and `condition` say what its values mean.
    kind : {"formula", "smiles"}, default=None
        What the model reads. Where there are both, the default is formulas.
    n_jobs : int, default=None
        How many processes may share a long table.

    Returns
    -------
    PretrainedModel
        With `predict`, `predict_interval` (90%) and `assess`.

    Examples
    --------
    >>> model = load_pretrained("melting_point")
    >>> low, high = model.predict_interval(["NaCl"])[0]
    >>> bool(low < 801 < high)
    True
    >>> model.assess(["KBr", "C8H10N4O2"])["in_domain"].tolist()
    [True, False]
    """
    model = copy(shipped(find_endpoint(endpoint, kind).kind)[endpoint])
    model.kind, model.n_jobs = kind, n_jobs
    return model
