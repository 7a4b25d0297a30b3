"""Reproduce Shin, RSC Adv. 10, 33268 (2020): Tables 1 to 3 and Figures 1 to 3.

Each of our figures stands beside the printed one. The tables are rebuilt from public
sources, so the rows differ from the paper's. The whole run takes some ten minutes.
"""

import argparse
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.ensemble import RandomForestRegressor
from sklearn.metrics import make_scorer
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    GroupShuffleSplit,
    cross_validate,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

from skqspr import (
    ElementCountTransformer,
    FCBNRegressorCV,
    make_electron_config_model,
    parse_formula,
    report,
    validation,
)
from skqspr.datasets import INORGANIC_ENDPOINTS, load_inorganic

# Table 1: layers, BatchNorm, activation, optimizer, λ, dropout; then R², Spearman, MAE.
SETTINGS = [
    "hidden_layer_sizes",
    "batch_norm",
    "activation",
    "optimizer",
    "alpha",
    "dropout",
]
NETWORKS = {
    "boiling_point": [
        ((97,), True, "tanh", "adam", 0.1, 0.1, 0.73, 0.80, 383.28),
        ((97, 24), True, "relu", "rmsprop", 0.001, 0.03, 0.80, 0.89, 322.36),
        ((97, 24, 24), True, "relu", "rmsprop", 0.001, 0.03, 0.83, 0.89, 298.93),
    ],
    "melting_point": [
        ((105,), True, "tanh", "rmsprop", 0.1, 0.01, 0.81, 0.92, 201.52),
        ((105, 52), True, "sigmoid", "adam", 0.01, 0.1, 0.87, 0.93, 180.46),
    ],
    "solubility": [
        ((46,), True, "tanh", "rmsprop", 0.003, 0.3, 0.59, 0.79, 1.38),
        ((46, 23), False, "tanh", "adam", 0.003, 0.1, 0.64, 0.79, 1.24),
    ],
    "pyrolysis_point": [
        ((23,), True, "sigmoid", "adam", 0.1, 0.01, 0.31, 0.55, 214.12),
        ((93, 46), True, "relu", "adam", 0.1, 0.3, 0.28, 0.58, 209.0),
    ],
}
# Table 1: γ, C and ε, then the same three scores.
SUPPORT_VECTORS = {
    "boiling_point": ("auto", 3000, 0.03, 0.69, 0.81, 405.93),
    "melting_point": ("auto", 3000, 30, 0.79, 0.89, 231.19),
    "solubility": ("auto", 30, 0.3, 0.52, 0.74, 1.48),
    "pyrolysis_point": ("scale", 3000, 1, 0.23, 0.57, 212.45),
}
FORESTS = {
    "boiling_point": (0.72, 0.79, 342.66),
    "melting_point": (0.66, 0.80, 284.67),
    "solubility": (0.27, 0.63, 1.7),
    "pyrolysis_point": (-0.34, 0.38, 262.59),
}
# Table 2: electron configuration, element counts and matminer.
DESCRIPTORS = {
    "boiling_point": [
        (0.80, 0.89, 322.36),
        (0.62, 0.83, 411.57),
        (-1.69, 0.24, 876.02),
    ],
    "melting_point": [(0.81, 0.92, 201.52), (0.72, 0.89, 249.5), (0.42, 0.52, 458.66)],
    "solubility": [(0.59, 0.79, 1.38), (0.46, 0.76, 1.44), (-0.18, 0.19, 2.45)],
    "pyrolysis_point": [
        (0.31, 0.55, 214.12),
        (-0.53, 0.51, 241.34),
        (0.08, 0.17, 254.23),
    ],
}
# Table 3: the share held out; the test scores, MAE over range and share within 10%.
HELD_OUT = {
    "boiling_point": (0.1, 0.88, 0.94, 222.65, 0.0448, 0.87),
    "melting_point": (0.2, 0.89, 0.93, 170.39, 0.0469, 0.88),
    "solubility": (0.2, 0.63, 0.83, 1.26, 0.0916, 0.62),
    "pyrolysis_point": (0.1, 0.66, 0.76, 147.55, 0.0773, 0.78),
}
SCORERS = {
    "r2": "r2",
    "spearman": make_scorer(validation.spearman_correlation),
    "mae": make_scorer(validation.mean_absolute_error),
}


def show(title, rows):
    """Print rows of (name, our scores, printed scores)."""
    table = {
        name: {
            key: f"{score:.3g} ({print_:.3g})"
            for (key, score), print_ in zip(ours.items(), printed, strict=True)
        }
        for name, ours, printed in rows
    }
    print(f"\n{title}: ours (printed)\n{pd.DataFrame(table).T.to_string()}", flush=True)


def table_1(endpoint, data, model, folds, options):
    learners = {}
    for row in NETWORKS[endpoint]:
        settings = model[-1].get_params() | dict(zip(SETTINGS, row[:6], strict=True))
        learners[" ".join(map(str, row[:6]))] = type(model[-1])(**settings), row[6:]
    gamma, C, epsilon, *printed = SUPPORT_VECTORS[endpoint]
    machine = make_pipeline(StandardScaler(), SVR(gamma=gamma, C=C, epsilon=epsilon))
    learners["SVR"] = machine, printed
    # The paper grew up to 10,000 trees, which takes hours.
    forest = RandomForestRegressor(5 if options.quick else 300, random_state=0)
    learners["random forest"] = forest, FORESTS[endpoint]
    grid = {"regressor": [learner for learner, _ in learners.values()]}
    search = GridSearchCV(
        model, grid, scoring=SCORERS, refit=False, cv=folds, n_jobs=options.jobs
    )
    results = search.fit(data.data, data.target).cv_results_
    rows = [
        (name, {key: results[f"mean_test_{key}"][i] for key in SCORERS}, printed)
        for i, (name, (_, printed)) in enumerate(learners.items())
    ]
    show("Table 1, cross-validated", rows)


def whole_grid(endpoint, data, model, folds, options):
    """Cross every setting that Table 1 shows, with one network a candidate."""
    rows = NETWORKS[endpoint][: 1 if options.quick else None]
    crossed = {
        name: sorted({row[i] for row in rows}) for i, name in enumerate(SETTINGS)
    }
    grid = [
        crossed
        | {"hidden_layer_sizes": [row[0]], "batch_norm": [row[1]], "n_nets": [1]}
        for row in rows
    ]
    search = FCBNRegressorCV(
        model[-1],
        grid,
        folds,
        "neg_mean_absolute_error",
        refit=False,
        n_jobs=options.jobs,
    ).fit(model[0].transform(data.data), data.target)
    errors = -search.cv_results_["mean_test_score"]
    print(
        f"\nThe grid of {len(errors)}: MAE from {errors.min():.3g} to "
        f"{errors.max():.3g}; the least flatters, as these folds chose it:",
        *(search.best_params_[name] for name in SETTINGS),
    )


def magpie(formulas):
    from matminer.featurizers.composition import ElementProperty
    from pymatgen.core import Composition

    featurize = ElementProperty.from_preset("magpie").featurize
    return np.nan_to_num([featurize(Composition(parse_formula(f))) for f in formulas])


def table_2(endpoint, data, model, folds, options):
    describers = {
        "electron configuration": model[0].transform,
        "element counts": ElementCountTransformer(normalize=True).transform,
    }
    if find_spec("matminer") and not options.quick:
        describers["matminer"] = magpie
    rows = []
    for (name, describe), printed in zip(
        describers.items(), DESCRIPTORS[endpoint], strict=False
    ):
        X = describe(data.data)
        scores = cross_validate(
            model[-1], X, data.target, scoring=SCORERS, cv=folds, n_jobs=options.jobs
        )
        means = {key: scores[f"test_{key}"].mean() for key in SCORERS}
        rows.append(
            (f"{name}, {(np.ptp(X, axis=0) > 1e-12).sum()} columns", means, printed)
        )
    show("Table 2, cross-validated", rows)


def table_3(endpoint, data, model, options):
    share, *printed = HELD_OUT[endpoint]
    split = GroupShuffleSplit(1, test_size=share, random_state=0)
    train, test = next(split.split(data.data, groups=data.groups))
    X, y = data.data.to_numpy(), data.target.to_numpy()
    predicted = model.fit(X[train], y[train]).predict(X)
    scores = validation.regression_scores(y[test], predicted[test])
    keys = [*SCORERS, "mae_over_range", "within_10_percent"]
    show(
        "Table 3",
        [(f"{len(test)} held out", {key: scores[key] for key in keys}, printed)],
    )

    unit, name = INORGANIC_ENDPOINTS[endpoint], endpoint.replace("_", " ").capitalize()
    figure = Figure(figsize=(17, 9), layout="constrained")
    top, bottom = figure.subplots(2, 4)
    for label, rows in [("training", train), ("test", test)]:
        style = {"label": label, "unit": unit}
        report.plot_mass(X[rows], y[rows], target=name, ax=top[0], **style)
        report.plot_parity(y[rows], predicted[rows], ax=top[2], **style)
        report.plot_error_by_range(y[rows], predicted[rows], ax=top[3], **style)
    report.plot_periodic_table(X[train], X[test], ax=top[1])
    layers = model[-1].layer_outputs(model[0].transform(X))
    for ax, (label, values) in zip(bottom, layers.items(), strict=False):
        style = {"label": label, "unit": unit, "colorbar": ax is bottom[-1]}
        report.plot_layer_pca(values, y, target=name, ax=ax, **style)
    figure.savefig(options.out / f"shin_{endpoint}.png", dpi=100)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a short, offline trial")
    parser.add_argument("--out", type=Path, default=Path("figures"))
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    for endpoint in ["boiling_point"] if options.quick else INORGANIC_ENDPOINTS:
        data = load_inorganic(endpoint)
        print(f"\n== {endpoint}, {len(data.data):,} rows ==")
        model = make_electron_config_model(endpoint, random_state=0)
        if options.quick:
            model.set_params(regressor__max_epochs=5)
        folds = list(GroupKFold(5).split(data.data, groups=data.groups))
        for step in table_1, whole_grid, table_2:
            step(endpoint, data, model, folds, options)
        table_3(endpoint, data, model, options)
    print(f"\nThe figures are in {options.out}.")


if __name__ == "__main__":
    main()
