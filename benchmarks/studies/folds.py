"""Whether scores and intervals stay honest on copies and on new papers."""

import numpy as np
import pandas as pd
from sklearn.metrics import r2_score
from sklearn.neighbors import KNeighborsRegressor

import skqspr
from skqspr.pipelines import with_measured_columns
from skqspr.validation import compound_groups, out_of_fold_splits, y_scrambling
from skqspr.validation._groups import as_labels, join_groups


def alloys(seed, options):
    """Noise for a target, with each alloy written in percent and in fractions."""
    rng = np.random.default_rng(seed)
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


def scrambling(seed, options):
    """Noise for a target, with five copies of each of 20 compounds."""
    p_values = []
    for run in range(200):
        table = np.random.default_rng([seed, run]).normal(size=(20, 4)).repeat(5, 0)
        X, y = table[:, 1:], table[:, 0]
        model = KNeighborsRegressor(1)
        p_values += [
            y_scrambling(model, X, y, cv=2, n_rounds=19, random_state=run).p_value
        ]
    yield {
        "runs": len(p_values),
        "share with p ≤ 0.05": np.mean(np.less_equal(p_values, 0.05)),
    }


def papers(seed, options):
    """Intervals of ZT on the rows of papers that the model has not seen."""
    table = pd.read_excel(options.folder / "thermoelectrics.xlsx")
    table = table.drop(list(skqspr.chem.Formulas(table["Formula"]).reasons))
    y = table["ZT"].to_numpy()
    compounds = compound_groups(table["Formula"], "formula")
    by_paper = join_groups(compounds, as_labels(table["reference"]))
    model = with_measured_columns(
        skqspr.make_formula_model(0), "Formula", ["temperature(K)"]
    )
    model = skqspr.AssessedRegressor(model, random_state=seed, bounds=(0, None))
    for name, groups in {"papers": by_paper, "compounds": compounds}.items():
        answers = pd.concat(
            model.fit(table.iloc[a], y[a], groups[a]).assess(table.iloc[b])
            for a, b in out_of_fold_splits(5, by_paper, seed)
        ).loc[table.index]
        yield {
            "calibrated on new": name,
            "coverage": table["ZT"].between(answers["lower"], answers["upper"]).mean(),
            "least lower end": answers["lower"].min(),
            "MAE": np.abs(answers["prediction"] - y).mean(),
        }


STUDIES = {study.__name__: study for study in (alloys, scrambling, papers)}
