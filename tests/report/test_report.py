import re
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from rdkit import Chem
from scipy import sparse
from sklearn.ensemble import HistGradientBoostingRegressor, VotingRegressor
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import confusion_matrix, roc_auc_score
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

from skqspr import (
    AssessedClassifier,
    AssessedRegressor,
    BestSubsetRegressor,
    ElementCountTransformer,
    MMCITransformer,
    load_pretrained,
)
from skqspr.datasets import load_solvents
from skqspr.report import write_report
from skqspr.validation import q2_f2, q2_f3

SOLVENTS = load_solvents("d")
SMILES, Y = SOLVENTS.data.smiles, SOLVENTS.target


@pytest.fixture
def page(tmp_path, read_page):
    def write(model, X, y, **options):
        options = {"n_scrambles": 0} | options
        return read_page(write_report(model, X, y, tmp_path / "report.html", **options))

    return write


@pytest.mark.filterwarnings("ignore:.*Topliss")
def test_an_equation_stands_beside_a_validation_that_repeats_the_choice(page):
    X, y, X_test, y_test = SMILES[:50], Y[:50], SMILES[50:], Y[50:]
    model = make_pipeline(MMCITransformer(), BestSubsetRegressor(2)).fit(X, y)
    found = page(model, X, y, cv=KFold(4), test=(X_test, y_test), n_scrambles=3)

    held_out = cross_val_predict(model, X, y, cv=KFold(4))
    assert f"chosen again in each fold {q2_f2(y, held_out):.3f}" in found.text
    assert f"held fixed {model[-1].q2_:.3f}" in found.text
    assert f"Q²F3 {q2_f3(y_test, model.predict(X_test), y):.3f}" in found.text
    first, second = model[0].get_feature_names_out()[model[-1].support_]
    assert re.search(rf"d = [-+\d. ]+ {first} [-+\d. ]+ {second} ", found.text)
    worst = np.abs(y - held_out).idxmax()
    assert f"Residual {worst} {X[worst]} " in found.text
    assert "in 3 rounds" in found.text
    assert len(found.links) == 7
    assert all(link.startswith("data:image/png;base64,") for link in found.links)


def test_copies_of_a_compound_cannot_flatter_the_scores(page):
    mols = [Chem.MolFromSmiles(smiles) for smiles in SMILES]
    X, y = [*SMILES, *mols], np.tile(np.random.default_rng(0).normal(size=len(mols)), 2)
    model = make_pipeline(MMCITransformer(), KNeighborsRegressor(1)).fit(X, y)
    found = page(model, X, y)
    assert "124 rows in 61 compounds" in found.text
    assert "no better than predicting the mean" in found.text
    assert "Mol object" not in found.text


def test_given_predictions_are_used_without_refitting(page, monkeypatch):
    X = [f"C{n}H{2 * n + 2}" for n in range(1, 41)]
    y = np.sqrt(np.arange(40))
    model = AssessedRegressor(make_pipeline(ElementCountTransformer(), Ridge())).fit(
        X, y
    )
    monkeypatch.setattr(Ridge, "fit", lambda *_: pytest.fail("refitted"))
    found = page(model, X, y, out_of_fold=model.out_of_fold_)
    error = np.abs(y - model.out_of_fold_).mean()
    assert f"{error:.4g} mean absolute error, out of fold" in found.text
    assert "90% interval" in found.text


def test_users_text_stays_text(page):
    text = "<script>alert(1)</script>{{ 7 * 7 }}$_$"
    X = pd.DataFrame({f"a{text}": SOLVENTS.data.M, "gaps": SOLVENTS.data.FP, "flat": 1})
    X.index = [f"b{text}"] * len(X)
    search = GridSearchCV(HistGradientBoostingRegressor(), {"max_iter": [3]}, cv=2)
    names = {"target": f"c{text}", "unit": f"d{text}", "description": f"e{text}"}
    found = page(search.fit(X, Y), X, Y, cv=2, **names)
    assert "script" not in found.tags
    assert all(f"{prefix}{text}" in found.text for prefix in "abcde")
    assert "max_iter=3" in found.text


def test_a_model_that_cannot_be_refitted_is_refused(page):
    shipped = load_pretrained("boiling_point")
    for model in shipped, make_pipeline(shipped):
        with pytest.raises(TypeError, match="cannot be refitted"):
            page(model, ["NaCl", "KCl"], [1, 2], out_of_fold=[1, 2])


def test_a_model_that_hides_its_descriptors_still_gets_a_report(page):
    model = VotingRegressor([("a", make_pipeline(MMCITransformer(), Ridge()))])
    assert "leverage cannot be measured" in page(model.fit(SMILES, Y), SMILES, Y).text


def test_a_bare_regressor_on_a_sparse_matrix(page):
    X = sparse.csr_array(SOLVENTS.data[["M", "Tb"]].to_numpy())
    found = page(SVR().fit(X, Y), X, Y.tolist(), groups=SOLVENTS.groups)
    assert "on the 2 standardized columns" in found.text
    assert "Spearman correlation x0 " in found.text


def test_descriptors_are_computed_once_and_keep_their_names(page, monkeypatch):
    model = make_pipeline(MMCITransformer("harmonic"), StandardScaler(), Ridge())
    model.fit(SMILES, Y)
    spy = Mock(wraps=model[0].transform)
    monkeypatch.setattr(MMCITransformer, "transform", spy)
    assert "harmonic_deltav" in page(model, SMILES, Y, n_scrambles=2).text
    assert spy.call_count == 1


def test_mistakes_leave_no_file(page, tmp_path):
    X = SOLVENTS.data[["M"]]
    with pytest.raises(NotFittedError):
        page(Ridge(), X, Y)
    with pytest.raises(ValueError, match="inconsistent numbers"):
        page(Ridge().fit(X, Y), X, Y, out_of_fold=Y[1:])
    assert not list(tmp_path.iterdir())


def test_the_domain_is_the_one_that_predictions_go_through(page):
    rng = np.random.default_rng(0)
    x = np.linspace(0, 1, 800)
    X, y = pd.DataFrame({"T": x}), 5 * x + rng.normal(0, 0.02 + x**2)
    X_test = pd.DataFrame({"T": [0.1, 0.15, 0.5, 3]})
    y_test = np.array([0.5, 0.75, 2.5, 40])
    model = AssessedRegressor(Ridge(), random_state=0, target="Yield").fit(X, y)
    found = page(model, X, y, out_of_fold=model.out_of_fold_, test=(X_test, y_test))

    assert f"training set at most {model.domain_.limit_:.4g}" in found.text
    assert "on the other 4 of 5 folds" in found.text
    held_out, tested = found.text.split("7.8, 7.9")
    lines = re.findall(r"([ABC]) (?:up to|over) \S+ (\d+) \S+% (\S+)", held_out)
    assert [grade for grade, _, _ in lines] == ["A", "B", "C"]
    errors = [float(error) for _, _, error in lines]
    assert errors[0] < errors[1] / 2 < errors[2] / 4
    far = abs(40 - model.predict(X_test)[-1])
    assert f"D outside the domain 1 25.0% {far:.4g} 0.0%" in tested


def test_grades_that_do_not_differ_are_not_given(page):
    rng = np.random.default_rng(1)
    X = rng.uniform(0, 1, (200, 1))
    y = X[:, 0] + rng.choice([-0.1, 0.1], 200)
    found = page(AssessedRegressor(Ridge(0.01), random_state=0).fit(X, y), X, y)
    assert "there is one grade" in found.text


def test_details_fill_their_fields_and_the_rest_is_marked(page, tmp_path):
    X, path = SOLVENTS.data[["M"]], tmp_path / "details.toml"
    lines = ['autor = "Ann"', "[model]", "model_date = 2020-01-02", "[endpoints.d]"]
    path.write_text("\n".join([*lines, 'protocol = "TG 109"']), "utf-8-sig")
    with pytest.warns(UserWarning, match="Did you mean 'author'"):
        found = page(Ridge().fit(X, Y), X, Y, details=path)
    for said in "Date of the model 2020-01-02", "protocol TG 109", "autor: Ann":
        assert said in found.text
    assert "Conditions To be completed (conditions)" in found.text
    path.write_text("author: Ann")
    with pytest.raises(ValueError, match=r"details\.toml as TOML.*line 1"):
        page(Ridge().fit(X, Y), X, Y, details=path)


@pytest.mark.parametrize(
    ("seconds", "said"), [(0.1, "in 99 rounds"), (2, "in 19 rounds"), (9, "Not run.")]
)
def test_scrambles_are_enough_or_none(page, monkeypatch, seconds, said):
    clock = Mock(process_time=Mock(side_effect=[0, seconds]))
    monkeypatch.setattr("skqspr.report._trial.time", clock)
    X = SOLVENTS.data[["M"]].to_numpy()
    assert said in page(Ridge().fit(X, Y), X, Y, cv=2, n_scrambles=None).text


def test_a_classifier(page):
    rng = np.random.default_rng(0)
    X = rng.uniform(-3, 3, (300, 1))
    y = np.where(rng.normal(X[:, 0], 1.5) > 0, "<glass>", "crystal")
    model = AssessedClassifier(LogisticRegression(), random_state=0).fit(X, y)
    test = [[2.5], [-2.5], [50]], ["<glass>", "crystal", "crystal"]
    found = page(model, X, y, out_of_fold=model.out_of_fold_, test=test, n_scrambles=19)

    guessed = model.classes_[model.out_of_fold_.argmax(axis=1)]
    (a, b), (c, d) = confusion_matrix(y, guessed)
    assert f"<glass> {a} {b} crystal {c} {d}" in found.text
    area = roc_auc_score(y, model.out_of_fold_[:, 1])
    assert f"over the classes {area:.3f}" in found.text
    assert "p = 0.050" in found.text
    assert "Inside 2 100.0% 100.0% 1.00 Outside 1 0.0%" in found.text
    assert "Reliability" in page(LogisticRegression().fit(X, y), X, y).text
