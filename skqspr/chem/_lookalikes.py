"""Text that fits the grammar of formulas, but most likely means something else.

Every formula is searched for all of these patterns at once. For that, a pattern starts
with \\A, or each of its branches with a literal character.
"""

import re
from collections.abc import Callable
from functools import cache

from ._elements import SYMBOLS
from ._grammar import SYMBOL
from ._refusals import Refusal, Rule, any_of
from ._valence import METALS, STATES, has_structure, ions, is_neutral

ABBREVIATION = "abbreviations are not read; write the atoms, as in C2H3O2 for OAc"
ZERO = "a zero seems to stand for the letter O"
SMILES = "it looks like SMILES, which needs a SMILES model or descriptor"
_ACRONYM = "it looks like an acronym; write the atoms, each element once with its count"
_LABEL = (
    "it ends in what may be a label, such as a structure or a dopant; leave that out, "
    "or write it with its count and no space or brackets"
)
_CAPITALS = "CU|NI|PB|SI|SN|SB|BI|IN|NB"
_END = "(?![^·])"  # Of the formula, or of one of the parts that dots join.
_PAIRS = "O[HDFI]|[BCHINPSUV]O|C[NHS]|[NS]H|H[SFI]|K[FIH]|BN"  # Real groups.
_INITIALS = rf"(?:(?!{_PAIRS})[A-Z][A-Z]s?|CNTs)"
_ADDUCTS = "[HD]2O|H2O2|NH3|H(?:F|Cl|Br|I|NO3|2SO4)|CO2|CH3OH|C2H5OH|CH3CN"
_UNCLEAR_STOP = re.compile(
    rf"""# The same anion on both sides: Al2O3.2SiO2, Cu(OH)2.2CuCO3
     (O|F|Cl|Br|I|S)(?:[1-9][0-9]*+)?\.[0-9]++(?=[A-Z(])(?=[^·]*?\1(?![a-z]))
    |O[H0-9]?\)(?:[1-9][0-9]*+)?\.[0-9]++(?=[A-Z])(?=[^·]*?O(?![a-z]))
    # The only stop, between an anion and a compound: AgCN.2KCN
    |\A[^.]*(?:[OFISN)]|Cl|Br|H(?=[0-9]*\.[0-9]+H))(?:[1-9][0-9]*+)?\.[0-9]{{1,2}}
        (?=[^.]*+\Z){SYMBOL}[0-9]*\(?[A-Z]
    # Before a common adduct: CoCl2.6NH3
    |[A-Za-z)](?:[1-9][0-9]*+)?\.[0-9]++(?:{_ADDUCTS})(?:\Z|[·.)])""",
    re.VERBOSE,
)
_WORD = re.compile("[A-Za-z]++")
_COUNT = r"[0-9.]++(?:[eE][-+]?[0-9]++)?+ *+"
# Several elements, each with its count, as programs write them.
_is_counted = re.compile(
    rf"({SYMBOL}){_COUNT}(?!\1[0-9.])(?:{SYMBOL}{_COUNT})++"
).fullmatch


def _part(match: re.Match[str], instead: str) -> str:
    """Return the part of the formula around the match, with the match replaced."""
    before, after = match.string[: match.start()], match.string[match.end() :]
    return before.rpartition("·")[2] + instead + after.partition("·")[0]


def _stop_is_unclear(match: re.Match[str]) -> bool:
    symbols = re.findall(SYMBOL, match.string)
    is_one_formula = _is_counted(match.string) and len(set(symbols)) == len(symbols)
    return not is_one_formula and bool(_UNCLEAR_STOP.search(match.string))


def _zero_is_oxygen(match: re.Match[str]) -> bool:
    part = _part(match, "O")
    few_atoms = rf"[0-9.]*+(?:(?!O(?![a-z])){SYMBOL}[1-9]?+)++O[0-9]++"
    if not re.fullmatch(few_atoms, part) or re.search("C[0-9]O|C.*H[0-9]O", part):
        return False
    return is_neutral(part) or not _is_counted(match.string)


def _is_label_after_space(match: re.Match[str]) -> bool:
    before = match.string[: match.start()]
    is_oxide = re.search(r"O[0-9.]*+\Z", before)
    is_whole = " " not in before and len(re.findall(SYMBOL, before)) > 1
    is_alloy = _is_counted(before) or re.search(r"[0-9][0-9]\Z", before)
    return is_whole and bool(is_oxide or not is_alloy)


def _is_capitals(match: re.Match[str]) -> bool:
    """Whether SIO2 is silica. INO3 is iodine nitrate, as InO3 cannot be neutral."""
    text = match.string
    is_oxide_or_halide = re.fullmatch(r"[BINPS]{2}[0-9]*+(?:(?:O|F|Cl)[0-9]*+)++", text)
    return not is_oxide_or_halide or is_neutral(text[:2].capitalize() + text[2:])


def _is_numeral(match: re.Match[str]) -> bool:
    state = 4 if match[0] == "IV" else 6
    before = re.search(rf"{SYMBOL}\Z", match.string[: match.start()][-2:])
    if not before or STATES.get(before[0], (0, 0))[1] < state:
        return False
    is_last = match.end() == len(match.string)
    return is_last or is_neutral(_part(match, "0" + ions(state)))


def _is_acronym(word: str, *, is_group: bool) -> bool:
    has_run = re.search("[A-Z]{3}(?![a-z])", word) and word not in ("HTO", "DTO")
    return bool(has_run) and not has_structure(word, is_group=is_group)


def _is_variable_y(match: re.Match[str]) -> bool:
    symbols = re.findall(SYMBOL, match.string)
    if symbols[-2] == "O":
        return symbols[:-2] not in (["H"], ["F"], ["Cl"], ["Br"], ["I"])
    return symbols != sorted(symbols)


# These hold even for a formula with a count after every symbol.
_ALWAYS = (
    Rule(
        "full stop that may join parts",
        # Not after 0, nor after the count of a two-letter element but Cl and Br.
        r"\.(?<![A-Za-z)]0\.)(?:(?<![a-z]\d\.)(?<![a-z]\d\d\.)|(?<=Cl.\.|Br.\.)"
        r"|(?<=Cl..\.|Br..\.))[0-9]++[A-Z(]",
        "a full stop here may be a decimal point or join two parts; join parts with a "
        "middle dot or *, as in Al2O3·2SiO2, or bracket the decimal, as in (O3.2)",
        refuses="Al2O3.2SiO2",
        passes="CeO1.5F",
        only_if=_stop_is_unclear,
    ),
    Rule(
        "zero for O inside a count",
        rf"0(?<=[A-Za-z][2-9]0)(?=[1-9][0-9]?{_END})",
        ZERO + "; write a real cluster in brackets, as in (Fe)203",
        refuses="K2Cr207",
        passes="C100H202",
        only_if=_zero_is_oxygen,
    ),
    Rule(
        "label after a space",
        r" (?:[BCPHDT][0-9]{0,3}|O[1-6](?<=O[0-9] O.))\Z",
        _LABEL,
        refuses="TiO2 P25",
        passes="Fe40Ni40 B20",
        only_if=_is_label_after_space,
    ),
)
_SLIPS = (
    Rule(
        "missing value",
        r"\A(?:NaN|NaT|ND)\Z",
        "it marks a missing value; sodium and nitrogen is Na1N1",
        refuses="NaN",
        passes="NaN3",
    ),
    Rule(
        "name of a structure",
        r" (?:BCC|FCC|D?HCP)\Z|\((?:BCC|FCC|D?HCP|[0-9]++[HTCR]?'?)\)\Z",
        _LABEL,
        refuses="MoS2(2H)",
        passes="Li[2H]",
    ),
    Rule(
        "two capitals apart at the end",
        rf" {_INITIALS}\Z|\((?<=.\(){_INITIALS}\)\Z|N[CT]s\Z(?<=[0-9]...)",
        _LABEL,
        refuses="CsPbCl3 NCs",
        passes="Ca5(PO4)3 (OH)",
    ),
    Rule(
        "one element in brackets at the end",
        rf"\((?<=[^)]\()(?:(?![OFN]\)|Cl|Br){SYMBOL}|[BPDT][0-9]++|C1|C[0-9][0-9])\)\Z"
        r"|\((?:(?<=O[0-9]\()|(?<=O[0-9] \())O3\)\Z",
        _LABEL,
        refuses="TiO2(B)",
        passes="Ca5(PO4)3(F)",
    ),
    Rule(
        "well-known acronym",
        r"\A(?:(?:YBCu?O|BSCCO|H?CFC|HFC|PCB)[0-9]*+|P(?:[PSCIU]|VC|VDF|FOS?|[0-9]HT)"
        r"|[BS]T|DKDP|DCP|BFC?O|NHS|CNTs)\Z",
        _ACRONYM,
        refuses="YBCO",
        passes="YBO3",
    ),
    Rule(
        "acronym of an anion",
        "FSI(?![a-z])|BOB(?![a-z])|PSS(?![a-z])",
        _ACRONYM,
        refuses="Zn(FSI)2",
        passes="SbSI",
    ),
    Rule(
        "one element in capitals",
        rf"\A(?:{_CAPITALS}|SC|OS|YB|P[DT]|CD)\Z",
        "it may have been typed in capitals{hint}; two elements are written {apart}",
        refuses="CU",
        passes="CO",
    ),
    Rule(
        "first element in capitals",
        rf"\A[(0-9]*+(?:(?:{_CAPITALS})(?![a-z])[0-9.]*+[ (·]*+[A-Z]"
        r"|(?:SC|YB|HO|C[OS])[23]O[34]?\Z|HFO2\Z)",
        "it may have been typed in capitals{hint}; two elements are written {apart}",
        refuses="CUSO4",
        passes="INO3",
        only_if=_is_capitals,
    ),
    Rule(
        "lead or tin halide in capitals",
        r"PB(?:I|Br|Cl)[2-6]|SN(?<=[s3)]SN)(?:I|Br|Cl)[2-6]",
        "it may have been typed in capitals; write Pb or Sn, or give each a count",
        refuses="CsPBI3",
        passes="PBr3",
    ),
    Rule(
        "capitals that look like deuterium or tritium",
        r"T[ABCEHILMS](?![a-z])|D[BSY](?![a-z])|P[DT][0-9]*+[A-Z(]",
        "letter case matters{hint}; for a hydrogen isotope write [2H] or [3H]",
        refuses="TIO2",
        passes="KD2PO4",
    ),
    Rule(
        "neodymium or cadmium in capitals",
        r"\A(?:ND(?:2[OS]|(?:F|Cl|Br|I)3)|CD(?:[OST(]|C(?!l)|(?:F|Cl|Br|I)2\Z))",
        "letter case matters{hint}; for a hydrogen isotope write [2H] or [3H]",
        refuses="CDCl2",
        passes="CDCl3",
    ),
    Rule(
        "capital I for the l of Cl",
        r"CI(?:(?<=[a-z]CI)(?<!ClCI|BrCI)|(?<=\A[KHC]CI)|(?<=NH4CI|CH[23]CI)|(?<=CHCI))"
        r"(?![a-z])[0-9.]*+(?![A-NP-Z])",
        "a capital I seems to stand for the l of Cl; carbon and iodine is C1I",
        refuses="CaCI2",
        passes="H6PbCI3N",
    ),
    Rule(
        "SMILES",
        r"\A(?:(?=[BCNOSPFI()1·lri]++\Z)(?=(?>.*?C(?![a-z])){2})(?!NCCN\Z)"
        r"(?:Cl|Br|Si|[BCNOSPFI()1·])++|(?=[CNOS()12]++\Z).*CCC.*)\Z",
        SMILES + "; in a formula, give each element once with its count",
        refuses="CC(C)O",
        passes="CCl4",
    ),
    Rule(
        "one for the l of Cl",
        r"C1(?<=.C1)(?=(?:[2-6]|O[2-4]?)?(?:(?![^·)])|\((?:H2O|OH)))",
        "a 1 seems to stand for the l of Cl; if it is carbon, give every element a "
        "count, as in Ca1C12",
        refuses="CaC12",
        passes="LiC12",
        only_if=lambda m: (
            not re.search("H[0-9][0-9]", m.string)
            and is_neutral(_part(m, "Cl" if "C1O" in m.string else "F"))
        ),
    ),
    Rule(
        "one for the l of Tl",
        r"T1(?![.])",
        "a 1 seems to stand for the l of Tl; tritium is [3H]",
        refuses="T1Cl",
        passes="T2O",
    ),
    Rule(
        "abbreviated group",
        r"OAc|AcO(?:[HK)]|Na)|\(Ac\)|NH4Ac|OTs|TsO[H)]|\(OPr\)|PrOH\Z(?<=\APrOH)",
        ABBREVIATION,
        refuses="Pd(OAc)2",
        passes="Ac2O3",
    ),
    Rule(
        "II or III with no brackets",
        "II(?![a-z])",
        "write an oxidation state in brackets after its element, as in Fe(III)2O3",
        refuses="FeIII2O3",
        passes="CuIIn",
    ),
    Rule(
        "IV or VI with no brackets",
        "IV(?![a-z])|VI(?![a-z])",
        "write an oxidation state in brackets after its element, as in Mn(IV)O2",
        refuses="CrVIO3",
        passes="CsVI3",
        only_if=_is_numeral,
    ),
    Rule(
        "zero for the O of M2O",
        r"20(?![^·)])(?<=[HDNKFiabsugl]20)",
        ZERO + "; write a real cluster in brackets, as in (K)20",
        refuses="Na20",
        passes="Au20",
        only_if=lambda m: re.search(
            r"(?:\A|[·(])[0-9. ]*+(?:[HDNKF]|Li|Na|Rb|Cs|Cu|Ag|Tl|Cl)\Z",
            m.string[: m.start()],
        ),
    ),
    Rule(
        "zero for the O of water or hydroxide",
        r"0H(?<=[A-Za-z]0H)(?![a-z0-9.])|\.[0-9]*+ ?H20\Z",
        ZERO,
        refuses="Na0H",
        passes="Na0H1",
    ),
    Rule(
        "raised decimal point",
        r"·(?<=[A-Za-z]0·)|·(?<=[A-Za-z]1·) ?[0-9]++(?![0-9./]* ?H2O)",
        "write a decimal point as a full stop, with no space and not raised",
        refuses="La0·7Sr0·3MnO3",
        passes="Li1Cl1·2H2O",
    ),
    Rule(
        "lost dot of a hydrate",
        r"H2O\Z(?<=[0-9]H2O)|\(H2O\)\Z|NH3\Z|·5 ?H2O\Z",
        "a dot seems to be missing, as in CuSO4·5H2O; write it after the whole count",
        refuses="CuSO45H2O",
        passes="CuSO4H2O",
        only_if=lambda m: re.search(
            r"(?:[OFIS)]|Cl|Br)[0-9]{2,3}(?:H2O|NH3)\Z|[SCN]O[34][0-9]++[(·]5? ?H2O"
            r"|\A(?:Li|Na|K|Rb|Cs)(?:F|Cl|Br|I|OH)[2-9]H2O",
            m.string,
        ),
    ),
    Rule(
        "variable typed as Y",
        r"Y\Z(?<=[ONCSHF]Y)",
        "the last Y seems to be a variable; put in its value, or write Y1 for yttrium",
        refuses="Ca3Co4OY",
        passes="Ba2Cu3O7Y",
        only_if=_is_variable_y,
    ),
    Rule(
        "capitals that spell no compound",
        r"\A[0-9.]*+(?=([A-Za-z]{3,}+) ?(?![^·]))[A-Za-z]*?[A-Z]{3}",
        _ACRONYM,
        refuses="LiPON",
        passes="HCOOH",
        only_if=lambda m: _is_acronym(m[1], is_group=False),
    ),
    Rule(
        "capitals that spell no group",
        r"\((?=[A-Z]{3,}+\))|·[0-9.]*+(?=[A-Za-z]{3,}+(?![^·]))| (?=[A-Z]{3,}+\Z)",
        _ACRONYM,
        refuses="Mg(HFIP)2",
        passes="Ba(SCN)2",
        only_if=lambda m: _is_acronym(
            next(_WORD.finditer(m.string, m.end()))[0], is_group=True
        ),
    ),
    Rule(
        "name of a family of oxides",
        rf"\A(?=[A-Za-z]++\Z(?<=O))(?:(?!Bi){SYMBOL}){{3,9}}O\Z",
        "the amounts seem to be left out; give every element a count",
        refuses="InGaZnO",
        passes="LaFeAsO",
        only_if=lambda m: (
            METALS.issuperset(re.findall(SYMBOL, m[0][:-1])) and not is_neutral(m[0])
        ),
    ),
    Rule(
        "cuprate with no count of oxygen",
        r"Cu[^OS]{0,40}+O\Z",
        "the amount of oxygen seems to be left out; put it in, or write O1",
        refuses="Bi2Sr2CaCu2O",
        passes="Ti4Cu2O",
        only_if=lambda m: (
            re.search("Ba|Sr|Ca|La|Nd", m.string) and not is_neutral(m.string)
        ),
    ),
)
LOOKALIKES = _ALWAYS + _SLIPS
_STARTS = [rule.pattern[2:] for rule in _SLIPS if rule.pattern.startswith(r"\A")]
_OTHERS = [rule.pattern for rule in LOOKALIKES if not rule.pattern.startswith(r"\A")]
# The (I) of Cu(I)Cl and the .5 of CuSO4.5H2O fit the grammar too, and are rewritten.
_REWRITTEN = [r"\([IV]++\)", r"\.[0-9]++ ?\(?[HD]2O"]
_any_start = re.compile("|".join(_STARTS)).match
_any_other = any_of(_OTHERS + _REWRITTEN).search
_any_always = any_of(rule.pattern for rule in _ALWAYS).search


def is_suspect(text: str) -> object:
    """Whether the pattern of any rule is found. Most formulas are cleared here."""
    if _is_counted(text):
        return _any_always(text)
    return _any_start(text) or _any_other(text)


@cache
def _searches(is_counted: bool) -> list[tuple[Callable[[str], object], Rule]]:
    rules = _ALWAYS if is_counted else LOOKALIKES
    return [(re.compile(rule.pattern).search, rule) for rule in rules]


def find_lookalike(text: str) -> Rule | None:
    """Return the first rule that refuses the text."""
    for search, rule in _searches(bool(_is_counted(text))) if is_suspect(text) else ():
        if search(text) and rule.applies_to(text):
            return rule
    return None


def _spellings(text: str) -> list[str]:
    """Return the ways to spell short text with stable elements, shortest first."""
    ways: list[list[list[str]]] = [[[]], *([] for _ in text)]
    for end in range(1, len(text) + 1):
        for start in range(max(end - 2, 0), end):
            piece = text[start:end].capitalize()
            if piece in SYMBOLS[:83] or piece in "0123456789.()·":
                ways[end] += [[*way, piece] for way in ways[start]]
    return ["".join(way) for way in sorted(ways[-1], key=len)]


def case_hint(text: str) -> str:
    """Offer the formulas that differ from the text only in letter case."""
    spellings = _spellings(text)[:10] if 0 < len(text) <= 20 else []
    spellings = [s for s in spellings if s != text and not find_lookalike(s)]
    return f" (did you mean {' or '.join(spellings[:2])}?)" if spellings else ""


def refuse_lookalikes(text: str) -> None:
    """Raise `Refusal` if a rule applies."""
    if rule := find_lookalike(text):
        apart = re.sub("[A-Z]", r"\g<0>1", text[:40], count=1)
        hint = case_hint(text) if "{hint}" in rule.reason else ""
        raise Refusal(rule.reason.format(hint=hint, apart=apart))
