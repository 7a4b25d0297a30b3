"""Rebuild the molecule encoder and the shipped models that read SMILES.

    python scripts/build_smiles_models.py CACHE

Each stage is kept in the folder CACHE, so an interrupted run resumes. Empty the folder
after a change to the data or the networks.
"""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import joblib

import skqspr
from skqspr._arrays import save_arrays
from skqspr.datasets import ORGANIC_ENDPOINTS, load_organic
from skqspr.pretrained import _smiles_networks as networks
from skqspr.pretrained._model import ship
from skqspr.pretrained._smiles_recipe import assemble


def main(cache: Path) -> None:
    """Run the stages that the cache lacks, and write the files into the package."""

    def stage(name: str, compute: Callable[..., Any], *arguments: Any) -> Any:
        if not (path := cache / f"{name}.joblib").exists():
            print("Computing", name, flush=True)
            joblib.dump(compute(*arguments), path)
        return joblib.load(path)

    cache.mkdir(parents=True, exist_ok=True)
    tables = {
        name: stage(name, lambda name: load_organic(name, download=True).frame, name)
        for name in ORGANIC_ENDPOINTS
    }
    measured = stage("measured", networks.measured_lesson, tables)
    teachers = [
        stage(f"teacher_{number}", networks.train_teacher, measured, number)
        for number in range(networks.N_TEACHERS)
    ]
    unmeasured = stage("unmeasured", networks.unmeasured_structures, tables)
    lessons = stage("lessons", networks.teach, measured, unmeasured, teachers)
    encoder = stage("encoder", networks.train_student, lessons["encoder"])
    ions = networks.measured_lesson(tables, "an ion")
    predictor = stage("predictor", networks.train_student, lessons["predictor"], ions)
    package = Path(skqspr.__file__).parent
    encoding = networks.join_encoder(measured, unmeasured, teachers, encoder)
    save_arrays(
        encoding | {"endpoints": list(tables)}, package / "encoders" / "molecules.npz"
    )
    ship(assemble(tables, predictor, lessons["encoder"]))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
