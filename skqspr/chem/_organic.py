"""Telling from element counts alone that a compound is of organic chemistry."""

import numpy as np
from scipy.sparse import csr_array

from skqspr._types import Array

from ._elements import INDEX

ORGANIC_KINDS = (
    "organic",
    "like an organic salt or organometallic",
    "like an organic compound without hydrogen",
)
_USUAL = [INDEX[symbol] for symbol in "H C N O F P S Cl Br I".split()]  # noqa: SIM905
# Acetates, oxalates and carbonyls stay below this many carbons for each other atom.
_MOST_CARBONS_IN_A_SALT = 4.5


def organic_kinds(counts: csr_array) -> Array:
    """Mark the rows of each of `ORGANIC_KINDS`, with shape (kinds, rows)."""
    usual = counts[:, _USUAL].toarray()
    hydrogen, carbon, nitrogen, oxygen = usual.T[:4]
    has_no_other = (usual > 0).sum(axis=1) == np.diff(counts.indptr)
    others = counts.sum(axis=1) - usual.sum(axis=1)
    is_carbonate = (oxygen >= 3 * carbon) & (hydrogen >= 4 * nitrogen)
    is_hydrocarbon = (hydrogen > 0) & (carbon > 0) & ~is_carbonate
    is_carbon_rich = carbon > _MOST_CARBONS_IN_A_SALT * others
    return np.array(
        [
            has_no_other & is_hydrocarbon,
            ~has_no_other & is_hydrocarbon & is_carbon_rich,
            has_no_other & (hydrogen == 0) & (carbon >= 2),
        ]
    )
