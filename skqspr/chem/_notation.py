"""Rewriting a formula as people write it into symbols, round brackets and counts."""

import math
import re

from ._elements import INDEX
from ._refusals import Refusal, explain, refuse_lookalikes, refuse_unclear_stops
from ._typography import is_mass_number, to_keyboard

MAX_DEPTH = 50

# The cheap test. It passes only text that `to_plain` would neither change nor refuse,
# and whose counts are neither zero nor out of range.
_SMALL = r"0\.(?=0*[1-9])[0-9]{1,9}+"
_LARGE = "[1-9][0-9]{0,7}+"
_ATOM = rf"""
    (?!Ac|Ts|OPr|PrOH|[IV][IV)]|C[CI](?![a-z]))[A-Z][a-z]?+
    (?:{_LARGE}(?![.0-9]) | {_SMALL} | {_LARGE}\.[0-9]++(?![A-Z(])
      | (?<![OFISN])(?<!Cl|Br){_LARGE}\.[0-9]++(?![HD(]|NH|C[HO2]))?+
"""
_CLOSE = rf"\)(?:{_LARGE}|{_SMALL})?+"
is_plain = re.compile(
    rf"""(?!NaN\Z|PV|\(*+(?:CU|[NSB]I|[PSN]B|[SI]N)(?![a-z]))
    (?!(?=[^H3-9]*+\Z)(?>.*?C(?![a-z])){{2}})
    (?:{_ATOM} | \((?:{_ATOM} | \((?:{_ATOM})++{_CLOSE})++{_CLOSE})++
    (?<!H20)(?<![A-Za-z][2-9]0[1-9])""",
    re.VERBOSE,
).fullmatch

_GREEK = (
    "alpha|beta|gamma|delta|epsilon|zeta|eta|theta|iota|kappa|lambda|mu|nu|xi|pi|rho"
    "|sigma|tau|phi|chi|psi|omega"
)
_LABELS = re.compile(
    rf"""^(?:[α-ωϵß](?:[0-9]?['′″"]*\ ?-|['′″]*)
          |(?:(?i:{_GREEK})['′″"]*|cis|trans|fac|mer|[bf]cc|hcp|[acghmnoprtw]
            |[1-9][0-9]?[HCRT]'?)\ ?-)\ *
    |\((?:s|l|ℓ|g|c|aq|cr|am|liq|vap|solid|liquid|gas|aqueous)\.?\)\Z""",
    re.VERBOSE,
)
_ISOTOPE = re.compile(r"[\[(]([0-9]+)m?([A-Z][a-z]?)([0-9]*)[\])]")
_NUMERAL = re.compile(
    r"([A-Z][a-z]?)([0-9.]*+) ?[\[(](0|(?i:I{1,3}|IV|VI{0,3}))[\])](?=([0-9.]?))"
)
_WHOLE = "(?:0|[1-9][0-9]*+)"
_NUMBER = (
    rf"(?:{_WHOLE}/[1-9][0-9]*+|(?:{_WHOLE}?\.[0-9]++|{_WHOLE})(?:[eE][-+]?[0-9]++)?)"
)
_COEFFICIENT = re.compile(rf"({_NUMBER})(?![0-9.])")
_STOP_BEFORE_WATER = re.compile(
    r"(?<=[A-Za-z)])(0\.[0-9]++|[1-9][0-9]*+)?\."
    r"(?=[0-9]++(?:[./][0-9]++)? ?(?:[HD]2O|\([HD]2O\))\Z)"
)
_GRAMMAR = re.compile(rf"(?:\(*+[A-Z][a-z]?+{_NUMBER}?+(?:\){_NUMBER}?+)*+)++")
_ROUND = str.maketrans("[{]}", "(())")


def _drop_isotope(match: re.Match[str]) -> str:
    if not is_mass_number(match[1], match[2]):
        return match[0]
    return f"[{match[2]}{match[3]}]"


def _drop_numeral(match: re.Match[str]) -> str:
    symbol, count, numeral, count_after = match.groups()
    is_last = not re.search("[A-Z]", match.string[match.end() :])
    if numeral in ("I", "V") and (
        count or is_last or symbol in ("H", "C", "O", "F", "Cl", "Br")
    ):
        raise Refusal(
            f"({numeral}) may be an element or an oxidation state; leave out the "
            "brackets or the state"
        )
    if count and count_after:
        raise Refusal(f"{symbol} has a count on both sides of its oxidation state")
    if is_last and (match.start() == 0 or symbol == "O") and numeral != "0":
        raise Refusal("it is an ion; give a whole, neutral compound")
    return symbol + count


def _check_brackets(text: str) -> None:
    opened = []
    for bracket in re.findall(r"[()\[\]{}]", text):
        if bracket in "([{":
            opened.append(bracket)
            if len(opened) > MAX_DEPTH:
                raise Refusal(f"brackets nest deeper than the limit of {MAX_DEPTH}")
        elif not opened:
            raise Refusal(f"{bracket!r} closes a bracket that was never opened")
        elif (last := opened.pop()) + bracket not in ("()", "[]", "{}"):
            raise Refusal(f"{last!r} is closed by {bracket!r}")
    if opened:
        raise Refusal(f"{opened[-1]!r} is never closed")


def _mixed_number(match: re.Match[str]) -> str:
    whole, top, bottom = map(int, match.groups())
    return f"{whole * bottom + top}/{bottom}"


def _drop_spaces(text: str) -> str:
    text = re.sub(r" ?· ?| \. ?|\. ", "·", re.sub(" +", " ", text))
    text = re.sub(r"(?<=[·.])([1-9][0-9]?) ([1-9])/([2-9])(?= ?H)", _mixed_number, text)
    # If all counts stand alone, as in "Fe 2 O 3", they belong to what is before them.
    if not re.search("[A-Za-z)][0-9]", text):
        text = re.sub(r"(?<=[A-Za-z)]) (?=[0-9]{1,2}(?:\.[0-9]+)?(?![^ )·]))", "", text)
    text = re.sub(r" (?=[A-Z()])", "", text)
    if re.search(" [0-9]", text):
        raise Refusal(
            "a number after a space is ambiguous; write a count next to its element "
            "and a coefficient after a dot, as in CuSO4·5H2O"
        )
    return text


def _check_lone_coefficient(text: str) -> None:
    match = re.match(r"([1-9][0-9]*)(?:\.[0-9]+)?([A-Z][a-z]?)", text)
    if match and (
        len(match[1]) > 1
        or re.fullmatch("(?:[0-9.]++[A-Z][a-z]?+){2,}(?<![OSNCP])", text)
        or (match[2] != "H" and is_mass_number(*match.groups()))
    ):
        raise Refusal(
            "the leading number may be a coefficient, a mass number or a percentage; "
            "write (CO2)13, [13C]O2, or atomic shares after the symbols"
        )


def _bracket_adducts(text: str) -> str:
    """Turn "3CaO·Al2O3" into "(CaO)3(Al2O3)", at any depth."""
    text = re.sub(rf"(?<![^·])\(({_NUMBER})\)", r"\1", text)
    out: list[str] = []
    coefficients: list[str] = []
    for mark, part in re.findall(r"([(·)])([^(·)]*)", f"({text})"):
        if mark != "(":
            out.append(")" + coefficients.pop())
        out.append(mark.strip("·"))
        if mark != ")":
            match = _COEFFICIENT.match(part)
            coefficients.append(match[1] if match else "")
            part = "(" + part.removeprefix(coefficients[-1])
        out.append(part)
    return "".join(out)


def _decimal(match: re.Match[str]) -> str:
    top, _, bottom = match[0].partition("/")
    value = float(top) / float(bottom or 1)
    if not math.isfinite(value) or (not value and re.match(r"[0.]*[1-9]", top)):
        raise Refusal("a count is too large or too small")
    return repr(value)


def to_plain(text: str) -> str:
    """Return the same formula in the plain grammar, or raise `Refusal`."""
    text = _LABELS.sub("", to_keyboard(text)).strip()
    if re.search(r"[()\[\]{}]", text):
        _check_brackets(text)
        text = _ISOTOPE.sub(_drop_isotope, _NUMERAL.sub(_drop_numeral, text))
        text = re.sub(
            r"(?<=[^·])\(([1-9][0-9]?)H2O\)\Z", r"·\1H2O", text.translate(_ROUND)
        )
    if "." in text:
        text = _STOP_BEFORE_WATER.sub(r"\1·", re.sub(r"\.(?![0-9])", "·", text))
        refuse_unclear_stops(text)
    refuse_lookalikes(text)
    if " " in text:
        text = _drop_spaces(text)
    plain = text
    if "·" not in text:
        _check_lone_coefficient(text)
    if "·" in text or re.match(r"[0-9](?!.*\([0-9])", text):
        plain = _bracket_adducts(text)
    plain = re.sub("[DT](?![a-z])", "H", plain)
    if not _GRAMMAR.fullmatch(plain):
        raise Refusal(explain(text))
    if re.search(r"/|[0-9][eE]|[0-9]{30}", plain):
        plain = re.sub(_NUMBER, _decimal, plain)
    if not INDEX.keys() >= set(re.findall("[A-Z][a-z]?", plain)):
        raise Refusal(explain(text))
    return plain
