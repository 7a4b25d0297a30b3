"""A chunk's descriptors, with the work that several endpoints and checks share."""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from skqspr._types import Array


class Described(np.ndarray):
    """The first step's output. An array that is derived from it remembers nothing."""

    known: dict[Hashable, Array]


def describe(step: Any, X: Any) -> Described:
    """Run a first step. The result is read-only, so what it remembers stays true."""
    described = np.asarray(step.transform(X)).view(Described)
    described.known, described.flags.writeable = {}, False
    return described


def once(described: Any, key: Hashable, compute: Callable[[], Array]) -> Array:
    """Return a copy of `compute()`, which runs only once for these rows."""
    known = getattr(described, "known", {})
    if key not in known:
        known[key] = compute()
    return known[key].copy()
