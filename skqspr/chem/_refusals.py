"""Text that must not be read as a formula, and the words that say why."""

import re
import unicodedata
from typing import Self

from skqspr._errors import quote

from ._elements import INDEX, SYMBOLS


class Refusal(Exception):
    """Why some text is no formula. Callers add the text."""


class FormulaError(ValueError):
    """The text is not a formula that can be read without guessing."""

    @classmethod
    def about(cls, value: object, reason: object) -> Self:
        return cls(f"Cannot read {quote(value)} as a formula: {reason}.")


_CAPITALS = "CU|NI|PB|SI|SN|SB|BI|IN|NB"
_ABBREVIATION = "abbreviations are not read; write the atoms, as in C2H3O2 for OAc"
_ZERO = "a zero seems to stand for the letter O"
_SMILES = "it looks like SMILES, which needs a SMILES model or descriptor"
# Each of these fits the grammar, and would be misread.
_LOOKALIKES = {
    r"\A(?:NaN|NaT|ND)\Z": "it marks a missing value; sodium and nitrogen is Na1N1",
    r"\A(?:[A-Z][a-z])?(?![HD]TO\Z)(?=[A-Z]*T)[A-Z]{3,}\Z"
    r"|\A(?:D?KDP|PV(?:C|P|DF)|DCC|DPPH|LiDFOB|CNTs)\Z": (
        "it looks like an acronym; write the formula, with [3H] for tritium"
    ),
    rf"\A[(0-9]*+(?:{_CAPITALS})(?![a-z])[0-9.]*+[ (·]*+[A-Z]": (
        "it may have been typed in capitals{hint}; if {0} and {1} are two elements, "
        "put a 1 between them: {apart}"
    ),
    r"(?:T[ABCEHILMS]|D[BSY])(?![a-z])|P[DT][0-9]*+[A-Z(]"
    r"|\A(?:ND(?:2[OS]|(?:F|Cl|Br|I)3)|CD(?:[OST(]|C(?!l)|(?:F|Cl|Br|I)2\Z))": (
        "letter case matters{hint}; for a hydrogen isotope write [2H] or [3H]"
    ),
    r"(?:[a-km-qs-z]|\A[KH]|NH4)CI(?![a-z])": (
        "a capital I seems to stand for the l of Cl; carbon and iodine is C1I"
    ),
    r"OAc|AcO(?:[HK)]|Na)|\(Ac\)|NH4Ac|OTs|TsO[H)]|\(OPr\)|\APrOH\Z": _ABBREVIATION,
    r"II(?![a-z])|(?<=[a-z(])(?:IV|VI)(?![a-z])": (
        "write an oxidation state in brackets after its element, as in Fe(III)2O3"
    ),
    r"(?<![^·])(?:[A-NP-Z][a-z]?+[1-9]?(?![0-9]))*+(?![CHO][0-9])[A-Z][a-z]?"
    r"[2-9]0[1-9](?![^·])": _ZERO + "; write a real cluster in brackets, as in (Fe)203",
    r"[A-Za-z]0H(?![a-z0-9.])|[·.][0-9]*+ ?H20\Z": _ZERO,
    r"[A-Za-z](?:0·|1· ?[0-9]++(?![0-9./]* ?H2O))": (
        "write a decimal point as a full stop, with no space and not raised"
    ),
    r"\A(?:(?=(?>.*?C(?![a-z])){2})(?!NCCN\Z)(?:Cl|Br|Si|[BCNOSPFI()1·])++"
    r"|(?=.*CCC)[CNOS()12]++)\Z": (
        _SMILES + "; in a formula, give each element once with its count"
    ),
}
_any_lookalike = re.compile("|".join(_LOOKALIKES)).search

_ADDUCTS = "[HD]2O|H2O2|NH3|H(?:F|Cl|Br|I|NO3|2SO4)|CO2|CH3OH|C2H5OH|CH3CN"
_UNCLEAR_STOP = re.compile(
    rf"""(O|F|Cl|Br|I|S)(?:[1-9][0-9]*+)?\.[0-9]++(?=[A-Z(])(?=[^·]*?\1(?![a-z]))
    |O[H0-9]?\)(?:[1-9][0-9]*+)?\.[0-9]++(?=[A-Z])(?=[^·]*?O(?![a-z]))
    |\A[^.]*(?:[OFISN)]|Cl|Br|H(?=[0-9]*\.[0-9]+H))(?:[1-9][0-9]*+)?\.[0-9]{{1,2}}
        (?=[^.]*+\Z)[A-Z][a-z]?[0-9]*\(?[A-Z]
    |[A-Za-z)](?:[1-9][0-9]*+)?\.[0-9]++(?:{_ADDUCTS})(?:\Z|[·.)])""",
    re.VERBOSE,
)

# For text that does not fit the grammar. The first that matches is the reason.
_FAULTS = {
    r"(?i)\A(?:|nan|n/?a|n\.?[ad]·?|none|null|#n/a|<na>|-+|\?)\Z": (
        "the value is missing"
    ),
    r"\A[0-9]{2,7}-[0-9]{2}-[0-9]\Z": "it is a CAS number; give the formula",
    r"[\t\n\r]": "it holds a tab or a line break; give one formula a row",
    r"[=#]|\(C@|[+-]\)·|\A[cno][1c]": _SMILES,
    r"@": "the shares of core and shell are not given; write them as one formula",
    r"(?:Me|Et|Bu|Ph|Bn|Cp|Py|Tf)(?![a-z])|i-?Pr|"
    r"\((?:en|acac|ox|py|bpy|dmso)\)": _ABBREVIATION,
    r",[0-9]*H2O\Z": "join water with a dot, as in CuSO4·5H2O",
    r"%|\A[A-Z][a-z]?(?:-[0-9.]*[A-Z][a-z]?)+\Z": (
        "it looks like an alloy's name or weight percentages; give atomic shares "
        "after the symbols, as in Ti86Al10V4"
    ),
    r":": "the dopant's amount is not given; write it, as in Zn0.98Al0.02O",
    r"[0-9],[0-9]": "write decimals with a full stop, not a comma",
    r",": "the shares are not given; write them, as in (Mg0.9Fe0.1)2SiO4",
    r"δ|[^A-Za-z][xyzn](?![a-z])|[A-Z][a-z]?x(?![a-z])|\A[xyz][A-Z]": (
        "it holds a variable; put in its value"
    ),
    r"[+-][0-9]*\)?\Z|[0-9]\+|\^": "it has a charge; give a whole, neutral compound",
    r"(?<![0-9][eE])[-+]": (
        "a count cannot have a sign; join the parts of a compound with a dot, ·"
    ),
    r"/0+(?![0-9])": "a fraction divides by zero",
    r"(?<![0-9.])0[0-9]|\(0[A-Z]": _ZERO + "; a whole count never starts with 0",
}


def _spellings(text: str) -> list[str]:
    """Return the ways to spell short text with stable elements, shortest first."""
    ways: list[list[list[str]]] = [[[]], *([] for _ in text)]
    for end in range(1, len(text) + 1):
        for start in range(max(end - 2, 0), end):
            piece = text[start:end].capitalize()
            if piece in SYMBOLS[:83] or piece in "0123456789.()·":
                ways[end] += [[*way, piece] for way in ways[start]]
    return ["".join(way) for way in sorted(ways[-1], key=len)]


def _case_hint(text: str) -> str:
    spellings = _spellings(text) if 0 < len(text) <= 20 else []
    spellings = [s for s in spellings if s != text and not _any_lookalike(s)]
    return f" (did you mean {' or '.join(spellings[:2])}?)" if spellings else ""


def refuse_lookalikes(text: str) -> None:
    """Refuse text that fits the grammar but most likely means something else."""
    if _any_lookalike(text):
        reason = next(why for rule, why in _LOOKALIKES.items() if re.search(rule, text))
        apart = re.sub("[A-Z]", r"\g<0>1", text[:40], count=1)
        letters = re.findall("[A-Z]", text)
        raise Refusal(reason.format(*letters[:2], hint=_case_hint(text), apart=apart))


def refuse_unclear_stops(text: str) -> None:
    """Refuse a full stop that may as well be a decimal point as an adduct's dot."""
    if _UNCLEAR_STOP.search(text):
        raise Refusal(
            "a full stop here may be a decimal point or join two parts; join parts "
            "with a middle dot or *, as in Al2O3·2SiO2, or bracket the decimal, as "
            "in (O3.2)"
        )


def explain(text: str) -> str:
    """Say why the text does not fit the grammar."""
    for rule, reason in _FAULTS.items():
        if re.search(rule, text):
            return reason
    if odd := re.search(r"[^A-Za-z0-9().·/ ]", text):
        name = unicodedata.name(odd[0], "a control character")
        return f"it holds {odd[0]!r} (U+{ord(odd[0]):04X}, {name})"
    hint = _case_hint(text)
    if re.search("[a-z]{3}", text) and not hint:
        return "it holds a word, and names are not looked up; give the formula alone"
    for symbol in re.findall("[A-Z][a-z]?|[a-z]", text):
        if symbol not in INDEX and symbol not in "DT":
            case = f", and letter case matters{hint}" if hint else ""
            return f"{symbol!r} is not an element{case}"
    return "a number, bracket or dot is out of place; a count follows its element"
