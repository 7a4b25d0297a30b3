"""The parts of the shipped models of molecules: one network, its heads and checks."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin

from skqspr import chem
from skqspr._base import Estimator
from skqspr._rows import Answers
from skqspr._types import Array, Floats
from skqspr.chem import _groups
from skqspr.chem._classes import METAL, Atoms
from skqspr.descriptors import MoleculeDescriptor
from skqspr.neural_network._graph._forward import run_network
from skqspr.neural_network._graph._nodes import name_fragment, to_nodes

from ._described import once

# A melting point is uncertain by tens of degrees, so only the higher one is sure.
_MAY_BE_SOLID, _SOLID, _GAS = 30, 60, 15


class NetworkAnswers(MoleculeDescriptor):
    """The first step of every model: all that one pass over a molecule's graph gives.

    Its columns are the network's answer for each endpoint, then for each the code of a
    fragment that is rare in its table, or 0, then the main axes of the last layer.

    Attributes
    ----------
    endpoints_ : list of str
    network_ : GraphNetworkRegressor
    axes_ : ndarray of shape (width, n_axes)
    fragments_ : ndarray
        The sorted codes of the known fragments, ending with one that no atom has.
    is_common_ : ndarray of shape (n_fragments, n_endpoints)
    """

    n_jobs, on_error = None, "raise"
    endpoints_: list[str]
    network_: Any
    axes_: Array
    fragments_: Array
    is_common_: Array

    def _names(self) -> Sequence[str]:
        rare = [f"{name}_rare_fragment" for name in self.endpoints_]
        axes = [f"axis_{number}" for number in range(self.axes_.shape[1])]
        return self.endpoints_ + rare + axes

    def _describe_molecules(self, molecules: Iterable[Any]) -> Floats:
        nodes, network = to_nodes(molecules), self.network_
        outputs, hidden = run_network(network.weights_, nodes)
        codes, places = np.unique(nodes.fragments(), return_inverse=True)
        found = self.fragments_.searchsorted(codes)
        is_common = self.is_common_[found] & (self.fragments_[found] == codes)[:, None]
        rare = np.where(is_common, 0, codes[:, None])[places]
        rare = np.maximum.reduceat(rare, nodes.first_nodes[:-1])
        answers = outputs * network.scale_ + network.mean_
        return np.hstack([answers, rare, hidden @ self.axes_])

    def __sklearn_clone__(self) -> Self:
        return self


class Head(RegressorMixin, Estimator):
    """One of the network's answers. The domain is judged on `dense_columns_`."""

    dense_columns_: Array
    # Set where the network answers on another scale, on which intervals are then made.
    transformer_: Any = None

    def __init__(self, column: int) -> None:
        self.column = column

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Do nothing: the network is trained already."""
        return self

    def predict(self, X: Any) -> Floats:
        """Pick this endpoint's column."""
        values, scale = np.asarray(X)[:, self.column], self.transformer_
        return values if scale is None else scale.inverse_transform(values)


class Log10(Estimator):
    """The scale of an answer that is learned as its logarithm."""

    def transform(self, y: Array) -> Array:
        return np.log10(y)

    def inverse_transform(self, y: Array) -> Array:
        return 10**y


class GroupCheck(Estimator):
    """The property does not exist where a rule of `chem._groups` holds."""

    title, limit = "Functional groups", "none rules the property out"

    def __init__(self, rule: str) -> None:
        self.rule = rule

    def judge(self, structures: chem.Molecules, described: Floats) -> Answers:
        rule = partial(getattr(_groups, self.rule), structures)
        reasons = once(described, self.rule, rule)
        return {"reason": reasons, "applies": reasons == ""}


class StateCheck(Estimator):
    """The property is not that of a gas, nor of a solid if `melting` is given.

    Both parameters are columns of the first step.
    """

    title, limit = "State at 25 °C", "one that has the property"

    def __init__(self, boiling: int, melting: int | None = None) -> None:
        self.boiling = boiling
        self.melting = melting

    def judge(self, structures: chem.Molecules, described: Floats) -> Answers:
        reasons = np.full(len(described), "", dtype=object)
        melts = 0 if self.melting is None else described[:, self.melting]
        is_gas = described[:, self.boiling] < _GAS
        reasons[melts > _MAY_BE_SOLID] = "it may be a solid at 25 °C, not a liquid"
        reasons[melts > _SOLID] = "it is predicted to be a solid at 25 °C, not a liquid"
        reasons[is_gas] = "it is predicted to be a gas at 25 °C"
        return {"reason": reasons, "applies": ~(is_gas | (melts > _SOLID))}


class FragmentCheck(Estimator):
    """The training rows lack a fragment, whose code is in this column."""

    title, limit = "Fragments", "it has carbon, and none is rare in training"

    def __init__(self, column: int) -> None:
        self.column = column

    def judge(self, structures: chem.Molecules, described: Floats) -> Answers:
        codes, places = np.unique(described[:, self.column], return_inverse=True)
        said = [
            f"the fragment {name_fragment(int(code))} is rare in training" * bool(code)
            for code in codes
        ]
        reasons = np.array(said, dtype=object)[places]
        rows = np.flatnonzero(reasons != "")
        rows = rows[Atoms(structures.counts[rows]).has(METAL)]
        rows = rows[structures.forms[rows] == ""]
        reasons[rows] = "it is organometallic, and " + reasons[rows]
        carbons = structures.counts[:, [chem.SYMBOLS.index("C")]].toarray().ravel()
        reasons[carbons == 0] = "it has no carbon: give its formula to the other models"
        return {"reason": reasons}
