"""The expected classes are textbook chemistry, model-labelled."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skqspr import chem
from skqspr.datasets import load_inorganic

REACTIVE = {
    "it is water": "H2O D2O",
    "reactive metals": "Na Cs Ba NaK Ca0.999Mg0.001",
    "saline hydrides": "NaH CaH2 LiAlH4 NaBH4 B2H6 AlH3",
    "salt-like carbides": "CaC2 Al4C3 Li3N Mg3N2 AlP Zn3P2 Mg2Si NaNH2 CaCN2 Na3As",
    "sulfides": "Al2S3 SiS2 B2S3 P4S10 Al2Te3 Li3PS4",
    "oxides of the alkali": "Na2O KO2 Na2O2 CaO BaO",
    "acid anhydrides": "SO3 P4O10 P2O5 N2O5 Cl2O7 H2S2O7",
    "halides of non-metals": "PCl3 PCl5 POCl3 SOCl2 SO2Cl2 SiCl4 SiHCl3 BBr3 BF3 SF4 "
    "S2Cl2 HSO3Cl NOCl COCl2 (CH3)3SiCl XeF6 AsF5",
    "interhalogens": "F2 ClF3 BrF5 ICl",
    "covalent metal halides": "TiCl4 SnCl4 AlCl3 AlBr3 ZrCl4 WF6 UF6 MoCl5 SbF5 GeCl4 "
    "VOCl3 CrO2Cl2 CoF3 Al2Cl6 TaCl5",
    "complex halides": "NaAlCl4 LiPF6",
    "metal alkyls": "Al(C2H5)3 C4H9Li Zn(CH3)2 CH3MgBr (C2H5)2AlCl LiN(C3H7)2 "
    "Ga(CH3)3 LiBH(C2H5)3",
    "alkoxides": "NaOCH3 KOC4H9 Ti(OC3H7)4 Al(OC2H5)3 Mg(OC2H5)2",
}
STABLE = """
NaCl H2O2 HCl HF NH3 H2S CO2 SO2 N2O Cl2 Br2 I2 O2 Fe Mg Al Zn Pb SF6 CF4 NF3
CCl4 SO2F2 AlF3 ZrF4 UF4 FeCl3 SnCl2 PbCl2 ZnCl2 AlCl3·6H2O ZrOCl2·8H2O BiOCl UO2Cl2
K2SnCl6 Na3AlF6 NaBF4 KPF6 NH4BF4 (NH4)2SiF6 H2SiF6 HBF4 NH4Cl NaN3 Ba(N3)2 KCN SiC WC
TiN BN Si3N4 GaAs InP LaB6 TiH2 ZnS Na2S FeS2 P4S3 MgO Al2O3 B2O3 CrO3 NaOH Ca(OH)2
H2SO4 H3PO4 HClO4 KClO4 CH3COONa Al(C2H3O2)3 Pb(C2H5)4 Fe(C5H5)2 C8H18Cl2Sn
W0.9999K0.0001 Al97Li3 Zn(C18H35O2)2 C2H5OH NaB(C6H5)4"""
IMPLAUSIBLE = {
    "noble gas": "HeO NeF2 NaAr KrCl2",
    "more oxygen": "NaO5 Al2O7 CaF5 NaF2 TiO4 SiO3 CO4 Na2SO9 NaClO6 FeO9 SF8",
    "more halogen": "NaCl2 NaCl7 CaCl3 MgBr4 FeCl5 AlI5 CCl6",
    "more non-metal": "NaH3 MgH6 KN9",
    "too few anions": "Na3Cl MgCl Ca2O Al2O CaF Ca2CO3 Fe5Cl",
    "left over": "NaSO4 KCO3 CaNO3 Ca(OH)3 Na2PO4 SF5 PCl4 Na2NO3",
}
PLAUSIBLE = """
NaCl KO2 Na2O2 BaO2 H2O2 K2S2O8 KHSO5 KI3 NaN3 Na2S4 NO NO2 ClO2 XeF4 XeO4
KrF2 OsO4 K2FeO4 Fe3O4 Fe0.95O Fe3C Ti2O Ag2F Ni(CO)4 LiCoO2 YBa2Cu3O6.9 Fe80B20 CaC2
Mg2Si LaB6 Cl2 Ar HgCl GaAs UO2(NO3)2·6H2O K4Fe(CN)6 Ca5(PO4)3F CsAuCl4 K2PtCl6"""


def judge(rule, formulas):
    counts, refused = chem.count_atoms(formulas.split())
    assert not refused
    return dict(zip(formulas.split(), rule(counts), strict=True))


@pytest.mark.parametrize(
    ("rule", "classes"),
    [(chem.water_reactions, REACTIVE), (chem.implausibilities, IMPLAUSIBLE)],
)
def test_each_class_is_named(rule, classes):
    wrong = {
        formula: reason
        for name, formulas in classes.items()
        for formula, reason in judge(rule, formulas).items()
        if name not in reason
    }
    assert not wrong


@pytest.mark.parametrize(
    ("rule", "formulas"),
    [(chem.water_reactions, STABLE), (chem.implausibilities, PLAUSIBLE)],
)
def test_lookalikes_pass(rule, formulas):
    assert not {formula for formula, why in judge(rule, formulas).items() if why}


def test_known_compounds_are_plausible():
    counts, _ = chem.count_atoms(load_inorganic("melting_point").data.tolist())
    assert (chem.implausibilities(counts) != "").mean() < 0.003


def test_molecular_carbon_is_told_from_inorganic_carbon():
    molecules = "CCl4 CHCl3 C2F6 CH4 C7H8 CH4N2O C8H24O4Si4 Si(CH3)4 C2N2 C6Cl6 CH3NO2"
    others = "CO CO2 CS2 SiC B4C C NH4HCO3 (NH4)2CO3 CaCO3 CH3COONa SiCl4 SiH4 KCN"
    assert all(judge(chem.molecular_carbon, molecules).values())
    assert not any(judge(chem.molecular_carbon, others).values())


@given(
    st.dictionaries(
        st.sampled_from(
            ["H", "C", "N", "O", "F", "Cl", "S", "P", "Na", "Ca", "Al", "Ti", "Fe"]
        ),
        st.integers(1, 8),
        min_size=1,
        max_size=4,
    )
)
def test_a_reaction_with_water_depends_on_neither_scale_nor_traces(counts):
    shares = {symbol: n / 7 for symbol, n in counts.items()}
    reasons = chem.water_reactions(
        chem.count_atoms([counts, shares, counts | {"Rb": 1e-5}])[0]
    )
    assert len(set(reasons)) == 1
