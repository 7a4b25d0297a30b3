"""The base of every estimator: it stamps pickles with the format version."""

from typing import Any

from sklearn.base import BaseEstimator

# Raise this when fitted state changes, and migrate older states in `__setstate__`.
FORMAT_VERSION = 1


def check_format(version: int) -> None:
    """Refuse a stored model that a later release wrote."""
    if version > FORMAT_VERSION:
        raise ValueError(
            f"This model was stored in format {version}, but this skqspr reads formats "
            f"up to {FORMAT_VERSION}. Upgrade skqspr to open it."
        )


class Estimator(BaseEstimator):
    """A scikit-learn estimator whose pickles record their format version."""

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_skqspr_format": FORMAT_VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(state)
        check_format(state.pop("_skqspr_format"))
        super().__setstate__(state)
