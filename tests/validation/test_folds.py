import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import config_context
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import VotingRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from skqspr import AssessedRegressor, ElementCountTransformer, MMCITransformer
from skqspr.chem import molecule_counts
from skqspr.descriptors import Descriptor
from skqspr.validation import compound_groups, y_scrambling
from skqspr.validation._calibration import conformal_quantile

PAIRS = [(metal, n) for metal in ("Fe", "Ni", "Zr") for n in range(11, 89, 4)]
ALLOYS = [
    text
    for metal, n in PAIRS
    for text in (f"{metal}{n}B{100 - n}", f"B{1 - n / 100:.2f}{metal}{n / 100}")
]
NOISE = np.random.default_rng(0).normal(size=len(PAIRS)).repeat(2)


def assessed(model, **params):
    return AssessedRegressor(model, random_state=0, error_model=Ridge(), **params)


class Shares(Descriptor):
    """A user's descriptor that does not say what it reads."""

    def __init__(self, on_error="raise", n_jobs=None):
        self.on_error, self.n_jobs = on_error, n_jobs

    def _names(self):
        return ElementCountTransformer().get_feature_names_out()

    def _describe(self, rows):
        return ElementCountTransformer(normalize=True).transform(rows), {}


class DeclaredShares(Shares):
    structure_kind = "formula"


@pytest.mark.parametrize(
    "descriptor", [ElementCountTransformer(True), Shares(), DeclaredShares()]
)
def test_an_alloy_written_two_ways_is_one_compound(descriptor):
    model = assessed(make_pipeline(descriptor, KNeighborsRegressor(1)))
    model.fit(ALLOYS, NOISE)
    assert model.groups_.tolist() == np.arange(len(PAIRS)).repeat(2).tolist()
    assert r2_score(NOISE, model.out_of_fold_) < 0.1
    assert "Na is unseen" in model.assess(["Fe50B50Na0.1"])["reason"][0]


@given(
    st.dictionaries(
        st.sampled_from(["Fe", "Cl", "O", "Hg"]), st.integers(1, 99), min_size=1
    ),
    st.sampled_from([0.01, 0.1, 1 / 3, 7]),
    st.integers(0, 9),
)
def test_scale_and_water_make_no_new_compound(counts, scale, water):
    other = {symbol: n * scale for symbol, n in counts.items()}
    other |= {"H": 2 * water, "O": other.get("O", 0) + water}
    assert compound_groups([counts, other, "NaF"], "formula").tolist() == [0, 0, 1]


@pytest.mark.parametrize("wrap", [lambda m: m, TransformedTargetRegressor])
def test_compounds_that_the_model_cannot_tell_apart_are_one_group(wrap):
    class Atoms(Shares):
        def _describe(self, rows):
            return super()._describe(list(map(molecule_counts, rows)))

    isomers = ["C" * n + end for n in range(1, 13) for end in ("CO", "OC")]
    model = assessed(wrap(make_pipeline(Atoms(), Ridge())))
    isomers[0] = "C(C)O"
    assert model.fit(isomers, range(24)).groups_.tolist() == sorted([*range(12)] * 2)


def test_every_structure_column_is_grouped_and_judged():
    X = pd.DataFrame({"solute": ALLOYS, "solvent": ["CCO"] * 2 + ["CCC"] * 118})
    X.loc[1::4, "solvent"] = "CCN"
    columns = [
        ("a", ElementCountTransformer(), "solute"),
        ("b", MMCITransformer(), ["solvent"]),
    ]
    model = assessed(make_pipeline(ColumnTransformer(columns), Ridge())).fit(X, NOISE)
    assert model.groups_[:6].tolist() == [0, 1, 2, 2, 3, 4]
    new = pd.DataFrame({"solvent": ["CCS", "C("], "solute": "Fe51B49"})
    unseen, unreadable = model.assess(new)["reason"]
    assert "in column 'solvent', S is unseen" in unseen
    assert unreadable.startswith("Cannot read 'C('")


def test_a_splitter_gets_the_rows_themselves():
    class ByFirstLetter:
        def split(self, X, y=None, groups=None):
            is_iron = np.array(["Fe" in text for text in X])
            return [(is_iron, ~is_iron), (~is_iron, is_iron)]

    model = make_pipeline(ElementCountTransformer(), Ridge())
    folds = assessed(model, cv=ByFirstLetter()).fit(ALLOYS, NOISE).folds_
    assert folds.tolist() == ["Fe" in text for text in ALLOYS]


class Spy(RegressorMixin, BaseEstimator):
    """Fails unless it gets the group and the weight that its rows spell out."""

    def __init__(self, idle=0):
        self.idle = idle

    def fit(self, X, y, groups=None, sample_weight=None):
        assert (groups == X[:, 0]).all()
        assert (sample_weight == X[:, 1]).all()
        self.mean_ = np.mean(y)
        return self

    def predict(self, X):
        return np.full(len(X), self.mean_)


def search(model, grid, **more):
    return GridSearchCV(model, grid, cv=GroupKFold(2), error_score="raise", **more)


@pytest.mark.parametrize(
    "model",
    [
        Spy(),
        make_pipeline(StandardScaler(with_mean=False, with_std=False), Spy()),
        search(Spy(), {"idle": [0]}),
        search(
            make_pipeline(Spy()), {"spy": [Spy()]}, scoring="neg_mean_squared_error"
        ),
        TransformedTargetRegressor(VotingRegressor([("a", Spy()), ("b", Ridge())])),
    ],
)
def test_groups_and_weights_reach_every_fit(model):
    groups, weights = np.arange(20).repeat(2), np.arange(1.0, 41)
    X = np.column_stack([groups, weights])
    fitted = assessed(model).fit(X, NOISE[:40], groups, weights)
    assert fitted.out_of_fold_.shape == (40,)


def test_default_groups_reach_a_search():
    model = search(
        make_pipeline(ElementCountTransformer(), Ridge()), {"ridge__alpha": [1]}
    )
    assert assessed(model).fit(ALLOYS, NOISE).estimator_.n_splits_ == 2


def test_weights_are_never_ignored():
    X = NOISE[:, None] * [1, 2]
    with pytest.raises(TypeError, match="KNeighborsRegressor takes no sample_weight"):
        assessed(KNeighborsRegressor()).fit(X, NOISE, sample_weight=np.ones(120))
    y, weights = np.where(NOISE > 1, 50, NOISE), NOISE <= 1
    model = assessed(DummyRegressor(), cv=KFold(3)).fit(X, y, sample_weight=weights)
    assert model.predict(X[:1]) == pytest.approx(NOISE[weights].mean())
    assert np.median(model.predict_interval(X)[:, 1]) < 2


def test_copies_do_not_shorten_the_conformal_quantile():
    scores, groups = np.arange(19.0), np.arange(19)
    assert conformal_quantile(scores, groups, 0.9) == 17  # The 18th of 19.
    copies = np.where(groups < 5, 30, 1)
    assert conformal_quantile(scores.repeat(copies), groups.repeat(copies), 0.9) == 17


def test_scrambling_keeps_copies_alike():
    class Echo(Spy):
        def fit(self, X, y):
            assert (pd.Series(y).groupby(X[:, 0]).nunique() == 1).all()
            self.mean_ = y[0]
            return self

    groups = np.arange(12).repeat(np.arange(1, 13))
    result = y_scrambling(
        Echo(), groups[:, None], groups**2, n_rounds=5, random_state=0
    )
    assert len(set(result.scrambled_q2)) == 5


def shares(rows):
    return ElementCountTransformer(normalize=True).transform(rows)


def lengths(rows):
    return np.array([[len(text)] for text in np.ravel(rows)])


@pytest.mark.parametrize(
    "steps",
    [
        [FunctionTransformer(shares)],
        [FunctionTransformer(list), ElementCountTransformer(normalize=True)],
    ],
)
def test_structures_that_no_descriptor_reads_first_are_grouped_too(steps):
    model = assessed(make_pipeline(*steps, KNeighborsRegressor(1))).fit(ALLOYS, NOISE)
    assert model.groups_.tolist() == np.arange(len(PAIRS)).repeat(2).tolist()
    assert r2_score(NOISE, model.out_of_fold_) < 0.1


def test_categories_that_read_as_formulas_are_not_compounds():
    table = pd.DataFrame({"aged": ["Y", "N"] * 15, "T": range(30)})
    columns = ColumnTransformer(
        [("aged", OneHotEncoder(), ["aged"])], remainder="passthrough"
    )
    model = assessed(make_pipeline(columns, Ridge())).fit(table, table["T"])
    assert model.groups_.max() == 29


def test_structures_that_a_second_step_reads_are_not_stored():
    both = make_union(
        ElementCountTransformer(normalize=True), FunctionTransformer(lengths)
    )
    X = pd.Series(ALLOYS * 5, dtype="category")
    model = assessed(make_pipeline(both, Ridge())).fit(X, np.tile(NOISE, 5))
    stored = pickle.dumps(model).lower()
    assert not any(text.lower().encode() in stored for text in ALLOYS)
    assert "unseen" not in model.assess(["Fe50B50"])["reason"][0]


@pytest.mark.parametrize("wrap", [pd.DataFrame, np.array])
def test_groups_may_be_a_table(wrap):
    labels = wrap([[row // 20, row % 2] for row in range(120)])
    model = assessed(Ridge()).fit(NOISE[:, None], NOISE, groups=labels)
    assert model.groups_.tolist() == [row // 20 * 2 + row % 2 for row in range(120)]


def test_a_step_that_declines_weights_does_so_in_every_fold():
    with config_context(enable_metadata_routing=True):
        scaler = StandardScaler().set_fit_request(sample_weight=False)
    X, weights = np.arange(30.0)[:, None] ** 2, np.arange(1.0, 31)
    model = assessed(make_pipeline(scaler, Ridge(100)))
    model.fit(X, X[:, 0], sample_weight=weights)
    train = model.folds_ != 0
    alone = make_pipeline(StandardScaler(), Ridge(100))
    alone.fit(X[train], X[train, 0], ridge__sample_weight=weights[train])
    assert model.out_of_fold_[~train] == pytest.approx(alone.predict(X[~train]))


def test_scrambling_trains_on_no_copies_in_a_list_of_folds():
    model = make_pipeline(
        ElementCountTransformer(normalize=True), KNeighborsRegressor(1)
    )
    folds = KFold(5, shuffle=True, random_state=0).split(ALLOYS)
    assert y_scrambling(model, ALLOYS, NOISE, cv=folds, n_rounds=1).q2 < 0.1


def test_scrambling_refuses_a_classifier():
    with pytest.raises(TypeError, match="takes a regressor"):
        y_scrambling(LogisticRegression(), NOISE[:, None], NOISE > 0)


@pytest.mark.parametrize(
    ("cell", "cause"),
    [(None, "missing"), (np.inf, "inf is not"), ("glass", "AssessedClassifier")],
)
def test_a_bad_target_is_named_by_its_row(cell, cause):
    with pytest.raises(ValueError, match=f"row 3: .*{cause}"):
        assessed(Ridge()).fit(NOISE[:, None], [*NOISE[:3], cell, *NOISE[4:]])


def test_any_iterable_of_structures_will_do():
    model = assessed(make_pipeline(ElementCountTransformer(), Ridge()))
    model.fit(dict.fromkeys(ALLOYS).keys(), NOISE)
    assert model.predict(iter(ALLOYS)).tolist() == model.predict(ALLOYS).tolist()
