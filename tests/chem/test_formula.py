# ruff: noqa: SIM905
import json
import random
import re
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skqspr import FormulaError, parse_formula
from skqspr.chem import SYMBOLS, as_mappings, count_atoms, without_water
from skqspr.chem._bulk import count_flat
from skqspr.chem._faults import FAULTS
from skqspr.chem._lookalikes import LOOKALIKES, find_lookalike

CASES = [
    case
    for path in sorted((Path(__file__).parent / "data").glob("*formulas.json"))
    for case in json.loads(path.read_text("utf-8"))["cases"]
]

# The usual way to write a formula, and other ways that mean the same.
SAME = {
    "CuSO4(H2O)5": [
        "CuSO4・5H2O",
        "CuSO4×5H2O",
        "CuSO4 . 5 H2O",
        "CuSO4. 5H2O",
        "CuSO4.5 H2O",
        "CuSO4.5(H2O)",
        "CuSO4·(5H2O)",
        "CuSO4·5(H2O)",
        "CuSO4.5D2O",
        "CuSO4.5H2O(s)",
        "CuSO₄.5H₂O",
        "ＣｕＳＯ４．５Ｈ２Ｏ",
        r"$\mathrm{CuSO_4 \cdot 5H_2O}$",
        r"\ce{CuSO4*5H2O}",
        "CuSO<SUB>4</SUB>&middot;5H<sub>2</sub>O",
        "Cu(II)SO4·5H2O",
    ],
    "CaSO4(H2O)0.5": ["CaSO4.½H2O", "CaSO4.1/2H2O", "CaSO4·(1/2)H2O", "CaSO4·.5H2O"],
    "K2CO3(H2O)1.5": ["K2CO3.1.5H2O", "K2CO3·1 ½H2O", "K2CO3·1 1/2H2O", "K2CO3·³⁄₂H2O"],
    "KMgCl3(H2O)6": ["KCl.MgCl2.6H2O", "KCl·MgCl2.6H2O"],
    "Ca6Si2O10": ["(3CaO·SiO2)2", "2(3CaO·SiO2)", "6CaO*2SiO2"],
    "Fe2O3": [
        "Fe 2 O 3",
        "Fe2(III)O3",
        "Fe(iii)2O3",
        "Fe (III)2O3",
        "Fe[III]2O3",
        "Fe(Ⅲ)2O3",
        "Fe<sup>III</sup><sub>2</sub>O<sub>3</sub>",
        "γ–Fe2O3",
        "Alpha-Fe2O3",
        r"$\alpha$-Fe$_2$O$_3$",
        "[57Fe]2O3",
        "^{57}Fe_2O_3",
        "Fe~2~O~3~",
    ],
    "Cu2O": ["Cu(I)2O", "Cu2.0O1.0", "Cu2e0O"],
    "Li1.2Mn2O4": ["Li₁·₂Mn₂O₄"],
    "NaI": ["Na[131I]"],
    "CdCl2(H2O)2.5": ["CdCl2.2½H2O", "CdCl2.2.5H2O"],
    "CaCl2(H2O)2": ["CaCl2(2H2O)", r"{\rm Ca}Cl_2{\cdot}2H_2O"],
    "SiC": ["4H-SiC", "ß-SiC", "fcc-SiC"],
    "CeFO1.5": ["CeO1.5F"],
    "C2N2": ["NCCN", "(CN)2"],
    "V2O5": ["V(V)2O5"],
    "NH3": [r"\mathrm{NH}_3", "ND3", "¹⁵NH₃"],
    "HBr": ["DBr", "TBr"],
    "CHCl3": ["CDCl3"],
    "BN": ["h-BN", "c-BN"],
    "H4O2": ["2H2O"],
    "NaTcO4": ["Na[99mTc]O4"],
    "Fe3O4": [
        "Fe²⁺Fe₂³⁺O₄",
        "Fe2+Fe3+2O4",
        "Fe^2+^Fe^3+^_2_O_4_",
        "Fe^{2+}Fe^{3+}_2O_4",
        "Fe(2+)Fe(3+)2O4",
        "Fe²⁺Fe³⁺₂O²⁻₄",
        "“Fe3O4”",
    ],
    "Ag5Pd270Zr30": ["5Ag·3(ZrPd9)10"],
    "CuAt2": ["Cu(At)2"],
    "CaSO4": ["Ca²⁺SO₄²⁻"],
    "Mg3(PO4)2(H2O)22": ["Mg₃(PO₄)₂ * 2₂H₂O", "Mg3(PO4)2-22H2O"],
    "Li1.4P0.6S2.2": [
        "0.7Li2S+0.3P2S5",
        "0.7 Li2S – 0.3 P2S5",
        "(Li2S)0.7-(P2S5)0.3",
        "(0.7)Li2S-(0.3)P2S5",
    ],
    "Fe40Co40B20": ["(Fe₅₀Co₅₀)₈₀B₂₀", "(FeCo)80 B20", "(Fe50Co50)80B20 (at.%)"],
    "Fe0.4Co0.4B0.2": ["(Fe50Co50)0.8B0.2", "(FeCo)0.8B0.2"],
    "Nd2Fe11.2Co2.8B": ["Nd2(Fe80Co20)14B"],
    "Ge20Se40Te40": ["Ge20(SeTe)80"],
    "Ge85Ag15Sb15Te115": ["(GeTe)85(AgSbTe2)15"],
    "Mg200Si60Sn40": ["(Mg2Si)60(Mg2Sn)40"],
    "Fe80Co80B20": ["80FeCo·20B"],
    "Y16Zr92O208": ["8 mol% Y2O3-stabilized ZrO2", "92ZrO2-8Y2O3 (mol%)"],
    "Al-4wt%Cu": [
        "Al-4 wt.% Cu",
        "Al–4 mass% Cu",
        "Al-4%Cu (by weight)",
        "Al-4 wt pct Cu",
        "Al-4 w/o Cu",
        "Al-4% w/w Cu",
        "Al-4Cu, wt-%",
        "Al-4Cu [weight percent]",
        "Al + 4 Wt% Cu",
        "Al4wt%Cu",
        "4 wt% Cu/Al",
        "Al96Cu4 wt%",
        "Al 96 wt%, Cu 4 wt%",
        "4Cu-Al(bal) (wt%)",
    ],
    "Ti-6Al-4V (wt%)": ["Ti6Al4V wt%", "wt%: Ti-6Al-4V"],
    "Ce0.5Zr0.5O1.95": ["(CeO1.9)0.5(ZrO2)0.5"],
}
COMPOUNDS = """
    HCOOH HCOOK NaHCOO Ca(HCOO)2 Cu(OOCH)2 HOOCCOOH (CHOH)4(CH2OH)2 CH3COOH AlOOH HOOH
    FeOOH·H2O KSCN KCNO KCSN Fe(NCS)2 HNCO HNC HCHO HONO HIO KHS COS NOF NSF PNO YOF UOS
    YBC UCN BCN SiBCN ZnOHF CaNCN CHNO CNF MoNbTaVWY SbSI ClOY INO3 NI3 WSNCl5 LiC12 C20
    C60 CaC12H22O14 CI4 UO2(O2) Cs[I3] BaCl2H2O H3PW12O40·5H2O LaNiBiO BiCuSeO Ca3PbO
"""
KINDS = {
    "acronym": (
        "NaFSI LiODFB NaBOB NaPSS NaSICON PVK PVOH PFBS PCB77 P3HT KBBF BSCF YCOB "
        "Cu(BDC) Li(BPFPB) LiFSI·H2O"
    ).split(),
    "label": [
        *"NaI(Tl) NbFe2(C14) Fe3Al(D03) SiC(6H) Si(111) NaCl(S) TiO2NTs".split(),
        *["Fe BCC", "Ag NCs", "NiAl B2", "NaCoO2 (O3)", "Fe2O3 P25", "SiO2 (HP)"],
    ],
    "l of": "NaC1 FeC13 CH2C12 Mg(C1O4)2 CaC12·2H2O SrCI2 CHCI3 A1203".split(),
    "letter O": "Y3Al5012 H202 Ag20 K20·Al2O3 (Li20)50(P2O5)50 70SiO2-30Na20".split(),
    "dot seems": "CaCl22H2O Zn(NO3)26H2O LiCl2H2O CaSO40.5H2O CoCl26NH3".split(),
    "variable": "SiOY YBa2Cu3OX La2CuO4+Y Ru1Sr2Gd1Cu2O8=z MAPbI3-xClx".split(),
    "charge": "²⁺B SO₄²⁻Pr NH₄⁺ [Fe³⁺(CN)₆]³⁻ Fe³⁺Cl₂ Fe³⁺(OH)₂ Co²⁺(NH₃)₆".split(),
    "oxidation state": "Bi(V)O4 HN(I) Mn(V)2O4 Na(I)O3 CeIV MnIVO2".split(),
    "only MA and FA": "DMAPbI3 PEA2PbI4 GAPbI3 BA2MAPb2I7".split(),
    "shares of its ions": ["CsFAMAPbI3", "MAPbBrI"],
    "amounts": "2C-5FeAs Li2O-2SiO2 ZrO2-8Y2O3 63Sn-37Pb Al-4%Cu TiB2+SiC".split(),
    "share a percentage": ["(WC)90Co10"],
    "every part but one": ["NaCl (5 wt%)", "Ni3Al at%", "Nd2Fe14B at%", "Al-Cu wt%"],
    "add up to": ["60Sn-30Pb wt%", "Al-104wt%Cu", "Fe2O3 wt%"],
    "stated percentages": ["TiO22wt%Pt"],
    "all as": ["Al-4vol%SiC", "Al-4wt%Cu-2at%Mg"],
    "only the cations": ["ZnO-2at%Al"],
}
REFUSED = {
    "CoCl2.6NH3": "middle dot",
    "MgCl2.2KCl": "middle dot",
    "Cu(OH)2.2CuCO3": "middle dot",
    "3CaO.2SiO2": "middle dot",
    "CuSO4 5H2O": "after a space",
    "CuSO₄5H₂O": "subscript touches",
    "CuCl2.3Cu(OH)2": "middle dot",
    "AgCN.2KCN": "middle dot",
    "LiCl.3C4H8O": "middle dot",
    "N2H4.2HClO4": "middle dot",
    "Li1. 2Mn2O4": "decimal point",
    "LiCl 2 H2O": "after a space",
    "CDCl2": "CdCl2",
    "H2PTCl6": "H2PtCl6",
    "NDF3": "NdF3",
    "CUCl2": "CuCl2",
    "[CU(NH3)4]SO4": "capitals",
    "NaCI": "l of Cl",
    "OCC": "SMILES",
    "CN(C)C": "SMILES",
    "CCN.Cl": "SMILES",
    "LiTFSI": "acronym",
    "Ti(OiPr)4": "abbreviation",
    "K2Cr207": "letter O",
    "Al203·3H2O": "letter O",
    "9Cr1Mo": "percentage",
    "UO2(VI)": "ion",
    "Au@SiO2": "shell",
    "CuSO4·5H20": "letter O",
    "CuSO4·": "out of place",
    "La0·7Sr0·3MnO3": "not raised",
    "Na0H": "letter O",
    "Al203": "letter O",
    "Fe304(s)": "letter O",
    "H²O": "superscript",
    "CO²": "superscript",
    "13CO2": "mass number",
    "6LiF": "mass number",
    "63Sn37Pb": "percentage",
    "Al 6061": "after a space",
    "Fe(III)": "ion",
    "Pb(I)2": "oxidation state",
    "FeIII2O3": "oxidation state",
    "Na⁺": "charge",
    "Fe(3+)": "charge",
    "FexO": "variable",
    "AlxGa1-xAs": "variable",
    "C1CCCCC1": "SMILES",
    "CC(C)O": "SMILES",
    "c1ccccc1": "SMILES",
    "NaOAc": "abbreviation",
    "AcOH": "abbreviation",
    "Me4Si": "abbreviation",
    "TNT": "acronym",
    "KDP": "acronym",
    "PB(NO3)2": "Pb\\(NO3\\)2",
    "BI2O3": "Bi2O3",
    "PTO2": "PtO2",
    "DY2O3": "Dy2O3",
    "caco3": "CaCO3",
    "NaT": "missing",
    "None": "missing",
    "NaCl\nKCl": "line break",
    "Fe()O": "out of place",
    "H٢O": "ARABIC-INDIC",
    "H1e400": "too large",
    "H1e-400O": "too small",
    "H" + "9" * 400: "too large",
    "((H1e20)1e20)": "more than",
    "(" * 51 + "H" + ")" * 51: "limit of 50",
    "(" * 100_000 + "H" + ")" * 100_000: "10,000 characters",
}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_listed_cases(case):
    if case["expect"] is None:
        with pytest.raises(FormulaError):
            parse_formula(case["text"])
    else:
        rel = 1e-3 if case["kind"].endswith("percent") else 1e-9
        assert parse_formula(case["text"]) == pytest.approx(case["expect"], rel=rel)


@pytest.mark.parametrize("rule", LOOKALIKES + FAULTS, ids=lambda rule: rule.name)
def test_each_rule_refuses_its_example_and_passes_its_near_miss(rule):
    assert rule.applies_to(rule.refuses)
    assert rule in FAULTS or find_lookalike(rule.refuses) is rule
    with pytest.raises(FormulaError, match=re.escape(rule.reason.split("{")[0])):
        parse_formula(rule.refuses)
    assert parse_formula(rule.passes)


@pytest.mark.parametrize("text", COMPOUNDS.split())
def test_compounds_that_resemble_slips_are_read(text):
    assert set(parse_formula(text)) == set(re.findall("[A-Z][a-z]?", text))


@pytest.mark.parametrize(
    ("text", "reason"), [(text, why) for why in KINDS for text in KINDS[why]]
)
def test_other_members_of_each_kind_are_refused(text, reason):
    with pytest.raises(FormulaError, match=reason):
        parse_formula(text)


@pytest.mark.parametrize(
    ("usual", "other"), [(usual, other) for usual in SAME for other in SAME[usual]]
)
def test_other_spellings(usual, other):
    assert parse_formula(other) == pytest.approx(parse_formula(usual))


@pytest.mark.parametrize("text", REFUSED, ids=lambda text: ascii(text[:20]))
def test_refusal_says_why(text):
    with pytest.raises(FormulaError, match=REFUSED[text]) as error:
        parse_formula(text)
    assert len(str(error.value)) < 300


def test_limits_are_inclusive():
    assert parse_formula("(" * 50 + "H" + ")2" * 50) == {"H": 2**50}
    assert parse_formula("He" * 5000) == {"He": 5000}


def test_every_symbol_is_read():
    assert [list(parse_formula(symbol)) for symbol in SYMBOLS] == [[s] for s in SYMBOLS]


@pytest.mark.parametrize("value", [None, float("nan"), 3, b"NaCl"])
def test_only_text_is_a_formula(value):
    with pytest.raises(FormulaError, match="not text"):
        parse_formula(value)


ATOMS = st.tuples(
    st.sampled_from(["Na", "Fe", "Si", "O", "Cl", "Og"]), st.integers(2, 19)
)
TREES = st.recursive(
    ATOMS,
    lambda part: st.tuples(st.lists(part, min_size=1, max_size=3), st.integers(2, 9)),
    max_leaves=10,
)


def write(tree, brackets):
    inner, n = tree
    if isinstance(inner, str):
        return f"{inner}{n}"
    return f"{brackets[0]}{''.join(write(t, brackets) for t in inner)}{brackets[1]}{n}"


def total(tree, symbol):
    inner, n = tree
    return n * (
        inner == symbol
        if isinstance(inner, str)
        else sum(total(t, symbol) for t in inner)
    )


@given(TREES, st.sampled_from(["()", "[]", "{}"]), st.booleans())
def test_nested_counts_multiply(tree, brackets, subscripts):
    text = write(tree, brackets)
    if subscripts:
        text = text.translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"))
    assert parse_formula(text) == {s: n for s in SYMBOLS if (n := total(tree, s))}


PIECES = (
    "C H O N S I V F B P U Cl Pr Ac Na Fe Ts ( ( ) ) 0 1 2 3 20 . .5 H2O NH3 Si K 203"
)
NOISE = "[ ] { } · / e- E D T _ ^ $ \\ <sub> </sub> ½ ₂ ² ⁺ α- (s) (III) x , ¹³ &"


@settings(max_examples=600)
@given(st.lists(st.sampled_from(PIECES.split()), max_size=7).map("".join))
def test_text_that_is_not_rewritten_reads_as_if_it_were(text):
    def outcome(text):
        with suppress(FormulaError):
            return parse_formula(text)

    assert outcome(text) == outcome(f'"{text}"')


@settings(max_examples=600)
@given(
    st.text(max_size=20)
    | st.lists(st.sampled_from([" ", *f"{PIECES} {NOISE}".split()])).map("".join)
)
def test_any_text_gives_counts_or_our_error(text):
    with suppress(FormulaError):
        counts = parse_formula(text)
        assert counts
        assert all(s in SYMBOLS and 0 < n <= 1e30 for s, n in counts.items())


def test_mappings_are_checked_like_text():
    rows = [{"D": 2, "O": 1, "Fe": 0}, {"Xx": 1}, {"H": -1}, {"H": "2"}, {}, None]
    counts, reasons = count_atoms(rows)
    assert counts[[0]].toarray()[0, [0, 7]].tolist() == [2, 1]
    assert counts.nnz == 2
    assert list(reasons) == [1, 2, 3, 4, 5]


def test_fractions_of_water_come_out_whole():
    assert without_water(parse_formula("CdCl2·8/3H2O")) == {"Cd": 1, "Cl": 2}
    assert without_water(parse_formula("(H2O)3")) == {"H": 2, "O": 1}


def test_a_table_reads_as_its_rows_do():
    rng = random.Random(0)
    pieces = [*PIECES.split(), *"O Fe Cu Y D Xx".split(), " ", "0.25", "1e-40"]
    rows = ["".join(rng.choices(pieces, k=rng.randint(1, 6))) for _ in range(5000)]
    rows += [None, {"Na": 1}, *(case["text"] for case in CASES)]
    assert len(set(count_flat(rows)[0])) > 300
    counts, reasons = count_atoms(rows, as_written=True)
    for row, (item, found) in enumerate(zip(rows, as_mappings(counts), strict=True)):
        if isinstance(item, str):
            try:
                assert list(found.items()) == list(parse_formula(item).items())
            except FormulaError as error:
                assert (found, reasons[row]) == ({}, str(error))
