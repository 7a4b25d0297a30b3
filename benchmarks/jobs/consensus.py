"""Fitting the default learner, on the Materials Project's formulas and band gaps."""

import numpy as np

import skqspr
from benchmarks import inputs, peers
from benchmarks.job import Job


def for_magpie(n):
    peers.magpie_featurizer()  # It is cached, so building it is never timed.
    return inputs.band_gaps(n)


def described(n):
    formulas, gaps = inputs.band_gaps(n)
    return skqspr.CompositionTransformer().transform(formulas), gaps


def trees_and_boosting(X, y):
    """The peer of the accuracy tables, which takes the better of two learners."""
    for learner in peers.extra_trees(), peers.lightgbm():
        learner.fit(np.nan_to_num(X), y)


def magpie_forest(data):
    peers.extra_trees_classifier().fit(
        np.nan_to_num(peers.magpie(data[0])), data[1] > 0
    )


JOBS = [
    *[
        Job(
            name,
            for_magpie,
            lambda data: skqspr.make_formula_model(0).fit(*data),
            usual=sizes[-1],
            sizes=sizes,
            peer=lambda data: trees_and_boosting(peers.magpie(data[0]), data[1]),
            peer_name="Magpie, extra trees, LightGBM",
            target=target,
        )
        for name, sizes, target in [
            ("make_formula_model", (100, 1500), 3),
            ("make_formula_model, long", (10_000,), 2),
        ]
    ],
    Job(
        "make_formula_classifier",
        for_magpie,
        lambda data: skqspr.make_formula_classifier(0).fit(data[0], data[1] > 0),
        usual=1500,
        sizes=(100, 1500, 10_000),
        peer=magpie_forest,
        peer_name="Magpie, extra trees",
    ),
    Job(
        "ConsensusRegressor",
        described,
        lambda data: skqspr.ConsensusRegressor(0).fit(*data),
        usual=1500,
        sizes=(100, 1500, 50_000),
        peer=lambda data: trees_and_boosting(*data),
        peer_name="extra trees, LightGBM",
        peer_rows=10_000,
    ),
]
