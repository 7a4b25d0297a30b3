"""An inventory's predictions with their evidence, as one HTML file."""

import os
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from skqspr._errors import list_rows
from skqspr._files import atomic_path
from skqspr._rows import as_rows
from skqspr.pretrained import PretrainedModel

from ._details import Details, Given
from ._inventory import (
    Dossier,
    identifiers_of,
    list_substances,
    own_dossier,
    shipped_dossier,
)
from ._page import render


def save(dossier: Dossier, path: Path) -> dict[int, str]:
    """Write the page, and return the errors of the rows that have no answer."""
    details = dossier.details
    page = render("dossier.html", dossier=dossier, details=details.about(""))
    path.write_text(page, encoding="utf-8", errors="replace")
    if unused := details.unmatched():
        listed = "; ".join(unused)
        warnings.warn(
            f"No page is about these parts of the details: {listed}.", stacklevel=3
        )
    return {row: one.error for row, one in enumerate(dossier.substances) if one.error}


def write_dossier(
    X: Any,
    path: str | os.PathLike[str],
    *,
    properties: Iterable[str] | None = None,
    model: Any = None,
    training: tuple[Any, Any] | None = None,
    details: Given = None,
    n_scrambles: int | None = None,
) -> Path:
    """Write a summary, a QPRF for each prediction and a QMRF for each model used.

    The page needs no other file and runs no script. A row that cannot be answered keeps
    its place with its reason, and one warning lists such rows.

    Parameters
    ----------
    X : list of str or DataFrame
        Formulas, or a table with any of the columns `formula`, `smiles`, `cas` and
        `name`. With `model`, also anything that it predicts from.
    path : str or Path
        The file appears whole or not at all; a bad place fails before the work.
    properties : list of str, optional
        Shipped endpoints. By default, a row gets every endpoint of its kind. Their
        training tables are downloaded once, if they are not at hand.
    model : AssessedRegressor, optional
        Your own fitted model, in place of the shipped ones.
    training : (X, y), optional
        The rows on which `model` was fitted. They must have its checksum.
    details : path or mapping, optional
        What only you know, such as `author` and `purpose`: a TOML file, or its content.
        docs/dossier.md lists the keys. The others are marked to be completed.
    n_scrambles : int, optional
        For the QMRF of `model`, as in `write_report`.

    Returns
    -------
    Path
        `path`.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     path = f"{folder}/dossier.html"
    ...     path = write_dossier(["KBr"], path, properties=["boiling_point"])
    ...     b"Rubidium bromide" in path.read_bytes()
    True
    """
    X, texts = as_rows(X), Details.of(details)
    if isinstance(model, PretrainedModel) or (model is None and training is not None):
        raise ValueError(
            "model and training are for a model of your own. Choose shipped ones with "
            "properties=[...]."
        )
    if model is not None and properties is not None:
        raise ValueError("Give properties, for shipped models, or model; not both.")
    if not len(X):
        raise ValueError("X has no rows.")
    places = [
        f"row {label}" for label in (X.index if hasattr(X, "iloc") else range(len(X)))
    ]
    with atomic_path(path) as temporary:
        if model is None:
            dossier = shipped_dossier(X, places, properties, texts)
        else:
            substances = list_substances(identifiers_of(X), places)
            dossier = own_dossier(
                model, X, substances, training, texts, n_scrambles=n_scrambles
            )
        failed = save(dossier, temporary)
    if failed:
        count = f"{len(failed):,} of {len(X):,} rows have no answer"
        warnings.warn(f"{count}:\n{list_rows(failed, X)}", stacklevel=2)
    return Path(path)
