"""What a graph network knows of 33,000 compounds, as descriptors of a molecule."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from importlib.resources import files
from typing import Any

import numpy as np

from skqspr import chem
from skqspr._arrays import load_arrays
from skqspr._types import Array, Floats
from skqspr.descriptors import RDKitTransformer
from skqspr.neural_network._graph._forward import run_network
from skqspr.neural_network._graph._nodes import Nodes, to_nodes

_N_ENDPOINTS, N_AXES = 15, 32
_RADIUS, N_COUNTS = 2, 2048


@cache
def _shipped() -> dict[str, Any]:
    with (files("skqspr.encoders") / "molecules.npz").open("rb") as file:
        return load_arrays(file)


def count_fragments(molecules: Iterable[Any]) -> Floats:
    """Return the Morgan counts, by which a training compound is also recognized."""
    return chem.morgan_counts(molecules, _RADIUS, N_COUNTS)


def run_member(weights: dict[str, Array], nodes: Nodes) -> Floats:
    """Return a network's outputs, its last hidden layer and a column of ones."""
    singles = {name: array.astype(np.float32) for name, array in weights.items()}
    outputs, hidden = run_network(singles, nodes)
    return np.hstack([outputs, hidden, np.ones((len(hidden), 1))])


def _encode(trained: dict[str, Any], nodes: Nodes, counts: Floats) -> Floats:
    """Describe each molecule by a member that has not seen it, in common columns."""
    keys, known = counts @ trained["factors"], trained["keys"]
    places = known.searchsorted(keys).clip(max=len(known) - 1)
    chosen = np.where(known[places] == keys, trained["member_of_key"][places], -1)
    values = np.empty((len(keys), _N_ENDPOINTS + N_AXES))
    for number in np.unique(chosen):
        weights, matrix = trained["members"][number]
        rows = np.flatnonzero(chosen == number)
        values[rows] = run_member(weights, nodes.take(rows)) @ matrix
    return values


class MoleculeEncoder(RDKitTransformer):
    """Describe a molecule by RDKit's descriptors, a shipped network and Morgan counts.

    After RDKit's 205 columns come the network's estimates of the fifteen shipped
    endpoints as standard scores (`estimated_*`), 32 main axes of its last hidden layer
    (`hidden_*`), and the counts (`morgan_*`). It needs no torch, and is stored with
    its weights.

    A compound of our own tables is described by a twin of the network that has not
    seen it. So the encoder does not flatter a cross-validation on such compounds.

    Parameters
    ----------
    spectral, allow_gaps, polymers
        As for `RDKitTransformer`. The spectral columns come last.
    n_jobs : int, optional
        The number of processes.
    on_error : {"raise", "nan"}, default="raise"
        Whether a bad row is an error, or all NaN with a warning.

    Examples
    --------
    >>> table = MoleculeEncoder().set_output(transform="pandas").transform(["CO", "CC"])
    >>> table["estimated_log_kow"].idxmax()
    1
    """

    blocks = (
        ("descriptors", len(chem.RDKIT_NAMES) + _N_ENDPOINTS + N_AXES),
        ("counts", N_COUNTS),
    )

    def __init__(
        self,
        *,
        spectral: bool = False,
        allow_gaps: bool = True,
        polymers: bool = True,
        n_jobs: int | None = None,
        on_error: str = "raise",
    ) -> None:
        super().__init__(
            spectral=spectral,
            allow_gaps=allow_gaps,
            polymers=polymers,
            n_jobs=n_jobs,
            on_error=on_error,
        )

    @cached_property
    def _trained(self) -> dict[str, Any]:
        return _shipped()

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_trained": self._trained}

    def _names(self) -> Sequence[str]:
        return (
            *chem.RDKIT_NAMES,
            *(f"estimated_{name}" for name in self._trained["endpoints"]),
            *(f"hidden_{number}" for number in range(N_AXES)),
            *(f"morgan_{number}" for number in range(N_COUNTS)),
            *super()._names()[len(chem.RDKIT_NAMES) :],
        )

    def _describe_molecules(self, molecules: Iterable[Any]) -> Floats:
        kept = list(molecules)
        usual, spectral = np.hsplit(
            super()._describe_molecules(kept), [len(chem.RDKIT_NAMES)]
        )
        counts = count_fragments(kept)
        encoded = _encode(self._trained, to_nodes(kept), counts)
        return np.hstack([usual, encoded, counts, spectral])
