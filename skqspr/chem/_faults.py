"""The words that say why text does not fit the grammar of formulas."""

import re
import unicodedata

from ._elements import INDEX
from ._lookalikes import ABBREVIATION, SMILES, ZERO, case_hint
from ._refusals import Rule

ION = "it has a charge; give a whole, neutral compound"

# The first that applies is the reason.
FAULTS = (
    Rule(
        "missing value",
        r"(?i)\A(?:|nan|n/?a|n\.?[ad]·?|none|null|#n/a|<na>|-+|\?)\Z",
        "the value is missing",
        refuses="N/A",
        passes="Na",
    ),
    Rule(
        "CAS number",
        r"\A[0-9]{2,7}-[0-9]{2}-[0-9]\Z",
        "it is a CAS number; give the formula",
        refuses="7732-18-5",
        passes="H2O",
    ),
    Rule(
        "several lines",
        r"[\t\n\r]",
        "it holds a tab or a line break; give one formula a row",
        refuses="NaCl\nKCl",
        passes="NaCl\n",
    ),
    Rule(
        "variable",
        r"δ|[^A-Za-z][xyznXZ](?![a-z])|[A-Z][a-z]?(?<![DP])[xyz](?![a-z])|O[XZ]\Z"
        r"|\A[xyz][A-Z]|[0-9][-+±=][0-9.]*+[dDYN](?![^)])|[0-9]N[-+][0-9]",
        "it holds a variable; put in its value",
        refuses="Tl2Ba2CuOy",
        passes="Dy2O3",
    ),
    Rule(
        "SMILES",
        r"[=#]|\(C@|[+-]\)·|\A[cno][1c]",
        SMILES,
        refuses="CC(=O)O",
        passes="CH3C(O)OH",
    ),
    Rule(
        "core and shell",
        "@",
        "the shares of core and shell are not given; write them as one formula",
        refuses="Au@SiO2",
        passes="Au·9SiO2",
    ),
    Rule(
        "organic cation",
        r"(?<![A-Z])(?:[A-Z]{1,3}A|Gua|GU)(?![a-z])"
        r".{0,40}?(?:Pb|Sn|Ge|Bi|Sb|Cu).{0,40}?(?:I|Br|Cl)",
        "of the abbreviated cations only MA and FA are read; write the atoms, as in "
        "(C4H9NH3)2PbI4 for butylammonium",
        refuses="BA2SnI4",
        passes="MA2SnI4",
    ),
    Rule(
        "one or capital I for the l of Al",
        "(?<![A-Z])A[1I](?![a-z])",
        "a 1 or a capital I seems to stand for the l of Al",
        refuses="A12O3",
        passes="Al2O3",
    ),
    Rule(
        "abbreviated group",
        r"(?:Me|Et|Bu|Ph|Bn|Cp|Py|Tf)(?![a-z])|i-?Pr|\((?:en|acac|ox|py|bpy|dmso)\)",
        ABBREVIATION,
        refuses="EtOH",
        passes="C2H5OH",
    ),
    Rule(
        "water after a comma",
        r",[0-9]*H2O\Z",
        "join water with a dot, as in CuSO4·5H2O",
        refuses="CuSO4,5H2O",
        passes="CuSO4.5H2O",
    ),
    Rule(
        "dopant",
        ":",
        "the dopant's amount or site is not given; write it, as in Zn0.98Al0.02O",
        refuses="ZnO:Al",
        passes="Zn0.98Al0.02O",
    ),
    Rule(
        "percentages of an unknown kind",
        r"%|\A[0-9.]*+[A-Z][a-z]?(?:-[0-9.]*+[A-Z][a-z]?)++\Z",
        "it looks like an alloy's name or percentages; give the amounts and say "
        "whether they are wt%, at% or mol%, as in Ti-6Al-4V (wt%)",
        refuses="Ti-6Al-4V",
        passes="Ti-6Al-4V (wt%)",
    ),
    Rule(
        "decimal comma",
        "[0-9],[0-9]",
        "write decimals with a full stop, not a comma",
        refuses="La0,7Sr0,3MnO3",
        passes="La0.7Sr0.3MnO3",
    ),
    Rule(
        "shared site",
        ",",
        "the shares are not given; write them, as in (Mg0.9Fe0.1)2SiO4",
        refuses="(Mg,Fe)2SiO4",
        passes="(Mg0.9Fe0.1)2SiO4",
    ),
    Rule(
        "ion",
        r"(?:[+-][0-9]?|[0-9][+-])\)?\Z|[\^⁺⁻]",
        ION,
        refuses="Fe3+",
        passes="Fe3+2O3",
    ),
    Rule(
        "parts with no amounts",
        "(?<![0-9][eE])[-+]",
        "a count cannot have a sign, and parts need their amounts, as in "
        "0.7Li2S-0.3P2S5 or ZrO2-8mol%Y2O3; a dot, ·, joins one of each",
        refuses="Li2S-P2S5",
        passes="3Li2S-1P2S5",
    ),
    Rule(
        "division by zero",
        "/0+(?![0-9])",
        "a fraction divides by zero",
        refuses="LiNi1/0O2",
        passes="LiNi1/10O2",
    ),
    Rule(
        "count that starts with zero",
        r"(?<![0-9.])0[0-9]|\(0[A-Z]",
        ZERO + "; a whole count never starts with 0",
        refuses="Si02",
        passes="Si0.2",
    ),
)


def explain(text: str) -> str:
    """Say why the text does not fit the grammar."""
    for rule in FAULTS:
        if rule.applies_to(text):
            return rule.reason
    if odd := re.search(r"[^A-Za-z0-9().·/ ]", text):
        name = unicodedata.name(odd[0], "a control character")
        return f"it holds {odd[0]!r} (U+{ord(odd[0]):04X}, {name})"
    hint = case_hint(text)
    if re.search("[a-z]{3}", text) and not hint:
        return "it holds a word, and names are not looked up; give the formula alone"
    for symbol in re.findall("[A-Z][a-z]?|[a-z]", text):
        if symbol not in INDEX and symbol not in "DT":
            if hint:
                return f"{symbol!r} is not an element, and letter case matters{hint}"
            is_acronym = re.search("[A-Z]{3}", text)
            return f"{symbol!r} is not an element" + (
                ", and acronyms are not read; write the atoms" if is_acronym else ""
            )
    return "a number, bracket or dot is out of place; a count follows its element"
