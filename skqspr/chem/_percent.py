"""Percentages that are stated as wt%, at% or mol%."""

import re
from collections.abc import Callable

from ._elements import element_properties
from ._grammar import SYMBOL, Counts
from ._refusals import Refusal
from ._shares import is_compound, is_near

_KIND = r"(wt|weight|mass|w/w|m/m|at(?:om(?:ic)?)?|mol(?:e|ar)?|vol(?:ume)?)\.?"
UNIT = re.compile(
    rf"(?i){_KIND}[ -]?(?:%|pct\.?|per ?cent)|% ?(?:by )?{_KIND}(?-i:(?![a-z]))"
    rf"|\((?-i:(?!At\)))(?:by )?{_KIND}\)|(?-i:(?<![a-z])([wa])/o(?![a-z]))"
)
_NUMBER = r"(?:[0-9]++(?:\.[0-9]++)?+|\.[0-9]++)"
_AMOUNT = rf"(?P<amount>{_NUMBER}) ?%? ?"
_ONE = rf"(?:{SYMBOL}|\(_++\))"
_SEPARATOR = re.compile(
    r"[- ](?:doped|stabili[sz]ed) |[-+,;]|·(?![0-9.]*+H2O)|/(?![0-9]++[A-Z(])"
    rf"|(?<=[^ ]) (?={_NUMBER} ?% ?[A-Z])"
)
_PART_FORMS = [
    rf"{_AMOUNT}(?P<formula>[A-Z(].*)",  # 4% Cu
    rf"(?P<formula>{_ONE}){_AMOUNT}",  # Cu4
    rf"(?P<formula>[A-Z(][^%]*) {_AMOUNT}",  # SiC 4%
    r"(?P<formula>[A-Z(][^%]*)",  # The balance
]


def _mask(text: str) -> str:
    """Blank out all that is inside brackets."""
    depth, out = 0, []
    for character in text:
        depth -= character == ")"
        out.append("_" if depth else character)
        depth += character == "("
    return "".join(out)


def _split(text: str, by_weight: bool) -> list[str]:
    """Cut at separators; with none, before each symbol or before each number."""
    masked = _mask(text)
    cuts = [match.span() for match in _SEPARATOR.finditer(masked)]
    if not cuts:
        is_amount_last = re.search("[0-9][ %]*+\\Z", text)
        cut = "[A-Z(]" if is_amount_last else _NUMBER
        cuts = [(m.start(),) * 2 for m in re.finditer(cut, masked) if m.start()]
        # Ti6Al4V has a balance. Fe3C and TiO2 are formulas, whatever follows them.
        if re.match(f"{_ONE} ?[A-Z(]" if is_amount_last else "[A-Z(]", masked):
            is_alloy = not is_compound(frozenset(re.findall(SYMBOL, text)))
            is_clear = (by_weight and len(cuts) > 1) or re.search("% ?[A-Z]", text)
            cuts = cuts if is_alloy and is_clear else []
    edges = [0, *(edge for span in cuts for edge in span), len(text)]
    pieces = zip(edges[::2], edges[1::2], strict=True)
    return [part for start, end in pieces if (part := text[start:end].strip(" "))]


def _parts(text: str, by_weight: bool) -> list[tuple[str, float | None]]:
    """Return each part's formula and percentage, which is None for the balance."""
    text = re.sub(
        r"\A(?:in )?%:? ?|,? ?\((?:in )?%\)\Z|(?:,? in|,|(?<![0-9])) ?%\Z", "", text
    )
    text = text.replace("(%)", "%")
    text = re.sub(r" ?\(?(?i:bal(?:ance)?)\b\.?\)? ?", "", text)
    text = re.sub(rf" ?\(({_NUMBER} ?%?)\)", r" \1", text)
    parts = []
    for part in _split(text, by_weight):
        forms = (re.fullmatch(form, _mask(part)) for form in _PART_FORMS)
        if not (match := next(filter(None, forms), None)):
            raise Refusal("write stated percentages as in Al-4wt%Cu or Al-4Cu (wt%)")
        amount = match.groupdict().get("amount")
        formula = part[slice(*match.span("formula"))]
        parts.append((formula, float(amount) if amount else None))
    return parts


def _percentages(given: list[float | None]) -> list[float]:
    total = sum(filter(None, given))
    if given.count(None) > 1 or len(given) < 2:
        raise Refusal("give the percentage of every part but one, as in Al-4wt%Cu")
    if total >= 100 if None in given else not is_near(total, 100):
        raise Refusal(f"its percentages add up to {total:g}, where the whole is 100")
    return [100 - total if amount is None else amount for amount in given]


def _kind(text: str) -> str:
    words = {match[match.lastindex or 0].lower() for match in UNIT.finditer(text)}
    kinds = {"mol" if word.startswith("mol") else word[0] for word in words}
    kinds = {"w" if kind == "m" else kind for kind in kinds}
    if len(kinds) > 1 or "v" in kinds:
        raise Refusal("give all its percentages as wt%, all as at% or all as mol%")
    return kinds.pop()


def read_stated(text: str, read: Callable[[str], Counts]) -> Counts:
    """Count the atoms in 100 moles of the parts. `read` counts those of one part."""
    kind = _kind(text)
    text = re.sub("%(?: ?%)++", "%", re.sub(" +", " ", UNIT.sub("%", text)))
    parts = _parts(text, by_weight=kind == "w")
    moles = _percentages([amount for _, amount in parts])
    units = [read(formula) for formula, _ in parts]
    sizes = [sum(unit.values()) for unit in units]
    if not all(sizes):
        raise Refusal("one of its parts holds no atoms")
    for row, (unit, size) in enumerate(zip(units, sizes, strict=True)):
        if kind == "a" and is_compound(frozenset(unit)):
            raise Refusal(
                "at% of a compound may count all atoms or only the cations; write the "
                "formula, as in Zn0.98Al0.02O, or use mol%"
            )
        if kind == "a" or is_near(size, 100):
            units[row] = {s: n / size for s, n in unit.items()}
    if kind == "w":
        weights = element_properties()["mass"]
        masses = [sum(float(weights[s]) * n for s, n in u.items()) for u in units]
        moles = [share / mass for share, mass in zip(moles, masses, strict=True)]
        total = sum(moles)
        moles = [100 * share / total for share in moles]
    counts: Counts = {}
    for unit, share in zip(units, moles, strict=True):
        for symbol, n in unit.items():
            counts[symbol] = counts.get(symbol, 0.0) + n * share
    return counts
