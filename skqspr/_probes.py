"""A model's answers for fixed public rows, which show when a library changes it."""

import warnings
from contextlib import suppress
from importlib import import_module
from typing import Any, Self

import numpy as np

from ._base import Estimator
from ._types import Array

# Stored models hold answers for these, so they never change. Between them, the
# molecules have most of the elements, rings and groups that descriptors count.
PROBES = {
    "formula": ["NaCl", "Al2O3", "CuSO4(H2O)5", "Fe80B20"],
    "smiles": [
        "CC(=O)Oc1ccccc1C(=O)O",
        "Cn1cnc2c1c(=O)n(C)c(=O)n2C",
        "CCOP(=S)(OCC)Oc1nc(Cl)c(Br)cc1[N+](=O)[O-]",
        "N#CC1(C=C)CCN(CC1O)S(=O)(=O)c1ccc(NC(=O)C(F)(F)F)s1",
    ],
}
_TITLES = {"rdkit": "RDKit", "sklearn": "scikit-learn", "numpy": "NumPy"}
# Processors round float32 networks differently.
_TOLERANCE = 1e-4


class ChangedAnswersWarning(UserWarning):
    """A stored model no longer gives the answers that it gave when it was stored."""


def _version(library: str) -> str:
    return str(getattr(import_module(library), "__version__", "of unknown version"))


class Probed(Estimator):
    """An estimator that is stored with its answers for the probes."""

    def _answer_probes(self) -> Array | None:
        raise NotImplementedError

    def _libraries(self) -> list[str]:
        """Name the modules that the answers rest on, the likeliest culprit first."""
        raise NotImplementedError

    def _try_probes(self) -> Array | None:
        # A user's own step may know only its own compounds, and fail in any way.
        with suppress(Exception), warnings.catch_warnings(action="ignore"):
            return self._answer_probes()
        return None

    def _forget_probes(self) -> None:
        self.__dict__.pop("_probes", None)

    def set_params(self, **params: Any) -> Self:
        """Set parameters, as scikit-learn does."""
        self._forget_probes()
        return super().set_params(**params)

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        if "_probes" not in state and (answers := self._try_probes()) is not None:
            state["_probes"] = answers, {n: _version(n) for n in self._libraries()}
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "_probes" in state and self._upgrades():
            self._check_probes()

    def _upgrades(self) -> list[str]:
        return [
            f"{_TITLES.get(name, name)} was {then} and is now {_version(name)}"
            for name, then in vars(self)["_probes"][1].items()
            if _version(name) != then
        ]

    def _check_probes(self) -> bool:
        """Warn, and return False, if the answers are not the stored ones."""
        stored, versions = vars(self)["_probes"]
        now = self._try_probes()
        noise = _TOLERANCE * np.nan_to_num(np.abs(stored)).max(axis=0) + 1e-9
        is_alike = now is not None and now.shape == stored.shape
        if is_alike and np.allclose(np.asarray(now), stored, 0, noise, equal_nan=True):
            return True
        name, then = next(iter(versions.items()))
        cause = ", and ".join(self._upgrades()) or (
            f"It rests on {_TITLES.get(name, name)} {then}, which seems to be altered"
        )
        warnings.warn(
            f"This model's {type(self).__name__} no longer gives the answers that it "
            f"gave when it was stored. {cause}. Install what stored it, or fit the "
            "model again.",
            ChangedAnswersWarning,
            stacklevel=3,
        )
        return False
