"""CAS numbers and chemical names: their spellings, and what they say of a substance."""

import re
import unicodedata
from collections.abc import Container

_DASHES = dict.fromkeys(map(ord, "‐‑‒–—−"), "-")
_GREEK = {"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "ω": "omega"}
_RESPELLINGS = {
    **_GREEK,
    **{f".{word}.": word for word in _GREEK.values()},
    **dict.fromkeys("′’‘`", "'"),
    **dict(zip("[]{}", "()()", strict=True)),
    "sulph": "sulf",
    "aluminium": "aluminum",
    "caesium": "cesium",
    " (": "(",
    ", ": ",",
}
_CAS = re.compile(r"(?i:cas[ -]?(?:no|nr|rn)?[ .:#]*)?0*(\d{2,7}) ?- ?(\d\d) ?- ?(\d)")
# What tells isomers and oxidation states apart.
_LOCANTS = re.compile(
    r"\b(?:[0-9]+[ah]?|[omnpst]|ortho|meta|para|sec|tert|alpha|beta|gamma)'*[-,]"
    r"|\((?:[iv]+,?)+\)"
)
_NO_ONE_STRUCTURE = re.compile(
    r"\b(?:homo|co)?poly(?!hydr|god)|oligom|mixture|\bmixed|\bmixt\b|isomers|\bunspec"
    r"|\buvcb|reaction (?:mass|prod)|\bbranched|\bderiv|\bc[0-9]+-c?[0-9]+\b|\bbasic\b"
    r"|(?:eth|prop)oxylated|(?:chlor|hydrogen|sulfon)ated|\boils?\b|\bextract|\btallow"
    r"|\bcoco\b|fatty acids|\bresin|\bwax|\bclays?\b|petroleum|naphtha\b|naphthenate"
    r"|iso(?:oct|non|dec|undec|tridec|stear)(?:yl|an[ao][il]?[cdt]?e?\b(?<!ane))"
    r"|neodecano|\(1:\?\)"
)
# Trade names, street names and labels seldom hold one of these.
_CHEMICAL_STEM = re.compile(
    r"meth|eth[aeyo]|prop|but[aeyo]|pent|hex|hept|oct[aeyo]|non[ae]n|dec[aeyo]|phen"
    r"|benz|tolu|xyl|naphth|chlor|brom|iod|fluor|ami[nd]|ani[ls]|acet|form[ai]|glyc"
    r"|ox[iyao]|nitr|sulf|thi|phosph|hydr|carb|cyan|sil[aio]|pyr|cycl|acid|yl|ium\b"
    r"|[a-z] [a-z]+(?:ate|ide|ite)\b"
)
# Shorter ones, such as "silicone" and "benzine", are listed under the wrong substance.
_SHORTEST_SYSTEMATIC_WORD = 11
_METALS = """Li lithium Be beryllium Na sodium Mg magnesium Al aluminum K potassium
Ca calcium Ti titanium V vanadium Cr chromium Mn manganese Fe iron Fe ferric Fe ferrous
Co cobalt Ni nickel Cu copper Cu cupric Zn zinc Sr strontium Zr zirconium Ag silver
Mo molybdenum Cd cadmium Sn tin Sb antimony Cs cesium Ba barium W tungsten Pb lead
Hg mercury Bi bismuth""".split()  # noqa: SIM905
_ELEMENT_WORDS = {
    "Cl": r"chlor(?:o(?!gen|phyl)|ide|ate|ite)|\bhcl\b",
    "Br": r"brom(?:o|ide|ate)",
    "I": r"iod(?:o|ide|ate)",
    "F": r"fluor(?:o(?!ne)|ide)",
    "N": r"nitr[oai]|amin[oe]|amide|ammonium",
    "S": r"sulf|thio|mercapt",
    "P": r"phosph",
    "Si": r"sil(?:ane|yl|ic|ox)",
}
_SAYS_ELEMENT = [
    *((symbol, re.compile(words).search) for symbol, words in _ELEMENT_WORDS.items()),
    *(
        (symbol, re.compile(rf"\b(?:mono|di|tri|tetra)?{word}\b").search)
        for symbol, word in zip(_METALS[::2], _METALS[1::2], strict=True)
    ),
]
_MULTIPLIERS = "mono di tri tetra penta hexa hepta octa nona deca undeca dodeca".split()  # noqa: SIM905
_HYDRATE = re.compile(r"\b(?!carbo)([a-z0-9-]*)hydrate\b").search


def read_cas(text: str) -> str | None:
    """Return text that is shaped like a CAS number in its usual form, or else None.

    >>> read_cas("CAS 000108–88–3"), read_cas("toluene")
    ('108-88-3', None)
    """
    match = _CAS.fullmatch(" ".join(text.translate(_DASHES).split()))
    return "-".join(match.groups()) if match and match[0].isascii() else None


def has_check_digit(cas: str) -> bool:
    """Whether the last digit of a CAS number is the one that the others call for."""
    *digits, check = map(int, cas.replace("-", ""))
    return sum(i * digit for i, digit in enumerate(digits[::-1], 1)) % 10 == check


def fold_names(text: str) -> str:
    """Spell a name, or a name on each line, in the one way in which names are compared.

    >>> fold_names("Aluminium  Sulphate"), fold_names("Iron (III) oxide")
    ('aluminum sulfate', 'iron(iii) oxide')
    """
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_DASHES)
    text = re.sub(r"  +", " ", text.strip(" ").casefold())
    for spelling, usual in _RESPELLINGS.items():
        text = text.replace(spelling, usual)
    return text


def bare_names(folded: str) -> str:
    """Strip locants and oxidation states, which leaves what isomers have in common.

    >>> bare_names("1,2-dichlorobenzene"), bare_names("iron(iii) oxide")
    ('dichlorobenzene', 'ironoxide')
    """
    return _LOCANTS.sub("", folded).replace("-", "").replace(" ", "")


def has_locants(folded: str) -> bool:
    return bool(_LOCANTS.search(folded))


def names_no_one_structure(folded: str) -> bool:
    """Whether a name speaks of a polymer, a mixture or an unknown composition."""
    return bool(_NO_ONE_STRUCTURE.search(folded))


def is_chemical_name(folded: str) -> bool:
    """Whether a name is built as chemists build them, as no trade name or label is."""
    is_short_word = folded.isalpha() and len(folded) < _SHORTEST_SYSTEMATIC_WORD
    return not is_short_word and bool(_CHEMICAL_STEM.search(folded))


def name_fits(folded: str, elements: Container[str], waters: float) -> bool:
    """Whether a substance has every element that a name mentions, and its water."""
    if any(says(folded) for symbol, says in _SAYS_ELEMENT if symbol not in elements):
        return False
    if not (hydrate := _HYDRATE(folded)):
        return not waters
    stated = hydrate[1]
    return waters == _MULTIPLIERS.index(stated) + 1 if stated in _MULTIPLIERS else False
