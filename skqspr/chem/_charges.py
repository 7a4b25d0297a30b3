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


def _drop_numeral(match: re.Match[str]) -> str:
    symbol, count, numeral, count_after = match.groups()
    if _is_element(match):
        return f"{symbol}{count}({numeral}{'' if count_after else 1})"
    if count and count_after:
        raise Refusal(f"{symbol} has a count on both sides of its oxidation state")
    is_last = not re.compile("[A-Z]").search(match.string, match.end())
    if is_last and (match.start() == 0 or symbol == "O") and numeral != "0":
        raise Refusal("it is an ion; give a whole, neutral compound")
    return symbol + count


def drop_numerals(text: str) -> str:
    """Leave out oxidation states in brackets. (I) and (V) may be elements too."""

    def as_ions(match: re.Match[str]) -> str:
        state = _ALSO_ELEMENTS.get(match[3])
        return ions(state) if state and not _is_element(match) else _drop_numeral(match)

    unclear = [
        match
        for match in _STATE.finditer(text)
        if match[3] in _ALSO_ELEMENTS and not _is_element(match)
    ]
    if unclear and (
        any(
            match[2] or match[1] in ("H", "C", "O", "F", "Cl", "Br")
            for match in unclear
        )
        or not is_neutral(_STATE.sub(as_ions, text))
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
