"""Percentages: those that brackets share out, and those stated as wt%, at% or mol%."""

import re
from collections.abc import Callable
from typing import NamedTuple

from ._elements import element_properties
from ._grammar import SYMBOL, Counts, as_count, count
from ._refusals import Refusal
from ._valence import METALS

_ROUNDING = 0.0105  # Published shares add up to 99% or 101% at worst.
_CHALCOGENS = frozenset(["S", "Se", "Te"])
_ANIONS = _CHALCOGENS | {"H", "N", "O", "F", "Cl", "Br", "I"}

# Groups that are shares of 1: (Fe50Co50)0.8B0.2 and (FeCo)0.8B0.2.
_IN_FRACTIONS = re.compile(
    rf"\((?:[^()]*?[A-Za-z][1-9][0-9]|(?:(?!(?:{'|'.join(_ANIONS)})(?![a-z])){SYMBOL})++\)0)"
)


class _Term(NamedTuple):
    """An element, or a group in brackets, with its count."""

    text: str
    number: str
    symbols: frozenset[str]
    size: float = 1  # The sum of the counts directly inside a group.

    @property
    def amount(self) -> float:
        return float(self.number or 1)


def _is_near(total: float, whole: float) -> bool:
    return abs(total - whole) <= _ROUNDING * whole


def _is_compound(symbols: frozenset[str]) -> bool:
    return len(symbols) > 1 and bool(symbols & _ANIONS) and not symbols <= _CHALCOGENS


def _may_be_compound(group: _Term) -> bool:
    """Whether it is a carbide, boride, silicide or pnictide of one metal."""
    is_binary = len(group.symbols) == 2 and len(group.symbols & METALS) == 1
    return is_binary and group.size % 1 == 0


def _shared(terms: list[_Term]) -> list[_Term]:
    """Return the groups whose elements share a percentage, as in Al10(FeCo)90."""
    total = sum(term.amount for term in terms)
    mixed = [term for term in terms if len(term.symbols) > 1]
    groups = [g for g in mixed if g.size > 1 + _ROUNDING and not _is_near(g.size, 100)]
    if _is_near(total, 1) and len(mixed) < len(terms):
        return [g for g in groups if g.symbols <= METALS and g.size == len(g.symbols)]
    if not _is_near(total, 100) or any(_is_compound(g.symbols) for g in groups):
        return []
    if any(map(_may_be_compound, groups)):
        if len(mixed) == len(terms):
            return []
        raise Refusal(
            "the brackets may hold a compound, or elements that share a percentage; "
            "write 90WC·10Co for the one, and (W0.5C0.5)90Co10 for the other"
        )
    return groups


def _join(terms: list[_Term], may_share: bool) -> str:
    shared = set(_shared(terms)) if may_share else set()
    total = sum(term.amount for term in terms)
    is_whole = _is_near(total, 1) or _is_near(total, 100)
    texts = []
    for term in terms:
        is_percent = len(term.symbols) > 1 and _is_near(term.size, 100)
        is_alloy = term.amount != 1 and not term.symbols & {"H", "O"}
        is_share = term in shared or (is_percent and (is_whole or is_alloy))
        is_divided = is_share and len(terms) > 1
        number = as_count(term.amount / term.size) if is_divided else term.number
        texts.append(term.text + number)
    return "".join(texts)


def with_shares(plain: str, counts: Counts, *, may_share: bool = True) -> Counts:
    """Count "(Cu50Zr50)92Al8" again, as "(Cu50Zr50)0.92Al8", at any depth.

    Without `may_share`, only groups that add up to 100 are percentages.
    """
    total = sum(counts.values())
    if not (100 < total < 1e29 or (")0." in plain and _IN_FRACTIONS.search(plain))):
        return counts
    levels: list[list[_Term]] = [[]]
    for token, number in re.findall(rf"({SYMBOL}|[()])([0-9.]*+)", plain):
        if token == "(":
            levels.append([])
        elif token == ")":
            inner = levels.pop()
            text = f"({_join(inner, may_share)})"
            symbols = frozenset().union(*(term.symbols for term in inner))
            size = sum(term.amount for term in inner)
            if len(inner) == 1 and not inner[0].number:  # Brackets around brackets.
                size = inner[0].size
            levels[-1].append(_Term(text, number, symbols, size))
        else:
            levels[-1].append(_Term(token, number, frozenset([token])))
    shared = _join(levels[0], may_share)
    return counts if shared == plain else count(shared)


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
            is_alloy = not _is_compound(frozenset(re.findall(SYMBOL, text)))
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
    if total >= 100 if None in given else not _is_near(total, 100):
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
        if kind == "a" and _is_compound(frozenset(unit)):
            raise Refusal(
                "at% of a compound may count all atoms or only the cations; write the "
                "formula, as in Zn0.98Al0.02O, or use mol%"
            )
        if kind == "a" or _is_near(size, 100):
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
