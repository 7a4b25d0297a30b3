"""Whether scores and intervals stay honest on copies, papers and polymers."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import r2_score
from sklearn.model_selection import cross_val_predict
from sklearn.neighbors import KNeighborsRegressor

import skqspr
from benchmarks import peers
from skqspr.pipelines import with_measured_columns
from skqspr.validation import compound_groups, out_of_fold_splits, y_scrambling
from skqspr.validation._groups import as_labels, join_groups


def alloys(options):
    """Noise for a target, with each alloy written in percent and in fractions."""
    rng = np.random.default_rng(options.seed)
    metals, X = ["Ti", "V", "Cr", "Fe", "Co", "Ni", "Cu", "Zr", "Nb", "Mo"], []
    for share in range(1, 50):
        a, b = rng.choice(metals, 2, replace=False)
        X += [
            f"{a}{share}{b}{100 - share}",
            f"{a}{share / 100}{b}{1 - share / 100:.2f}",
        ]
    y = rng.normal(size=len(X) // 2).repeat(2)
    model = skqspr.AssessedRegressor(skqspr.make_formula_model(0), random_state=0)
    model.fit(X, y)
    yield {
        "rows": len(X),
        "groups": model.groups_.max() + 1,
        "R²": r2_score(y, model.out_of_fold_),
    }


def scrambling(options):
    """Noise for a target, with five copies of each of 20 compounds."""
    p_values = []
    for run in range(200):
        table = (
            np.random.default_rng([options.seed, run]).normal(size=(20, 4)).repeat(5, 0)
        )
        X, y = table[:, 1:], table[:, 0]
        model = KNeighborsRegressor(1)
        p_values += [
            y_scrambling(model, X, y, cv=2, n_rounds=19, random_state=run).p_value
        ]
    yield {
        "runs": len(p_values),
        "share with p ≤ 0.05": np.mean(np.less_equal(p_values, 0.05)),
    }


def papers(options):
    """Intervals of ZT on the rows of papers that the model has not seen."""
    table = pd.read_excel(options.folder / "thermoelectrics.xlsx")
    table = table.drop(list(skqspr.chem.Formulas(table["Formula"]).reasons))
    y = table["ZT"].to_numpy()
    compounds = compound_groups(table["Formula"], "formula")
    by_paper = join_groups(compounds, as_labels(table["reference"]))
    model = with_measured_columns(
        skqspr.make_formula_model(0), "Formula", ["temperature(K)"]
    )
    model = skqspr.AssessedRegressor(model, random_state=options.seed, bounds=(0, None))
    for name, groups in {"papers": by_paper, "compounds": compounds}.items():
        answers = pd.concat(
            model.fit(table.iloc[a], y[a], groups[a]).assess(table.iloc[b])
            for a, b in out_of_fold_splits(5, by_paper, options.seed)
        ).loc[table.index]
        yield {
            "calibrated on new": name,
            "coverage": table["ZT"].between(answers["lower"], answers["upper"]).mean(),
            "least lower end": answers["lower"].min(),
            "MAE": np.abs(answers["prediction"] - y).mean(),
        }


def polymers(options):
    """Glass transitions, beside LightGBM on the Morgan counts of the repeat units."""
    from rdkit import Chem
    from rdkit.Chem.rdFingerprintGenerator import GetMorganGenerator

    table = pd.read_csv(options.folder / "polymers.csv")
    X, y = table["SMILES"], table["Tg (K) exp"]
    count = GetMorganGenerator(2, fpSize=2048).GetCountFingerprintAsNumPy
    counts = np.array([count(Chem.MolFromSmiles(unit)) for unit in X], dtype=float)
    for seed in range(options.seed, options.seed + 3):
        splits = out_of_fold_splits(5, compound_groups(X, "smiles"), seed)
        ours, peer = (
            np.abs(cross_val_predict(model, table, y, cv=splits) - y).mean()
            for model, table in [
                (skqspr.make_smiles_model(seed), X),
                (peers.lightgbm(), counts),
            ]
        )
        yield {"seed": seed, "MAE": ours, "peer": peer, "ratio": ours / peer}


if __name__ == "__main__":
    studies = {
        study.__name__: study for study in (alloys, scrambling, papers, polymers)
    }
    parser = argparse.ArgumentParser("python -m benchmarks.folds", description=__doc__)
    parser.add_argument("study", choices=studies)
    parser.add_argument("--folder", type=Path, help="where the published tables are")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rows = pd.DataFrame(studies[options.study](options))
    print(rows.to_string(index=False, float_format="{:.3g}".format))
