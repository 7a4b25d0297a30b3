"""Run studies of accuracy on several splits, and print each figure's mean and range."""

import argparse
import warnings
from pathlib import Path

import pandas as pd

from benchmarks.studies import folds, inorganic, organic, published

STUDIES = {
    name: study
    for module in (inorganic, organic, published, folds)
    for name, study in module.STUDIES.items()
}
# No recipe was chosen on these.
SEEDS = 101, 102, 103


def summary(values):
    mean, low, high = (
        f"{x:.3g}" if abs(x) < 999 else f"{x:,.0f}"
        for x in values.agg(["mean", "min", "max"])
    )
    return mean if low == high else f"{mean} ({low} to {high})"


def main():
    parser = argparse.ArgumentParser(
        "python -m benchmarks.accuracy", description=__doc__
    )
    parser.add_argument("study", nargs="+", choices=STUDIES)
    parser.add_argument("--seeds", type=int, nargs="+", default=SEEDS)
    parser.add_argument("--folder", type=Path, help="where the published tables are")
    parser.add_argument(
        "--folds", type=Path, help="a folder of ENDPOINT.csv with formula and fold"
    )
    parser.add_argument(
        "--chemprop", type=Path, help="its command, in an environment of its own"
    )
    options = parser.parse_args()
    warnings.filterwarnings("ignore", "X does not have valid feature names")
    for name in options.study:
        rows = (row for seed in options.seeds for row in STUDIES[name](seed, options))
        table = pd.DataFrame(rows)
        table = table.groupby(table.columns[0], sort=False).agg(summary)
        print(table.reset_index().to_string(index=False), end="\n\n", flush=True)


main()
