import warnings
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import spearmanr
from sklearn.compose import TransformedTargetRegressor
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import ExtraTreesRegressor, VotingRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, KFold, ShuffleSplit, cross_val_predict
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from skqspr import (
    AssessedRegressor,
    CompositionTransformer,
    ElementCountTransformer,
    MMCITransformer,
    RowError,
    WildValueWarning,
)
from skqspr._rows import each_chunk
from skqspr.chem import _structures
from skqspr.datasets import load_inorganic, load_solvents
from skqspr.pipelines import with_measured_columns
from skqspr.validation import compound_groups


@parametrize_with_checks([AssessedRegressor(Ridge(), 0.5, 2, error_model=Ridge())])
def test_sklearn_checks(estimator, check):
    check(estimator)


def noisy_line(n, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.random((n, 2))
    return X, 5 * X[:, 1] + rng.normal(size=n) * (0.1 + X[:, 0])


@pytest.mark.parametrize("level", [0.5, 0.9])
def test_intervals_cover_and_follow_the_noise(level):
    model = AssessedRegressor(LinearRegression(), level, random_state=0)
    X, y = noisy_line(3000, seed=1)
    low, high = model.fit(*noisy_line(800)).predict_interval(X).T
    assert np.mean((low <= y) & (y <= high)) == pytest.approx(level, abs=0.04)
    assert spearmanr(high - low, X[:, 0]).statistic > 0.8


def test_the_quantile_is_the_conformal_one():
    X, y = noisy_line(39)
    model = AssessedRegressor(
        Ridge(),
        cv=KFold(39),
        error_model=DummyRegressor(strategy="constant", constant=1),
    )
    model.fit(X, y)
    errors = np.abs(cross_val_predict(Ridge(), X, y, cv=39) - y)
    assert_allclose(np.abs(model.out_of_fold_ - y), errors)
    # 90% of 39 + 1 rows is the 36th: three rows lie beyond it.
    assert (errors / model.error_sizes_ > model.quantile_ * (1 + 1e-9)).sum() == 3


def test_too_few_rows_for_the_level():
    with pytest.raises(ValueError, match=r"level=0.95: it needs at least 19"):
        AssessedRegressor(Ridge(), 0.95).fit(*noisy_line(18))
    assert AssessedRegressor(Ridge(), 0.95).fit(*noisy_line(19)).quantile_ > 0


def test_folds_must_cover_the_rows():
    with pytest.raises(ValueError, match="exactly once"):
        AssessedRegressor(Ridge(), cv=ShuffleSplit()).fit(*noisy_line(30))


def test_hydrates_do_not_vouch_for_each_other():
    salts = [f"Fe{i}Cl{j}O" for i in range(1, 9) for j in range(1, 9)]
    X = salts + [f"{salt}·0.01H2O" for salt in salts]
    y = np.tile(np.random.default_rng(0).normal(size=64), 2)
    copier = make_pipeline(ElementCountTransformer(), KNeighborsRegressor(1))
    model = AssessedRegressor(copier, random_state=0)
    assert (model.fit(X, y).out_of_fold_ != y).all()
    assert (model.fit(X, y, groups=range(128)).out_of_fold_ == y).mean() > 0.6


def test_compound_groups():
    formulas = ["NO2", "N2O4", "O2N", "H2O", "H4O2", "CaSO4·½H2O", "CaSO4", "H2O2"]
    assert compound_groups(formulas, "formula").tolist() == [0, 0, 0, 1, 1, 2, 2, 3]
    assert compound_groups(["CCO", "COC", "OCC"], "smiles").tolist() == [0, 1, 0]
    with pytest.raises(RowError, match="row 1 \\(label 'b'\\)"):
        compound_groups(pd.Series({"a": "CO", "b": "C("}), "smiles")


@pytest.fixture(scope="module")
def melting():
    X, y = load_inorganic("melting_point", return_X_y=True)
    X, y = X[:1000], y[:1000]
    trees = ExtraTreesRegressor(15, max_features=0.1, random_state=0)
    model = make_pipeline(CompositionTransformer(), trees)
    return AssessedRegressor(model, random_state=0).fit(X, y)


def test_domain_on_real_rows(melting):
    X, y = load_inorganic("melting_point", return_X_y=True)
    table = melting.assess(X[1000:])
    errors = (table["prediction"] - y[1000:]).abs()
    assert table["in_domain"].mean() > 0.85
    assert errors[~table["in_domain"]].mean() > errors[table["in_domain"]].mean()
    assert 0.86 < y[1000:].between(table["lower"], table["upper"]).mean() < 0.96


def test_every_row_gets_an_answer_or_a_reason(melting, monkeypatch):
    monkeypatch.setattr(each_chunk, "__defaults__", (3,))
    reasons = {
        "KBr": "^$",
        "HeF2": "He is unseen",
        "C6H12O6": "organic",
        "OgF2": "no property data for Og",
        "kbr": "did you mean KBr",
        None: "missing",
        "Kr99W": "far from the training set",
    }
    X = pd.Series(list(reasons), index=list("zyxwvuu"))
    table = melting.assess(X)
    assert list(table) == ["prediction", "lower", "upper", "in_domain", "reason"]
    assert table.index.equals(X.index)
    assert table["in_domain"].tolist() == [True] + [False] * 6
    assert table["prediction"].isna().tolist() == [False] * 3 + [True] * 3 + [False]
    for reason, pattern in zip(table["reason"], reasons.values(), strict=True):
        assert pd.Series([reason]).str.contains(pattern).item()
    for method in melting.predict, melting.predict_interval:
        with pytest.raises(RowError, match=r"(?s)3 of 7.*row 4 \(label 'v'\)"):
            method(X)
    assert melting.assess(["?"])["in_domain"].tolist() == [False]
    assert melting.assess([]).empty
    with pytest.raises(ValueError, match="Pass a list"):
        melting.assess("KBr")


def test_smiles_with_measured_columns():
    table = load_solvents("FP").frame
    inner = make_pipeline(MMCITransformer(), StandardScaler(), Ridge())
    pipeline = with_measured_columns(inner, "smiles", ["Tb"])
    model = AssessedRegressor(pipeline, random_state=0).fit(table, table["FP"])
    assert_allclose(
        model.predict(table), pipeline.fit(table, table["FP"]).predict(table)
    )
    new = pd.DataFrame({"smiles": ["C[SiH3]", "CCO", "C("], "Tb": [216, None, 300]})
    reasons = model.assess(new)["reason"]
    assert reasons.str.extract("(Si is unseen|'Tb'|Cannot read)")[0].tolist() == [
        "Si is unseen",
        "'Tb'",
        "Cannot read",
    ]


def test_looks_inside_a_search():
    X = [f"Na{i}Cl{j}" for i in range(1, 7) for j in range(1, 7)]
    search = GridSearchCV(
        make_pipeline(ElementCountTransformer(), Ridge()), {"ridge__alpha": [1, 2]}
    )
    model = AssessedRegressor(search, random_state=0).fit(X, np.arange(36))
    table = model.assess(["Na2Cl3", "KCl", "Na90Cl"])
    assert table["in_domain"].tolist() == [True, False, False]
    assert_array_equal(table["prediction"], model.predict(["Na2Cl3", "KCl", "Na90Cl"]))


def test_a_missing_number_keeps_its_row():
    model = AssessedRegressor(Ridge(), random_state=0).fit(*noisy_line(50))
    table = model.assess([[0.5, np.nan], [0.5, 0.5], [0.5, 30]])
    assert table["reason"].str[:7].tolist() == ["A value", "", "column "]


def test_gaps_before_an_earlier_step_keep_their_rows():
    X, y = noisy_line(50)
    pipeline = make_pipeline(PolynomialFeatures(), Ridge())
    model = AssessedRegressor(pipeline, random_state=0).fit(pd.DataFrame(X), y)
    new = pd.DataFrame([[0.5, None], [0.5, 0.5], [np.inf, 0.5]], dtype="Float64")
    assert model.assess(new)["prediction"].notna().tolist() == [False, True, False]


def test_a_column_that_was_constant_counts():
    X, y = noisy_line(50)
    model = AssessedRegressor(Ridge(), random_state=0).fit(X * [0, 1], y)
    assert model.assess([[0, 0.5], [3, 0.5]])["in_domain"].tolist() == [True, False]


def test_a_plain_splitter_does_not_train_on_copies():
    X, y = (np.concatenate([v, v]) for v in noisy_line(30))
    model = AssessedRegressor(KNeighborsRegressor(1), cv=KFold(5)).fit(X, y)
    assert (model.out_of_fold_ != y).all()
    with pytest.raises(ValueError, match="has a copy"):
        model.set_params(cv=KFold(2)).fit(X, y)


def test_a_last_step_that_reads_formulas_is_judged_on_elements():
    X = [f"Na{i}Cl{j}" for i in range(1, 7) for j in range(1, 7)]
    voters = [
        (name, make_pipeline(ElementCountTransformer(), Ridge())) for name in "ab"
    ]
    model = AssessedRegressor(VotingRegressor(voters), random_state=0).fit(X, range(36))
    assert model.assess(["Na2Cl3", "KCl"])["in_domain"].tolist() == [True, False]


@pytest.mark.parametrize(
    ("func", "inverse"),
    [(np.log, np.exp), (np.sqrt, np.square), (np.reciprocal, np.reciprocal)],
)
def test_intervals_are_made_on_the_models_own_scale(func, inverse):
    X, noisy = noisy_line(2300)
    y = inverse(np.abs(noisy) + 0.01)
    scaled = TransformedTargetRegressor(Ridge(), func=func, inverse_func=inverse)
    model = AssessedRegressor(make_pipeline(StandardScaler(), scaled), random_state=0)
    with warnings.catch_warnings(action="ignore"):
        table = model.fit(X[:300], y[:300]).assess(X[300:])
    low, value, high = table[["lower", "prediction", "upper"]].to_numpy().T
    assert (low >= 0).all()
    assert ((low < value) & (value < high)).all()
    assert np.mean((low <= y[300:]) & (y[300:] <= high)) == pytest.approx(0.9, abs=0.04)
    roomy = func(value) > 3
    assert_allclose(func(low[roomy]) + func(high[roomy]), 2 * func(value[roomy]))


def test_bounds_hold_values_and_intervals():
    X, y = noisy_line(100)
    model = AssessedRegressor(Ridge(0), bounds=(0, None), random_state=0)
    with pytest.raises(RowError, match=r"row \d+: The target -.* is outside bounds"):
        model.fit(X, y)
    model.fit(X, y.clip(0))
    assert model.predict([[0.5, -1]]) == 0
    assert model.predict_interval(X).min() == 0
    assert model.out_of_fold_.min() >= 0


def test_a_wild_value_is_named_and_widens_no_interval():
    X, y = noisy_line(80)
    model = AssessedRegressor(DummyRegressor(strategy="median"), random_state=0)
    usual = np.ptp(model.fit(X, y).predict_interval(X), axis=1).mean()
    y[7] = 1e9
    with pytest.warns(WildValueWarning, match=r"row 7: The target 1e\+09"):
        model.fit(X, y)
    assert np.ptp(model.predict_interval(X), axis=1).mean() < 1.3 * usual


def test_a_classifier_is_refused():
    with pytest.raises(TypeError, match="AssessedClassifier"):
        AssessedRegressor(make_pipeline(LogisticRegression())).fit(*noisy_line(30))


def test_calibrating_a_fitted_model_gives_what_fit_gives():
    X, y = noisy_line(60)
    whole = AssessedRegressor(Ridge(), random_state=0).fit(X, y)
    later = AssessedRegressor(whole.estimator_, random_state=0)
    later.calibrate(X, y, whole.out_of_fold_)
    assert_array_equal(later.predict_interval(X), whole.predict_interval(X))
    assert later.checksum_ == whole.checksum_ != whole.fit(X, y + 1).checksum_


def test_a_row_is_read_and_described_once(melting, monkeypatch):
    monkeypatch.setattr(_structures, "count_atoms", Mock(wraps=_structures.count_atoms))
    spy = Mock(wraps=melting.estimator_[0].transform)
    monkeypatch.setattr(melting.estimator_[0], "transform", spy, raising=False)
    melting.assess(["KBr", "kbr", "NaCl"])
    assert (_structures.count_atoms.call_count, spy.call_count) == (1, 1)


def test_other_processes_fit_the_same_model(monkeypatch):
    monkeypatch.setattr("skqspr.validation._folds._CELLS_WORTH_PROCESSES", 0)
    formulas = [f"Fe{n}O{n % 7 + 1}" for n in range(1, 40)]
    y = np.sqrt(np.arange(39))
    pipeline = make_pipeline(ElementCountTransformer(), Ridge())
    for estimator, X in (pipeline, formulas), (Ridge(), y[:, None] ** 2):
        here, there = (
            AssessedRegressor(estimator, random_state=0, n_jobs=n).fit(X, y).assess(X)
            for n in (1, 2)
        )
        pd.testing.assert_frame_equal(here, there)
