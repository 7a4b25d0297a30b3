"""Long fits and predictions on two cores, beside the same on one."""

from functools import partial

import pandas as pd

import skqspr
from benchmarks import inputs
from benchmarks.job import Job

from .command import formula_file, on_file
from .networks import sweep
from .searches import best_subset, correlated


def assessed(data, n_jobs):
    model = skqspr.make_formula_model(0)
    skqspr.AssessedRegressor(model, random_state=0, n_jobs=n_jobs).fit(*data)


def consensus(data, n_jobs):
    skqspr.make_formula_model(0).set_params(regressor__n_jobs=n_jobs).fit(*data)


def smiles_model(data, n_jobs):
    jobs = {"descriptors__n_jobs": n_jobs, "regressor__n_jobs": n_jobs}
    skqspr.make_smiles_model(0).set_params(**jobs).fit(*data)


def properties(kind, rows, n_jobs):
    skqspr.pretrained.predict_properties(pd.DataFrame({kind: rows}), n_jobs=n_jobs)


def command(path, n_jobs):
    on_file("predict", path, "--jobs", str(n_jobs), "-i")


def on_two_cores(name, make, run, rows):
    return Job(
        f"{name}, n_jobs=2",
        make,
        partial(run, n_jobs=2),
        usual=rows,
        peer=partial(run, n_jobs=1),
        peer_name="one core",
        target=1.6,
        sizes=(rows,),
        same_answer=True,
    )


JOBS = [
    on_two_cores("make_formula_model", inputs.band_gaps, consensus, 10_000),
    on_two_cores("make_smiles_model", inputs.solubilities, smiles_model, 8000),
    on_two_cores("AssessedRegressor", inputs.band_gaps, assessed, 3000),
    on_two_cores("FCBNRegressorCV", inputs.table, sweep, 3000),
    on_two_cores(
        "BestSubsetRegressor, 6 of 160",
        partial(correlated, columns=160),
        partial(best_subset, n_terms=6),
        45,
    ),
    on_two_cores(
        "predict_properties, formulas",
        inputs.formulas,
        partial(properties, "formula"),
        150_000,
    ),
    on_two_cores(
        "predict_properties, molecules",
        inputs.molecules,
        partial(properties, "smiles"),
        24_000,
    ),
    on_two_cores("skqspr predict -i", formula_file, command, 190_000),
]
