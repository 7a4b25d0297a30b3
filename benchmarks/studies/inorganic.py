"""Five-fold errors on the handbook's tables, and how intervals and the domain hold."""

from functools import cache

import numpy as np
import pandas as pd
from scipy.stats import spearmanr
from sklearn.model_selection import PredefinedSplit, cross_val_predict

import skqspr
from benchmarks import peers
from skqspr.datasets import INORGANIC_ENDPOINTS, load_inorganic
from skqspr.validation import out_of_fold_splits

matminer_features = cache(peers.matminer_features)


def inorganic(endpoint, seed, options, compounds_only=True):
    table = load_inorganic(endpoint)
    keep = [len(skqspr.parse_formula(f)) > 1 or not compounds_only for f in table.data]
    X, y, cv = table.data[keep].to_numpy(), table.target[keep].to_numpy(), 5
    if options.folds:
        given = pd.read_csv(options.folds / f"{endpoint}.csv", keep_default_na=False)
        cv = PredefinedSplit(given.set_index("formula")["fold"][X])
    return X, y, out_of_fold_splits(cv, table.groups[keep], seed)


def error(model, X, y, splits):
    return np.abs(cross_val_predict(model, X, y, cv=splits) - y).mean()


def paper(seed, options):
    for endpoint in INORGANIC_ENDPOINTS:
        model = skqspr.make_electron_config_model(endpoint, seed)
        data = inorganic(endpoint, seed, options, compounds_only=False)
        yield {"endpoint": endpoint, "MAE": error(model, *data)}


def formula(seed, options):
    for endpoint in INORGANIC_ENDPOINTS:
        X, y, splits = inorganic(endpoint, seed, options)
        features = matminer_features(tuple(X))
        learners = peers.extra_trees(), peers.lightgbm()
        peer = min(error(model, features, y, splits) for model in learners)
        ours = error(skqspr.make_formula_model(seed), X, y, splits)
        yield {"endpoint": endpoint, "MAE": ours, "peer": peer, "ratio": ours / peer}


def trust(seed, options):
    model = skqspr.AssessedRegressor(skqspr.make_formula_model(seed), random_state=seed)
    for endpoint in INORGANIC_ENDPOINTS:
        X, y, splits = inorganic(endpoint, seed, options)
        table = pd.concat(
            model.fit(X[train], y[train]).assess(X[test]).set_axis(test)
            for train, test in splits
        ).sort_index()
        errors, inside = (table["prediction"] - y).abs(), table["in_domain"]
        yield {
            "endpoint": endpoint,
            "coverage": ((table["lower"] <= y) & (y <= table["upper"])).mean(),
            "Spearman": spearmanr(table["upper"] - table["lower"], errors).statistic,
            "in domain": inside.mean(),
            "MAE inside": errors[inside].mean(),
            "MAE outside": errors[~inside].mean(),
        }


def traces(seed, options):
    """How far 0.001% of any element moves a prediction, as a share of the range."""
    for endpoint in INORGANIC_ENDPOINTS:
        X, y, _ = inorganic(endpoint, seed, options, compounds_only=False)
        hosts = np.random.default_rng(seed).choice(X, 100, replace=False)
        hosts = list(map(skqspr.parse_formula, hosts))
        doped = [
            host | {symbol: host.get(symbol, 0) + 1e-5 * sum(host.values())}
            for symbol in skqspr.chem.SYMBOLS[:103]
            for host in hosts
        ]
        row = {"endpoint": endpoint}
        for name, model in {
            "make_formula_model": skqspr.make_formula_model(seed).fit(X, y),
            "shipped": skqspr.load_pretrained(endpoint),
        }.items():
            moves = model.predict(doped).reshape(-1, 100) - model.predict(hosts)
            row[name] = np.abs(moves).max() / np.ptp(y)
        yield row


STUDIES = {study.__name__: study for study in (paper, formula, trust, traces)}
