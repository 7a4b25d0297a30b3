import pickle
import subprocess
import sys
from importlib.resources import files

import numpy as np
import pandas as pd
import pytest

from skqspr import load_pretrained
from skqspr.datasets import ORGANIC_ENDPOINTS, load_organic
from skqspr.pretrained import _smiles_networks as networks
from skqspr.pretrained._endpoints import endpoints_of
from skqspr.pretrained._smiles_recipe import assemble


def assess(endpoint, smiles):
    return load_pretrained(endpoint, "smiles").assess(smiles)


@pytest.mark.parametrize(
    ("endpoint", "most_error"),
    [
        ("density", 0.036),
        ("refractive_index", 0.007),
        ("dielectric_constant", 2.5),
        ("dipole_moment", 0.35),
        ("surface_tension", 1.5),
        ("viscosity", 0.15),
    ],
)
def test_errors_and_coverage_on_the_offline_test_rows(endpoint, most_error):
    table = load_organic(endpoint)
    found, y = assess(endpoint, table.data[table.test]), table.target[table.test]
    assert (found["prediction"] - y).abs().mean() < most_error
    coverage = y.between(found["lower"], found["upper"]).mean()
    assert abs(coverage - 0.9) < 0.03 + 2 * np.sqrt(0.09 / len(y))


def test_each_endpoint_answers_in_its_unit():
    # Handbook values for toluene, which test the units and not the accuracy.
    toluene = {
        "boiling_point": (110.6, 8),
        "melting_point": (-95, 35),
        "solubility": (np.log10(0.526 / 92.14), 0.3),
        "log_kow": (2.73, 0.3),
        "log_koa": (3.31, 0.4),
        "log_koc": (2.07, 0.4),
        "vapour_pressure": (np.log10(3790), 0.3),
        "henry_constant": (np.log10(673), 0.3),
        "flash_point": (4.4, 10),
    }
    for name, (value, slack) in toluene.items():
        found = assess(name, ["Cc1ccccc1"]).iloc[0]
        assert found["prediction"] == pytest.approx(value, abs=slack), name
        assert found["in_domain"], name
    assert {record.name for record in endpoints_of("smiles")} == set(ORGANIC_ENDPOINTS)


@pytest.mark.parametrize(
    ("endpoint", "smiles", "words"),
    [
        ("melting_point", "CC(=O)[O-].[Na+]", "a salt"),
        ("solubility", "CCCCN.Cl", "a salt"),
        ("boiling_point", "CCO.CCCC", "a mixture"),
        ("log_kow", "C[N+](C)(C)C", "an ion"),
        ("log_kow", "CC[Pb](CC)(CC)CC", "organometallic"),
        ("boiling_point", "CCN(F)[N+](=O)[O-]", "fragment N(-C)(-N)(-F) is rare"),
        ("melting_point", "C" * 150, "larger"),
        ("boiling_point", "OS(=O)(=O)O", "no carbon"),
        ("viscosity", "OC(=O)c1ccccc1", "a solid"),
        ("surface_tension", "CC", "a gas"),
        ("solubility", "O=C(Cl)c1ccccc1", "reacts with water, as acyl halides do"),
        ("flash_point", "ClC(Cl)(Cl)Cl", "too much halogen"),
        ("boiling_point", "NCC(=O)O", "decomposes"),
    ],
)
def test_outside_the_domain(endpoint, smiles, words):
    found = assess(endpoint, ["CCCCCCO", "C1", smiles])
    assert found["in_domain"].tolist() == [True, False, False]
    assert words in found["reason"][2]


def test_any_spelling_and_a_pickle_give_the_same_answers():
    model = load_pretrained("log_kow")
    spellings = ["Oc1ccncc1C(C)=O", "C(=O)(C)C1=C(O)C=CN=C1"]
    first, second = (model.assess([smiles]) for smiles in spellings)
    pd.testing.assert_frame_equal(first, second)
    restored = pickle.loads(pickle.dumps(model))
    pd.testing.assert_frame_equal(first, restored.assess(spellings[:1]))


def test_the_files_are_small_and_need_no_torch():
    names = "pretrained/smiles.npz", "encoders/molecules.npz"
    assert sum((files("skqspr") / name).stat().st_size for name in names) < 20e6
    script = (
        "import skqspr, sys; skqspr.load_pretrained('log_kow').assess(['CCO']);"
        "skqspr.MoleculeEncoder().transform(['CCO']); assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def made_up_tables(test_value):
    """Sixty chains with their length as every value, and a fifth of them to test."""
    smiles = ["C" * n + end for n in range(1, 21) for end in ("", "O", "Cl")]
    test = np.arange(60) % 5 == 0
    rows = pd.DataFrame({"smiles": smiles, "key": smiles, "test": test})
    values = np.where(test, test_value, 1 + np.arange(60) / 60)
    return {name: rows.assign(**{name: values}) for name in ORGANIC_ENDPOINTS}


def test_the_recipe_learns_no_test_row_and_the_encoder_no_own_value(monkeypatch):
    for name in "_TEACHER", "_STUDENT":
        monkeypatch.setattr(networks, name, {"width": 24, "depth": 1, "max_epochs": 1})
    tables = made_up_tables(test_value=1e6)
    lesson = networks.measured_lesson(tables)
    assert len(lesson.smiles) == 48
    assert np.nanmax(lesson.values) < 2

    def taught(lesson):
        teachers = [networks.train_teacher(lesson, number) for number in range(5)]
        return networks.teach(lesson, ["CC(C)O"], teachers)

    changed = lesson.values + (np.arange(48) == 7)[:, None]
    before, after = taught(lesson), taught(lesson._replace(values=changed))
    assert (after["encoder"].values[7] == before["encoder"].values[7]).all()
    assert (after["predictor"].values[7] > before["predictor"].values[7] + 0.3).all()

    predictor = networks.train_student(before["predictor"])
    models = assemble(tables, predictor, before["encoder"])
    assert models[0].assessor_.out_of_fold_[7] == before["encoder"].values[7, 0]
    assert [model.endpoint for model in models] == list(ORGANIC_ENDPOINTS)
    assert models[0].predict_interval(["CCCO"]).max() < 10
