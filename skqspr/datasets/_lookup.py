"""From a CAS number or a name to one substance, or to the reason that there is none."""

import re
from functools import lru_cache

from skqspr import chem
from skqspr._errors import quote
from skqspr.chem import _names

from ._cache import Recipe, load_index, text_hashes
from ._identifiers import (
    CHECKED,
    FORMULA,
    IDENTIFIERS,
    INDEFINITE,
    MAIN,
    SMILES,
    SYNONYM,
    TABLE_NAMES,
    UNKNOWN,
    Entry,
)
from ._measured import SKELETON

Found = list[tuple[int, Entry]]

_LONGEST_NAME = 1000
# A name without one is a code or a label.
_WORD = re.compile("[a-z]{5}")
_DISAGREE = "our sources give it different structures"
_ASK = "give its SMILES or, if it is inorganic, its formula"


class NotIdentified(Exception):
    """Why an identifier stands for no one substance."""


class NoOneStructure(NotIdentified):
    """It stands for a mixture, a polymer or a natural material."""

    def __init__(self, what: str, why: str = "") -> None:
        super().__init__(
            why
            or f"{what} has no one structure: it is a mixture, a polymer or of "
            "variable composition. Give each constituent a row of its own."
        )


class UnknownName(NotIdentified):
    """No table has the name."""


def _entries(recipe: Recipe, text: str, bare: bool = False) -> Found:
    index, key = load_index(recipe), (text_hashes([text]) + bare)[0]
    at = slice(*(index["hash"].searchsorted(key, side) for side in ("left", "right")))
    return [
        (rank, Entry(*(index[name][owner] for name in Entry._fields)))
        for rank, owner in zip(index["rank"][at], index["owner"][at], strict=True)
    ]


def _best_ranked(found: Found, worst: int) -> Found:
    best = min([worst, *(rank for rank, _ in found)])
    return [one for one in found if one[0] == best]


def _identity(entry: Entry) -> str:
    return entry.key[:SKELETON] if entry.kind == SMILES else entry.key


def _fits(entry: Entry, name: str) -> bool:
    """Whether an entry's structure, if it has one, is whole and agrees with a name."""
    if entry.kind == FORMULA:
        _, water, count = entry.structure.rpartition("(H2O)")
        waters = float(count or 1) if water else 0
        return _names.name_fits(name, chem.parse_formula(entry.structure), waters)
    return entry.kind != SMILES or chem.is_sound(entry.structure, name)


def _sound(found: Found) -> Found:
    """Keep our own labels, and the structures that agree with their entry's name."""
    return [
        (rank, entry)
        for rank, entry in found
        if entry.kind != SMILES or _fits(entry, _names.fold_names(entry.name))
    ]


def _namesakes(name: str) -> Found:
    """Return all that a name without locants or an oxidation state may stand for."""
    if _names.has_locants(name):
        return []
    return _entries(IDENTIFIERS, _names.bare_names(name), bare=True)


def _refuse_several(found: Found, what: str) -> None:
    distinct = {_identity(entry): entry.name for _, entry in found[::-1]}
    if len(distinct) > 1:
        names = list(dict.fromkeys(map(quote, list(distinct.values())[::-1])))
        either = f"it may be {' or '.join(names[:2])}"
        raise NotIdentified(
            f"{what} is ambiguous: {either if len(names) > 1 else _DISAGREE}; {_ASK}."
        )


def _the_one(found: Found, what: str) -> Entry:
    """Return the most trusted of entries that must all be of one substance."""
    _refuse_several(found, what)
    best, *equals = (entry for _, entry in _best_ranked(found, SYNONYM))
    if best.kind == INDEFINITE:
        raise NoOneStructure(what)
    if best.kind == UNKNOWN:
        raise NotIdentified(f"{what} has no structure in our tables; {_ASK}.")
    if best.kind == FORMULA:
        if not chem.is_organic(chem.Formulas([best.structure]).counts)[0]:
            return best
        counts = chem.parse_formula(best.structure)
        for _, drawn in _sound(_entries(IDENTIFIERS, best.cas)):
            if drawn.kind == SMILES and chem.molecule_counts(drawn.structure) == counts:
                return drawn
        return best
    if any(entry.key != best.key for entry in equals):
        return best._replace(
            structure=chem.flat_smiles(chem.read_molecule(best.structure))
        )
    return best


@lru_cache(maxsize=4096)
def find_cas(cas: str) -> Entry:
    """Return the substance with a well-formed CAS number, or raise `NotIdentified`."""
    listed = _best_ranked(_entries(IDENTIFIERS, cas), MAIN)
    if not (found := _sound(listed) or _sound(_entries(TABLE_NAMES, cas))):
        raise NotIdentified(f"CAS {cas} has no structure in our tables; {_ASK}.")
    rank, entry = found[0]
    what = f"CAS {cas} ({entry.name})"
    if rank == MAIN:  # The database draws one isomer for a number that covers all.
        _refuse_several(_namesakes(_names.fold_names(entry.name)), what)
    return _the_one(found, what)


def _is_checked(entry: Entry) -> bool:
    return bool(_best_ranked(_entries(IDENTIFIERS, entry.cas), CHECKED))


def _unchecked(name: str, found: Found) -> Found:
    """Return what the database and the organic tables know by a name."""
    if not (_WORD.search(name) or _names.is_chemical_name(name)):
        return []
    found = found + [(SYNONYM, e) for _, e in _namesakes(name) if e.kind == FORMULA]
    if not found or any(entry.kind != FORMULA for _, entry in found):
        found += _entries(TABLE_NAMES, name)
    found = [(rank, entry) for rank, entry in _sound(found) if _fits(entry, name)]
    is_main = any(rank == MAIN for rank, _ in found)
    return found if is_main or _names.is_chemical_name(name) else []


@lru_cache(maxsize=4096)
def find_name(text: str) -> Entry:
    """Return the one substance of a name, or raise `NotIdentified`."""
    name = _names.fold_names(" ".join(text[:_LONGEST_NAME].split()))
    what, listed = f"The name {quote(text)}", _entries(IDENTIFIERS, name)
    if checked := _best_ranked(listed, CHECKED):
        # The handbook alone calls tris(decyl)amine "tridecylamine".
        rank, entry = checked[0]
        is_alone = [other for _, other in listed].count(entry) == 1
        is_disputed = is_alone and rank == CHECKED and entry.kind == SMILES
        _refuse_several(listed if is_disputed else checked, what)
        found = _sound(checked)
    elif _names.names_no_one_structure(name):
        raise NoOneStructure(what)
    else:
        # "Bisphenol A" is the usual name of a handbook's compound, and has isomers too.
        is_usual = any(rank == MAIN and _is_checked(entry) for rank, entry in listed)
        namesakes = _namesakes(name)
        _refuse_several(
            _best_ranked(namesakes, CHECKED) if is_usual else namesakes, what
        )
        found = _unchecked(name, listed)
    if not found:
        raise UnknownName(f"{what} is not in our tables; {_ASK}.")
    return _the_one(found, what)
