"""Errors on researchers' tables of formulas, beside extra trees on two descriptors.

The folder holds the tables that docs/benchmarks.md lists, under those file names.
"""

import warnings
from functools import cache, partial
from math import ceil
from operator import contains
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


# Folds are scored until this many rows have been held out.
ENOUGH_ROWS = 3000
TABLES = {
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


@cache
def read(study, folder):
    """Return the rows with a target and a readable formula, and the peers' inputs."""
    path = folder / study.file
    table = (pd.read_csv if path.suffix == ".csv" else pd.read_excel)(path)
    table = table.dropna(subset=[study.formula, study.target])
    counter = skqspr.ElementCountTransformer(normalize=True, on_error="nan")
    with warnings.catch_warnings(action="ignore"):
        shares = counter.transform(table[study.formula])
    is_read = ~np.isnan(shares[:, 0])
    table = table[is_read].reset_index(drop=True)
    # The peers get our reading of each formula, since pymatgen misreads percentages.
    magpie = np.nan_to_num(peers.magpie(table[study.formula].map(skqspr.parse_formula)))
    return table, {"Magpie": magpie, "shares": shares[is_read]}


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


def compare(name, seed, options):
    table, descriptors = read(study := TABLES[name], options.folder)
    formulas, y = table[study.formula], table[study.target].to_numpy()
    groups = compound_groups(formulas, "formula")
    splits = out_of_fold_splits(5, groups, seed)[: ceil(5 * ENOUGH_ROWS / len(y))]
    make = (
        skqspr.make_formula_classifier
        if study.is_classes
        else skqspr.make_formula_model
    )
    model = with_measured_columns(
        make(seed), study.formula, study.numbers, study.categories, True
    )
    row = {"table": name, "rows": len(y), "ours": error(model, table, y, splits)}

    conditions = [table[list(study.numbers)]]
    conditions += [pd.get_dummies(table[one]) for one in study.categories]
    peer = peers.extra_trees_classifier() if study.is_classes else peers.extra_trees()
    for kind, features in descriptors.items():
        X = pd.DataFrame(np.hstack([features, *conditions]).astype(float))
        row[kind] = error(peer, X, y, splits)
    yield row | {"ratio": row["ours"] / min(row["Magpie"], row["shares"])}


def candidates(seed, options):
    """How often the 90% sets hold the true class of a held-out alloy."""
    table = pd.read_csv(options.folder / TABLES["glass_forming"].file)
    X, y = table["formula"], table["target"]
    train, test = out_of_fold_splits(5, compound_groups(X, "formula"), seed)[0]
    model = skqspr.make_formula_classifier(seed)
    model = skqspr.AssessedClassifier(model, random_state=seed).fit(X[train], y[train])
    sets = model.assess(X[test])["candidates"]
    yield {
        "table": "glass_forming",
        "coverage": np.mean(list(map(contains, sets, y[test]))),
        "one class alone": (sets.map(len) == 1).mean(),
    }


STUDIES = {name: partial(compare, name) for name in TABLES} | {"candidates": candidates}
