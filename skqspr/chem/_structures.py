"""A column of structures that is read once, for every step that needs it."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from scipy.sparse import csr_array

from skqspr._types import Array

from ._counts import count_atoms


def as_text(cell: Any) -> str:
    """Return a structure as it was given, or an RDKit molecule as its SMILES."""
    if type(cell).__module__.startswith("rdkit."):
        from rdkit import Chem

        return Chem.MolToSmiles(cell)
    return str(cell)


class Structures(list[Any]):
    """The cells as they were given, and what has been read from them so far.

    Attributes
    ----------
    reasons : dict of int to str
        Why each unreadable row is so.
    as_written : sparse matrix
        The atoms of each element, in each row's own order. An unreadable row is empty.
    forms : ndarray of str
        For molecules: "an ion", "a salt", "a mixture", "a polymer", or else empty.
    """

    kind: ClassVar[str]
    reasons: dict[int, str]
    as_written: csr_array
    forms: Array

    def _read(self) -> None:
        """Set every attribute that comes from reading the cells."""
        raise NotImplementedError

    def __getattr__(self, name: str) -> Any:
        if name in ("reasons", "as_written", "forms"):
            self._read()
        return super().__getattribute__(name)

    @classmethod
    def of(cls, cells: Iterable[Any]) -> Self:
        """Wrap cells, unless they are wrapped already."""
        return cells if isinstance(cells, cls) else cls(cells)

    @cached_property
    def counts(self) -> csr_array:
        """The atoms sorted by element, so that sums do not depend on the spelling."""
        return self.as_written.sorted_indices()

    def part(self, rows: Array | slice) -> Self:
        """Select rows, with what is known of them if all rows chosen are readable."""
        places = np.arange(len(self))[rows].tolist()
        if places == list(range(len(self))):
            return self
        part = type(self)(self[row] for row in places)
        known = vars(self)
        if "reasons" in known and known["reasons"].keys().isdisjoint(places):
            vars(part).update({k: v[rows] for k, v in known.items() if k != "reasons"})
            part.reasons = {}
        return part

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (list(self),)  # Reading again is cheaper than sending.


class Formulas(Structures):
    """Formulas, or mappings from elements to amounts."""

    kind = "formula"

    def _read(self) -> None:
        self.as_written, self.reasons = count_atoms(self, as_written=True)
