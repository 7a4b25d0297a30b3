import numpy as np
import pytest

from skqspr.datasets import load_organic


@pytest.fixture(scope="module")
def boiling():
    return load_organic("boiling_point")


def test_units(boiling):
    benzene = "name == 'Benzene'"
    assert boiling.frame.query(benzene).boiling_point.item() == pytest.approx(
        80.1, 1e-3
    )
    density = load_organic("density").frame.query(benzene).density.item()
    assert density == pytest.approx(0.8765, abs=1e-3)


def test_faulty_structures_are_left_out(boiling):
    names = set(boiling.frame.name)
    assert len(names) > 4500
    assert {"Tetramethylsilane", "Nitromethane", "Bromobenzene"} <= names
    assert not {"Triethylsilane", "Dimethyl zinc"} & names


def test_stereoisomers_are_one_group_and_groups_are_adjacent(boiling):
    group = dict(zip(boiling.frame.name, boiling.groups, strict=True))
    assert group["cis-2-Butene"] == group["trans-2-Butene"] != group["1-Butene"]
    assert (np.diff(boiling.groups) >= 0).all()


def test_solubility(shared):
    X, y = load_organic("solubility", data_home=shared / "sources", return_X_y=True)
    assert len(X) == 9980
    assert y[X == "c1ccccc1"].item() == pytest.approx(-1.64, abs=0.02)
