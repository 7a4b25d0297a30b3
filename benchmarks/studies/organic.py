"""The shipped models of molecules, the graph network and the encoder, beside peers."""

import os
import subprocess
import tempfile
import time
from functools import cache

import numpy as np
import pandas as pd
from sklearn.model_selection import cross_val_predict

import skqspr
from benchmarks import peers
from skqspr.datasets import ORGANIC_ENDPOINTS, load_organic
from skqspr.validation import compound_groups, out_of_fold_splits

# A table's target, how many of its rows are used, and the peer's descriptors.
TABLES = {
    "lipophilicity": ("lipo", None, peers.rdkit_and_morgan),
    "tyk2": ("dg_bind", 1200, peers.rdkit_and_morgan),
    "polymers": ("tg (k) exp", None, peers.morgan),
}
# EPI Suite's own stored estimates: the file, its sheets, and the estimate's column.
EPI = {
    "melting_point": ("Melting_Pt_TestSet.xls", {2: 4}),
    "boiling_point": ("Boiling_Pt_TestSet.xls", {1: 4}),
    "solubility": ("WaterFragmentDataFiles.xls", {0: 5, 1: 5}),
    "log_kow": ("kow.csv", {None: 5}),
    "vapour_pressure": ("Vapor_Pressure_PhysChem.csv", {None: 6}),
    "henry_constant": (
        "Henry_PhysProp_Data.xls",
        {"Training Data": 3, "Validation_All": 5},
    ),
}


@cache
def table(endpoint):
    return load_organic(endpoint, download=True).frame


def split(endpoint):
    rows = table(endpoint).rename(columns={endpoint: "y"})
    return rows[~rows["test"]], rows[rows["test"]]


def rmse(errors):
    return np.sqrt(np.mean(np.square(errors))) if len(errors) else np.nan


def card(seed, options):
    """Score the shipped files on the test rows, and on those in no training table."""
    seen = set().union(*(split(name)[0]["key"] for name in ORGANIC_ENDPOINTS))
    for name in ORGANIC_ENDPOINTS:
        model, test = skqspr.load_pretrained(name, "smiles"), split(name)[1]
        found = model.assess(test["smiles"])
        errors, is_new = found["prediction"] - test["y"], ~test["key"].isin(seen)
        is_covered = test["y"].between(found["lower"], found["upper"])
        yield {
            "endpoint": name,
            "training": len(model.assessor_.out_of_fold_),
            "test": len(test),
            "RMSE": rmse(errors),
            "MAE": errors.abs().mean(),
            "new": is_new.sum(),
            "RMSE new": rmse(errors[is_new]),
            "coverage": is_covered.mean(),
            "coverage new": is_covered[is_new].mean(),
            "half-width": (found["upper"] - found["lower"]).median() / 2,
            "in domain": found["in_domain"].mean(),
            "MAE inside": errors[found["in_domain"]].abs().mean(),
            "MAE outside": errors[~found["in_domain"]].abs().mean(),
        }


def epi_estimates(name, folder):
    file, columns = EPI[name]
    parts = []
    for sheet, column in columns.items():
        path = folder / file
        rows = pd.read_csv(path) if sheet is None else pd.read_excel(path, sheet)
        cas = rows.iloc[:, 0].astype(str).str.strip().str.lstrip("0")
        parts.append(pd.to_numeric(rows.iloc[:, column], "coerce").set_axis(cas))
    values = pd.concat(parts).dropna().groupby(level=0).first()
    if name == "henry_constant":  # It is given as -log10 of the ratio air to water.
        return np.log10(8.3145 * 298.15) - values
    return values + np.log10(133.322) * (name == "vapour_pressure")


def epi(seed, options):
    """Compare on the test rows whose CAS number is in EPI Suite's tables."""
    from chemicals.identifiers import ChemicalMetadataDB

    (register := ChemicalMetadataDB()).autoload_main_db()
    numbers = {key[:14]: entry.CASs for key, entry in register.InChI_key_index.items()}
    for name in EPI:
        test = split(name)[1]
        cas = test["cas"].astype(object).combine_first(test["key"].map(numbers))
        theirs = cas.map(epi_estimates(name, options.folder))
        test, theirs = test[theirs.notna()], theirs.dropna()
        ours = skqspr.load_pretrained(name, "smiles").predict(test["smiles"])
        errors = {"RMSE": rmse(ours - test["y"]), "EPI Suite": rmse(theirs - test["y"])}
        yield {"endpoint": name, "rows": len(test), **errors}


def network(seed, options):
    """Train on the boiling points. Both times are of the processor, with imports."""
    train, test = split("boiling_point")
    start = time.process_time()
    model = skqspr.GraphNetworkRegressor(seed).fit(train["smiles"], train["y"])
    seconds = time.process_time() - start
    error = rmse(model.predict(test["smiles"]) - test["y"])
    yield {"model": "GraphNetworkRegressor", "seconds": seconds, "RMSE": error}
    if options.chemprop is None:
        return
    with tempfile.TemporaryDirectory() as folder:

        def chemprop(arguments):
            command = [options.chemprop.resolve(), *arguments.split()]
            subprocess.run(command, cwd=folder, check=True, capture_output=True)

        train[["smiles", "y"]].to_csv(f"{folder}/train.csv", index=False)
        test[["smiles"]].to_csv(f"{folder}/test.csv", index=False)
        chemprop("train -i train.csv -o model")
        seconds = os.times().children_user + os.times().children_system
        chemprop("predict -i test.csv -o found.csv --model-paths model/model_0/best.pt")
        error = rmse(pd.read_csv(f"{folder}/found.csv")["y"].to_numpy() - test["y"])
    yield {"model": "Chemprop", "seconds": seconds, "RMSE": error}


@cache
def described(path, column, describe):
    table = pd.read_csv(path, encoding="cp1252").rename(columns=str.lower)
    ours = skqspr.make_smiles_model()[0].transform(table["smiles"])
    return table["smiles"], table[column].to_numpy(), ours, describe(table["smiles"])


def molecules(seed, options):
    """Cross-validate on users' tables, beside LightGBM."""
    for name, (column, most_rows, describe) in TABLES.items():
        path = options.folder / f"{name}.csv"
        smiles, y, ours, theirs = described(path, column, describe)
        rows = np.random.default_rng(seed).permutation(len(y))[:most_rows]
        cv = out_of_fold_splits(3, compound_groups(smiles[rows], "smiles"), seed)
        ours, peer = (
            rmse(cross_val_predict(model, X[rows], y[rows], cv=cv) - y[rows])
            for model, X in [
                (skqspr.make_smiles_model(seed)[1:], ours),
                (peers.lightgbm(), theirs),
            ]
        )
        yield {"table": name, "RMSE": ours, "peer": peer, "ratio": ours / peer}


def flattery(seed, options):
    """Fit on rows that the encoder's teachers learned, and test on others."""
    for name in "log_kow", "melting_point":
        train, test = split(name)
        train = train.sample(800, random_state=seed)
        model = skqspr.make_smiles_model(seed)
        model = skqspr.AssessedRegressor(model, random_state=seed)
        found = model.fit(train["smiles"], train["y"]).assess(test["smiles"])
        yield {
            "endpoint": name,
            "MAE in folds": np.abs(model.out_of_fold_ - train["y"]).mean(),
            "MAE on test rows": np.abs(found["prediction"] - test["y"]).mean(),
            "coverage": test["y"].between(found["lower"], found["upper"]).mean(),
        }


STUDIES = {study.__name__: study for study in (card, epi, network, molecules, flattery)}
