"""What all descriptors share: input handling, errors, names and batching."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.utils import InputTags, Tags, get_tags

from skqspr._checks import check_choice
from skqspr._errors import RowError
from skqspr._probes import PROBES, Probed
from skqspr._rows import ROWS_AT_ONCE, as_column, each_chunk
from skqspr._types import Array, Floats

Batch = tuple[Floats, dict[int, str]]


class Descriptor(TransformerMixin, Probed, ABC):
    """Base class of the transformers that describe each row on its own.

    A subclass stores `n_jobs` and `on_error`, and writes `_names` and `_describe`.

    Attributes
    ----------
    structure_kind : {"formula", "smiles", "auto", None}
        What the subclass reads, by which folds and the domain know its compounds. With
        "auto" the training cells decide, and None says that it reads no structures.
    """

    structure_kind: ClassVar[str | None] = "auto"
    n_jobs: int | None
    on_error: str
    _batch_size: ClassVar[int] = ROWS_AT_ONCE

    @abstractmethod
    def _names(self) -> Sequence[str]:
        """Check the subclass's parameters and return the names of its columns."""

    @abstractmethod
    def _describe(self, rows: list[Any]) -> Batch:
        """Return a batch's values, and a sentence on each bad row by its position.

        The sentence quotes the row's text. The values of a bad row are ignored.
        """

    def _rows(self, X: Any) -> list[Any]:
        return as_column(X)

    @property
    def _learns_nothing(self) -> bool:
        is_ours = type(self).fit.__module__.startswith("skqspr.")
        return is_ours and not get_tags(self).requires_fit

    def _answer_probes(self) -> Floats | None:
        if self.structure_kind not in PROBES:
            return None
        values, reasons = self._describe(PROBES[self.structure_kind])
        return np.delete(values, list(reasons), axis=0)

    def _libraries(self) -> list[str]:
        return ["rdkit", "numpy"] if self.structure_kind == "smiles" else ["numpy"]

    def fit(self, X: Any, y: object = None) -> Self:
        """Check the parameters and the shape of `X`; nothing is learned."""
        self.get_feature_names_out()
        self._rows(X)
        self._forget_probes()
        return self

    def transform(self, X: Any) -> Floats:
        """Return one row of descriptors for each row of `X`, in the same order."""
        rows = self._rows(X)
        values = np.empty((len(rows), len(self.get_feature_names_out())))
        if not rows:
            return values
        reasons = {}
        for chunk, (block, failed) in each_chunk(
            self._describe, rows, self.n_jobs, "Descriptors", self._batch_size
        ):
            values[chunk] = block
            reasons.update({chunk.start + row: why for row, why in failed.items()})
        if reasons:
            error = RowError.about(reasons, X)
            if self.on_error == "raise":
                raise error
            warnings.warn(f"{error}\nThese rows are NaN.", stacklevel=3)
            values[list(reasons)] = np.nan
        return values

    def get_feature_names_out(self, input_features: object = None) -> Array:
        """Return the names of the output columns."""
        check_choice(self.on_error, "on_error", ["raise", "nan"])
        return np.array(self._names(), dtype=object)

    def __sklearn_tags__(self) -> Tags:
        text = InputTags(one_d_array=True, two_d_array=False, string=True)
        return replace(super().__sklearn_tags__(), requires_fit=False, input_tags=text)
