"""Screen a partitioned table of formulas with a pretrained model, on a dask cluster.

Needs the dask extra. To use a real cluster, give `Client` its address.
"""

import argparse
from itertools import permutations, product

import dask.dataframe as dd
import pandas as pd
from distributed import Client, LocalCluster

from skqspr import load_pretrained

METALS = "Mg Ca Sr Ba Al Sc Y La Ce Gd Ti Zr Hf V Nb Ta Cr Mo W Fe"


def assess(partition):
    # Loading takes milliseconds, so each task loads the model for itself.
    return partition.join(load_pretrained("melting_point").assess(partition["formula"]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a smaller table")
    shares = [0.5] if parser.parse_args().quick else [i / 100 for i in range(50, 100)]
    recipes = product(permutations(METALS.split(), 2), shares, ["O2", "C", "N", "B2"])
    formulas = [f"{a}{x}{b}{1 - x:.2f}{anion}" for (a, b), x, anion in recipes]
    table = pd.DataFrame({"formula": formulas})  # Or dd.read_parquet, or dd.read_csv.

    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
        ) as cluster,
        Client(cluster),
    ):
        answers = dd.from_pandas(table, 8).map_partitions(
            assess, meta=assess(table[:1])
        )
        best = answers[answers["in_domain"]].nlargest(10, "lower").compute()
    print(f"The surest high melting points (°C) among {len(table):,} candidates:")
    print(
        best[["formula", "prediction", "lower", "upper"]]
        .round(0)
        .to_string(index=False)
    )


if __name__ == "__main__":
    main()
