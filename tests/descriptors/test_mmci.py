import math
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from rdkit import Chem
from rdkit.Chem.Descriptors import MolWt

from skqspr._errors import RowError
from skqspr.descriptors import MMCITransformer

REFERENCE = pd.read_csv(Path(__file__).parent / "data" / "reference_indices.csv")
MOLECULES = [
    "CC(=O)Oc1ccccc1C(=O)O",
    "CN1C=NC2=C1C(=O)N(C)C(=O)N2C",
    "C12C3C4C1C5C2C3C45",
    "FC(F)(F)C(F)(F)S(=O)(=O)[O-].[K+]",
    "CC[Pb](CC)(CC)I",
    "[2H]OC([2H])Br",
    "[H+].[Cl-].C",
    "[BH4-].[U]",
    "OCC" * 90 + "N",
]


def oracle(smiles, valence, n, p):
    """The definitions of docs/indices.md, word for word, with products as factors."""
    mol = Chem.MolFromSmiles(smiles)
    atoms = {a.GetIdx(): a for a in mol.GetAtoms() if a.GetAtomicNum() > 1}
    bonds = [(b.GetBeginAtomIdx(), b.GetEndAtomIdx()) for b in mol.GetBonds()]
    bonds = [bond for bond in bonds if set(bond) <= set(atoms)]
    distance = Chem.GetDistanceMatrix(mol)
    delta = {i: sum(i in bond for bond in bonds) for i in atoms}
    deltav = {}
    for i, atom in atoms.items():
        z, h = atom.GetAtomicNum(), atom.GetTotalNumHs(True)
        zv = Chem.GetPeriodicTable().GetNOuterElecs(z)
        k = 1 + 2 * sum(z > last for last in (10, 18, 36, 54, 86))
        q = k if valence == "ppo" else 1
        value = (q + ((h / zv) ** n if h else 0)) * (zv - h) / (k * (k - 1) + 1)
        deltav[i] = value if value > 0 else 0.01
    I = {i: (deltav[i] + 1) / max(delta[i], 1) for i in atoms}  # noqa: E741
    S = {
        i: I[i] + sum((I[i] - I[j]) / (distance[i, j] + 1) ** 2 for j in atoms)
        for i in atoms
    }
    E = {i: max(S[i] + 6.611, 0.01) for i in atoms}
    p = Decimal(p or len(atoms))
    terms = {
        "geometric": lambda a, b: (a * b).sqrt(),
        "harmonic": lambda a, b: 2 * a * b / (a + b),
        "root_square": lambda a, b: ((a**2 + b**2) / 2).sqrt(),
        "symmetric": lambda a, b: (a**2 + b**2) / (a + b),
        "unsymmetric": lambda a, b: (a - b + (a**2 - 2 * a * b + 5 * b**2).sqrt()) / 2,
        "holder": lambda a, b: (a**p + b**p) ** (1 / p) / 2,
        "lehmer": lambda a, b: (a**p + b**p) / (a ** (p - 1) + b ** (p - 1)),
        "stolarsky": lambda a, b: (
            ((a**p - b**p) / (p * (a + b))) ** (1 / (p - 1)) if a - b > 1e-9 else 0
        ),
        "chi1": lambda a, b: 1 / (a * b).sqrt(),
    }
    sums, factors = {}, {}
    for vertex, x in {"delta": delta, "deltav": deltav, "I": I, "E": E}.items():
        ends = [sorted([x[i], x[j]], reverse=True) for i, j in bonds]
        for name, term in terms.items():
            sums[f"{name}_{vertex}"] = float(sum(term(*map(Decimal, e)) for e in ends))
        sums[f"sum_{vertex}"] = sum(x.values())
        sums[f"arithmetic_{vertex}"] = sum(x.values()) / len(x)
        sums[f"chi0_{vertex}"] = sum((v or 1) ** -0.5 for v in x.values())
        factors[f"chi_total_{vertex}"] = [(v or 1) ** -0.5 for v in x.values()]
        factors[f"dual0_{vertex}"] = [-0.5 * v for v in x.values()]
        factors[f"dual1_{vertex}"] = [-0.5 * (a + b) for a, b in ends]
        factors[f"soft_dual_{vertex}"] = [(a + b) ** -0.5 for a, b in ends]
    states = [
        [S[i] for i in atoms if atoms[i].GetSymbol() == symbol]
        for symbol in ["N", "O", "F", "Cl", "Br"]
    ]
    sums["Delta"] = sum(map(len, states))
    sums["Sigma"] = sum(np.mean(one) for one in states if one)
    sums["TSM"] = sums["Sigma"] ** 3 / MolWt(mol) ** 1.7
    return sums, factors


def describe(smiles, **params):
    transformer = MMCITransformer(mci=True, **params).set_output(transform="pandas")
    return transformer.transform(smiles)


@pytest.mark.parametrize(("setting", "rows"), list(REFERENCE.groupby(["valence", "n"])))
def test_reference_values(setting, rows):
    found = describe(rows.smiles, valence=setting[0], n=setting[1])
    assert list(found) == list(rows.columns[3:])
    assert_allclose(found, rows.iloc[:, 3:], rtol=1e-9)


@pytest.mark.parametrize(
    ("valence", "n", "p"), [("po", 1, None), ("ppo", -0.5, 3), ("ppo", 50, -2)]
)
def test_oracle(valence, n, p):
    plain = describe(MOLECULES[:-1], valence=valence, n=n, p=p)
    logged = describe(MOLECULES, valence=valence, n=n, p=p, log_products=True)
    for row, smiles in enumerate(MOLECULES):
        sums, factors = oracle(smiles, valence, n, p)
        logs = {k: sum(math.log(abs(f) or 0.5) for f in v) for k, v in factors.items()}
        assert dict(logged.iloc[row]) == pytest.approx(sums | logs, rel=1e-6, abs=1e-9)
        if row < len(plain):
            products = {name: math.prod(v) for name, v in factors.items()}
            assert dict(plain.iloc[row]) == pytest.approx(sums | products, rel=1e-6)


def test_columns_are_chosen_by_name_in_the_standard_order():
    whole = describe(["CCO"])
    some = describe(["CCO"], means=["lehmer", "harmonic"], vertices="E")
    assert list(some)[:3] == ["harmonic_E", "lehmer_E", "sum_E"]
    assert some.equals(whole[list(some)])
    assert describe(["CCO"], means=()).equals(whole.iloc[:, 36:])
    assert MMCITransformer().transform(["CCO"]).shape == (1, 36)


def test_products_past_float64_are_an_error_of_that_row_only():
    rows = ["CCO", "C" * 600]
    with pytest.raises(RowError, match=r"row 1: \w+ of 'CCC.*log_products=True"):
        describe(rows)
    assert np.isfinite(MMCITransformer().transform(rows)).all()
    assert np.isfinite(describe([*rows, "C" * 5000], log_products=True)).all(axis=None)


@pytest.mark.parametrize(
    ("mixture", "part"),
    [
        ("[Na+].CC(=O)[O-].O", "CC(=O)[O-]"),
        ("[Na+].[Cl-]", "[Cl-]"),
        ("[H+].C", "C"),
        ("CCCO.CC(C)O", "CCCO"),
    ],
)
def test_largest_fragment_whatever_the_order(mixture, part):
    rows = [mixture, ".".join(reversed(mixture.split(".")))]
    assert_allclose(describe(rows, fragments="largest"), describe([part, part]))


@pytest.mark.parametrize(
    "params",
    [
        {"means": "median"},
        {"means": ()},
        {"means": None},
        {"vertices": ["delta", "S"]},
        {"valence": "pp"},
        {"n": np.nan},
        {"p": 0},
        {"p": 1},
        {"fragments": "first"},
    ],
)
def test_bad_parameters_are_named(params):
    with pytest.raises(ValueError, match=rf"\b{next(iter(params))}\b|choose a mean"):
        MMCITransformer(**params).fit(["C"])


def test_aqsoldb_is_finite_as_logarithms(shared):
    smiles = pd.read_csv(shared / "sources" / "data_curated.csv").SMILES
    with pytest.warns(UserWarning, match="2 of 9,982 rows"):  # RDKit rejects them too.
        values = describe(smiles, log_products=True, n=-0.5, on_error="nan")
    assert np.isfinite(values).all(axis=1).sum() == 9980
