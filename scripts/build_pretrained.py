"""Rebuild the shipped models, and print the figures of their model card.

The solubility and pyrolysis tables are downloaded once; see docs/data.md.
"""

import argparse

import numpy as np
from scipy.stats import spearmanr
from sklearn.model_selection import cross_val_predict

from skqspr import make_formula_model, parse_formula
from skqspr.datasets import INORGANIC_ENDPOINTS, load_inorganic
from skqspr.pretrained._endpoints import find_endpoint
from skqspr.pretrained._model import PretrainedModel, ship
from skqspr.pretrained._recipe import make_recipe
from skqspr.validation import out_of_fold_splits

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

    consensus = cross_val_predict(make_formula_model(0), X, y, cv=splits, n_jobs=n_jobs)
    is_compound = np.array([len(parse_formula(formula)) > 1 for formula in X])
    errors = np.abs(model.out_of_fold_ - y)
    ours, best = errors[is_compound].mean(), np.abs(consensus - y)[is_compound].mean()
    widths = held_out_half_widths(model, errors, splits)
    elements = (model.domain_.chemistry_[0].element_compounds_ > 0).sum()
    print(
        f"| {endpoint} | {len(y):,} | {elements} "
        f"| {ours:.3g} | {best:.3g} | {ours / best:.2f} "
        f"| {(errors <= widths).mean():.0%} "
        f"| {np.median(widths):.3g} | {spearmanr(widths, errors).statistic:.2f} |",
        flush=True,
    )
    model.estimator_ = model.estimator_.regressor_
    return PretrainedModel.of(find_endpoint(endpoint, "formula"), model)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    print(HEADER)
    ship([build(name, options.jobs) for name in INORGANIC_ENDPOINTS])
