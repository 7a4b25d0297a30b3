"""Show what the formula encoder adds, and that it does not flatter its own targets."""

import numpy as np
import pandas as pd
from build_formula_encoder import composition_keys, load_targets
from sklearn.model_selection import cross_val_predict

import skqspr
from skqspr.datasets import INORGANIC_ENDPOINTS, load_inorganic
from skqspr.validation import out_of_fold_splits

OWN = "formation_energy", "decomposition_energy", "root_band_gap", "log_shear_modulus"
N_ROWS = 1000


def errors(endpoint, seen):
    """Yield five-fold errors on the compounds, and on those new to the encoder."""
    table = load_inorganic(endpoint)
    keep = [len(skqspr.parse_formula(formula)) > 1 for formula in table.data]
    X, y = table.data[keep], table.target[keep].to_numpy()
    splits = out_of_fold_splits(5, table.groups[keep], 0)
    is_new = ~pd.Index(composition_keys(X)).isin(seen)
    for columns in "none", "no memory", "memory":
        encoder, learner = skqspr.make_formula_model(0).named_steps.values()
        described = encoder.set_params(memory=columns == "memory").transform(X)
        is_estimate = [
            n.startswith(("estimated_", "second_"))
            for n in encoder.get_feature_names_out()
        ]
        described[:, is_estimate] *= columns != "none"
        misses = np.abs(cross_val_predict(learner, described, y, cv=splits) - y)
        yield {
            "endpoint": endpoint,
            "estimates": columns,
            "MAE": misses.mean(),
            "new compounds": is_new.sum(),
            "MAE on those": misses[is_new].mean(),
        }


def coverage(values, is_reserved):
    """Fit to formulas that the encoder was trained on, and ask about others."""
    known = values[~is_reserved].dropna().sample(N_ROWS, random_state=0)
    new = values[is_reserved].dropna()
    model = skqspr.AssessedRegressor(skqspr.make_formula_model(0), random_state=0)
    lower, upper = model.fit(known.index, known).predict_interval(new.index).T
    return {
        "target": values.name,
        "memory": model.estimator_[0].memory_,
        "new formulas": len(new),
        "coverage": new.between(lower, upper).mean(),
    }


if __name__ == "__main__":
    targets, is_reserved = load_targets()
    seen = targets.index[~is_reserved]
    for rows in (
        (coverage(targets[name], is_reserved) for name in OWN),
        (row for name in INORGANIC_ENDPOINTS for row in errors(name, seen)),
    ):
        table = pd.DataFrame(rows)
        print(table.to_string(index=False, float_format="{:.3g}".format), flush=True)
