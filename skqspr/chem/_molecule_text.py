"""What can be said of a SMILES or InChI string before RDKit sees it."""

import re
from collections import Counter

MAX_ATOMS = 5_000
MAX_CHARACTERS = 100_000

_PRINTABLE = re.compile(r"[!-~]+")
# The fields of a CXSMILES block that say how a molecule is drawn, not what it is.
_DRAWING_FIELD = r"""(?:
    \([-+0-9.,;eE]*+\)                        # coordinates
  | (?:a|[o&]\d++|r|c|t|ctu|w[UD]?|f|lp|LP)   # stereo, wedges, fragments, lone pairs
    :\d[\d.:]*+(?:,\d[\d.:]*+)*+
  | r | \$;*+\$                               # relative stereo; no atom labels
)"""
_DRAWING = re.compile(
    rf"[ \t]\|{_DRAWING_FIELD}(?:,{_DRAWING_FIELD})*+,?\|\Z", re.VERBOSE
)
_TOKEN = re.compile(
    r"(?P<hydrogen>\[\d*H(?![a-z])[^][]*\])"
    r"|(?P<atom>\[[^][]*\]|Cl|Br|[BCNOFPSIbcnops*])"
    r"|(?P<ring>%\(\d+\)|%\d\d|\d)"
    r"|[-=#$:/\\.()<>~]"
    r"|(?P<other>.)"
)
_INCHI_PART = re.compile(r"(\d*)([^.]+)")
_INCHI_ELEMENT = re.compile(r"([A-Z][a-z]?)(\d*)")


class MoleculeError(ValueError):
    """A value is not a molecule that can be described; the message says why."""


def check_size(n_heavy: float) -> None:
    """Refuse a molecule past the size limit."""
    if n_heavy > MAX_ATOMS:
        raise MoleculeError(f"it has more than {MAX_ATOMS:,} heavy atoms")


def clean_text(text: str) -> str:
    """Strip outer whitespace and a drawing; refuse what RDKit would cut short."""
    if len(text) > MAX_CHARACTERS:
        raise MoleculeError(f"it is longer than {MAX_CHARACTERS:,} characters")
    if not _PRINTABLE.fullmatch(text):
        text = _DRAWING.sub("", text.strip()).rstrip()
        if not text:
            raise MoleculeError("it is empty")
        if re.search(r"\s\|", text) and text.endswith("|"):
            raise MoleculeError(
                "its CXSMILES block, after the space, holds more than coordinates and "
                "stereochemistry, and may change the molecule; give a plain SMILES"
            )
        if re.search(r"\s", text):
            raise MoleculeError(
                "it has a space, tab or line break inside; give one structure, with "
                "no name or other text after it"
            )
        if odd := re.search(r"[^!-~]", text):
            raise MoleculeError(
                f"it has the character {odd[0]!r} (U+{ord(odd[0]):04X}), and SMILES "
                "and InChI are plain ASCII"
            )
    if text.startswith("InChI="):
        check_size(_inchi_size(text))
    elif len(text) > MAX_ATOMS:
        check_size(sum(token.lastgroup == "atom" for token in _TOKEN.finditer(text)))
    return text


def _inchi_size(text: str) -> float:
    formula = text.partition("/")[2].partition("/")[0]
    return sum(
        float(copies or 1) * float(count or 1)
        for copies, part in _INCHI_PART.findall(formula)
        for symbol, count in _INCHI_ELEMENT.findall(part)
        if symbol != "H"
    )


def syntax_problem(text: str) -> str:
    """Say what is wrong with a string that RDKit's SMILES parser rejected."""
    hint = "a name, formula, CAS number or InChIKey is not a structure"
    if ">" in text.replace("->", ""):
        return "it is a reaction, not one molecule"
    tokens = list(_TOKEN.finditer(text))
    for token in tokens:
        if token.lastgroup == "other":
            place = f"{token[0]!r} at position {token.start() + 1}"
            return f"{place} is not valid SMILES; {hint}"
    if not any(token.lastgroup in ("atom", "hydrogen") for token in tokens):
        return f"it has no atom; {hint}"
    if text.count("(") != text.count(")"):
        return "its parentheses do not pair up"
    rings = Counter(token[0] for token in tokens if token.lastgroup == "ring")
    for label, uses in rings.items():
        if uses % 2:
            return f"ring {label} is never closed; {hint}"
    return "it is not valid SMILES; check its bonds and its atoms in square brackets"
