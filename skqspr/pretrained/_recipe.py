"""How the shipped models are trained: the consensus, distilled into networks."""

from collections import Counter, defaultdict
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.distance import cdist
from sklearn.base import RegressorMixin, clone
from sklearn.pipeline import Pipeline

from skqspr import chem
from skqspr._base import Estimator
from skqspr.descriptors import CompositionTransformer
from skqspr.neural_network import FCBNRegressor
from skqspr.pipelines import make_formula_model
from skqspr.validation import ApplicabilityDomain, AssessedRegressor

Counts = dict[str, float]

_REAL_DRAWS = 100
_COUNT_STEPS = -2, -1, -1, 1, 1, 2


def _substitutes(compounds: list[Counts]) -> tuple[list[str], NDArray[np.float64]]:
    """Return the elements, and how likely each is to stand in for each other.

    Elements are alike if their properties are, or if they fill one place in
    otherwise equal compounds.
    """
    properties = chem.element_properties().dropna().rank(pct=True)
    symbols = properties.index.tolist()
    odds = np.exp(-8 * cdist(properties, properties, "cityblock") / properties.shape[1])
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


def invent_compounds(compounds: list[Counts], n: int, seed: Any) -> list[Counts]:
    """Make up relatives of compounds: other elements, charges or water contents."""
    rng = np.random.default_rng(seed)
    symbols, odds = _substitutes(compounds)
    limits = dict(zip(symbols, odds.cumsum(axis=1), strict=True))
    invented = []
    for parent in rng.integers(len(compounds), size=n):
        counts = dict(compounds[parent])
        swaps, charge, water = rng.random(3).tolist()
        if water < 0.1:
            counts = chem.without_water(counts)
        for _ in range((swaps > 0.1) + (swaps > 0.75)):
            # Hydrogen and oxygen mostly belong to water and oxo-anions.
            movable = [s for s in counts if s not in ("H", "O") or len(counts) < 3]
            old = movable[rng.integers(len(movable))]
            new = symbols[limits[old].searchsorted(rng.random() * limits[old][-1])]
            amount = counts.pop(old)
            counts[new] = counts.get(new, 0) + amount
        if swaps <= 0.1 or charge < 0.25:
            symbol = list(counts)[rng.integers(len(counts))]
            step = _COUNT_STEPS[rng.integers(len(_COUNT_STEPS))]
            counts[symbol] += step if counts[symbol] + step > 0 else -step
        if water > 0.93:
            molecules = float(rng.integers(1, 10))
            counts["H"] = counts.get("H", 0) + 2 * molecules
            counts["O"] = counts.get("O", 0) + molecules
        invented.append(counts)
    return invented


def _student(random_state: Any) -> Pipeline:
    networks = FCBNRegressor(
        (128, 96, 48),
        learning_rate=0.005,
        activation="relu",
        batch_norm=False,
        optimizer="adamw",
        alpha=0.02,
        dropout=0,
        loss="huber",
        max_epochs=80,
        batch_size=256,
        n_nets=2,
        random_state=random_state,
    )
    return Pipeline(
        [("descriptors", CompositionTransformer()), ("regressor", networks)]
    )


class Distilled(RegressorMixin, Estimator):
    """Networks that learn a formula model's answers on made-up compounds."""

    def __init__(
        self, estimator: Pipeline, n_invented: int = 100_000, random_state: Any = None
    ) -> None:
        self.estimator = estimator
        self.n_invented = n_invented
        self.random_state = random_state

    def fit(self, X: Any, y: ArrayLike) -> Self:
        teacher = clone(self.estimator).fit(X, y)
        real = list(chem.as_mappings(chem.Formulas(X).counts))
        drawn = invent_compounds(real, self.n_invented, self.random_state)
        draws = Counter(tuple(sorted(counts.items())) for counts in drawn)
        invented = [dict(items) for items in draws]
        # Likely compounds weigh more, but not so much that one swamps its batch.
        weights = np.sqrt([_REAL_DRAWS] * len(real) + list(draws.values()))
        answers = np.concatenate([y, teacher.predict(invented)])
        self.regressor_ = _student(self.random_state)
        self.regressor_.fit(real + invented, answers, regressor__sample_weight=weights)
        return self

    def predict(self, X: Any) -> NDArray[np.float64]:
        return self.regressor_.predict(X)


def make_recipe(random_state: int = 0, n_invented: int = 100_000) -> AssessedRegressor:
    """Return the unfitted model from which a shipped one is saved."""
    errors = FCBNRegressor(
        (24,),
        activation="relu",
        batch_norm=False,
        alpha=10,
        dropout=0.2,
        max_epochs=60,
        n_nets=2,
        random_state=random_state,
    )
    return AssessedRegressor(
        Distilled(make_formula_model(random_state), n_invented, random_state),
        random_state=random_state,
        error_model=errors,
        domain=ApplicabilityDomain(summarize=True, random_state=random_state),
    )
