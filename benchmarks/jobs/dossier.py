"""Dossiers and explanations. No peer writes these."""

from pathlib import Path

from benchmarks import inputs
from benchmarks.job import Job

from .command import FOLDER, python

PROPERTIES = "melting_point,boiling_point,solubility,density"


def inventory(n):
    """Half inorganic and half organic, so that four endpoints take eight models."""
    path = Path(FOLDER.name, "inventory.csv")
    rows = [f"{formula},\n" for formula in inputs.formulas(n // 2)]
    rows += [f",{smiles}\n" for smiles in inputs.molecules(n - n // 2)]
    path.write_text("formula,smiles\n" + "".join(rows))
    return path


def dossier(path):
    page = path.with_name("dossier.html")
    python("-m", "skqspr", "dossier", "-i", path, "-o", page, "-p", PROPERTIES)


def explaining(kind):
    def run(structures):
        from skqspr import evidence, load_pretrained

        evidence.explain(load_pretrained("melting_point", kind), structures)

    return run


JOBS = [
    Job("skqspr dossier", inventory, dossier, usual=40, sizes=(2, 40, 400)),
    Job(
        "explain, formulas", inputs.formulas, explaining("formula"), 100, sizes=(1, 100)
    ),
    Job("explain, SMILES", inputs.molecules, explaining("smiles"), 100, sizes=(1, 100)),
]
