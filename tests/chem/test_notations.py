"""Any composition, written in any notation, reads back the same."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skqspr import parse_formula
from skqspr.chem import SYMBOLS

LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
WIDE = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}
# IUPAC's abridged atomic weights.
MASSES = {"Fe": 55.845, "Ni": 58.693, "Al": 26.982, "Zr": 91.224, "W": 183.84}
COMPOUNDS = {
    "Li2S": {"Li": 2, "S": 1},
    "P2S5": {"P": 2, "S": 5},
    "SiO2": {"Si": 1, "O": 2},
    "AgI": {"Ag": 1, "I": 1},
    "Ca(PO3)2": {"Ca": 1, "P": 2, "O": 6},
    "MAPbI3": {"C": 1, "H": 6, "N": 1, "Pb": 1, "I": 3},
    "FASnBr3": {"C": 1, "H": 5, "N": 2, "Sn": 1, "Br": 3},
    "Fe²⁺Fe³⁺₂O₄": {"Fe": 3, "O": 4},
}
COUNTS = st.integers(1, 199) | st.integers(1, 9999).map(lambda n: n / 100)
COMPOSITIONS = st.dictionaries(st.sampled_from(SYMBOLS), COUNTS, min_size=2, max_size=5)
NOTATIONS = [
    lambda pairs: "".join(f"{s}{n}" for s, n in pairs),
    lambda pairs: " ".join(f"{s}{n}" for s, n in pairs),
    lambda pairs: "".join(f"{s}{n:.4e}" for s, n in pairs),
    lambda pairs: "".join(f"{s}{round(n * 100)}/100" for s, n in pairs),
    lambda pairs: "".join(f"{s}{n}" for s, n in pairs).translate(LOWERED),
    lambda pairs: "".join(f"{s}{n}" for s, n in pairs).translate(WIDE),
    lambda pairs: "".join(f"{s}<sub>{n}</sub>" for s, n in pairs),
    lambda pairs: "".join(f"{s}$_{{{n}}}$" for s, n in pairs),
    lambda pairs: '"' + "".join(f"{s}{n}" for s, n in pairs) + '"',
    lambda pairs: "α-" + "".join(f"{s}{n}" for s, n in pairs) + " (s)",
]


@st.composite
def percentages(draw, names):
    """Two or more of the names, with whole percentages that add up to 100."""
    chosen = draw(st.lists(st.sampled_from(names), min_size=2, max_size=4, unique=True))
    size = len(chosen) - 1
    cuts = sorted(draw(st.sets(st.integers(1, 99), min_size=size, max_size=size)))
    return {s: b - a for s, a, b in zip(chosen, [0, *cuts], [*cuts, 100], strict=True)}


def total(parts):
    counts = {}
    for part, amount in parts:
        for symbol, n in part.items():
            counts[symbol] = counts.get(symbol, 0) + n * amount
    return counts


@settings(max_examples=150)
@given(COMPOSITIONS)
def test_counts_after_every_symbol(composition):
    for write in NOTATIONS:
        assert parse_formula(write(composition.items())) == pytest.approx(composition)


@given(percentages(list(COMPOUNDS)), st.sampled_from(["-", " – ", "+", "·", "*"]))
def test_mixtures_of_compounds(shares, joint):
    expected = pytest.approx(total((COMPOUNDS[f], n) for f, n in shares.items()))
    assert parse_formula(joint.join(f"{n}{f}" for f, n in shares.items())) == expected
    assert parse_formula("".join(f"({f}){n}" for f, n in shares.items())) == expected
    stated = "-".join(f"{n} mol% {f}" for f, n in shares.items())
    assert parse_formula(stated) == expected


@given(percentages(list(MASSES)), st.integers(1, 99), st.integers(1, 99))
def test_nested_and_shared_percentages(inner, middle, outer):
    core = "".join(f"{s}{n}" for s, n in inner.items())
    nested = f"[({core}){middle}B{100 - middle}]{outer}Nb{100 - outer}"
    parts = [(inner, middle * outer / 1e4), ({"B": 100 - middle}, outer / 100)]
    expected = total([*parts, ({"Nb": 100 - outer}, 1)])
    assert parse_formula(nested) == pytest.approx(expected)
    expected = dict.fromkeys(inner, outer / len(inner)) | {"La": 100 - outer}
    shared = f"La{100 - outer}({''.join(inner)}){outer}"
    assert parse_formula(shared) == pytest.approx(expected)


@given(percentages(list(MASSES)))
def test_stated_percentages(shares):
    moles = {s: n / MASSES[s] for s, n in shares.items()}
    atoms = {s: 100 * n / sum(moles.values()) for s, n in moles.items()}
    (balance, _), *others = shares.items()
    for unit, expected in ("wt%", atoms), ("at.%", shares):
        for text in (
            balance + "".join(f"-{n}{unit}{s}" for s, n in others),
            balance + "".join(f"–{n}{s}" for s, n in others) + f" ({unit})",
            "".join(f"{s}{n}" for s, n in shares.items()) + f" {unit}",
            "".join(f"{n}{s}" for s, n in shares.items()) + f", {unit}",
        ):
            assert parse_formula(text) == pytest.approx(expected, rel=1e-4)
