"""Sweep the settings of the connectivity indices over three regressors."""

import argparse

import pandas as pd
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

from skqspr.datasets import load_solvents
from skqspr.descriptors import MMCITransformer
from skqspr.neural_network import FCBNRegressor

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--quick", action="store_true", help="one setting, two folds")
quick = parser.parse_args().quick

solvents = load_solvents("Tb")
smiles, y, held = solvents.data["smiles"], solvents.target, solvents.evaluation
svr = make_pipeline(StandardScaler(), SVR(C=10))
models = {
    "SVR": TransformedTargetRegressor(svr, transformer=StandardScaler()),
    "random forest": RandomForestRegressor(random_state=0),
    "network": FCBNRegressor(random_state=0),
}
grid = {
    "indices__valence": ["po"] if quick else ["po", "ppo"],
    "indices__n": [1] if quick else [0.5, 2, 50],
    "indices__means": ["all", ("arithmetic", "geometric", "harmonic"), ()],
    "model": list(models.values()),
}
indices = MMCITransformer(mci=True, log_products=True)
pipeline = Pipeline([("indices", indices), ("model", "passthrough")])
search = GridSearchCV(
    pipeline, grid, scoring="neg_mean_absolute_error", cv=2 if quick else 5
).fit(smiles[~held], y[~held])

results = pd.DataFrame(search.cv_results_["params"])
results["model"] = results["model"].map({model: name for name, model in models.items()})
results["MAE, K"] = -search.cv_results_["mean_test_score"].round(1)
print("Boiling point: the three best settings for each regressor")
print(results.sort_values("MAE, K").groupby("model").head(3).to_string(index=False))
error = -search.score(smiles[held], y[held])
print(f"The winner's MAE on the paper's {held.sum()} evaluation rows: {error:.1f} K")
