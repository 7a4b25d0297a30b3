"""Rebuild the shipped models, and print the figures of their model card.

The solubility and pyrolysis tables are downloaded once; see docs/data.md.
"""

import argparse
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr
from sklearn.model_selection import cross_val_predict

from skqspr import make_formula_model, parse_formula
from skqspr.datasets import INORGANIC_ENDPOINTS, load_inorganic
from skqspr.pretrained import make_recipe, to_arrays
from skqspr.validation import out_of_fold_splits

FOLDER = Path(__file__).parents[1] / "skqspr" / "pretrained"
HEADER = (
    "| endpoint | rows | elements | MAE | MAE of the consensus | ratio | coverage "
    "| median half-width | Spearman of width and error |\n" + "|---" * 9 + "|"
)


def held_out_half_widths(model, errors, splits):
    """Calibrate each fold's intervals on the other folds alone."""
    ratios, widths = errors / model.error_sizes_, np.empty(len(errors))
    for train, test in splits:
        widths[test] = (
            np.quantile(ratios[train], model.level) * model.error_sizes_[test]
        )
    return widths


def build(endpoint, n_jobs):
    table = load_inorganic(endpoint)
    X, y = table.data, table.target.to_numpy()
    splits = out_of_fold_splits(5, table.groups, random_state=0)
    model = make_recipe().set_params(cv=splits, n_jobs=n_jobs).fit(X, y)
    np.savez_compressed(FOLDER / f"{endpoint}.npz", **to_arrays(model))

    consensus = cross_val_predict(make_formula_model(0), X, y, cv=splits, n_jobs=n_jobs)
    is_compound = np.array([len(parse_formula(formula)) > 1 for formula in X])
    errors = np.abs(model.out_of_fold_ - y)
    ours, best = errors[is_compound].mean(), np.abs(consensus - y)[is_compound].mean()
    widths = held_out_half_widths(model, errors, splits)
    print(
        f"| {endpoint} | {len(y):,} | {(model.domain_.element_compounds_ > 0).sum()} "
        f"| {ours:.3g} | {best:.3g} | {ours / best:.2f} "
        f"| {(errors <= widths).mean():.0%} "
        f"| {np.median(widths):.3g} | {spearmanr(widths, errors).statistic:.2f} |",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("endpoints", nargs="*", default=list(INORGANIC_ENDPOINTS))
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    print(HEADER)
    for name in options.endpoints:
        build(name, options.jobs)
