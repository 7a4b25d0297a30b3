"""Oxidation states and charges written inside a formula, and abbreviated cations.

Each is read only where the charges can then cancel.
"""

import re
import unicodedata

from ._faults import ION
from ._grammar import SYMBOL
from ._refusals import Refusal
from ._typography import RAISED_CHARGE, raise_charge
from ._valence import METALS, STATES, ions, is_neutral, is_neutral_halide

_NUMERAL = r"\((0|[Ii]{1,3}|IV|iv|[Vv][Ii]{0,3})\)"
_STATE = re.compile(rf"({SYMBOL})([0-9.]*+) ?{_NUMERAL}(?=([0-9.]?))")
_ALSO_ELEMENTS = {"I": 1, "V": 5}
_TYPED_VALENCE = re.compile(
    r"(?:\(([1-8]?[-+]|[-+][1-8])\))|(?:(?<=Fe|Mn|Cr|Ti|Co|Ni|Cu|Ce|Sn|Pb|Sb|As|Te|Se"
    r"|Mo|Ge|Bi|Nb|Eu)|(?<=[UVW]))([2-6]\+)(?=[0-9.]*+[A-Z()])"
)
_CHARGE = re.compile(
    rf"(?:({SYMBOL})([0-9.]*+))?({RAISED_CHARGE})(?=\)?([0-9]?+[0-9]?+))"
)
_CATIONS = {"MA": "(CH6N)", "FA": "(CH5N2)"}
_CATION = re.compile("(?:(?<![A-Z])|(?<=[MF]A))[MF]A(?![a-z])")


def _is_element(match: re.Match[str]) -> bool:
    """Whether the (V) of Mg(V)2O4 is vanadium, as magnesium has one other state."""
    low, high = STATES.get(match[1], (0, 1))
    return match[3] in _ALSO_ELEMENTS and 0 < low == high != _ALSO_ELEMENTS[match[3]]


def _is_last(match: re.Match[str]) -> bool:
    return not re.compile("[A-Z]").search(match.string, match.end())


def _drop_numeral(match: re.Match[str]) -> str:
    symbol, count, numeral, count_after = match.groups()
    if _is_element(match):
        return f"{symbol}{count}({numeral}{'' if count_after else 1})"
    if count and count_after:
        raise Refusal(f"{symbol} has a count on both sides of its oxidation state")
    if _is_last(match) and (match.start() == 0 or symbol == "O") and numeral != "0":
        raise Refusal("it is an ion; give a whole, neutral compound")
    return symbol + count


def _is_unclear(match: re.Match[str]) -> bool:
    return match[3] in _ALSO_ELEMENTS and not _is_element(match)


def _may_be_state(match: re.Match[str]) -> bool:
    """Whether an (I) or (V) stands where a cation's oxidation state would."""
    is_anion = match[1] in ("H", "C", "O", "F", "Cl", "Br")
    return not (match[2] or is_anion or _is_last(match))


def _as_cations(match: re.Match[str]) -> str:
    return (
        ions(_ALSO_ELEMENTS[match[3]]) if _is_unclear(match) else _drop_numeral(match)
    )


def drop_numerals(text: str) -> str:
    """Leave out oxidation states in brackets. (I) and (V) may be elements too."""
    unclear = list(filter(_is_unclear, _STATE.finditer(text)))
    if unclear and not (
        all(map(_may_be_state, unclear)) and is_neutral(_STATE.sub(_as_cations, text))
    ):
        raise Refusal(
            f"({unclear[0][3]}) may be an element or an oxidation state; leave out "
            "the brackets or the state"
        )
    return _STATE.sub(_drop_numeral, text)


def _charge(match: re.Match[str]) -> int:
    text = unicodedata.normalize("NFKC", match[3])
    return int(text.strip("+−") or 1) * (1 if "+" in text else -1)


def _as_ions(match: re.Match[str]) -> str:
    symbol, count = match[1] or "", match[2] or ""
    # After NH4 or a bracket, the charge is that of the whole group.
    is_of_atom = symbol in METALS or (symbol and not count and symbol not in "HO")
    charge = _charge(match)
    return (ions(charge) if is_of_atom and charge > 0 else symbol) + count


def drop_valences(text: str) -> str:
    """Leave out the valences of a neutral formula, as in Fe²⁺Fe³⁺2O4."""
    if re.search("O(?![a-z])|\\([1-8]?[-+]", text) and not text[0].isdigit():
        text = _TYPED_VALENCE.sub(lambda m: raise_charge(m[1] or m[2]), text)
    marks = list(_CHARGE.finditer(text))
    if not marks:
        return text
    if any(mark[2] and text[mark.end() : mark.end() + 1].isdigit() for mark in marks):
        raise Refusal("an element has a count on both sides of its valence")
    bare = _CHARGE.sub(r"\1\2", text)
    if re.search("[-+:,a-z](?<![A-Z][a-z])|[xyz](?<!Dy)", bare):
        return text  # It has another fault, which is named later.
    if marks[0].start(3) == 0 or max(map(_charge, marks)) < 0:
        raise Refusal(ION)
    # A charge at the end is that of an ion, unless those of other ions cancel it.
    if not re.search("[A-Z]", text[marks[-1].end() :].partition("·")[0]):
        net = sum(_charge(mark) * int(mark[4] or 1) for mark in marks)
        before = text[: marks[0].start()]
        is_inside = before.count("(") > before.count(")")
        if net or (is_inside and not marks[-1][1]):
            raise Refusal(ION)
    if not is_neutral(_CHARGE.sub(_as_ions, text)):
        raise Refusal(
            "its charges cannot cancel, so it is an ion or has a slip; give a neutral "
            "compound, or leave out the valences"
        )
    return bare


def spell_out_cations(text: str) -> str:
    """Write methylammonium (MA) and formamidinium (FA) of a halide as atoms."""
    if not re.search(
        "Cl|Br|I(?![a-z])|SCN|HCOO|NO3|F[346]", text
    ) or not _CATION.search(text):
        return text
    salt = _CATION.sub("Na", text)
    is_plain = not re.search("[^A-Za-z0-9()]|[ADEGJLMQRTXZ](?![a-z])|[xyz]", salt)
    if is_plain and not is_neutral_halide(salt):
        raise Refusal("the shares of its ions seem to be left out; give their counts")
    return _CATION.sub(lambda match: _CATIONS[match[0]], text)
