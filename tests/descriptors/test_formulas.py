import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from joblib import parallel_config
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import make_pipeline

from skqspr import (
    CompositionTransformer,
    ElectronConfigTransformer,
    ElementCountTransformer,
    RowError,
)
from skqspr.chem import SYMBOLS

KINDS = ElectronConfigTransformer, ElementCountTransformer, CompositionTransformer
every_kind = pytest.mark.parametrize("kind", KINDS)


def frame(transformer, formulas):
    return transformer.set_output(transform="pandas").transform(formulas)


def test_the_papers_oxygen():
    row = frame(ElectronConfigTransformer(), ["O12"]).iloc[0]
    plus, minus = ["1s+", "2s+", "2pz+", "2px+", "2py+"], ["1s-", "2s-", "2pz-"]
    assert row[row != 0].to_dict() == dict.fromkeys(plus, 12) | dict.fromkeys(
        minus, -12
    )
    assert list(row.index[[0, 4, 7, -1]]) == ["1s+", "2pz+", "2pz-", "7py-"]


def test_each_atom_has_its_electrons():
    vectors = ElectronConfigTransformer().transform(SYMBOLS)
    assert_array_equal(np.abs(vectors).sum(axis=1), np.arange(1, 119))


@pytest.mark.parametrize(
    ("symbol", "electrons"),
    [  # NIST's ground states.
        ("Cr", {"3d": 5, "4s": 1}),
        ("Cu", {"3d": 10, "4s": 1}),
        ("Pd", {"4d": 10, "5s": 0}),
        ("Gd", {"4f": 7, "5d": 1}),
        ("Pt", {"5d": 9, "6s": 1}),
        ("Th", {"5f": 0, "6d": 2}),
        ("Lr", {"6d": 0, "7p": 1}),
    ],
)
def test_real_ground_states(symbol, electrons):
    row = frame(ElectronConfigTransformer(), [symbol]).iloc[0].abs()
    assert {s: row[row.index.str.startswith(s)].sum() for s in electrons} == electrons


def test_normalize_divides_by_the_atoms():
    for kind in KINDS[:2]:
        assert_allclose(
            kind(normalize=True).transform(["Al2(MoO4)3"]) * 17,
            kind().transform(["Al2(MoO4)3"]),
        )


@every_kind
def test_every_container_gives_the_same(kind):
    texts = ["NaCl", "H2O"]
    expected = kind().transform(texts)
    mappings = [{"Cl": 1, "Na": 1}, {"H": 2, "O": 1}]
    column = [[text] for text in texts]
    for X in np.array(texts), pd.Series(texts), column, pd.DataFrame(texts), mappings:
        assert_array_equal(kind().fit_transform(X), expected)
    assert expected.dtype == np.float64
    assert kind().transform([]).shape == (0, expected.shape[1])


@every_kind
def test_bad_rows_are_named_or_left_nan(kind):
    X = pd.Series(["NaCl", "nacl", None, *["?"] * 6], index=list("abcdefghi"))
    with pytest.raises(
        RowError, match=r"(?s)8 of 9.*row 1 \(label 'b'\).*nacl.*3 more"
    ):
        kind().transform(X)
    with pytest.warns(UserWarning, match="8 of 9") as caught:
        table = frame(kind(on_error="nan"), X)
    assert len(caught) == 1
    assert table.isna().all(axis=1).to_dict() == {k: k != "a" for k in X.index}


@every_kind
def test_wrong_shapes_are_explained(kind):
    with pytest.raises(ValueError, match="Pass a list"):
        kind().transform("NaCl")
    with pytest.raises(ValueError, match="one column"):
        kind().transform([["NaCl", "KCl"]])


@every_kind
def test_inside_composites(kind):
    table = pd.DataFrame({"formula": ["NaCl", "KBr"], "d": [2.2, 2.7]})
    for columns in "formula", ["formula"]:
        both = ColumnTransformer([("f", kind(), columns)], remainder="passthrough")
        values = make_pipeline(both).fit(table).transform(table)
        assert_array_equal(values[:, :-1], kind().transform(table["formula"]))


def test_both_dask_workers_describe(cluster):
    from distributed import get_task_stream

    texts = [f"Fe{i}O{i % 7 + 1}" for i in range(1, 40_000)]
    with parallel_config(backend="dask"), get_task_stream(cluster) as tasks:
        spread = CompositionTransformer().transform(texts)
    assert len({task["worker"] for task in tasks.data}) == 2
    assert_array_equal(spread, CompositionTransformer().transform(texts))


def test_roles_by_hand():
    row = frame(CompositionTransformer(), ["KMnO4"]).iloc[0]
    shares, pauling = np.array([1, 1, 4]) / 6, np.array([0.82, 1.55, 3.44])
    mean = shares @ pauling
    expected = {
        "mean": mean,
        "deviation": np.sqrt(shares @ (pauling - mean) ** 2),
        "min": 0.82,
        "most_negative": 3.44,
        "between": 1.55,
        "cation": (0.82 + 1.55) / 2,
        "anion": 3.44,
        "centre": 0,
    }
    assert {k: row[f"{k}_electronegativity"] for k in expected} == pytest.approx(
        expected
    )


def test_charges_and_water():
    charges = {"Fe2O3": 3, "ZnS": 2, "KClO4": 1, "Na2SO3": 1, "LiH": 1, "SF6": 6}
    charges |= {"Pb(C2H3O2)2": 2, "KCN": 1, "Al2(SO4)3·18H2O": 3}
    table = frame(CompositionTransformer(), list(charges))
    assert_allclose(table["cation_charge"], list(charges.values()))
    assert table["share_water"].iloc[-1] == pytest.approx(54 / 71)


def test_an_element_without_data_is_refused_by_name():
    with pytest.raises(RowError, match=r"row 1.*no property data for Og"):
        CompositionTransformer().transform(["NaCl", "OgF4"])


@given(
    st.dictionaries(st.sampled_from(SYMBOLS[:103]), st.floats(1e-30, 1e28), min_size=1)
)
def test_roles_are_always_finite(counts):
    assert np.isfinite(CompositionTransformer().transform([counts]).astype("f4")).all()


@given(
    st.dictionaries(
        st.sampled_from(["H", "C", "N", "O", "F", "S", "Cl", "B", "K"]),
        st.integers(1, 12),
    ),
    st.sampled_from([0.01, 1 / 3, 7, 100]),
)
def test_scale_does_not_matter_with_a_metal(counts, scale):
    counts = {"Fe": 2} | counts
    one, other = CompositionTransformer().transform(
        [counts, {symbol: n * scale for symbol, n in counts.items()}]
    )
    assert_allclose(one, other, rtol=1e-9, atol=1e-9)
