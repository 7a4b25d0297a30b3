import re

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline

from skqspr import AssessedRegressor, MMCITransformer, evidence, load_pretrained
from skqspr.datasets import load_solvents
from skqspr.pipelines import with_measured_columns
from skqspr.report import write_dossier
from skqspr.report._drawing import subscripted

SOLVENTS = load_solvents("d")
TEXT = "<script>alert(1)</script>{{ 7 * 7 }}"


@pytest.fixture(scope="module")
def shipped(tmp_path_factory, read_page):
    X = pd.DataFrame(
        {
            "name": ["Salt", TEXT, "Typo", "Einsteinium chloride"],
            "cas": ["7647-14-5", "", "7647-14-6", ""],
            "formula": ["", "RbAlCl4", "", "EsCl3"],
        }
    )
    details = {
        "author": TEXT,
        "outcome": "For most",
        "substances": {"7647-14-5": {"outcome": "For salt"}, "Sugar": {"outcome": "?"}},
    }
    path = tmp_path_factory.mktemp("dossier") / "dossier.html"
    with pytest.warns(UserWarning) as caught:
        write_dossier(X, path, properties=["boiling_point"], details=details)
    return read_page(path), " ".join(str(one.message) for one in caught)


def test_every_row_keeps_its_place(shipped):
    page, warned = shipped
    qprfs = ["prediction-1-1", "prediction-2-1", "prediction-4-1"]
    assert list(page.texts) == [None, "summary", *qprfs, "model-1", "descriptors"]
    assert "row 2 Typo; 7647-14-6 CAS 7647-14-6 has a wrong check" in page.text
    assert "1 of 4 rows have no answer" in warned
    assert all(link[1:] in page.texts or "data:" in link for link in page.links)


def test_a_prediction_is_that_of_the_model_with_its_evidence(shipped):
    model, text = load_pretrained("boiling_point"), shipped[0].texts["prediction-1-1"]
    value, lower, upper, *_ = model.assess(["NaCl"]).iloc[0]
    assert f"{value:.0f} °C, with a 90% interval of {lower:.0f} to {upper:.0f}" in text
    assert "1,465 °C, from CRC" in text
    assert "The model was trained on it" in text
    own, other = evidence.analogues(model, ["NaCl"], n=2).itertuples()
    assert f"1.00 1465 {own.held_out:.0f} {other.name}" in text
    parts = evidence.explain(model, ["NaCl"]).iloc[0]
    assert f"Na {parts['Na']:+.0f}" in text
    assert "fails" not in text


def test_a_failed_test_shows_its_value_and_limit(shipped):
    text = shipped[0].texts["prediction-4-1"]
    assert re.search(r"rarest element 0 at least \d fails", text)
    assert "Grade D : outside the domain. Do not rely" in text


def test_details_and_users_text(shipped):
    page, warned = shipped
    assert "script" not in page.tags
    assert f"{TEXT}: Boiling point" in page.texts["prediction-2-1"]
    assert f"Author {TEXT}" in page.texts["prediction-2-1"]
    assert "Outcome For salt" in page.texts["prediction-1-1"]
    assert "Outcome For most" in page.texts["prediction-2-1"]
    assert "Purpose To be completed" in page.texts["prediction-2-1"]
    assert "parts of the details: Sugar" in warned
    assert "No authority has reviewed or accepted it" in page.texts["summary"]


def test_an_own_model_with_a_measured_column(tmp_path, read_page):
    X, y = SOLVENTS.frame[["name", "smiles", "M"]], SOLVENTS.target
    inner = with_measured_columns(
        make_pipeline(MMCITransformer(), Ridge()), "smiles", "M"
    )
    model = AssessedRegressor(inner, random_state=0, unit="g/mL").fit(X, y)
    new = pd.concat([X[X["smiles"] == "CCO"]] * 3).assign(
        M=lambda t: t.M * [1, 50, np.nan]
    )
    options = {"model": model, "n_scrambles": 0}
    with pytest.warns(UserWarning, match="row 2.*'M' has no value"):
        path = write_dossier(new, tmp_path / "d.html", training=(X, y), **options)
    page = read_page(path)
    assert "svg" in page.tags
    assert "LFQSCWFLJHTTHZ-UHFFFAOYSA-N" in page.texts["prediction-1-1"]
    assert "(this substance)" in page.texts["prediction-1-1"]
    assert "(this substance)" not in page.texts["prediction-2-1"]
    assert re.search(r"column 'M' 2,30\d [\d.]+ to [\d.]+ fails", page.text)

    with pytest.raises(ValueError, match="not those that the model was fitted on"):
        write_dossier(new, tmp_path / "other.html", training=(X, y + 1), **options)
    with pytest.raises(TypeError, match="must be an AssessedRegressor"):
        write_dossier(new, tmp_path / "other.html", model=model.estimator_)
    with pytest.raises(ValueError, match="the limit is 10,000"):
        write_dossier(["NaCl"] * 10_001, tmp_path / "other.html")
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("formula", "shown"),
    [
        ("CuSO4.5H2O", "CuSO<sub>4</sub>.5H<sub>2</sub>O"),
        ("Fe0.8(B)2<", "Fe<sub>0.8</sub>(B)<sub>2</sub>&lt;"),
    ],
)
def test_subscripts(formula, shown):
    assert subscripted(formula) == shown
