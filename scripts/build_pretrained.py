"""Rebuild the shipped formula models, and print the figures of their model card.

The consensus is fitted to each table, and asked about made-up relatives of the
compounds. Small networks learn its answers and the measured values. The whole recipe
is run in each of five folds, and then on all rows. The tables are downloaded once; see
docs/data.md.
"""

import argparse

import numpy as np
import pandas as pd
from dense_networks import scaling, train
from invented_compounds import invent_compounds
from scipy.stats import spearmanr
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, roc_auc_score
from sklearn.pipeline import Pipeline
from sklearn.utils.parallel import Parallel, delayed

import skqspr
from skqspr import chem
from skqspr.datasets import load_inorganic
from skqspr.pretrained import _formulas as parts
from skqspr.pretrained._endpoints import endpoints_of
from skqspr.pretrained._model import PretrainedModel, ship
from skqspr.validation import ApplicabilityDomain, compound_groups

N_FOLDS, N_INVENTED, N_DRAWS = 5, 100_000, 5_000_000
# The tables that share a network, by whether the encoder's memory is fair to them.
FAMILIES = {
    True: [
        "boiling_point",
        "melting_point",
        "solubility",
        "pyrolysis_point",
        "melts",
        "boils",
    ],
    False: ["density", "formation_enthalpy"],
}
CONVERSIONS = {
    "solubility": parts.FromGramsPerLitre(),
    "formation_enthalpy": parts.FromPerAtom(),
}
# How much likelier a measured row is drawn than a made-up one.
ODDS_OF_MEASURED = 4
# Solubility is the hardest to imitate, and the two probabilities need least care.
LOSS_WEIGHTS = {"solubility": 2.5, "melts": 0.4, "boils": 0.4}
# A teacher also answers for this share of the other tables' made-up compounds.
SHARE_OF_OTHERS = 0.3
ENCODER = skqspr.FormulaEncoder(memory=True)
N_ROLES, N_DENSE = len(chem.ROLE_NAMES), dict(ENCODER.blocks)["descriptors"]


def load_tables():
    """Return all rows, with what is `learned`. A compound has one fold throughout."""
    frames = {}
    for name in FAMILIES[True] + FAMILIES[False]:
        frame = load_inorganic(name).frame
        learned = frame["value"].to_numpy()
        if name in CONVERSIONS:
            learned = CONVERSIONS[name].invert(learned, chem.Formulas(frame["formula"]))
        frames[name] = frame.assign(learned=learned)
    rows = (
        pd.concat(frames, names=["table", None]).reset_index(0).reset_index(drop=True)
    )
    groups = pd.factorize(np.asarray(compound_groups(rows["formula"], "formula")))[0]
    folds = np.random.default_rng(0).permutation(groups.max() + 1) % N_FOLDS
    return rows.assign(group=groups, fold=folds[groups])


class Family:
    """Tables that one network learns, and made-up relatives of their compounds."""

    def __init__(self, rows, memory):
        self.names, self.memory = FAMILIES[memory], memory
        self.rows = rows = rows[rows["table"].isin(self.names)]
        real = list(chem.as_mappings(chem.Formulas(rows["formula"]).counts))
        # A short table gets more relatives for each row than a long one.
        odds = rows.groupby("table")["table"].transform("size").to_numpy() ** -0.5
        invented, parents = invent_compounds(real, odds, N_INVENTED, seed=0)
        # The parent of a measured row is that row.
        self.parents = rows.iloc[np.concatenate([np.arange(len(rows)), parents])]
        self.is_real = np.arange(len(self.parents)) < len(rows)
        encoder = skqspr.FormulaEncoder(memory=memory)
        self.X = encoder.transform(real + invented).astype(np.float32)

    def fit(self, fold):
        """Return the network, and its and the teachers' answers for a held-out fold."""
        is_kept = self.parents["fold"].to_numpy() != fold
        is_shared = np.random.default_rng(0).random(len(self.X)) < SHARE_OF_OTHERS
        Y = np.full((len(self.X), len(self.names)), np.nan)
        answers = pd.DataFrame(index=self.parents.index[self.is_real & ~is_kept])
        for name, targets in zip(self.names, Y.T, strict=True):
            is_own = self.parents["table"].to_numpy() == name
            known, unknown = (is_own & self.is_real & m for m in (is_kept, ~is_kept))
            targets[known] = self.parents["learned"][known]
            teacher = skqspr.ConsensusRegressor(0, blocks=ENCODER.blocks)
            teacher.fit(self.X[known], targets[known], self.parents["group"][known])
            asked = is_kept & ~self.is_real & (is_own | is_shared)
            targets[asked] = teacher.predict(self.X[asked])
            if unknown.any():
                held_out = teacher.predict(self.X[unknown])
                answers.loc[self.parents.index[unknown], "teacher"] = held_out

        # Without the memory, the estimates are left out: the shipped first step has it.
        is_used = np.ones(self.X.shape[1], bool)
        is_used[N_ROLES:N_DENSE] = self.memory
        X, Y = self.X[is_kept], Y[is_kept]
        odds = np.where(self.is_real[is_kept], ODDS_OF_MEASURED, 1)
        weights = np.array([LOSS_WEIGHTS.get(name, 1) for name in self.names])
        scales = scaling(X, Y, is_used)
        network = train(scales, X, Y, odds, N_DRAWS, weights=weights, decay=0.1)
        n_dense = N_DENSE if self.memory else N_ROLES
        heads = {n: parts.Head(network, i, n_dense) for i, n in enumerate(self.names)}
        for name, head in heads.items():
            unknown = self.is_real & ~is_kept & (self.parents["table"] == name)
            answers.loc[self.parents.index[unknown], "student"] = head.predict(
                self.X[unknown]
            )
        return heads, answers


def make_checks(heads, rows):
    """Return each endpoint's checks. Probabilities are fitted to held-out scores."""
    lines = {}
    for name in "melts", "boils":
        table = rows[rows["table"] == name]
        scores, truth = table[["student"]], table["value"]
        logistic = LogisticRegression().fit(scores, truth)
        lines[name] = np.array([logistic.coef_.item(), logistic.intercept_.item()])
        chance = logistic.predict_proba(scores)[:, 1]
        print(
            f"{name}: {len(table):,} rows, AUC {roc_auc_score(truth, chance):.2f}, "
            f"right {((chance > 0.5) == truth).mean():.0%}, "
            f"Brier score {brier_score_loss(truth, chance):.3f}"
        )

    def happens(name, sign, why_not):
        title = f"Probability that it {name if sign > 0 else 'decomposes'}"
        return parts.Happens(
            title, heads[name], *(sign * lines[name]).tolist(), why_not
        )

    melts = happens("melts", 1, "it probably decomposes before it melts")
    boiling, melting = heads["boiling_point"], heads["melting_point"]
    is_gas = "probably a gas at 25 °C, and this is no gas's density"
    no_solid = "probably not a solid at 25 °C"
    return {
        "boiling_point": [
            happens("boils", 1, "it probably decomposes before it boils")
        ],
        "melting_point": [melts],
        "pyrolysis_point": [
            happens("boils", -1, "it probably boils or sublimes intact"),
            parts.OutlastsMelting(melts, melting, heads["pyrolysis_point"]),
        ],
        "solubility": [parts.StableInWater()],
        "density": [
            parts.AboveRoomTemperature("Predicted boiling point", boiling, is_gas)
        ],
        "formation_enthalpy": [
            parts.AboveRoomTemperature("Predicted melting point", melting, no_solid)
        ],
    }


def calibrate(head, table):
    errors = skqspr.FCBNRegressor(
        (24,),
        activation="relu",
        batch_norm=False,
        alpha=10,
        dropout=0.2,
        max_epochs=60,
        n_nets=2,
        random_state=0,
    )
    return skqspr.AssessedRegressor(
        Pipeline([("descriptors", ENCODER), ("regressor", head)]),
        random_state=0,
        error_model=errors,
        domain=ApplicabilityDomain(summarize=True, random_state=0),
    ).calibrate(table["formula"], table["learned"], table["student"], table["group"])


def describe(endpoint, assessor, table):
    """Return a row of the model card, on the scale that was learned."""
    errors = (table[["student", "teacher"]].sub(table["learned"], axis=0)).abs()
    is_compound = np.diff(chem.Formulas(table["formula"]).counts.indptr) > 1
    ours, teachers = errors[is_compound].mean()
    # Each fold's intervals are calibrated on the other folds alone.
    ratios = errors["student"] / assessor.error_sizes_
    quantiles = [ratios[table["fold"] != k].quantile(0.9) for k in range(N_FOLDS)]
    widths = np.take(quantiles, table["fold"]) * assessor.error_sizes_
    return {
        "endpoint": endpoint.name,
        "rows": len(table),
        "elements": (assessor.domain_.chemistry_[0].element_compounds_ > 0).sum(),
        "MAE": ours,
        "MAE of the consensus": teachers,
        "ratio": ours / teachers,
        "coverage": (errors["student"] <= widths).mean(),
        "median half-width": np.median(widths),
        "Spearman": spearmanr(widths, errors["student"]).statistic,
    }


def assemble(heads, rows):
    checks, models, card = make_checks(heads, rows), [], []
    for endpoint in endpoints_of("formula"):
        name = endpoint.name
        table = rows[rows["table"] == name]
        assessor = calibrate(heads[name], table)
        card.append(describe(endpoint, assessor, table))
        own = [parts.Competence(), *checks[name]]
        models.append(
            PretrainedModel.of(endpoint, assessor, own, CONVERSIONS.get(name))
        )
    print(pd.DataFrame(card).to_string(index=False, float_format="{:.3g}".format))
    return models


def learn(n_jobs):
    """Return the final heads, and every row with its held-out answers."""
    rows, heads, answers = load_tables(), {}, []
    for memory in FAMILIES:
        family = Family(rows, memory)
        folds = [*range(N_FOLDS), None]
        fits = Parallel(n_jobs)(delayed(family.fit)(fold) for fold in folds)
        heads |= fits[-1][0]
        answers += [held_out for _, held_out in fits[:-1]]
    return heads, rows.join(pd.concat(answers))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int)
    ship(assemble(*learn(parser.parse_args().jobs)))
