"""The facts and figures of each section of the report."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from skqspr import chem, validation

from ._data_plots import plot_layer_pca, plot_mass, plot_periodic_table
from ._error_plots import (
    plot_error_by_range,
    plot_parity,
    plot_residuals,
    plot_williams,
)
from ._page import picture

Floats = NDArray[np.float64]

_SMALL = 3.4, 3.2
_ROWS_LISTED = 10
_ROWS_PER_COMPONENT = 5
_MOST_COMPONENTS = 30


class HeldOut(NamedTuple):
    """Measured values, and predictions by a model that had not seen those rows."""

    true: Floats
    predicted: Floats

    @property
    def residuals(self) -> Floats:
        return self.true - self.predicted


def coverage(
    structures: tuple[str, list[Any]], y: Floats, names: dict[str, Any]
) -> dict[str, Any]:
    """Plot the masses and the elements of the structures."""
    kind, cells = structures
    counts = list(map(chem.molecule_counts, cells)) if kind == "smiles" else cells
    return {
        "mass": picture(plot_mass, {"": (counts, y)}, **names),
        "elements": picture(plot_periodic_table, {"": (counts,)}, size=(6.4, 3.7)),
    }


def domain(
    table: pd.DataFrame, held_out: HeldOut, names: dict[str, Any]
) -> dict[str, Any]:
    """Place the rows by leverage, on the leading components if the table is wide."""
    most = int(np.clip(len(table) // _ROWS_PER_COMPONENT, 2, _MOST_COMPONENTS))
    is_wide = table.shape[1] > most
    hats = validation.leverage(table, max_components=most if is_wide else None)
    errors, limit = np.abs(held_out.residuals), 3 * hats.mean()
    is_far = hats > limit
    scaled = table / table.abs().max().replace(0, 1)
    scaled = scaled / scaled.std().where(lambda spread: spread > 1e-12, 1)
    return {
        "n_columns": table.shape[1],
        "n_components": round(hats.sum()) - 1 if is_wide else None,
        "limit": limit,
        "n_far": int(is_far.sum()),
        "mae_far": errors[is_far].mean() if is_far.any() else np.nan,
        "mae_near": errors[~is_far].mean(),
        "n_outliers": int(np.sum(errors > 3 * np.sqrt(np.mean(errors**2)))),
        "williams": picture(plot_williams, {"": (hats, held_out.residuals)}),
        "pca": picture(plot_layer_pca, {"": (scaled, held_out.true)}, **names),
    }


def scores(held_out: HeldOut) -> dict[str, float]:
    """Score one set of predictions."""
    return validation.regression_scores(*held_out) | {
        "rmse": float(np.sqrt(np.mean(held_out.residuals**2))),
        "concordance": validation.concordance_correlation(*held_out),
    }


def accuracy(folds: HeldOut, test: HeldOut | None, unit: str) -> dict[str, Any]:
    """Judge the out-of-fold predictions, and those of a test set if there is one."""
    series: dict[str, Any] = {"out of fold": folds} | ({"test": test} if test else {})
    q2 = validation.q2_f2(*folds)
    external = test and {
        "Q²F1": validation.q2_f1(*test, folds.true),
        "Q²F2": validation.q2_f2(*test),
        "Q²F3": validation.q2_f3(*test, folds.true),
    }
    return {
        "external": external,
        "tropsha": validation.golbraikh_tropsha(*(test or folds), q2=q2),
        "parity": picture(plot_parity, series, size=_SMALL, unit=unit),
        "residuals": picture(plot_residuals, series, size=_SMALL, unit=unit),
        "ranges": picture(plot_error_by_range, series, size=_SMALL, unit=unit),
    }


def worst_rows(
    X: Any, cells: list[Any] | None, held_out: HeldOut
) -> list[tuple[Any, ...]]:
    """List the label, structure and values of the rows with the largest errors."""
    is_labelled = isinstance(X, pd.DataFrame | pd.Series)
    order = np.argsort(-np.abs(held_out.residuals), kind="stable")[:_ROWS_LISTED]
    return [
        (
            X.index[row] if is_labelled else row,
            None if cells is None else _as_text(cells[row]),
            held_out.true[row],
            held_out.predicted[row],
        )
        for row in order
    ]


def _as_text(cell: Any) -> str:
    if type(cell).__module__.startswith("rdkit."):
        from rdkit import Chem

        return Chem.MolToSmiles(cell)
    return str(cell)


def associations(table: pd.DataFrame, y: Floats) -> list[tuple[str, float]]:
    """List the columns whose ranks follow those of the target most closely."""
    pairs = [
        (str(name), validation.spearman_correlation(y, column))
        for name, column in table.items()
    ]
    defined = [pair for pair in pairs if not np.isnan(pair[1])]
    return sorted(defined, key=lambda pair: -abs(pair[1]))[:_ROWS_LISTED]
