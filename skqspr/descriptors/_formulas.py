"""Descriptors of a chemical formula."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from skqspr import chem
from skqspr._checks import check_choice
from skqspr._errors import quote
from skqspr._types import Floats

from ._base import Batch, Descriptor


class FormulaDescriptor(Descriptor):
    """Base class of the descriptors of formulas or element-to-amount mappings."""

    structure_kind = "formula"


class _SumOverAtoms(FormulaDescriptor):
    def __init__(
        self,
        normalize: bool = False,
        *,
        on_error: str = "raise",
        n_jobs: int | None = None,
    ) -> None:
        self.normalize = normalize
        self.on_error = on_error
        self.n_jobs = n_jobs

    @abstractmethod
    def _sum(self, counts: csr_array) -> Floats: ...

    def _describe(self, rows: list[Any]) -> Batch:
        check_choice(self.normalize, "normalize", [True, False])
        formulas = chem.Formulas.of(rows)
        counts = formulas.counts.copy()
        if self.normalize:
            counts.data /= np.repeat(counts.sum(axis=1), np.diff(counts.indptr))
        return self._sum(counts), formulas.reasons


class ElectronConfigTransformer(_SumOverAtoms):
    """Sum the ground-state electron configurations of a formula's atoms.

    There is a column for each of the 118 spin orbitals from `1s+` to `7py-`. In each
    subshell, all `+` orbitals (+1) fill before any `-` orbital (-1).

    Parameters
    ----------
    normalize : bool, default=False
        Whether to divide by the number of atoms.
    on_error : {"raise", "nan"}, default="raise"
        With "nan", a bad row is all NaN and one warning lists such rows.
    n_jobs : int, default=None
        How many processes may share a long job.

    References
    ----------
    H. K. Shin, RSC Adv. 10, 33268 (2020).

    Examples
    --------
    >>> ElectronConfigTransformer().transform(["H2O"])[0, :10].tolist()
    [3.0, -1.0, 1.0, -1.0, 1.0, 1.0, 1.0, -1.0, 0.0, 0.0]
    """

    def _names(self) -> Sequence[str]:
        return chem.ORBITALS

    def _sum(self, counts: csr_array) -> Floats:
        return counts @ chem.electron_configurations()


class ElementCountTransformer(_SumOverAtoms):
    """Count a formula's atoms, with a column for each element from `H` to `Og`.

    The parameters are those of `ElectronConfigTransformer`.

    Examples
    --------
    >>> counts = ElementCountTransformer().set_output(transform="pandas")
    >>> counts.transform(["Al2(MoO4)3"])[["Al", "Mo", "O"]]
        Al   Mo     O
    0  2.0  3.0  12.0
    """

    def _names(self) -> Sequence[str]:
        return chem.SYMBOLS

    def _sum(self, counts: csr_array) -> Floats:
        return counts.toarray()


class CompositionTransformer(FormulaDescriptor):
    """Summarize the properties of a formula's elements by their chemical role.

    Columns are named `<role>_<property>`, such as `cation_covalent_radius`, and are
    always finite. They depend on the counts alone, and a trace of an element changes
    them by a trace. Unless a formula may be a molecule, it gives the same row at any
    scale. Elements after lawrencium lack data and are refused.

    Parameters
    ----------
    on_error : {"raise", "nan"}, default="raise"
        With "nan", a bad row is all NaN and one warning lists such rows.
    n_jobs : int, default=None
        How many processes may share a long job.

    Examples
    --------
    >>> roles = CompositionTransformer().set_output(transform="pandas")
    >>> roles.transform(["NaCl", "Fe2O3"])[["cation_group", "cation_charge"]].round(2)
       cation_group  cation_charge
    0          1.0            1.0
    1          8.0            3.0
    """

    def __init__(self, *, on_error: str = "raise", n_jobs: int | None = None) -> None:
        self.on_error = on_error
        self.n_jobs = n_jobs

    @cached_property
    def _basis(self) -> dict[str, Any]:
        return chem.role_basis()

    def __getstate__(self) -> dict[str, Any]:
        # A stored model keeps its table, so correcting ours changes no one's answers.
        return {**super().__getstate__(), "_basis": self._basis}

    def _migrate(self, state: dict[str, Any], version: int) -> dict[str, Any]:
        rules = {"trace": 0, "reading_step": 1 / 997, "ramp": 0, "compositions": 0}
        basis = chem.role_basis("elements_format_1") | {"rules": rules}
        return state | {"_basis": basis}

    def _names(self) -> Sequence[str]:
        return chem.ROLE_NAMES

    def _columns(self, counts: csr_array) -> Floats:
        return chem.role_statistics(counts, self._basis)

    def _describe(self, rows: list[Any]) -> Batch:
        formulas = chem.Formulas.of(rows)
        counts, reasons = formulas.counts, dict(formulas.reasons)
        for row, symbol in chem.elements_without_data(counts, self._basis).items():
            reasons[row] = (
                f"Cannot describe {quote(rows[row])}: there are no property data "
                f"for {symbol}."
            )
        if not reasons:
            return self._columns(counts), reasons
        good = np.setdiff1d(np.arange(len(rows)), list(reasons))
        values = np.empty((len(rows), len(self._names())))
        values[good] = self._columns(counts[good])
        return values, reasons
