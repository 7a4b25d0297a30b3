"""The subcommands, each as a whole process from file to file."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks import inputs
from benchmarks.job import Job

FOLDER = TemporaryDirectory()
MAGPIE_SCRIPT = """
import sys, pandas
from benchmarks import peers
table = pandas.read_csv(sys.argv[1])
table.join(pandas.DataFrame(peers.magpie(table["formula"]))).to_csv(sys.argv[2])
"""


def python(*arguments):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
    # Real tables have a few rows without an answer, which give the exit status 1.
    if done.returncode and (done.returncode > 1 or "Traceback" in done.stderr):
        sys.exit(done.stderr)


def saved(**columns):
    pd.DataFrame(columns).to_csv(path := Path(FOLDER.name, "table.csv"), index=False)
    return path


def formula_file(n):
    return saved(formula=inputs.formulas(n))


def gap_file(n):
    formulas, gaps = inputs.band_gaps(n)
    return saved(formula=formulas, gap=gaps)


def fit(path):
    python(
        "-m", "skqspr", "fit", path, "--target", "gap", "-o", path.with_name("model")
    )


def on_file(command, path, *more):
    python("-m", "skqspr", command, *more, path, "-o", path.with_name("out.csv"))


def magpie_script(path):
    python("-c", MAGPIE_SCRIPT, path, path.with_name("out.csv"))


def one_substance(text, most_imports):
    return Job(
        f"skqspr predict {text}",
        # The first run ever indexes the measured values.
        lambda n: python("-m", "skqspr", "predict", text),
        lambda _: python("-m", "skqspr", "predict", text),
        usual=1,
        sizes=(1,),
        peer=lambda _: python("-c", "import pandas, sklearn.pipeline"),
        peer_name="importing pandas and scikit-learn",
        target=1 / most_imports,
    )


magpie = {"peer": magpie_script, "peer_name": "a Magpie script", "peer_rows": 10_000}
JOBS = [
    one_substance("NaCl", 1.5),
    one_substance("CCO", 2.5),
    Job(
        "skqspr predict -i, six endpoints of formulas",
        formula_file,
        lambda path: on_file("predict", path, "-i"),
        usual=100_000,
        sizes=(100_000, 1_000_000),
        **magpie,
    ),
    Job(
        "skqspr predict -i, fifteen endpoints of molecules",
        lambda n: saved(smiles=inputs.molecules(n)),
        lambda path: on_file("predict", path, "-i"),
        usual=5000,
        sizes=(5000, 50_000),
    ),
    Job(
        "skqspr describe",
        formula_file,
        lambda path: on_file("describe", path, "-i"),
        usual=10_000,
        **magpie,
    ),
    Job("skqspr fit", gap_file, fit, usual=2000, sizes=(200, 2000, 10_000)),
]
