"""Train the two networks of FormulaEncoder, and print their errors.

It downloads the tables once (see docs/data.md), and takes a few minutes of one core.
"""

import re
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
from dense_networks import scaling, train

from skqspr import chem
from skqspr._arrays import save_arrays
from skqspr.datasets._common import SOURCES, fetch_source
from skqspr.datasets._nbs import read_nbs
from skqspr.encoders._formulas import OUTPUTS, network_inputs
from skqspr.encoders._network import run_network

PATH = Path(__file__).parents[1] / "skqspr" / "encoders" / "formulas.npz"
N_TEACHERS = 4
# No network sees this share of the formulas.
RESERVED = 0.03
KJ_PER_MOL_IN_EV = 96.485
ENTHALPY_OF_WATER = -285.83
# These depend on a molecule's size, which the tables of solids do not give.
BY_SIZE = re.compile(r"log_(atoms|mass|polarizability|.*_per_unit)")


def composition_keys(formulas):
    """Write the shares of each formula's elements; "" if it is unreadable."""
    counts, _ = chem.count_atoms(list(formulas))
    return [
        "".join(f"{s}{n / sum(row.values()):.5f}" for s, n in row.items())
        for row in chem.as_mappings(counts)
    ]


def by_composition(formulas, values):
    keys = composition_keys(formulas)
    return pd.Series(np.asarray(values, float), keys).dropna().groupby(level=0)


def computed(prefix):
    """Return a computed property, with the median of a composition's structures."""
    paths = [fetch_source(name, None) for name in SOURCES if name.startswith(prefix)]
    table = pd.concat(pd.read_csv(path, keep_default_na=False) for path in paths)
    return by_composition(table["formula"], table["target"]).median()


def nasa_gases():
    """Yield the atoms and the enthalpy per atom of each neutral gas."""
    products = fetch_source("cea", None).read_text().partition("END PRODUCTS")[0]
    for line in products.splitlines():
        if re.match(r" \d .{6} [A-Z].{39} 0", line):
            cells = [line[start : start + 8] for start in range(10, 50, 8)]
            atoms = {c[:2].strip().title(): float(c[2:]) for c in cells if float(c[2:])}
            if set(atoms) <= set(chem.SYMBOLS):
                yield atoms, float(line[65:80]) / 1000 / sum(atoms.values())


def measured():
    """Return the thermochemical targets, each for one atom."""
    nbs = read_nbs()
    solids, gases, ions = (nbs[nbs["state"] == state] for state in ("cr", "g", "ai"))
    condensed = nbs[nbs["state"].isin(["cr", "l"])]

    def per_atom(table, name):
        return by_composition(table["formula"], table[name] / table["atoms"])

    salt, water = (
        solids["formula"].str.extract(r"^(.*?)(?:·([\d.]*)H2O)?$").T.to_numpy()
    )
    water = pd.Series(water, solids.index).replace("", "1").astype(float).fillna(0)
    dissolved = ions.groupby("formula")["enthalpy"].first().reindex(salt).to_numpy()
    heat = dissolved + ENTHALPY_OF_WATER * water - solids["enthalpy"]
    heat /= solids["atoms"] - 3 * water
    nasa = by_composition(*zip(*nasa_gases(), strict=True)).min()
    return {
        "formation_enthalpy": per_atom(condensed, "enthalpy").min(),
        "gas_enthalpy": nasa.combine_first(per_atom(gases, "enthalpy").min()),
        "log_entropy": np.log(per_atom(solids, "entropy").median().clip(2)),
        "solution_enthalpy": np.arcsinh(
            by_composition(solids["formula"], heat).max() / 5
        ),
    }


def load_targets():
    """Return the `OUTPUTS` by composition, with gaps, and which rows are reserved."""
    table = pd.DataFrame(
        {
            "formation_energy": computed("mp_formation"),
            "decomposition_energy": computed("mp_decomposition"),
            # Higher energies are failed calculations.
            "oqmd_formation_energy": computed("oqmd_formation").loc[lambda e: e < 2],
            "log_volume": np.log(computed("oqmd_volume")),
            "root_band_gap": np.sqrt(computed("mp_gap")),
            "log_bulk_modulus": computed("mp_bulk_modulus"),
            "log_shear_modulus": computed("mp_shear_modulus"),
            "inverse_permittivity": computed("mp_refractive_index") ** -2,
            **measured(),
        }
    )[list(OUTPUTS)].drop("", errors="ignore")
    return table, stable_hash(table.index) % 1000 < 1000 * RESERVED


def stable_hash(texts):
    return np.array([zlib.crc32(text.encode()) for text in texts])


def train_unseen(scales, X, table, odds):
    """Distil the answers of teachers that knew no compound of the same elements.

    Measured enthalpies of formation are left out altogether, since a shipped model is
    scored on them. The computed energy takes their place.
    """
    stand_in = KJ_PER_MOL_IN_EV * table["formation_energy"]
    Y = table.assign(formation_enthalpy=stand_in).to_numpy()
    weights = np.isfinite(Y).mean(axis=0) ** -0.1
    systems = table.index.str.replace(r"[\d.]", "", regex=True)
    answers, folds = np.empty_like(Y), stable_hash(systems) % N_TEACHERS
    for fold in range(N_TEACHERS):
        others = odds * (folds != fold)
        teacher = train(
            scales, X, Y, others, 3_000_000, weights=weights, decay=0.1, seed=fold
        )
        answers[folds == fold] = run_network(teacher, X[folds == fold])
    return train(scales, X, answers, odds, 5_000_000)


def prepare():
    """Return the inputs, targets and odds of the rows, and how to scale them."""
    table, is_reserved = load_targets()
    counts = chem.count_atoms(table.index.tolist())[0]
    X = network_inputs(counts, chem.role_statistics(counts, chem.role_basis()))
    scales, n_roles = scaling(X, table.to_numpy()), len(chem.ROLE_NAMES)
    scales["x_weight"][:n_roles] *= [not BY_SIZE.fullmatch(n) for n in chem.ROLE_NAMES]
    scales["x_mean"][n_roles:], scales["x_weight"][n_roles:] = 0, 4

    # Users ask about simple and stable compounds, and most of OQMD's are neither.
    is_known = table.notna()
    is_measured = is_known["formation_enthalpy"] | is_known["gas_enthalpy"]
    beyond_oqmd = is_known.drop(columns=["oqmd_formation_energy", "log_volume"])
    odds = (
        np.where(np.diff(counts.indptr) <= 2, 4, 1)
        * np.where(table["decomposition_energy"] < 0.02, 2, 1)
        * np.where(is_measured, 2, 1)
        * np.where(beyond_oqmd.any(axis=1), 1, 0.35)
        * ~is_reserved
    )
    return scales, X, table, odds


def main():
    scales, X, table, odds = prepare()
    weights = table.notna().mean().to_numpy() ** -0.3  # Rare targets count for more.
    networks = {
        "remembered": train(
            scales, X, table.to_numpy(), odds, 10_000_000, weights=weights, decay=0.1
        ),
        "unseen": train_unseen(scales, X, table, odds),
    }
    save_arrays(networks, PATH)
    errors = {"compositions": table.count()}
    for name, network in networks.items():
        misses = (table - run_network(network, X)).abs()
        errors[f"{name}: training"] = misses[odds > 0].mean()
        errors[f"{name}: reserved"] = misses[odds == 0].mean()
    print(len(table), "compositions. Mean absolute errors:")
    print(pd.DataFrame(errors).to_string(float_format="{:.3g}".format))


if __name__ == "__main__":
    main()
