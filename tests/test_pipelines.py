import numpy as np
import pandas as pd
import polars
import pytest
from distributed import get_task_stream
from joblib import parallel_config
from numpy.testing import assert_array_equal
from sklearn.compose import TransformedTargetRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import skqspr
from skqspr import (
    BestSubsetRegressor,
    ConsensusRegressor,
    ElementCountTransformer,
    MMCITransformer,
    make_electron_config_model,
    make_equation_model,
    make_formula_model,
    make_smiles_model,
)
from skqspr.datasets import load_inorganic, load_organic, load_solvents
from skqspr.pipelines import with_measured_columns


def test_the_papers_model_scores_as_in_the_paper():
    X, y = load_inorganic("boiling_point", return_X_y=True)
    model = make_electron_config_model("boiling_point", 0).fit(X[:400], y[:400])
    assert model.score(X[400:], y[400:]) > 0.7  # Table 1 has 0.8 ± 0.1.


@pytest.mark.parametrize(
    ("make", "load"),
    [(make_formula_model, load_inorganic), (make_smiles_model, load_organic)],
)
def test_default_models_learn_boiling_points(make, load):
    X, y = load("boiling_point", return_X_y=True)
    model = make(0).set_output(transform="pandas").fit(X[:300], y[:300])
    assert model.score(X[300:530], y[300:530]) > 0.7


def test_scores_do_not_depend_on_where_they_are_computed(cluster):
    X, y = load_inorganic("boiling_point", return_X_y=True)
    model = make_electron_config_model("boiling_point", 0)
    grid = {"descriptors__normalize": [False, True], "regressor__max_epochs": [4]}
    scores = []
    for backend, n_jobs in ("loky", 1), ("loky", 2), ("dask", -1):
        with parallel_config(backend=backend):
            search = GridSearchCV(model, grid, cv=2, n_jobs=n_jobs, refit=False)
            scores.append(search.fit(X, y).cv_results_["mean_test_score"])
    assert_array_equal(scores[1:], [scores[0]] * 2)


@pytest.mark.parametrize(
    ("kind", "rows", "descriptors"),
    [
        ("formula", [f"Fe{n}O{n + 1}" for n in range(1, 300)], ["FormulaEncoder"]),
        (
            "smiles",
            ["C" * (n % 9 + 1) + "ON"[n % 2] for n in range(299)],
            ["MoleculeEncoder", "MorganTransformer"],
        ),
    ],
)
def test_encoders_and_shipped_models_work_under_dask(cluster, kind, rows, descriptors):
    def answers():
        described = [getattr(skqspr, name)().transform(rows) for name in descriptors]
        table = skqspr.pretrained.predict_properties(pd.DataFrame({kind: rows}))
        assessed = skqspr.load_pretrained("density", kind).assess(rows)
        return np.hstack(described), assessed.join(table)

    local = answers()
    with parallel_config(backend="dask"), get_task_stream(cluster) as stream:
        spread = answers()
    assert stream.data
    np.testing.assert_allclose(spread[0], local[0], atol=1e-4)
    pd.testing.assert_frame_equal(spread[1], local[1], rtol=1e-4, atol=1e-3)


def test_an_equation_keeps_names_and_refuses_gaps():
    table = load_solvents("FP").frame.rename(columns={"smiles": "structure"})
    model = make_equation_model(1, "structure", ["Tb"]).fit(table, table["FP"])
    assert model[-1].get_feature_names_out().tolist() == ["Tb"]
    assert model[-1].r2_ == pytest.approx(
        np.corrcoef(table["Tb"], table["FP"])[0, 1] ** 2
    )
    table.loc[3, "Tb"] = None
    with pytest.raises(ValueError, match=r"row 3.*'Tb' has no value"):
        model.fit(table, table["FP"])


def test_a_measured_column_may_share_a_descriptors_name():
    table = load_solvents("FP").frame.rename(columns={"Tb": "Delta"})
    model = make_equation_model(1, columns=["Delta"]).fit(table, table["FP"])
    assert "measured__Delta" in model[-1].equation()


@pytest.mark.parametrize("frame", [pd.DataFrame, polars.DataFrame])
@pytest.mark.parametrize("learner", [Ridge(1e-6), ConsensusRegressor(0)])
def test_conditions_and_two_structures_all_count(frame, learner):
    rng = np.random.default_rng(0)
    a, b, is_cast, T = rng.integers([1, 1, 0, 0], [6, 6, 2, 6], (260, 4)).T
    y = a - b + 4 * is_cast + np.where(T > 0, T, 9)
    X = frame(
        {
            "a": [f"Fe{n}O" for n in a],
            "b": [f"Fe{n}O" for n in b],
            "way": np.where(is_cast, "cast", "rolled").tolist(),
            "T": np.where(T > 0, T, np.nan),
        }
    )
    model = make_pipeline(ElementCountTransformer(), learner)
    model = with_measured_columns(model, ["a", "b"], ["T"], ["way"], allow_gaps=True)
    assert model.fit(X[:200], y[:200]).score(X[200:], y[200:]) > 0.95


def test_measured_columns_leave_the_given_model_alone_and_keep_their_names():
    table = pd.DataFrame({"smiles": ["C" * n for n in range(2, 22)], "T": range(20)})
    y = 5.0 * table["T"] % 7
    base = make_pipeline(MMCITransformer(), BestSubsetRegressor(1))
    model = with_measured_columns(base, "smiles", ["T"], allow_gaps=True)
    assert model.fit(table.assign(T=y), y)[-1].equation().endswith(" T")
    assert not hasattr(base[-1], "coef_")
    assert isinstance(base[0].transform(["CC"]), np.ndarray)


def test_a_wrapped_consensus_learns_of_the_second_column_of_structures():
    base = make_formula_model()
    blocks = list(base[-1].blocks)
    base.set_params(regressor=TransformedTargetRegressor(base[-1]))
    pair = with_measured_columns(base, ["film", "substrate"], [])
    assert pair[-1].regressor.blocks == blocks * 2
