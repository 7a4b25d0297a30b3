"""Plot the default formula model's out-of-fold predictions, as in the README."""

import argparse
from pathlib import Path

from matplotlib.figure import Figure
from sklearn.model_selection import GroupKFold, cross_val_predict

from skqspr import make_formula_model, parse_formula, report
from skqspr.datasets import INORGANIC_ENDPOINTS, load_inorganic

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--quick", action="store_true", help="a short, offline trial")
parser.add_argument("--out", type=Path, default=Path("figures"))
options = parser.parse_args()

endpoints = list(INORGANIC_ENDPOINTS)[: 1 if options.quick else 3]
figure = Figure(figsize=(3.6 * len(endpoints), 3.5), layout="constrained")
for ax, endpoint in zip(
    figure.subplots(1, len(endpoints), squeeze=False)[0], endpoints, strict=True
):
    table = load_inorganic(endpoint)
    # The element table holds the answers for pure elements.
    rows = [i for i, text in enumerate(table.data) if len(parse_formula(text)) > 1]
    rows = rows[:40] if options.quick else rows
    X, y, groups = table.data[rows], table.target[rows], table.groups[rows]
    predicted = cross_val_predict(
        make_formula_model(0), X, y, groups=groups, cv=GroupKFold(5)
    )
    report.plot_parity(y, predicted, unit=INORGANIC_ENDPOINTS[endpoint], ax=ax)
    ax.set_title(f"{endpoint.replace('_', ' ').capitalize()}, {len(y):,} compounds")
options.out.mkdir(parents=True, exist_ok=True)
figure.savefig(options.out / "parity.png", dpi=90)
print(f"Wrote {options.out / 'parity.png'}.")
