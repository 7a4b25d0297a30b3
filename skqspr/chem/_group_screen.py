"""Ruling functional groups out from the symbols of a canonical SMILES."""

import re
from functools import cache
from pathlib import Path

from rdkit import Chem, RDConfig

_ATOM_OR_MARK = re.compile(r"(?<=\[)[A-Za-z][a-z]?|Cl|Br|[BCNOFPSIbcnops=#1]")
# The slowest patterns are recursive, and `_pattern_needs` does not look inside those.
_RECURSIVE_NEEDS = {
    "fr_Al_OH_noTert": "CO",
    "fr_ArN": "N1",
    "fr_Ndealkylation1": "NC",
    "fr_Ndealkylation2": "NC1",
    "fr_allylic_oxid": "C=",
    "fr_aryl_methyl": "C1",
    "fr_azide": "N",
    "fr_dihydropyridine": "NC=1",
    "fr_ketone_Topliss": "CO=",
    "fr_nitro": "NO=",
    "fr_nitro_arom": "cNO=",
    "fr_nitro_arom_nonortho": "cNO=",
    "fr_para_hydroxylation": "c",
    "fr_phenol_noOrthoHbond": "cO",
    "fr_phos_acid": "PO",
    "fr_phos_ester": "PO",
    "fr_quatN": "N",
}


def symbols_in(smiles: str) -> frozenset[str]:
    """Return the atom symbols as spelled, the bonds = and #, and 1 if there is a ring.

    A few more may come with them, such as the 1 of a count of hydrogens.
    """
    return frozenset(_ATOM_OR_MARK.findall(smiles))


def may_occur(group: str, symbols: frozenset[str]) -> bool:
    """Say whether one of RDKit's `fr_` groups is worth searching for."""
    if group in _RECURSIVE_NEEDS:
        return symbols.issuperset(_RECURSIVE_NEEDS[group])
    return all(choice & symbols for choice in _needs()[group])


@cache
def _needs() -> dict[str, list[set[str]]]:
    """Return, for each group, sets of symbols such that a match needs one of each."""
    table = Path(RDConfig.RDDataDir, "FragmentDescriptors.csv").read_text("utf-8")
    rows = [line.split("\t") for line in table.splitlines() if line.startswith("fr_")]
    return {
        re.sub("[=-]", "_", name): _pattern_needs(Chem.MolFromSmarts(smarts))
        for name, _, smarts, *_ in rows
    }


def _pattern_needs(pattern: Chem.Mol) -> list[set[str]]:
    bonds = {bond.GetSmarts() for bond in pattern.GetBonds()}
    needs = [{bond} for bond in bonds & {"=", "#"}]
    if pattern.GetNumBonds() >= pattern.GetNumAtoms():
        needs.append({"1"})
    for atom in pattern.GetAtoms():
        # The first term of a conjunction must hold; anything subtler is ignored.
        term = re.match(r"\[?(#\d+|[CNOSPcnos])(?:\Z|[];]|&[^,]*\Z)", atom.GetSmarts())
        if term and term[1].startswith("#"):
            symbol = Chem.GetPeriodicTable().GetElementSymbol(int(term[1][1:]))
            needs.append({symbol, symbol.lower()})
        elif term:
            needs.append({term[1]})
    return needs
