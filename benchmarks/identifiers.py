"""How the CAS numbers and names of random rows of our own tables resolve.

python -m benchmarks.identifiers [rows] [seed]
"""

import sys

import pandas as pd

from skqspr import chem
from skqspr.datasets import load_inorganic
from skqspr.datasets._cache import load_index
from skqspr.datasets._measured import INORGANIC_FILES, READERS, recipe_of
from skqspr.pretrained._identify import identify


def tables():
    """Return the distinct rows of each kind, with their `structure`."""
    # The NBS tables have no CAS numbers, and remarks such as "acetate" for names.
    names = [name for name in INORGANIC_FILES if name != "formation_enthalpy"]
    inorganic = [load_inorganic(name).frame for name in names]
    indexes = [load_index(recipe_of(name, "smiles")) for name in READERS]
    organic = [
        pd.DataFrame({c: one[c] for c in ("cas", "name", "smiles")}) for one in indexes
    ]
    for kind, parts in ("formula", inorganic), ("smiles", organic):
        rows = pd.concat(parts).rename(columns={kind: "structure"})
        yield kind, rows[["cas", "name", "structure"]].fillna("").drop_duplicates()


def is_same(kind, structure, found):
    if kind == found.kind == "smiles":
        return chem.same_molecule(structure, found.structure)
    count = {"formula": chem.parse_formula, "smiles": chem.molecule_counts}
    return count[kind](structure) == count[found.kind](found.structure)


def main(n=300, seed=0):
    for kind, table in tables():
        for column in "cas", "name":
            rows = table[table[column] != ""].sample(n, random_state=seed)
            found = identify(rows[[column]])
            pairs = zip(rows.itertuples(), found.itertuples(), strict=True)
            others = [
                f"  {getattr(row, column)}: {one.structure}, not {row.structure}"
                for row, one in pairs
                if one.kind and not is_same(kind, row.structure, one)
            ]
            share = (found["error"] == "").mean()
            print(f"{kind}, by {column}: {share:.1%} resolved, {len(others)} differ")
            print(*others, sep="\n", end="\n" * bool(others))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
