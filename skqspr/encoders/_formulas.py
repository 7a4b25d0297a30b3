"""What a network has learned of 190,000 compounds, as descriptors of a formula."""

from collections.abc import Sequence
from functools import cache, cached_property
from importlib.resources import files
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array
from scipy.special import ndtri

from skqspr import chem
from skqspr._arrays import load_arrays
from skqspr._checks import check_choice
from skqspr._types import Array, Floats
from skqspr.descriptors import CompositionTransformer

from ._network import Network, run_network

# fmt: off
OUTPUTS = (
    "formation_energy", "decomposition_energy", "oqmd_formation_energy", "log_volume",
    "root_band_gap", "log_bulk_modulus", "log_shear_modulus", "inverse_permittivity",
    "formation_enthalpy", "gas_enthalpy", "log_entropy", "solution_enthalpy",
)
# fmt: on
_DERIVED = "log_density", "log_unit_volume", "sublimation_enthalpy"
_ELEMENTS = chem.SYMBOLS[: chem.SYMBOLS.index("Lr") + 1]
_MASS, _SIZE = map(chem.ROLE_NAMES.index, ["mean_mass", "log_atoms"])
_LOG_DALTONS_PER_GRAM_CM3 = np.log(0.60221)  # In a cubic ångström.
_ESTIMATES = OUTPUTS + _DERIVED

# A target whose ranks correlate more than this with an estimate is one of the network's
# own. Two are learned less well than the rest, and sublimation is akin to boiling.
_OWN_ABOVE = dict.fromkeys(_ESTIMATES, 0.85) | {
    "decomposition_energy": 0.55,
    "root_band_gap": 0.75,
    "sublimation_enthalpy": 0.93,
}
# Fewer different values than this cannot show that a target is not one of them.
_LEAST_VALUES, _MOST_ROWS = 30, 500


@cache
def _shipped() -> dict[str, Network]:
    with (files("skqspr.encoders") / "formulas.npz").open("rb") as file:
        return load_arrays(file)


def network_inputs(counts: csr_array, roles: Floats) -> Array:
    """Return the composition's columns, then the root of each element's share."""
    inputs = np.zeros((len(roles), roles.shape[1] + len(_ELEMENTS)), np.float32)
    inputs[:, : roles.shape[1]] = roles
    rows, elements, shares = _shares(counts)
    # The root is straightened near 0, where it would magnify a trace.
    inputs[rows, roles.shape[1] + elements] = shares / np.sqrt(shares + 0.01)
    return inputs


def _shares(counts: csr_array) -> tuple[Array, Array, Floats]:
    rows = np.arange(counts.shape[0]).repeat(np.diff(counts.indptr))
    return rows, counts.indices, counts.data / counts.sum(axis=1)[rows]


def _estimates(network: Network, counts: csr_array, roles: Floats) -> Floats:
    outputs = run_network(network, network_inputs(counts, roles))
    of = dict(zip(OUTPUTS, outputs.T, strict=True))
    derived = [
        np.log(roles[:, _MASS]) - of["log_volume"] - _LOG_DALTONS_PER_GRAM_CM3,
        of["log_volume"] + roles[:, _SIZE],
        of["gas_enthalpy"] - of["formation_enthalpy"],
    ]
    return np.column_stack([outputs, *derived])


def _normal_scores(values: Floats) -> Floats:
    """Standardize columns by their ranks, so that no unit or transform matters."""
    ordered = np.sort(values, axis=0)
    ranks = [
        column.searchsorted(own) + column.searchsorted(own, "right")
        for column, own in zip(ordered.T, values.T, strict=True)
    ]
    scores = ndtri(np.transpose(ranks) / (2 * len(values)))
    scores -= scores.mean(axis=0)
    return scores / np.maximum(np.linalg.norm(scores, axis=0), 1e-12)


class FormulaEncoder(CompositionTransformer):
    """Describe a formula by its composition and by a network's estimates for it.

    The columns are those of `CompositionTransformer`, then 15 named `estimated_*`,
    such as the formation energy, volume and stiffness, then each element's share as
    `fraction_*`. The network was trained on computed and thermochemical tables. It
    runs in NumPy, and a stored encoder carries its weights.

    The network remembers the compounds that it was trained on. That is fair knowledge
    for a melting point, but it would flatter a cross-validation of formation energies.
    So a second network answers as if each compound were new to it.

    Parameters
    ----------
    memory : "auto" or bool, default="auto"
        Whether to use the network that remembers. With "auto" it is used only after
        `fit` has seen a target that is none of the network's own.
    second_opinion : bool, default=False
        Whether the other network's estimates follow, as `second_*`. They help on small
        tables. Without the memory there is no other, and they are 0.
    on_error : {"raise", "nan"}, default="raise"
        With "nan", a bad row is all NaN and one warning lists such rows.
    n_jobs : int, default=None
        How many processes may share a long job.

    Attributes
    ----------
    memory_ : bool
        What `fit` chose.

    Examples
    --------
    >>> encoder = FormulaEncoder().set_output(transform="pandas")
    >>> gaps = encoder.transform(["NaCl", "Fe3Al"])["estimated_root_band_gap"] ** 2
    >>> (gaps > 3).tolist()
    [True, False]
    """

    def __init__(
        self,
        *,
        memory: str | bool = "auto",
        second_opinion: bool = False,
        on_error: str = "raise",
        n_jobs: int | None = None,
    ) -> None:
        self.memory = memory
        self.second_opinion = second_opinion
        self.on_error = on_error
        self.n_jobs = n_jobs

    @property
    def blocks(self) -> tuple[tuple[str, int], ...]:
        """The kinds of the columns, as `ConsensusRegressor` takes them."""
        dense = len(self._names()) - len(_ELEMENTS)
        return ("descriptors", dense), ("shares", len(_ELEMENTS))

    @cached_property
    def _networks(self) -> dict[str, Network]:
        return _shipped()

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_networks": self._networks}

    def _names(self) -> Sequence[str]:
        check_choice(self.memory, "memory", ["auto", True, False])
        check_choice(self.second_opinion, "second_opinion", [False, True])
        opinions = ["estimated", "second"][: 1 + self.second_opinion]
        return (
            *chem.ROLE_NAMES,
            *(f"{opinion}_{name}" for opinion in opinions for name in _ESTIMATES),
            *(f"fraction_{symbol}" for symbol in _ELEMENTS),
        )

    def fit(self, X: Any, y: Any = None) -> Self:
        """Choose the network: see `memory`. Nothing else is learned."""
        super().fit(X)
        is_auto = self.memory == "auto"
        self.memory_ = self._is_fair(self._rows(X), y) if is_auto else bool(self.memory)
        return self

    def _is_fair(self, rows: list[Any], y: Any) -> bool:
        """Tell whether the target is surely none of the network's own."""
        target = np.asarray(y)
        if target.dtype.kind not in "iuf" or target.size != len(rows):
            return False
        sample = np.flatnonzero(np.isfinite(target))[:: len(rows) // _MOST_ROWS + 1]
        counts = chem.Formulas.of(rows).part(sample).counts
        is_good = np.diff(counts.indptr) > 0
        is_good[list(chem.elements_without_data(counts, self._basis))] = False
        counts, target = counts[is_good], target.ravel()[sample][is_good]
        if len(np.unique(target)) < _LEAST_VALUES:
            return False
        roles = super()._columns(counts)
        estimates = _estimates(self._networks["remembered"], counts, roles)
        # An enthalpy or an entropy may be given for a mole of formula units.
        targets = np.column_stack([target, target / counts.sum(axis=1)])
        correlations = _normal_scores(targets).T @ _normal_scores(estimates)
        return bool((np.abs(correlations) < list(_OWN_ABOVE.values())).all())

    def _columns(self, counts: csr_array) -> Floats:
        remembers = (
            getattr(self, "memory_", False) if self.memory == "auto" else self.memory
        )
        names = ["remembered", "unseen"] if remembers else ["unseen"]
        known = [roles := super()._columns(counts)]
        for name in names[: 1 + self.second_opinion]:
            known.append(_estimates(self._networks[name], counts, roles))
        values = np.zeros((len(roles), len(self._names())))
        np.concatenate(known, 1, values[:, : sum(part.shape[1] for part in known)])
        rows, elements, shares = _shares(counts)
        values[rows, elements - len(_ELEMENTS)] = shares
        return values
