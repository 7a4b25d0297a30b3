"""Conditions, classes, groups, pairs and polymers, on tables that need no download.

The properties of the alloys and polymers are made up, from simple rules and noise.
"""

import argparse
from itertools import combinations, product

import numpy as np
import pandas as pd

import skqspr
from skqspr.chem import element_properties
from skqspr.datasets import load_inorganic, load_solvents
from skqspr.pipelines import with_measured_columns
from skqspr.validation import mean_absolute_error, system_groups

RNG = np.random.default_rng(0)


def alloys(n):
    """Binary alloys that are stronger when rolled, cold, and of unlike atoms."""
    radii = element_properties()["covalent_radius"]
    systems = list(combinations(["Ti", "Cr", "Fe", "Ni", "Zr", "Nb", "Mo"], 2))
    own_effects, rows = RNG.normal(0, 150, len(systems)), []
    for i, share in zip(
        *RNG.integers([0, 10], [len(systems), 90], (n, 2)).T, strict=True
    ):
        (a, b), T = systems[i], RNG.choice([25, 400, 800, np.nan])
        process = RNG.choice(["cast", "rolled"])
        strength = (
            900
            + own_effects[i]
            + abs(radii[a] - radii[b]) * min(share, 100 - share) / 4
        )
        strength += (
            250 * (process == "rolled") - np.nan_to_num(T) / 2 + RNG.normal(0, 30)
        )
        rows.append([f"{a}{share}{b}{100 - share}", process, T, strength])
    return pd.DataFrame(rows, columns=["formula", "process", "T", "strength"])


def conditions_and_families(n, folds):
    table = alloys(n)
    model = with_measured_columns(
        skqspr.make_formula_model(0), "formula", ["T"], ["process"], allow_gaps=True
    )
    model = skqspr.AssessedRegressor(model, cv=folds, random_state=0, bounds=(0, None))
    model.fit(table, table["strength"])
    new = pd.DataFrame(
        {"formula": "Ti40Nb60", "process": ["Rolled", "forged"], "T": 25}
    )
    show("Conditions", new.join(model.assess(new)))

    families = model.held_out(table, table["strength"], system_groups(table["formula"]))
    for name, held_out in [("compounds", model.out_of_fold_), ("systems", families)]:
        error = mean_absolute_error(table["strength"], held_out)
        print(f"Error on new {name}: {error:.0f}")


def classes(n, folds):
    formulas, celsius = load_inorganic("boiling_point", return_X_y=True)
    labels = pd.cut(
        celsius, [-274, 25, 500, np.inf], labels=["gas", "volatile", "involatile"]
    )
    model = skqspr.make_formula_classifier(0)
    model = skqspr.AssessedClassifier(model, cv=folds, random_state=0)
    new = pd.Series(["RbBr", "GeH3F", "SnBrCl3"], name="formula")
    model.fit(formulas[:n], labels[:n].astype(str))
    show("Classes", new.to_frame().join(model.assess(new)))


def pairs(n, folds):
    """Learn the relative volatility of two solvents, by Trouton's rule."""
    solvents = load_solvents("Tb").frame
    first, second = (solvents.sample(n, replace=True, random_state=i) for i in (0, 1))
    table = pd.DataFrame({"a": first["smiles"].array, "b": second["smiles"].array})
    a, b = first["Tb"].to_numpy(), second["Tb"].to_numpy()
    model = with_measured_columns(skqspr.make_smiles_model(0), ["a", "b"], [])
    model = skqspr.AssessedRegressor(model, cv=folds, random_state=0)
    model.fit(table, 9.2 * (b - a) / (a + b))
    new = pd.DataFrame({"a": "CC(C)=O", "b": ["CCCCO", "C[Si](C)(C)C"]})
    show("Pairs", new.join(model.assess(new)))


def polymers(n, folds):
    """Learn a glass transition that is the mean of the links' own, in kelvin."""
    links = {
        "C": 190,
        "O": 210,
        "C(C)": 300,
        "C(Cl)": 500,
        "C(=O)N": 600,
        "c1ccc(cc1)": 700,
    }
    units = RNG.permutation(list(product(links, repeat=3)))[:n]
    X = ["*C" + "".join(unit) + "*" for unit in units]
    y = [(190 + sum(map(links.get, unit))) / 4 for unit in units]
    model = skqspr.AssessedRegressor(
        skqspr.make_smiles_model(0), cv=folds, random_state=0
    )
    new = pd.Series(["*CC(*)Cl", "*C(Cl)CC(Cl)C*", "*CCO*"], name="unit")
    show("Polymers", new.to_frame().join(model.fit(X, y).assess(new)))


def show(title, table):
    print(f"\n{title}\n{table.round(2).to_string(index=False, max_colwidth=60)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="small tables, two folds")
    size = (40, 2) if parser.parse_args().quick else (400, 5)
    for example in conditions_and_families, classes, pairs, polymers:
        example(*size)
