"""The parts of the shipped formula models: their heads, conversions and checks."""

from functools import partial
from typing import Any, NoReturn

import numpy as np
from scipy.special import expit
from sklearn.base import RegressorMixin

from skqspr import chem
from skqspr._base import Estimator
from skqspr._rows import Answers
from skqspr._types import Array, Floats
from skqspr.encoders._network import Network, run_network

from ._described import once

_ROOM_TEMPERATURE = 25
_NO_RULE = "no rule applies"


def _reasons(is_against: Array, why: str) -> Array:
    return np.array(["", why], dtype=object)[is_against.astype(int)]


class Head(RegressorMixin, Estimator):
    """One output of a trained network, which several endpoints may share."""

    def __init__(self, network: Network, output: int, n_dense: int) -> None:
        self.network = network
        self.output = output
        self.n_dense = n_dense

    @property
    def dense_columns_(self) -> slice:
        return slice(self.n_dense)

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def fit(self, X: Any, y: Any) -> NoReturn:
        raise TypeError("A shipped network cannot be refitted.")

    def predict(self, X: Any) -> Floats:
        run = partial(run_network, self.network, np.asarray(X))
        # Heads of one network share its arrays, in a stored model too.
        return once(X, id(self.network["y_mean"]), run)[:, self.output]


class FromGramsPerLitre(Estimator):
    """A solubility by mass is the same however the formula is scaled."""

    def convert(self, values: Floats, structures: chem.Structures) -> Floats:
        return values - np.log10(chem.molar_masses(structures.counts))

    def invert(self, values: Floats, structures: chem.Structures) -> Floats:
        return values + np.log10(chem.molar_masses(structures.counts))


class FromPerAtom(Estimator):
    """An enthalpy is learned for a mole of atoms, and given for the formula."""

    def convert(self, values: Floats, structures: chem.Structures) -> Floats:
        return values * structures.counts.sum(axis=1)

    def invert(self, values: Floats, structures: chem.Structures) -> Floats:
        return values / structures.counts.sum(axis=1)


class Competence(Estimator):
    """Rule out implausible formulas, and molecules that need their structure."""

    title, limit = "Implausible formula, or organic molecule", _NO_RULE

    def judge(self, structures: chem.Structures, described: Any) -> Answers:
        def reasons() -> Array:
            molecular = chem.molecular_carbon(structures.counts)
            implausible = chem.implausibilities(structures.counts)
            return np.where(implausible == "", molecular, implausible)

        return {"reason": once(described, self.title, reasons)}


class StableInWater(Estimator):
    """What reacts with water has no solubility."""

    title, limit = "Reacts with water", _NO_RULE

    def judge(self, structures: chem.Structures, described: Any) -> Answers:
        reasons = chem.water_reactions(structures.counts)
        return {"reason": reasons, "applies": reasons == ""}


class Happens(Estimator):
    """The probability that a compound melts, boils or decomposes at all.

    It is the logistic function of a straight line through a head's score.
    """

    limit = "at least 0.5"

    def __init__(
        self, title: str, head: Head, slope: float, intercept: float, why_not: str
    ) -> None:
        self.title = title
        self.head = head
        self.slope = slope
        self.intercept = intercept
        self.why_not = why_not

    def judge(self, structures: chem.Structures, described: Any) -> Answers:
        probability = expit(self.slope * self.head.predict(described) + self.intercept)
        reasons = _reasons(probability < 0.5, self.why_not)
        return {"reason": reasons, "probability": probability}


class OutlastsMelting(Estimator):
    """A compound that melts cannot have decomposed at a lower temperature."""

    title, limit = "Pyrolysis point less melting point", "at least 0, if it melts"

    def __init__(self, melts: Happens, melting: Head, pyrolysis: Head) -> None:
        self.melts = melts
        self.melting = melting
        self.pyrolysis = pyrolysis

    def judge(self, structures: chem.Structures, described: Any) -> Answers:
        melts = self.melts.judge(structures, described)["reason"] == ""
        gap = self.pyrolysis.predict(described) - self.melting.predict(described)
        why = "it probably melts intact, and at a higher temperature than this"
        return {"reason": _reasons(melts & (gap < 0), why), "value": gap}


class AboveRoomTemperature(Estimator):
    """A property of a solid, or of a liquid, needs a high enough transition."""

    limit = f"at least {_ROOM_TEMPERATURE} °C"

    def __init__(self, title: str, head: Head, why_not: str) -> None:
        self.title = title
        self.head = head
        self.why_not = why_not

    def judge(self, structures: chem.Structures, described: Any) -> Answers:
        celsius = self.head.predict(described)
        reasons = _reasons(celsius < _ROOM_TEMPERATURE, self.why_not)
        return {"reason": reasons, "value": celsius}
