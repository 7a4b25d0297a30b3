from pathlib import Path

import pytest

from skqspr.datasets import load_solvents

FIT = "fit t.csv --target d --method equation --terms 1 --skip-bad -o m.joblib"
OWN = "-o d.html --model m.joblib --training t.csv --scrambles 0"


@pytest.fixture
def fitted(run):
    lines = load_solvents("d").frame[["name", "smiles", "d"]].to_csv(index=False)
    Path("t.csv").write_text(f"{lines}Broken,C1CC,1\nUnmeasured,CCCl,\nOil,CCCCCl,>1\n")
    assert run(FIT).status == 0


def test_an_own_model_answers_identifiers_too(run, fitted):
    done = run(f"dossier CO 108-88-3 NaCl {OWN}")
    assert done.status == 1
    assert "argument 3: The model reads SMILES" in done.err
    page = Path("d.html").read_text("utf-8")
    assert page.count("a report on one prediction") == 2
    assert "InChI=1S/CH4O/" in page
    assert "InChI=1S/C7H8/" in page

    Path("new.csv").write_text("CAS,SMILES\n108-88-3,CCO\n64-17-5,CCO\n")
    assert (
        "line 2: The SMILES ('CCO') and the CAS" in run(f"dossier -i new.csv {OWN}").err
    )

    Path("t.csv").write_text(Path("t.csv").read_text() + "New,CCCBr,1.35\n")
    assert "not those that the model was fitted on" in run(f"dossier CO {OWN}").err


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("-o d.html --model d.toml", "go together"),
        ("-o d.html --details d.toml", "d.toml as TOML"),
        ("-o d.toml --details d.toml", "would overwrite"),
        ("-o d.xlsx", "looks like a table"),
        ("-o d.html --properties colour", "colour"),
    ],
)
def test_mistakes_write_nothing(run, options, said):
    Path("d.toml").write_text("author: Ann")
    done = run(f"dossier NaCl {options}")
    assert (done.status, said in done.err) == (2, True)
    assert [path.name for path in Path().iterdir()] == ["d.toml"]
