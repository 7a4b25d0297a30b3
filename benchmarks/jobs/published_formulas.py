"""Formulas to vectors, on the formulas of published tables.

The superconductors are Supercon_data.csv of github.com/vstanev1/Supercon. Save it as
superconductors.csv in the folder that $SKQSPR_TABLES names, or that job is left out.
"""

import os
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import skqspr
from benchmarks import peers
from benchmarks.job import Job

SUPERCONDUCTORS = Path(os.environ.get("SKQSPR_TABLES", "."), "superconductors.csv")


def readable(path, n):
    """The first column, without the rows that we refuse, repeated up to n rows."""
    from skqspr.datasets._common import fetch_source

    lines = (path or fetch_source("mp_gap", None)).read_text("utf-8").splitlines()
    texts = [line.partition(",")[0] for line in lines[1:]]
    refused = skqspr.chem.count_atoms(texts)[1]
    return list(islice(cycle(t for i, t in enumerate(texts) if i not in refused), n))


TABLES = {"Materials Project": (None, 100_000)}
if SUPERCONDUCTORS.exists():
    TABLES["superconductors"] = SUPERCONDUCTORS, 16_000
JOBS = [
    Job(
        f"element fractions, {name}",
        partial(readable, path),
        lambda texts: skqspr.ElementCountTransformer(normalize=True).transform(texts),
        usual=rows,
        sizes=(100, rows),
        target=10,
        peer=peers.element_fractions,
        peer_name="ElementFraction",
    )
    for name, (path, rows) in TABLES.items()
]
