"""Reproduce Pogliani and de Julián-Ortiz, RSC Adv. 2014, and search their full space.

The results are discussed in docs/pogliani-2014.md.
"""

import argparse
import warnings
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from rdkit.Chem import MolFromSmiles, MolToInchiKey
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score, root_mean_squared_error
from sklearn.model_selection import KFold
from sklearn.utils import Bunch

from skqspr.datasets import (
    SOLVENT_PROPERTIES,
    load_organic,
    load_solvent_equations,
    load_solvents,
)
from skqspr.descriptors import MMCITransformer, RandomVariables
from skqspr.ensemble import SubsetMLPRegressor
from skqspr.linear_model import BestSubsetRegressor, ToplissCostelloWarning
from skqspr.neural_network import MLPSearchRegressor
from skqspr.pretrained import load_pretrained
from skqspr.pretrained._smiles_networks import training_rows
from skqspr.report import plot_parity, plot_residuals

PRINTED = load_solvent_equations()
EQUATIONS = {equation["property"]: equation for equation in PRINTED.equations}
NETWORKS = {network["property"]: network for network in PRINTED.networks}
SETTINGS = list(product(["po", "ppo"], [-0.5, 0.5, 1, 2, 5, 50]))
MEASURED = ["M", "Tb", "eps", "d", "RI"]
MMCI = list(MMCITransformer().get_feature_names_out())
MCI = list(MMCITransformer(means=(), mci=True).get_feature_names_out())
# The shipped endpoint of each property, and how its values become the paper's.
SHIPPED = {
    "Tb": ("boiling_point", lambda celsius: celsius + 273.15),
    "eps": ("dielectric_constant", np.asarray),
    "d": ("density", np.asarray),
    "RI": ("refractive_index", np.asarray),
    "FP": ("flash_point", lambda celsius: celsius + 273.15),
    "eta": ("viscosity", lambda logarithm: 10**logarithm),
    "gamma": ("surface_tension", np.asarray),
    "mu": ("dipole_moment", np.asarray),
}
RANDOM = [f"rn{i + 1}" for i in range(50)]


@dataclass(frozen=True)
class Study:
    """One property. With `indicator`, inputs are zeroed where the target is zero."""

    target: str
    indicator: bool = False

    @property
    def label(self):
        return self.target + "*" * self.indicator

    @property
    def solvents(self):
        return solvents(self.target)

    @property
    def y(self):
        return self.solvents.target

    @property
    def held(self):
        return self.solvents.evaluation

    @property
    def n_terms(self):
        if self.target not in EQUATIONS:  # Viscosity has no printed equation.
            return 5
        equation = EQUATIONS[self.target]
        return len(equation["terms"]) + bool(equation["random_term"])

    def table(self, valence, n):
        """Return every variable, with one δv setting for all the indices."""
        return self.masked(variables(self.target, valence, n))

    def masked(self, X):
        return X.mul(self.y != 0, axis=0) if self.indicator else X

    def evaluation_rmse(self, predicted):
        return root_mean_squared_error(self.y[self.held], predicted[self.held])


solvents = cache(load_solvents)


@cache
def variables(target, valence, n):
    loaded = solvents(target)
    measured = loaded.data[[name for name in MEASURED if name != target]]
    # Only evaluation rows have gaps (dimethyl ether, SO2); they are kept, not dropped.
    measured = measured.fillna(measured[~loaded.evaluation].median())
    seed = list(SOLVENT_PROPERTIES).index(target)
    blocks = MMCITransformer(valence=valence, n=n, mci=True), RandomVariables(50, seed)
    smiles = loaded.data["smiles"]
    frames = [b.set_output(transform="pandas").fit_transform(smiles) for b in blocks]
    return pd.concat([measured, *frames], axis=1)


def printed_inputs(target, valence, n, terms):
    """Return the terms as the paper computed them: its MCI are always po."""
    X = variables(target, valence, n).copy()
    X[MCI] = variables(target, "po", n)[MCI]
    return X[terms]


def equation_inputs(study):
    equation = EQUATIONS[study.target]
    setting = study.target, equation["valence"], equation["n"]
    X = printed_inputs(*setting, equation["terms"])
    if equation["tsm_exponents"]:
        (a, b), po = (
            equation["tsm_exponents"],
            variables(study.target, "po", setting[2]),
        )
        X = X.assign(TSM=po["Sigma"] ** a / po["M"] ** b)
    return study.masked(X)


def refit(study):
    """Refit a printed equation on the paper's rows: as it had them, and corrected."""
    equation, names = EQUATIONS[study.target], study.solvents.frame["name"]
    outliers = [outlier["name"] for outlier in equation["excluded_outliers"]]
    rows = ~study.held & ~names.isin(outliers)
    corrected = equation_inputs(study).join(study.y)
    as_fitted = corrected.copy()
    for cell in equation["data_overrides"]:
        as_fitted.loc[names == cell["name"], cell["property"]] = cell["value"]
    result = {"eq": equation["eq"], "N": rows.sum()}
    result["printed r2"] = equation["printed"]["r2"]
    for label, frame in ("refitted r2", as_fitted), ("corrected r2", corrected):
        X, y = frame.loc[rows, equation["terms"]], frame.loc[rows, study.target]
        result[label] = LinearRegression().fit(X, y).score(X, y)
    is_as_printed = equation["symmetry_indicator"] == study.indicator
    return result | {"status": equation["status"] if is_as_printed else "no indicator"}


def search(study, columns, settings, n_jobs):
    """Choose setting and subset on the training rows, and again inside five folds."""
    y = study.y[~study.held]
    tables = {s: study.table(*s).filter(columns)[~study.held] for s in settings}

    def choose(rows):
        models = {
            setting: BestSubsetRegressor(study.n_terms, 1, n_jobs=n_jobs).fit(
                X.iloc[rows], y.iloc[rows]
            )
            for setting, X in tables.items()
        }
        return max(models, key=lambda setting: round(models[setting].r2_, 10)), models

    out_of_fold, in_folds = np.empty(len(y)), []
    for train, test in KFold(5, shuffle=True, random_state=0).split(y):
        setting, models = choose(train)
        out_of_fold[test] = models[setting].predict(tables[setting].iloc[test])
        in_folds.append(models[setting])
    setting, models = choose(np.arange(len(y)))
    model = models[setting]
    predicted = model.predict(study.table(*setting).filter(columns))
    scores = {"r2": model.r2_, "q2": model.q2_, "CV r2": r2_score(y, out_of_fold)}
    scores["CV median error"] = np.median(np.abs(y - out_of_fold))
    scores["evaluation RMSE"] = study.evaluation_rmse(predicted)
    return Bunch(
        setting=setting,
        model=model,
        scores=scores,
        predicted=predicted,
        by_setting=list(models.values()),
        by_fold=in_folds,
    )


def count_random(models):
    picked = [any(name in RANDOM for name in m.get_feature_names_out()) for m in models]
    return f"{sum(picked)} of {len(picked)}"


def describe_network(study, mlp, predicted, terms):
    best = mlp.networks_.iloc[0]
    ratios = zip(terms, mlp.sensitivities_, strict=True)
    return {
        "winner": f"{len(terms)}-{best['hidden_units']}-1 "
        f"({best['hidden_activation'][0]}, {best['output_activation'][0]})",
        "predicts with": mlp.predictor_,
        "r2": r2_score(study.y[~study.held], predicted[~study.held]),
        "evaluation RMSE": study.evaluation_rmse(predicted),
        "sensitivities": ", ".join(f"{term} {ratio:.3g}" for term, ratio in ratios),
    }


def networks_for(study, n_jobs):
    most = 10 if study.target in ("UV", "MS", "El") else 11
    return MLPSearchRegressor(hidden_range=(3, most), random_state=0, n_jobs=n_jobs)


def printed_network(study, n_jobs):
    """Run the network search on the inputs of the paper's network."""
    network, train = NETWORKS[study.target], ~study.held
    terms = network["inputs"]
    X = printed_inputs(study.target, network["valence"], network["n"], terms)
    X = study.masked(X)
    mlp = networks_for(study, n_jobs).fit(X[train], study.y[train])
    return {
        "printed r2": network["r2_train"],
        **describe_network(study, mlp, mlp.predict(X), terms),
        "printed": ", ".join(f"{ratio:.3g}" for ratio in network["sensitivities"]),
    }


def coupled_search(study, setting, n_subsets, n_jobs):
    """Let the networks choose among the best subsets of all the variables."""
    X, train = study.table(*setting), ~study.held
    model = SubsetMLPRegressor(
        study.n_terms, n_subsets, 0, mlp_search=networks_for(study, 1), n_jobs=n_jobs
    ).fit(X[train], study.y[train])
    predicted = model.predict(X)
    row = describe_network(study, model.mlp_, predicted, X.columns[model.support_])
    return {"linear rank": model.subsets_.index[0] + 1, **row}, predicted


def draw(study, predictions, path):
    name, unit = SOLVENT_PROPERTIES[study.target]
    figure = Figure(figsize=(3.8 * len(predictions), 7), layout="constrained")
    leak = ", with the symmetry indicator, which needs the answer" * study.indicator
    figure.suptitle(name[0].upper() + name[1:] + leak)
    columns = figure.subplots(2, len(predictions)).T
    for (title, predicted), axes in zip(predictions.items(), columns, strict=True):
        axes[0].set_title(title)
        for label, rows in ("training", ~study.held), ("evaluation", study.held):
            for plot, ax in zip([plot_parity, plot_residuals], axes, strict=True):
                plot(study.y[rows], predicted[rows], label=label, unit=unit, ax=ax)
    for ax in figure.axes[1:]:
        ax.get_legend().remove()
    figure.savefig(path, dpi=110)


def printed_predictions(study):
    X, train = equation_inputs(study), ~study.held
    return LinearRegression().fit(X[train], study.y[train]).predict(X)


def shipped_model(study):
    """Score the shipped model, apart from the solvents whose values it learned too."""
    endpoint, convert = SHIPPED[study.target]
    rows, table = (
        study.solvents.frame[study.held],
        load_organic(endpoint, download=True),
    )
    learned = set(training_rows(table.frame)["key"])
    is_new = np.array(
        [MolToInchiKey(MolFromSmiles(s))[:14] not in learned for s in rows["smiles"]]
    )
    found = load_pretrained(endpoint, "smiles").assess(rows["smiles"])
    models = {"shipped": convert(found["prediction"].to_numpy())}
    if study.target in EQUATIONS:
        models["printed"] = printed_predictions(study)[study.held]
    result = {}
    for label, chosen in ("all", np.ones(len(rows), bool)), ("unseen", is_new):
        result[label] = chosen.sum()
        for name, predicted in models.items():
            errors = (rows[study.target] - predicted)[chosen]
            result[f"{name}, {label}"] = np.sqrt((errors**2).mean())
    return result | {"not seen in training": ", ".join(rows["name"][is_new])}


def run(study, settings, many, out, n_jobs):
    """Yield the title of a table and this study's row in it."""
    train, predictions = ~study.held, {}
    if study.target in EQUATIONS:
        yield "The printed equations, refitted", refit(study)
        predictions["Printed terms"] = printed_predictions(study)

    full = search(study, MEASURED + MMCI + MCI + RANDOM, settings, n_jobs)
    predictions["Exact search"] = full.predicted
    setting = "{}({})".format(*full.setting)
    yield "The exact search of all variables", {"setting": setting, **full.scores}
    yield "Its equations", {"equation": full.model.equation()}
    picked = {"settings": full.by_setting, "folds": full.by_fold}
    yield (
        "Best equations that hold a random variable",
        {where: count_random(models) for where, models in picked.items()},
    )

    families = {
        "MMCI alone": MMCI,
        "MCI alone": MCI,
        "MMCI and MCI": MMCI + MCI,
        "MCI and measured": MEASURED + MCI,
        "MMCI, MCI and measured": MEASURED + MMCI + MCI,
    }
    for family, columns in families.items():
        yield family, search(study, columns, settings, n_jobs).scores

    if study.target in NETWORKS:
        yield "Networks on the printed inputs", printed_network(study, n_jobs)
    for n in 3, many:
        row, predictions[f"Networks, {n} subsets"] = coupled_search(
            study, full.setting, n, n_jobs
        )
        yield f"Networks choosing among {n} subsets", row

    mean = np.full(len(train), study.y[train].mean())
    errors = {"rows": study.held.sum(), "Training mean": study.evaluation_rmse(mean)}
    errors |= {name: study.evaluation_rmse(p) for name, p in predictions.items()}
    yield "RMSE on the evaluation rows, with no outlier dropped", errors
    suffix = "_indicator" * study.indicator
    draw(study, predictions, out / f"solvents_{study.target}{suffix}.png")


def show(title, rows):
    frame = pd.DataFrame.from_dict(rows, orient="index")
    print(f"\n{title}\n{frame.to_string(float_format='{:.3g}'.format, na_rep='')}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--quick", action="store_true", help="one property, two settings"
    )
    parser.add_argument(
        "--out", type=Path, default="figures", help="folder for figures"
    )
    parser.add_argument(
        "--shipped",
        action="store_true",
        help="score the shipped models instead; this downloads their training tables",
    )
    parser.add_argument("--jobs", type=int, default=-1, help="cores; all by default")
    options = parser.parse_args()
    if options.shipped:
        rows = {target: shipped_model(Study(target)) for target in SHIPPED}
        show("RMSE of the shipped models on the evaluation rows", rows)
        return
    options.out.mkdir(parents=True, exist_ok=True)
    # The paper's numbers of terms leave under five rows a term in most folds.
    warnings.simplefilter("ignore", ToplissCostelloWarning)

    studies = [Study(target) for target in SOLVENT_PROPERTIES] + [Study("mu", True)]
    settings, many = SETTINGS, 300
    if options.quick:
        studies, settings, many = [Study("UV")], SETTINGS[4::6], 20
    tables = {}
    for study in studies:
        print(f"Modelling {study.label}", flush=True)
        for title, row in run(study, settings, many, options.out, options.jobs):
            tables.setdefault(title, {})[study.label] = row
    for title, rows in tables.items():
        show(title, rows)
    print(
        "\nq2 leaves one row out with the subset held fixed. CV repeats the choice of"
        "\nsetting and subset in each of five folds, so it is the one to trust."
        "\nmu* uses the paper's symmetry indicator, which is read from the measured"
        f"\ndipole: it needs the answer.\nFigures are in {options.out}."
    )


if __name__ == "__main__":
    main()
