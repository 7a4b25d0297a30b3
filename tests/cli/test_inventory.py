import hashlib
import shutil
from pathlib import Path

import pandas as pd
import pytest

from skqspr.cli import _fetch, _overview
from skqspr.datasets import _common
from skqspr.datasets._cache import Recipe
from skqspr.pretrained import predict_properties


def test_each_argument_is_read_as_what_it_can_be(run):
    given = {
        "NaCl": "formula",
        "CCO": "smiles",
        "C1CCCCC1": "smiles",
        "InChI=1S/H2O/h1H2": "smiles",
        "108-88-3": "cas",
        "caustic soda": "name",
        "BBP": "name",
    }
    result = run(["predict", "-p", "Boiling point", *given])
    assert {row["substance"]: row["identified_by"] for row in result.rows} == given
    assert result.status == 0
    assert run("predict CO -p boiling_point").rows[0]["hill_formula"] == "CO"
    (row,) = run("predict --kind smiles CO -p boiling_point").rows
    assert row["hill_formula"] == "CH4O"


def test_an_unreadable_argument_gets_the_error_of_what_it_looks_like(run):
    rows = run("predict -p boiling_point SNO nacl C1CC=O 7647-14-6 unobtainium").rows
    causes = "a formula", "did you mean NaCl", "a molecule", "check digit", "The name"
    for row, cause in zip(rows, causes, strict=True):
        assert cause in row["error"]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Stock list\n\nAmount;CAS-Nr.\n5;7647-14-5\n", ""),
        ("Substance name,Amount\nSodium chloride,5\n", ""),
        ("formula,Solvent SMILES\nNaCl,O\n", ""),
        ("Molecular formula,composition,hill_formula\nNaCl,K1 Br1,BrK\n", ""),
        ("Label,Stoff\nwater,sodium chloride\n", "--column Stoff --kind name"),
        ("formula,CAS\nNaCl,7732-18-5\n", "--kind formula"),
        ("formula,CAS\nH2O,7647-14-5\n", "--column cas"),
    ],
)
def test_the_columns_that_are_read(run, text, options):
    (row,) = run(f"predict -i - -p boiling_point {options}", text).rows
    read_as = row.get("skqspr_hill_formula", row["hill_formula"])
    assert (read_as, row["boiling_point_measured_C"]) == ("ClNa", "1465.0")


def test_a_broken_record_is_not_answered_from_its_title(run):
    Path("t.sdf").write_text("water\n\n\nbroken\nM  END\n$$$$\n")
    (row,) = run("predict -i t.sdf -p boiling_point").rows
    assert "Cannot read this record" in row["error"]


def test_predict_stays_offline_and_asks_for_fetch(run, tmp_path, monkeypatch):
    monkeypatch.setenv("SKQSPR_DATA", str(tmp_path / "empty"))
    monkeypatch.setattr("sklearn.datasets.fetch_file", None)
    result = run("predict NaCl")
    assert (result.status, result.err.count("\n")) == (0, 1)
    assert "skqspr fetch" in result.err
    assert result.rows[0]["melting_point_measured_C"] == "800.7"
    assert result.rows[0]["solubility_measured_log_mol_per_L"] == ""
    assert run("predict NaCl -p melting_point").err == ""


def test_fetch(run, tmp_path, monkeypatch):
    monkeypatch.setenv("SKQSPR_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    for name in "ab":
        url, checksum = f"https://mock.invalid/{name}", hashlib.sha256(b"1").hexdigest()
        monkeypatch.setitem(
            _common.SOURCES, name, _common.Source(f"x/{name}", url, checksum)
        )
    monkeypatch.setattr(
        "sklearn.datasets._base.urlretrieve",
        lambda url, path: shutil.copy(url[-1], path),
    )
    recipe = Recipe("test", lambda files: {}, ("a", "b"), ())
    monkeypatch.setattr(_fetch, "_recipes", lambda: [recipe])
    Path("b").write_text("1")
    Path("a").write_text("2")
    failed = run("fetch")
    assert failed.status == 2
    assert "1 of 2 files" in failed.err
    assert [path.name for path in Path("data/x").iterdir()] == ["b"]
    Path("a").write_text("1")
    Path("b").unlink()
    assert "All 2 files" in run("fetch").out
    assert len(list(Path("cache/skqspr").iterdir())) == 1


def test_many_substances_get_a_line_each(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "60")
    names = ["water", "lead", "iron", "tin", "xylene", "\x1b[2J"]
    X = pd.DataFrame({"name": names})
    _overview.show_properties(X, predict_properties(X))
    shown = capsys.readouterr().out
    assert max(map(len, shown.splitlines())) <= 60
    assert "(327)" in shown
    assert "xylene: The name 'xylene' has no one structure" in shown
    assert "\x1b" not in shown


def test_a_clients_inventory(run, shared):
    result = run(["predict", "-i", str(shared / "cases/files/inventory.csv")])
    failed = [row["Substance name"] for row in result.rows if row["error"]]
    assert (result.status, failed) == (1, ["Kaolin", "Polyaluminium chloride"])
    organic = [r["Substance name"] for r in result.rows if r["model_kind"] == "smiles"]
    assert organic[-4:] == ["Toluene", "Bisphenol A", "DEHP", "Urea"]
    assert len(organic) == 7
