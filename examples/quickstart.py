"""Train and cross-validate a model of boiling points, offline, then predict."""

from sklearn.dummy import DummyRegressor
from sklearn.model_selection import GroupKFold, cross_val_predict

from skqspr import load_pretrained, make_electron_config_model
from skqspr.datasets import load_inorganic
from skqspr.validation import regression_scores

table = load_inorganic("boiling_point")
print(f"Five-fold cross-validation on {len(table.data)} boiling points:")
for name, model in [
    ("predicting the mean", DummyRegressor()),
    ("Shin's network", make_electron_config_model("boiling_point", random_state=0)),
]:
    predicted = cross_val_predict(
        model, table.data, table.target, groups=table.groups, cv=GroupKFold(5)
    )
    scores = regression_scores(table.target, predicted)
    print(f"  {name:20} MAE {scores['mae']:4.0f} °C   R² {scores['r2']:5.2f}")

print("\nThe shipped model's melting points in °C, with 90% intervals:")
formulas = ["KBr", "MgAl2O4", "CuSO4·5H2O", "C6H12O6"]
answers = load_pretrained("melting_point").assess(formulas)
print(answers.set_axis(formulas).round(0).to_string())
