import pickle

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
    parse_formula,
)
from skqspr.chem import SYMBOLS, element_properties, role_basis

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


@pytest.mark.parametrize(
    "spellings",
    [
        ["SiC", "Si50C50", "Si0.5C0.5"],
        ["As2Se3", "As40Se60", "As0.4Se0.6"],
        ["P2O5", "P4O10"],
        ["CCl4", "C20Cl80", "C0.2Cl0.8"],
    ],
)
def test_shares_are_a_composition(spellings):
    rows = CompositionTransformer().transform(spellings)
    assert_allclose(rows, rows[[0] * len(rows)], rtol=1e-9, atol=1e-9)


def test_molecules_keep_their_size():
    molecules = ["NO2", "N2O4", "Si2Cl6", "B2H6", "C32H68"]
    sizes = np.exp(frame(CompositionTransformer(), molecules)["log_atoms"])
    assert_allclose(sizes, [3, 6, 8, 8, 100])


HOSTS = "W Fe80B20 NaCl SiO2 H2O CCl4 CuSO4·5H2O NH4NO3 LiH Ar KClO4 Zn(C18H35O2)2"


@pytest.mark.parametrize("host", HOSTS.split())
def test_a_trace_of_any_element_changes_a_trace(host):
    describe = CompositionTransformer().transform
    counts = parse_formula(host)
    trace = 1e-6 * sum(counts.values())
    doped = describe([counts | {s: counts.get(s, 0) + trace} for s in SYMBOLS[:103]])
    ranges = np.ptp(
        describe([*HOSTS.split(), *SYMBOLS[:103], "KMnO4", "KEuO2"]), axis=0
    )
    assert (np.abs(doped - describe([host])) <= 0.005 * ranges).all()


@pytest.mark.parametrize(
    "ends", [("Fe", "O2"), ("Na2S", "Na2SO4"), ("CaH2", "CaO"), ("KCl", "KClO4")]
)
def test_no_column_jumps_along_a_line_of_compositions(ends):
    one, other = map(parse_formula, ends)

    def largest_steps(n):
        line = [
            {s: (1 - x) * one.get(s, 0) + x * other.get(s, 0) for s in one | other}
            for x in np.linspace(0, 0.99, n)
        ]
        return np.abs(np.diff(CompositionTransformer().transform(line), axis=0)).max(0)

    # A jump stays the same size however fine the steps are.
    assert (largest_steps(16_000) <= 0.8 * largest_steps(2000) + 1e-9).all()


def test_traces_are_weighed_by_presence():
    row = frame(CompositionTransformer(), ["Fe98.5Ni1Cu0.5"]).iloc[0]
    # Iron alone for a half, with nickel for a quarter, and all three for a quarter.
    assert row["n_elements"] == pytest.approx(1 / 2 + 2 / 4 + 3 / 4)
    assert row["mean_group"] == pytest.approx(0.985 * 8 + 0.01 * 10 + 0.005 * 11)


def test_element_table_has_no_invented_values():
    table = element_properties()
    assert not table["electron_affinity"][
        ["Mg", "Zn", "Cd", "Hg", "Mn", "Rn", "N"]
    ].any()
    assert table["electron_affinity"]["Pr":"Tb"].max() < 0.25
    assert table["melting_point"]["P"] == pytest.approx(317.3)
    assert not table["atomization"][["He", "Xe"]].any()


def test_an_unfitted_pickle_carries_its_table(monkeypatch):
    expected = CompositionTransformer().transform(["MgO"])
    stored = pickle.dumps(CompositionTransformer())
    revised = role_basis() | {"table": 2 * role_basis()["table"]}
    monkeypatch.setattr("skqspr.chem.role_basis", lambda: revised)
    assert not np.allclose(CompositionTransformer().transform(["MgO"]), expected)
    assert_array_equal(pickle.loads(stored).fit_transform(["MgO"]), expected)
