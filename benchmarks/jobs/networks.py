"""The FC+BatchNorm network, its grid search and the estimators around it."""

from functools import partial

import skqspr
from benchmarks import inputs, peers
from benchmarks.job import Job

EPOCHS = 30
ALPHAS, DROPOUTS, RATES = [0.001, 0.1], [0.01, 0.1, 0.3], [0.001, 0.003]


def network(n_nets=1, epochs=EPOCHS):
    return skqspr.FCBNRegressor(
        (97, 24),
        "relu",
        dropout=0.03,
        max_epochs=epochs,
        batch_size=32,
        n_nets=n_nets,
        random_state=0,
    )


def plain_fits(n_nets, data):
    for _ in range(n_nets):
        peers.plain_skorch(118, epochs=EPOCHS).fit(data[0], data[1][:, None])


def sweep(data, n_jobs=None):
    grid = {"alpha": ALPHAS, "dropout": DROPOUTS, "learning_rate": RATES}
    skqspr.FCBNRegressorCV(network(), grid, refit=False, n_jobs=n_jobs).fit(*data)


def plain_sweep(data):
    from sklearn.model_selection import GridSearchCV

    grid = {"optimizer__weight_decay": ALPHAS, "module__dropout": DROPOUTS, "lr": RATES}
    search = GridSearchCV(peers.plain_skorch(118, epochs=EPOCHS), grid, refit=False)
    search.fit(data[0], data[1][:, None])


def assess(data):
    from sklearn.linear_model import Ridge
    from sklearn.pipeline import make_pipeline

    model = make_pipeline(skqspr.CompositionTransformer(), Ridge())
    skqspr.AssessedRegressor(model, random_state=0).fit(*data).assess(data[0])


JOBS = [
    *[
        Job(
            f"FCBNRegressor, {name}",
            inputs.table,
            lambda data, n=n_nets: network(n).fit(*data),
            usual=534,
            sizes=(100, 534, 5340),
            peer=partial(plain_fits, n_nets),
            peer_name="plain skorch",
            peer_rows=534,
            target=target,
        )
        for name, n_nets, target in [("one network", 1, 2.5), ("16 networks", 16, 8)]
    ],
    Job(
        "FCBNRegressorCV, 12 × 5",
        inputs.table,
        sweep,
        usual=534,
        sizes=(100, 534, 5340),
        peer=plain_sweep,
        peer_name="GridSearchCV, plain skorch",
        peer_rows=534,
        target=12,
    ),
    Job(
        "AssessedRegressor of a ridge",
        inputs.band_gaps,
        assess,
        usual=1500,
        sizes=(100, 1500, 15_000),
    ),
]
