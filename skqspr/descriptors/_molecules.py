"""Descriptors of molecules given as SMILES, InChI or RDKit objects."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from math import isfinite
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_scalar

from skqspr import chem
from skqspr._checks import check_choice
from skqspr._errors import quote
from skqspr._types import Floats

from ._base import Batch, Descriptor


class MoleculeDescriptor(Descriptor):
    """Base class of the descriptors that read SMILES, InChI or RDKit molecules.

    A subclass writes `_names` and `_describe_molecules`.
    """

    structure_kind = "smiles"
    _overflow_advice: ClassVar[str] = ""
    allow_gaps = False  # Whether NaN is a value that was not computed, and no error.
    polymers = False  # Whether a repeat unit is described, as a short chain.

    @abstractmethod
    def _describe_molecules(self, molecules: Iterable[Any]) -> NDArray[np.float64]:
        """Return one row for each RDKit molecule, whose aromaticity may be unset."""

    def _describe(self, rows: list[Any]) -> Batch:
        column = chem.Molecules.of(rows)
        described = self._describe_molecules(column.molecules())
        reasons = dict(column.reasons)
        values = np.zeros((len(rows), described.shape[1]))
        values[np.delete(np.arange(len(rows)), list(reasons))] = described
        overflows = np.isinf(values) if self.allow_gaps else ~np.isfinite(values)
        for row in np.flatnonzero(overflows.any(axis=1)).tolist():
            name = self._names()[overflows[row].argmax()]
            reasons[row] = (
                f"{name} of {quote(rows[row])} is beyond the range of float64."
                + self._overflow_advice
            )
        for row in [] if self.polymers else column.is_polymer.nonzero()[0].tolist():
            reasons[row] = (
                f"Cannot read {quote(rows[row])} as a molecule: it has wildcard atoms. "
                "For polymers use make_smiles_model or RDKitTransformer(polymers=True)."
            )
        return values, reasons


class MMCITransformer(MoleculeDescriptor):
    """Mean molecular connectivity indices (MMCI), and optionally the older MCI.

    Each index combines one of four vertex values of the hydrogen-depleted graph over
    its atoms or bonds. Columns are named `<index>_<vertex>`; docs/indices.md defines
    them and says which definitions the paper confirms.

    Parameters
    ----------
    means : "all", str or sequence of str, default="all"
        Any of "arithmetic", "geometric", "harmonic", "root_square", "symmetric",
        "unsymmetric", "holder", "lehmer" and "stolarsky". Columns keep this order.
    vertices : "all", str or sequence of str, default="all"
        Any of "delta", "deltav", "I" and "E". Columns keep this order.
    valence : {"po", "ppo"}, default="po"
        The form of the valence delta; "ppo" weighs heavier elements more.
    n : float, default=1
        The exponent of the hydrogen term of the valence delta.
    p : float, optional
        The exponent of the last three means, instead of the number of atoms.
    mci : bool, default=False
        Whether the 31 molecular connectivity indices follow the means.
    log_products : bool, default=False
        Whether the four MCI that are products come as logarithms of their magnitude.
        Without this they overflow on molecules of a few hundred bonds.
    fragments : {"all", "largest"}, default="all"
        "largest" keeps the part with the most heavy atoms, so strips counter-ions.
    n_jobs : int, optional
        The number of processes.
    on_error : {"raise", "nan"}, default="raise"
        Whether a bad row is an error, or all NaN with a warning.

    References
    ----------
    L. Pogliani and J. V. de Julián-Ortiz, RSC Adv. 2014, doi:10.1039/C4RA06484D.

    Examples
    --------
    >>> indices = MMCITransformer(means="geometric", vertices=["delta", "I"])
    >>> indices.set_output(transform="pandas").fit_transform(["CCO", "c1ccccc1"])
       geometric_delta  geometric_I
    0         2.828427     6.042053
    1        12.000000    14.250000
    """

    _overflow_advice = " Pass log_products=True, or a less extreme n or p."

    def __init__(
        self,
        means: str | Sequence[str] = "all",
        vertices: str | Sequence[str] = "all",
        valence: str = "po",
        n: float = 1,
        p: float | None = None,
        mci: bool = False,
        log_products: bool = False,
        fragments: str = "all",
        *,
        n_jobs: int | None = None,
        on_error: str = "raise",
    ) -> None:
        self.means = means
        self.vertices = vertices
        self.valence = valence
        self.n = n
        self.p = p
        self.mci = mci
        self.log_products = log_products
        self.fragments = fragments
        self.n_jobs = n_jobs
        self.on_error = on_error

    def _names(self) -> list[str]:
        check_choice(self.valence, "valence", ["po", "ppo"])
        check_choice(self.fragments, "fragments", ["all", "largest"])
        check_choice(self.mci, "mci", [False, True])
        check_choice(self.log_products, "log_products", [False, True])
        indices = _select(self.means, "means", chem.MEANS)
        vertices = _select(self.vertices, "vertices", chem.VERTICES)
        if not isfinite(check_scalar(self.n, "n", Real)):
            raise ValueError(f"n must be finite; got {self.n}.")
        if self.p is not None:
            if not isfinite(check_scalar(self.p, "p", Real)) or self.p == 0:
                raise ValueError(f"p must be finite and not 0; got {self.p}.")
            if self.p == 1 and "stolarsky" in indices:
                raise ValueError("The stolarsky mean is not defined for p=1.")
        if self.mci:
            indices += chem.MCI
        names = [f"{index}_{vertex}" for index in indices for vertex in vertices]
        if self.mci:
            names += chem.HETEROATOM_INDICES
        if not names:
            raise ValueError("No column is left: choose a mean and a vertex, or mci.")
        return names

    def _describe_molecules(self, molecules: Iterable[Any]) -> NDArray[np.float64]:
        if self.fragments == "largest":
            molecules = map(chem.largest_fragment, molecules)
        values = chem.connectivity_indices(
            molecules,
            valence=self.valence,
            n=self.n,
            p=self.p,
            log_products=self.log_products,
        )
        return values[:, [chem.INDEX_NAMES.index(name) for name in self._names()]]


class RDKitTransformer(MoleculeDescriptor):
    """RDKit's 2-D descriptors: 205 columns under RDKit's own names.

    They are computed on one canonical form, without stereochemistry, so that how a
    molecule is written changes nothing. Isotopes change only the three masses.

    A value that RDKit cannot give, such as a partial charge next to a metal, is a
    gap. So are the descriptors that take minutes on a molecule of more than 500 atoms
    or rings. docs/smiles.md lists those, and the three of RDKit's that are left out.

    Parameters
    ----------
    spectral : bool, default=False
        Whether nine more columns follow, the BCUT descriptors and `AvgIpc`. They
        come from eigenvalues, and add about a quarter to the time.
    allow_gaps : bool, default=False
        Whether a gap is NaN. Otherwise it is 0, so that the output is always finite.
    polymers : bool, default=False
        Whether a repeat unit with two `*` is described, as a short chain of it.
    n_jobs : int, optional
        The number of processes.
    on_error : {"raise", "nan"}, default="raise"
        Whether a bad row is an error, or all NaN with a warning.

    Examples
    --------
    >>> table = RDKitTransformer().set_output(transform="pandas").fit_transform(["CCO"])
    >>> table[["MolWt", "TPSA", "fr_Al_OH"]]
        MolWt   TPSA  fr_Al_OH
    0  46.069  20.23       1.0
    """

    _batch_size = 256

    def __init__(
        self,
        *,
        spectral: bool = False,
        allow_gaps: bool = False,
        polymers: bool = False,
        n_jobs: int | None = None,
        on_error: str = "raise",
    ) -> None:
        self.spectral = spectral
        self.allow_gaps = allow_gaps
        self.polymers = polymers
        self.n_jobs = n_jobs
        self.on_error = on_error

    def _names(self) -> Sequence[str]:
        check_choice(self.spectral, "spectral", [False, True])
        check_choice(self.polymers, "polymers", [False, True])
        check_choice(self.allow_gaps, "allow_gaps", [False, True])
        return chem.RDKIT_NAMES + (chem.SPECTRAL_NAMES if self.spectral else ())

    def _describe_molecules(self, molecules: Iterable[Any]) -> NDArray[np.float64]:
        return chem.rdkit_descriptors(
            molecules, spectral=self.spectral, allow_gaps=self.allow_gaps
        )


class MorganTransformer(MoleculeDescriptor):
    """Counts of the fragments around each atom, folded into a fixed number of columns.

    These are RDKit's Morgan counts, without stereochemistry or isotopes. They tell
    near relatives apart, as in a series of analogues.

    Parameters
    ----------
    radius : int, default=2
        How many bonds the largest fragments reach from their centre.
    n_columns : int, default=2048
    n_jobs : int, optional
        The number of processes.
    on_error : {"raise", "nan"}, default="raise"
        Whether a bad row is an error, or all NaN with a warning.

    Examples
    --------
    >>> counts = MorganTransformer(radius=1).fit_transform(["c1ccccc1"])
    >>> counts[counts > 0].tolist()
    [6.0, 6.0]
    """

    polymers = True

    def __init__(
        self,
        radius: int = 2,
        n_columns: int = 2048,
        *,
        n_jobs: int | None = None,
        on_error: str = "raise",
    ) -> None:
        self.radius = radius
        self.n_columns = n_columns
        self.n_jobs = n_jobs
        self.on_error = on_error

    def _names(self) -> list[str]:
        check_scalar(self.radius, "radius", Integral, min_val=0)
        check_scalar(self.n_columns, "n_columns", Integral, min_val=1)
        return [f"morgan_{column}" for column in range(self.n_columns)]

    def _describe_molecules(self, molecules: Iterable[Any]) -> Floats:
        return chem.morgan_counts(molecules, int(self.radius), int(self.n_columns))


def _select(chosen: str | Sequence[str], name: str, known: Sequence[str]) -> list[str]:
    """Check a choice of names and put it in the standard order."""
    if isinstance(chosen, str):
        chosen = known if chosen == "all" else [chosen]
    if not isinstance(chosen, Iterable):
        raise ValueError(f"{name} must be 'all' or a list of names; got {chosen!r}.")
    for one in chosen:
        check_choice(one, f"Each of {name}", known)
    return [one for one in known if one in chosen]
