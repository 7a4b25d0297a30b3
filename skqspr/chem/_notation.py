"""Rewriting a formula as people write it into symbols, round brackets and counts."""

import re

from ._charges import drop_numerals, drop_valences, spell_out_cations
from ._faults import explain
from ._grammar import MAX_DEPTH, SYMBOL, Counts, NotPlain, as_count, count
from ._lookalikes import refuse_lookalikes
from ._percent import UNIT, read_stated
from ._refusals import Refusal
from ._shares import with_shares
from ._typography import is_mass_number, to_keyboard

_GREEK = (
    "alpha|beta|gamma|delta|epsilon|zeta|eta|theta|iota|kappa|lambda|mu|nu|xi|pi|rho"
    "|sigma|tau|phi|chi|psi|omega"
)
_LABELS = re.compile(
    rf"""^(?:[α-ωϵß](?:[0-9]?['′″"]*\ ?-|['′″]*)
          |(?:(?i:{_GREEK})['′″"]*|cis|trans|fac|mer|[bf]cc|hcp|[acghmnoprtw]
            |[1-9][0-9]?[HCRT]'?(?![- ]++[0-9.]))\ ?-)\ *
    |\((?:s|l|ℓ|g|c|aq|cr|am|liq|vap|solid|liquid|gas|aqueous)\.?\)\Z""",
    re.VERBOSE,
)
# The (2H) that ends MoS2(2H) is a polytype.
_ISOTOPE = re.compile(
    rf"(?!\(.H\)\Z)[\[(]([0-9]+)m?({SYMBOL})([0-9]*)[\])](?=([0-9.]?))"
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
_ROUND = str.maketrans("[{]}", "(())")
_DASH = re.compile(r" ?(?<![0-9][eE])[-+] ?")


def _drop_isotope(match: re.Match[str]) -> str:
    if not is_mass_number(match[1], match[2]):
        return match[0]
    return f"({match[2]}{match[3] or 1}){'' if match[4] else 1}"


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


def _dashes_to_dots(text: str) -> str:
    """Turn "0.7Li2S-0.3P2S5" into "0.7Li2S·0.3P2S5", if every part has its amount."""
    text = re.sub(rf" ?- ?(?={_NUMBER} ?H2O\Z)(?<![0-9][eE]-)", "·", text)
    if re.search(rf"(?:\A|[-+(] ?)[0-9.]++ ?{SYMBOL} ?(?![^-+)])", text):
        return text  # The amounts of metals are as often by weight.
    has_amount = re.compile(
        rf"\(?{_NUMBER}\)? ?[A-Z(]|\([^()]++\){_NUMBER} ?(?![^-+)])"
    )
    starts = [0]
    for mark in re.finditer(rf"[()]|{_DASH.pattern}", text):
        if mark[0] == "(":
            starts.append(mark.end())
        elif mark[0] == ")":
            starts.pop()
        elif not all(has_amount.match(text, at) for at in (starts[-1], mark.end())):
            return text
    return _DASH.sub("·", text)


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
    if not 1e-99 < value < 1e99 and re.match(r"[0.]*[1-9]", top):
        raise Refusal("a count is too large or too small")
    return as_count(value)


def _read(text: str) -> Counts:
    """Count the atoms of keyboard text with round brackets."""
    if "." in text:
        text = _STOP_BEFORE_WATER.sub(r"\1·", re.sub(r"\.(?![0-9])", "·", text))
    if "(" in text:
        text = re.sub(
            r"(?<=[^·])\(([1-9][0-9]?)H2O\)\Z", r"·\1H2O", drop_numerals(text)
        )
    if "A" in text:
        text = spell_out_cations(text)
    if re.search("[-+⁺⁻]", text):
        text = drop_valences(_dashes_to_dots(text))
    refuse_lookalikes(text)
    if " " in text:
        text = _drop_spaces(text)
    plain = text
    if "·" in text or re.match(r"[0-9](?!.*\([0-9])", text):
        plain = _bracket_adducts(text)
    plain = re.sub("[DT](?![a-z])", "H", plain)
    if re.search(r"/|[0-9][eE]|[0-9]{30}", plain):
        plain = re.sub(rf"(?<![0-9.]){_NUMBER}(?![0-9./])", _decimal, plain)
    try:
        counts = count(plain)
    except NotPlain:
        raise Refusal(explain(text)) from None
    if "·" not in text:
        _check_lone_coefficient(text)
    return (
        with_shares(plain, counts, may_share="·" not in text)
        if "(" in plain
        else counts
    )


def read_notation(text: str) -> Counts:
    """Count the atoms of a formula in any notation, or raise `Refusal`."""
    text = _LABELS.sub("", to_keyboard(text)).strip()
    if re.search(r"[()\[\]{}]", text):
        _check_brackets(text)
        text = _ISOTOPE.sub(_drop_isotope, text).translate(_ROUND)
    if UNIT.search(text) and not re.search("(?<!%):", text):
        return read_stated(text, _read)
    return _read(text)
