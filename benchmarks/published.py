"""Errors on researchers' tables of formulas, beside extra trees on two descriptors.

The folder holds the tables that docs/benchmarks.md lists, under those file names.
"""

import argparse
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone

import skqspr
from benchmarks import peers
from skqspr.pipelines import with_measured_columns
from skqspr.validation import compound_groups, out_of_fold_splits


class Study(NamedTuple):
    file: str
    formula: str
    target: str
    numbers: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    is_classes: bool = False


STUDIES = {
    "hardness": Study("mpea.csv", "FORMULA", "PROPERTY: HV"),
    "yield": Study(
        "mpea.csv",
        "FORMULA",
        "PROPERTY: YS (MPa)",
        (r"PROPERTY: Test temperature ($^\circ$C)",),
        ("PROPERTY: Processing method", "PROPERTY: Type of test"),
    ),
    "glass_transition": Study("metallic_glasses.csv", "Alloy", "Tg"),
    "superconductors": Study("superconductors.csv", "name", "Tc"),
    "thermoelectrics": Study(
        "thermoelectrics.xlsx", "Formula", "ZT", ("temperature(K)",)
    ),
    "glass_forming": Study("glass_forming.csv", "formula", "target", is_classes=True),
}


def read(study, folder):
    """Return the rows that have a target and a readable formula, with their shares."""
    path = folder / study.file
    table = (pd.read_csv if path.suffix == ".csv" else pd.read_excel)(path)
    table = table.dropna(subset=[study.formula, study.target])
    counter = skqspr.ElementCountTransformer(normalize=True, on_error="nan")
    with warnings.catch_warnings(action="ignore"):
        shares = counter.transform(table[study.formula])
    is_read = ~np.isnan(shares[:, 0])
    return table[is_read].reset_index(drop=True), shares[is_read]


def error(model, X, y, splits):
    """Return the mean absolute error, or for two classes the Brier score."""
    losses = []
    for train, test in splits:
        fitted = clone(model).fit(X.iloc[train], y[train])
        if hasattr(fitted, "predict_proba"):
            losses += list((fitted.predict_proba(X.iloc[test])[:, 1] - y[test]) ** 2)
        else:
            losses += list(np.abs(fitted.predict(X.iloc[test]) - y[test]))
    return np.mean(losses)


def compare(study, options):
    table, shares = read(study, options.folder)
    formulas, y = table[study.formula], table[study.target].to_numpy()
    groups = compound_groups(formulas, "formula")
    splits = out_of_fold_splits(5, groups, options.seed)[: options.folds]
    make = (
        skqspr.make_formula_classifier
        if study.is_classes
        else skqspr.make_formula_model
    )
    model = with_measured_columns(
        make(options.seed), study.formula, study.numbers, study.categories, True
    )
    row = {"rows": len(y), "ours": error(model, table, y, splits)}

    # The peers get our reading of each formula, since pymatgen misreads percentages.
    magpie = np.nan_to_num(peers.magpie(formulas.map(skqspr.parse_formula)))
    conditions = [table[list(study.numbers)]]
    conditions += [pd.get_dummies(table[name]) for name in study.categories]
    peer = peers.extra_trees_classifier() if study.is_classes else peers.extra_trees()
    for name, features in {"Magpie": magpie, "shares": shares}.items():
        X = pd.DataFrame(np.hstack([features, *conditions]).astype(float))
        row[name] = error(peer, X, y, splits)
    return row | {"ratio": row["ours"] / min(row["Magpie"], row["shares"])}


def main():
    parser = argparse.ArgumentParser(
        "python -m benchmarks.published", description=__doc__
    )
    parser.add_argument("--folder", type=Path, required=True)
    parser.add_argument("--studies", nargs="+", choices=STUDIES, default=list(STUDIES))
    parser.add_argument("--seed", type=int, default=0, help="for folds and models")
    parser.add_argument(
        "--folds", type=int, default=5, help="how many of five to score"
    )
    options = parser.parse_args()
    rows = {name: compare(STUDIES[name], options) for name in options.studies}
    table = pd.DataFrame.from_dict(rows, orient="index")
    print(table.to_string(float_format="{:.4g}".format))


if __name__ == "__main__":
    main()
