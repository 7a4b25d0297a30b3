"""Made-up relatives of known compounds, on which a network can learn from a model."""

from collections import defaultdict

import numpy as np
from scipy.spatial.distance import cdist

from skqspr import chem

# The chance of each change.
NO_SWAP, TWO_SWAPS, RECOUNTED, DRIED, HYDRATED = 0.1, 0.25, 0.25, 0.1, 0.07
COUNT_STEPS = -2, -1, -1, 1, 1, 2
# How fast the odds of a swap fall as two elements' properties differ.
STEEPNESS = 8


def substitutes(compounds):
    """Return the elements, and how likely each is to stand in for each other.

    Elements are alike if their properties are, or if they fill one place in
    otherwise equal compounds.
    """
    properties = chem.element_properties().dropna().rank(pct=True)
    symbols = properties.index.tolist()
    odds = np.exp(
        -STEEPNESS * cdist(properties, properties, "cityblock") / properties.shape[1]
    )
    fillers = defaultdict(list)
    for counts in compounds:
        for symbol, amount in counts.items():
            rest = frozenset(counts.items() - {(symbol, amount)})
            if rest:
                fillers[rest, amount].append(symbols.index(symbol))
    for alike in fillers.values():
        odds[np.ix_(alike, alike)] += 1
    np.fill_diagonal(odds, 1e-9)
    return symbols, odds / odds.sum(axis=1, keepdims=True)


def invent_compounds(compounds, odds, n, seed):
    """Make up relatives of compounds: other elements, charges or water contents.

    Returns their counts, and the position of each one's parent, drawn by its odds.
    """
    rng = np.random.default_rng(seed)
    symbols, chances = substitutes(compounds)
    limits = dict(zip(symbols, chances.cumsum(axis=1), strict=True))
    invented, parents = [], rng.choice(len(compounds), n, p=odds / odds.sum())
    for parent in parents:
        counts = dict(compounds[parent])
        swaps, charge, water = rng.random(3).tolist()
        if water < DRIED:
            counts = chem.without_water(counts)
        for _ in range((swaps > NO_SWAP) + (swaps > 1 - TWO_SWAPS)):
            # Hydrogen and oxygen mostly belong to water and oxo-anions.
            movable = [s for s in counts if s not in ("H", "O") or len(counts) < 3]
            old = movable[rng.integers(len(movable))]
            new = symbols[limits[old].searchsorted(rng.random() * limits[old][-1])]
            amount = counts.pop(old)
            counts[new] = counts.get(new, 0) + amount
        if swaps <= NO_SWAP or charge < RECOUNTED:
            symbol = list(counts)[rng.integers(len(counts))]
            step = COUNT_STEPS[rng.integers(len(COUNT_STEPS))]
            counts[symbol] += step if counts[symbol] + step > 0 else -step
        if water > 1 - HYDRATED:
            molecules = float(rng.integers(1, 10))
            counts["H"] = counts.get("H", 0) + 2 * molecules
            counts["O"] = counts.get("O", 0) + molecules
        invented.append(counts)
    return invented, parents
