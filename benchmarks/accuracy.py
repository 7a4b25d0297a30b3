"""Five-fold errors beside the peers', and how well intervals and the domain hold."""

import argparse
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import spearmanr
from sklearn.base import clone
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.utils.parallel import Parallel, delayed

import skqspr
from benchmarks import peers
from skqspr.datasets import INORGANIC_ENDPOINTS, load_inorganic, load_organic
from skqspr.validation import out_of_fold_splits


def inorganic(endpoint, options, compounds_only=True):
    table = load_inorganic(endpoint)
    keep = [len(skqspr.parse_formula(f)) > 1 or not compounds_only for f in table.data]
    X, y, cv = table.data[keep].to_numpy(), table.target[keep].to_numpy(), 5
    if options.folds:
        given = pd.read_csv(options.folds / f"{endpoint}.csv", keep_default_na=False)
        cv = PredefinedSplit(given.set_index("formula")["fold"][X])
    return X, y, out_of_fold_splits(cv, table.groups[keep], options.seed)


def error(model, X, y, splits, options):
    predicted = cross_val_predict(model, X, y, cv=splits, n_jobs=options.jobs)
    return np.abs(predicted - y).mean()


def paper(options):
    for endpoint in INORGANIC_ENDPOINTS:
        model = skqspr.make_electron_config_model(endpoint, options.seed)
        data = inorganic(endpoint, options, compounds_only=False)
        yield {"endpoint": endpoint, "MAE": error(model, *data, options)}


def formula(options):
    for endpoint in INORGANIC_ENDPOINTS:
        X, y, splits = inorganic(endpoint, options)
        features = peers.matminer_features(X)
        learners = peers.extra_trees(), peers.lightgbm()
        peer = min(error(model, features, y, splits, options) for model in learners)
        ours = error(skqspr.make_formula_model(options.seed), X, y, splits, options)
        yield {"endpoint": endpoint, "MAE": ours, "peer": peer, "ratio": ours / peer}


def smiles(options):
    from rdkit import Chem, rdBase
    from rdkit.Chem.Descriptors import CalcMolDescriptors

    table = load_organic("solubility")
    rest = table.target, out_of_fold_splits(5, table.groups, options.seed), options
    with rdBase.BlockLogs():
        theirs = pd.DataFrame(
            CalcMolDescriptors(Chem.MolFromSmiles(s)) for s in table.data
        )
    peer = error(peers.lightgbm(), theirs.clip(-1e30, 1e30).to_numpy(), *rest)
    model = skqspr.make_smiles_model(options.seed)
    rdkit = model[0].transform(table.data)
    indices = skqspr.MMCITransformer(mci=True, log_products=True).transform(table.data)
    for name, X in {
        "make_smiles_model": rdkit,
        "with the 67 indices too": np.hstack([rdkit, indices]),
        "the 67 indices alone": indices,
    }.items():
        ours = error(model[1:], X, *rest)
        yield {"model": name, "MAE": ours, "peer": peer, "ratio": ours / peer}


def assess_fold(model, X, y, train, test):
    return clone(model).fit(X[train], y[train]).assess(X[test]).set_axis(test)


def trust(options):
    model = skqspr.make_formula_model(options.seed)
    model = skqspr.AssessedRegressor(model, random_state=options.seed)
    for endpoint in INORGANIC_ENDPOINTS:
        X, y, splits = inorganic(endpoint, options)
        folds = (delayed(assess_fold)(model, X, y, *split) for split in splits)
        table = pd.concat(Parallel(options.jobs)(folds)).sort_index()
        errors, inside = (table["prediction"] - y).abs(), table["in_domain"]
        yield {
            "endpoint": endpoint,
            "coverage": ((table["lower"] <= y) & (y <= table["upper"])).mean(),
            "Spearman": spearmanr(table["upper"] - table["lower"], errors).statistic,
            "in domain": inside.mean(),
            "MAE inside": errors[inside].mean(),
            "MAE outside": errors[~inside].mean(),
        }


def main():
    studies = {study.__name__: study for study in (paper, formula, smiles, trust)}
    parser = argparse.ArgumentParser(
        "python -m benchmarks.accuracy", description=__doc__
    )
    parser.add_argument("study", choices=studies)
    parser.add_argument("--seed", type=int, default=0, help="for folds and models")
    parser.add_argument(
        "--folds", type=Path, help="a folder of ENDPOINT.csv with formula and fold"
    )
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    warnings.filterwarnings("ignore", "X does not have valid feature names")
    table = pd.DataFrame(studies[options.study](options))
    print(table.to_string(index=False, float_format="{:.3g}".format))


if __name__ == "__main__":
    main()
