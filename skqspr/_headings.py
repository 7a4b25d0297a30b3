"""What a heading says that its column holds."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple

KINDS = "formula", "smiles"

_LONGEST_HEADING = 1000
_KIND_OF_WORD = {
    **dict.fromkeys(["formula", "formulas", "formulae", "composition"], "formula"),
    **dict.fromkeys(["smiles", "cxsmiles", "inchi", "stdinchi"], "smiles"),
}
# Most words may come before the key word, but few after it: "Molecular formula"
# and "SMILES (canonical)" hold structures, "Formula weight" and "InChI key" do not.
_LONG_HEADING = re.compile(
    rf"(?:(?!(?:by|of|and|with|no) )\w+ ){{0,2}}({'|'.join(_KIND_OF_WORD)})"
    r"(?: (?:string|code|canonical|isomeric|standard|pretty|reduced|hill|at ?%))?"
)
_WORD_BREAK = re.compile(r"[-_.:#()\[\]*†¹²³ᵃᵇᶜ]|(?<=[a-z]{3})(?=[A-Z])")
_BY_WEIGHT = re.compile(r"\b(?:wt|weight|mass)\W*(?:%|percent|fraction)|%\W*w[t/]")
# Headings of CAS numbers and names. Of several columns, the earlier pattern's is read.
_IDENTIFIERS = (
    ("cas", re.compile(r"cas ?(?:registry )?(?:rn|no|nr|n°|num|number|nummer)?")),
    ("name", re.compile(r"(?:(?:substance|chemical|compound|preferred|iupac) ?)name")),
    ("name", re.compile(r"(?:record )?name|substance|chemical")),
    ("name", re.compile(r"(?:\w+ )name|compound|material")),
)
# That one may as well head formulas or labels, so it is never read alone.
_VAGUE = len(_IDENTIFIERS) - 1
# Beside one of these, a heading such as "Solvent SMILES" is of another substance.
_OWN_STRUCTURE = re.compile(
    r"(?:(?:mol|molecular|chemical|empirical|canonical|isomeric|standard|std) ?)*"
    r"(?:formula|smiles|inchi)(?: .*)?"
)


class Structures(NamedTuple):
    """The kind that a heading names. Of several columns, the lowest rank is read."""

    rank: int
    kind: str


def fold(cell: Any) -> str:
    """Return a heading without its letter case, raised digits and stray spaces."""
    text = str(cell)[:_LONGEST_HEADING].replace("\ufeff", "")
    return " ".join(unicodedata.normalize("NFKC", text).split()).casefold()


def structures_under(heading: Any) -> Structures | None:
    """Say what structures a heading announces, if any."""
    if not isinstance(heading, str):
        return None
    if fold(heading) in KINDS:
        return Structures(0, fold(heading))
    if match := _LONG_HEADING.fullmatch(_words(heading)):
        return Structures(2 if "inchi" in match[1] else 1, _KIND_OF_WORD[match[1]])
    return None


def _words(heading: Any) -> str:
    return fold(_WORD_BREAK.sub(" ", str(heading)[:_LONGEST_HEADING]))


def identifier_under(heading: Any) -> Structures | None:
    """Say whether a heading announces structures, CAS numbers or names."""
    for rank, (kind, pattern) in enumerate(_IDENTIFIERS):
        if pattern.fullmatch(_words(heading)):
            return Structures(rank, kind)
    return structures_under(heading)


def find_identifiers(header: Sequence[Any]) -> dict[str, int]:
    """Return the columns, if any, of "formula", "smiles", "cas" and "name"."""
    named = {i: what for i, one in enumerate(header) if (what := identifier_under(one))}
    if own := [i for i in named if _OWN_STRUCTURE.fullmatch(_words(header[i]))]:
        named = {i: w for i, w in named.items() if i in own or w.kind not in KINDS}
    has_plain = any(fold(heading) in KINDS for heading in header)
    found = {}
    for kind in *KINDS, "cas", "name":
        ranks = {i: what.rank for i, what in named.items() if what.kind == kind}
        best = [i for i, rank in ranks.items() if rank == min(ranks.values())]
        may_choose = kind == "name" or (has_plain and kind not in map(fold, header))
        if len(best) > 1 and not may_choose:
            shown = ", ".join(repr(header[i]) for i in best)
            raise ValueError(f"Several columns could hold the structures: {shown}.")
        if best:
            found[kind] = best[0]
    is_vague = list(found) == ["name"] and named[found["name"]].rank == _VAGUE
    return {} if is_vague else found


def says_by_weight(text: Any) -> bool:
    """Whether the text speaks of shares by weight, as "Composition (wt%)" does."""
    return bool(_BY_WEIGHT.search(re.sub(r"[\d_]", " ", fold(text))))


def holds_names(heading: Any) -> bool:
    """Whether a heading announces names, which may have several words."""
    return bool(re.search("name|title|substance|compound|material", fold(heading)))
