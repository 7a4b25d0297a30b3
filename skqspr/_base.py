"""The base of every estimator: the format version of its pickles, and migrations."""

from typing import Any

from sklearn.base import BaseEstimator

# docs/stored-models.md says when and how to raise this.
FORMAT_VERSION = 2


class Estimator(BaseEstimator):
    """A scikit-learn estimator whose pickles record their format version."""

    def _migrate(self, state: dict[str, Any], version: int) -> dict[str, Any]:
        """Return today's state for that of an older format. Parts migrate first."""
        return state

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_skqspr_format": FORMAT_VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(state)
        version = state.pop("_skqspr_format")
        if version > FORMAT_VERSION:
            raise ValueError(
                f"This model was stored in format {version}, but this skqspr reads "
                f"formats up to {FORMAT_VERSION}. Upgrade skqspr to open it."
            )
        if version < FORMAT_VERSION:
            state = self._migrate(state, version)
        super().__setstate__(state)
