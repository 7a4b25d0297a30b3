from math import log10

import numpy as np
import pandas as pd
import pytest

from skqspr.datasets import ORGANIC_ENDPOINTS, _organic, load_organic
from skqspr.datasets._organic_sources import READERS, Reader


@pytest.fixture(scope="module")
def boiling(tmp_path_factory):
    return load_organic("boiling_point", data_home=tmp_path_factory.mktemp("empty"))


@pytest.mark.parametrize(
    ("endpoint", "benzene"),
    [
        ("density", 0.8765),
        ("refractive_index", 1.501),
        ("dielectric_constant", 2.28),
        ("dipole_moment", 0),
        ("surface_tension", 28.2),
        ("viscosity", log10(0.604)),
    ],
)
def test_offline_endpoints_have_their_units_and_a_fifth_to_test(endpoint, benzene):
    table = load_organic(endpoint)
    row = table.frame.query("cas == '71-43-2'")
    assert row[endpoint].item() == pytest.approx(benzene, rel=0.02)
    assert 0.14 < table.test.mean() < 0.24
    assert set(table.groups[table.test]).isdisjoint(table.groups[~table.test])
    assert f"`{endpoint}`" in table.DESCR


def test_boiling_points_load_offline_without_faulty_rows(boiling):
    values = boiling.frame.set_index("name")["boiling_point"]
    assert len(values) > 4400
    assert values["Benzene"] == pytest.approx(80.1, abs=0.1)
    assert {"Tetramethylsilane", "Nitromethane", "Methane"} <= set(values.index)
    faulty = {"Triethylsilane", "Dimethyl zinc", "Spironolactone", "Thionazin"}
    assert faulty.isdisjoint(values.index)
    assert not boiling.test.any()


def test_stereoisomers_are_one_group_and_groups_are_adjacent(boiling):
    group = dict(zip(boiling.frame.name, boiling.groups, strict=True))
    assert group["cis-2-Butene"] == group["trans-2-Butene"] != group["1-Butene"]
    assert (np.diff(boiling.groups) >= 0).all()


def test_sources_are_merged_by_the_stated_rules(monkeypatch):
    first = [("CCO", -114, "ethanol"), ("CCC", -188, None), ("C[C@H](N)CC", 5, None)]
    second = [("OCC", -112), ("CCC", 20), ("CCCC", 900), ("C1CC", 1), ("CCO", 78)]
    tested = [("CC(N)CC", 1000), ("CC(=O)[O-].[Na+]", 324)]
    tables = {
        "A": pd.DataFrame(first, columns=["smiles", "value", "name"]),
        "B": pd.DataFrame(second, columns=["smiles", "value"]),
        "C": pd.DataFrame(tested, columns=["smiles", "value"]).assign(test=True),
    }
    readers = [Reader(source, table.copy) for source, table in tables.items()]
    monkeypatch.setitem(READERS, "melting_point", readers)
    frame = load_organic("melting_point").frame.sort_values("smiles")
    assert frame[["smiles", "melting_point", "source", "test"]].values.tolist() == [
        ["CC(=O)[O-].[Na+]", 324, "C", False],
        ["CC(N)CC", 1000, "C", True],
        ["CCO", -113, "A; B", False],
    ]
    assert frame["name"].fillna("").tolist() == ["", "", "ethanol"]


def test_every_endpoint_has_limits():
    assert tuple(_organic._LIMITS) == ORGANIC_ENDPOINTS


@pytest.mark.parametrize(
    ("endpoint", "shift"),
    [
        ("boiling_point", 0),
        ("solubility", 0),
        ("log_koc", 0),
        ("vapour_pressure", log10(133.322)),
        ("henry_constant", log10(101325)),
        ("flash_point", 0),
        ("density", 0),
    ],
)
def test_the_test_rows_are_the_published_ones(shared, endpoint, shift):
    expected = pd.read_csv(shared / "sources/organic/test_rows.csv", index_col="key")
    expected = expected.loc[expected["endpoint"] == endpoint, "value"] + shift
    table = load_organic(endpoint, data_home=shared / "sources")
    found = table.frame[table.test].set_index("key")[endpoint]
    assert found.to_dict() == pytest.approx(expected.to_dict(), abs=1e-4)
    assert not table.frame["key"][~table.test].isin(expected.index).any()
