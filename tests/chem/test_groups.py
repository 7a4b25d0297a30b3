import pytest

from skqspr.chem import Molecules
from skqspr.chem._groups import decompositions, hydrolyses, incombustibles

CASES = {
    hydrolyses: (
        "CC(=O)Br CCOC(=O)Cl CS(=O)(=O)Cl CCOP(=O)(Cl)OCC C[Si](C)(C)Cl COCCl "
        "CO[Si](C)(OC)OC C[Si](C)(C)N[Si](C)(C)C O=C1OC(=O)C=C1 O=C=NC1=CC=CC=C1 "
        "C[Al](C)C CCCC[Li] COB(OC)OC CC(C)O[Ti](OC(C)C)(OC(C)C)OC(C)C",
        "CC(=O)OC ClCC(=O)O Clc1ccccc1 C[Si](C)(C)O[Si](C)(C)C CN=C=S O=C=O "
        "OB(O)c1ccccc1 CS(N)(=O)=O COC(F)(F)C(Cl)Cl CC(=O)O[Na] CCCC[Sn](Cl)(CCCC)CCCC",
    ),
    decompositions: (
        "NC(C)C(=O)O OCC1OC(O)C(O)C(O)C1O C[N+](C)(C)CC(=O)[O-]",
        "OCC(O)CO NCCO C[N+](=O)[O-] CN(C)CC(=O)OC",
    ),
    incombustibles: (
        "ClCCl ClC(Cl)Cl ClC=C(Cl)Cl FC(F)(F)C(Cl)Br",
        "ClCCCl Clc1cc(Cl)c(Cl)cc1 S=C=S ClC=CCl Cl[Si](Cl)(Cl)C",
    ),
}


@pytest.mark.parametrize("rule", CASES)
def test_a_rule_holds_for_its_examples_and_not_for_their_relatives(rule):
    positive, negative = (text.split() for text in CASES[rule])
    reasons = rule(Molecules(positive + negative))
    assert [
        s for s, why in zip(positive + negative, reasons, strict=True) if why
    ] == positive
