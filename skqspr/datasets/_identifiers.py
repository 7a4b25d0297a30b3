"""One index of CAS numbers and names, from our labels and the `chemicals` package."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from skqspr import chem
from skqspr.chem._names import bare_names, fold_names, names_no_one_structure
from skqspr.chem._substances import is_multiple

from ._cache import Index, Recipe, load_index, text_hashes
from ._common import DATA, fetch_source
from ._measured import READERS, recipe_of

# How far a CAS number or a name is trusted.
OURS, CHECKED, MAIN, SYNONYM = range(4)
# What an entry's structure is, if it has one that can be used.
FORMULA, SMILES, UNKNOWN, INDEFINITE = "formula", "smiles", "unknown", "indefinite"
_DATABASES = (
    "Inorganic db",
    *(f"chemical identifiers {name}" for name in ("example user db", "pubchem small")),
    "chemical identifiers pubchem large",
)
_REMARK = re.compile(r" [(\[][^ ]+[)\]]\Z")
_ANIONS = {
    "oxide": "O",
    "sulfide": "S",
    "fluoride": "F",
    "chloride": "Cl",
    "bromide": "Br",
    "iodide": "I",
}
_BINARY = re.compile(rf"([A-Z][a-z]+)(?:\([IV,]+\))? ({'|'.join(_ANIONS)})")
_PREFIXES = "", "", "di", "tri", "tetra", "penta", "hexa", "hepta"
# CAS keeps these numbers for natural products and polymers.
_INDEFINITE_NUMBERS = range(8000, 10_000)


class Entry(NamedTuple):
    """A substance in one source. Entries with equal `key` are one substance."""

    kind: str
    structure: str
    key: str
    name: str
    cas: str


class _Builder:
    """Gathers entries, and the texts that lead to them."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.texts: dict[int, list[str]] = defaultdict(list)
        self.owners: dict[int, list[int]] = defaultdict(list)

    def add(self, entry: Entry) -> int:
        self.entries.append(entry._replace(name=" ".join(entry.name.split())))
        return len(self.entries) - 1

    def link(self, rank: int, owner: int, *texts: str) -> None:
        self.texts[rank] += texts
        self.owners[rank] += [owner] * len(texts)

    def index(self) -> Index:
        # Hashes of a text, or one more for its bare form, with its entries and ranks.
        parts: list[Any] = [
            (np.empty(0, np.int64), np.empty(0, np.int32), np.empty(0, np.int8))
        ]
        for rank, texts in self.texts.items():
            lines, owners = (
                fold_names("\n".join(texts)),
                np.array(self.owners[rank], np.int32),
            )
            ranks = np.full(len(texts), rank, np.int8)
            parts.append((text_hashes(lines.split("\n")), owners, ranks))
            if rank in (CHECKED, MAIN):
                bare = text_hashes(bare_names(lines).split("\n"))
                parts.append((bare + 1, owners, ranks))
        hashes, owners, ranks = map(np.concatenate, zip(*parts, strict=True))
        order = hashes.argsort(kind="stable")
        links = {"hash": hashes[order], "owner": owners[order], "rank": ranks[order]}
        return links | {
            name: [entry[i] for entry in self.entries]
            for i, name in enumerate(Entry._fields)
        }


def _chemicals() -> Path:
    """Return the package's folder. Its own reader is slow, and merges synonyms."""
    spec: Any = find_spec("chemicals")
    return Path(spec.origin).parent


def _handbook_names(table: str) -> dict[str, str]:
    path = _chemicals() / "Misc" / f"Physical Constants of {table} Compounds.csv"
    return pd.read_csv(path, sep="\t", index_col=0).iloc[:, 0].str.strip().to_dict()


def _database() -> Iterator[list[str]]:
    for name in _DATABASES:
        with (_chemicals() / "Identifiers" / f"{name}.tsv").open(
            encoding="utf-8"
        ) as file:
            yield from (line.rstrip("\n").split("\t") for line in file)


def _own(name: str) -> pd.DataFrame:
    with (DATA / name).open(encoding="utf-8") as file:
        return pd.read_csv(file, dtype=str, keep_default_na=False)


def _labelled(formula: str, name: str, cas: str = "") -> Entry:
    if not formula:
        return Entry(UNKNOWN, "", cas or name, name, cas)
    key = chem.format_formula(dict(sorted(chem.parse_formula(formula).items())))
    return Entry(FORMULA, formula, key, name, cas)


def _other_names(name: str, formula: str | None) -> Iterator[str]:
    """Yield a handbook's name without its polymorph, and as "diantimony trioxide"."""
    if (plain := _REMARK.sub("", name)) != name:
        yield plain
    if formula and (binary := _BINARY.fullmatch(plain)):
        counts = chem.parse_formula(formula)
        anions = counts.pop(_ANIONS[binary[2]], 0)
        if len(counts) == 1 and {anions, *counts.values()} <= set(range(1, 8)):
            first, second = (_PREFIXES[int(n)] for n in (*counts.values(), anions))
            ending = second + binary[2]
            for spelling in (
                {ending, ending.replace("ao", "o")} if first or second else ()
            ):
                yield f"{first}{binary[1]} {spelling}"


def _add_labels(builder: _Builder, files: frozenset[str]) -> dict[str, int]:
    """Add the rows of the inorganic tables, and return their entries by CAS number."""
    labels = _own("formula_labels.csv").set_index(["source", "key"])["formula"]
    formulas = labels["chemicals"].to_dict() | dict(_own("cas_formulas.csv").values)
    by_cas = {}
    for cas, name in _handbook_names("Inorganic").items():
        by_cas[cas] = builder.add(_labelled(formulas.get(cas, ""), name, cas))
        builder.link(
            CHECKED, by_cas[cas], cas, name, *_other_names(name, formulas.get(cas))
        )
    if "handbook" in files:
        book = pd.read_json(fetch_source("handbook", None), lines=True, dtype=False)
        book["formula"] = labels["handbook"].rename(int)
        for name, cas, formula in book[["name", "cas", "formula"]].fillna("").values:
            # A starred number is that of the anhydrous compound.
            numbers = [cas] if cas and "*" not in cas else []
            if formula:
                owner = builder.add(_labelled(formula, name, *numbers))
                builder.link(CHECKED, owner, name.strip(), *numbers)
                by_cas |= {cas: owner for cas in numbers if cas not in by_cas}
    if "aqsoldb" in files:
        table = pd.read_csv(fetch_source("aqsoldb", None), index_col="ID")
        for key, formula in labels["aqsoldb"].items():
            owner = builder.add(_labelled(formula, table.at[key, "Name"]))
            builder.link(SYNONYM, owner, builder.entries[owner].name)
    return by_cas


def _has_formula(entry: Entry, formula: str) -> bool:
    with suppress(chem.FormulaError):
        return is_multiple(
            chem.parse_formula(entry.structure), chem.parse_formula(formula)
        )
    return False


def _add_database(builder: _Builder, by_cas: dict[str, int]) -> None:
    organic = _handbook_names("Organic")
    for _, cas, formula, _, smiles, _, key, iupac, name, *synonyms in _database():
        if cas in by_cas:
            label = builder.entries[by_cas[cas]]
            # Where the database has another formula, its names are another's too.
            if not _has_formula(label, formula):
                continue
            # The structure is kept for carbon-rich salts, which go by their SMILES.
            builder.link(
                MAIN, builder.add(Entry(SMILES, smiles, key, label.name, cas)), cas
            )
        else:
            titles = [organic[cas]] if cas in organic else [name, *synonyms[:2]]
            is_indefinite = names_no_one_structure("; ".join(titles).lower()) or (
                int(cas.partition("-")[0]) in _INDEFINITE_NUMBERS
            )
            kind = INDEFINITE if is_indefinite else SMILES
            by_cas[cas] = builder.add(Entry(kind, smiles, key, titles[0], cas))
            builder.link(
                CHECKED if cas in organic else MAIN, by_cas[cas], cas, titles[0]
            )
        builder.link(MAIN, by_cas[cas], iupac, name)
        builder.link(SYNONYM, by_cas[cas], *synonyms)


def _index_identifiers(files: frozenset[str]) -> Index:
    builder, ours = _Builder(), _own("common_names.csv").to_numpy()
    by_cas = _add_labels(builder, files)
    for cas, names, formula in ours:
        name = names.partition("|")[0]
        if formula == "?":
            by_cas[cas] = builder.add(Entry(INDEFINITE, "", cas, name, cas))
        elif formula:
            by_cas[cas] = builder.add(_labelled(formula, name, cas))
    _add_database(builder, by_cas)
    for cas, names, _ in ours:
        builder.link(OURS, by_cas[cas], cas, *names.split("|"))
    return builder.index()


def _index_table_names(files: frozenset[str]) -> Index:
    builder = _Builder()
    tables = [load_index(recipe_of(endpoint, "smiles")) for endpoint in READERS]
    rows = dict.fromkeys(
        row
        for table in tables
        if len(table["key"])
        for row in zip(
            *(table[name] for name in ("smiles", "inchi_key", "name", "cas")),
            strict=True,
        )
    )
    for smiles, key, name, cas in rows:
        if name and not names_no_one_structure(fold_names(name)):
            owner = builder.add(Entry(SMILES, smiles, key, name, cas))
            builder.link(MAIN, owner, *filter(None, [name, cas]))
    return builder.index()


_CODE = "_identifiers.py", "../chem/_names.py"
IDENTIFIERS = Recipe(
    "identifiers",
    _index_identifiers,
    ("handbook", "aqsoldb"),
    (
        *_CODE,
        "data/formula_labels.csv",
        "data/cas_formulas.csv",
        "data/common_names.csv",
    ),
)
_ORGANIC = [recipe_of(endpoint, "smiles") for endpoint in READERS]
TABLE_NAMES = Recipe(
    "names_in_organic_tables",
    _index_table_names,
    tuple(dict.fromkeys(name for recipe in _ORGANIC for name in recipe.files)),
    _CODE + _ORGANIC[0].code,
)
